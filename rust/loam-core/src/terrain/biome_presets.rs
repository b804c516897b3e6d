//! The biomes that Loam ships: the generator's five, then desert and snow.

use glam::Vec3;

use super::scatter::Rule;
use super::{Growth, Habitat};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BiomePreset {
    pub name: &'static str,
    /// Linear. The ground is a fine blend of the first two, with broad patches of the third.
    pub colours: [[f32; 3]; 3],
    pub growth: Growth,
    /// The generator places its own.
    pub habitat: Option<Habitat>,
}

const fn natural(name: &'static str, colours: [[f32; 3]; 3], height: f32) -> BiomePreset {
    BiomePreset { name, colours, growth: Growth { height, density: 1.0 }, habitat: None }
}

const ANYWHERE: Habitat = Habitat {
    coverage: 1.0,
    patch_size: 400.0,
    min_height: -Habitat::MAX_HEIGHT,
    max_height: Habitat::MAX_HEIGHT,
    min_moisture: 0.0,
    max_moisture: 1.0,
};

impl BiomePreset {
    pub const ALL: [Self; 7] = [
        natural("Meadow", [[0.062, 0.18, 0.022], [0.125, 0.25, 0.026], [0.25, 0.3, 0.04]], 1.0),
        natural("Forest", [[0.028, 0.095, 0.022], [0.06, 0.15, 0.024], [0.044, 0.122, 0.023]], 0.65),
        natural("Steppe", [[0.27, 0.25, 0.05], [0.345, 0.28, 0.068], [0.415, 0.308, 0.084]], 1.15),
        natural("Wetland", [[0.04, 0.15, 0.04], [0.09, 0.21, 0.04], [0.065, 0.18, 0.04]], 1.7),
        natural("Highland", [[0.1, 0.15, 0.055], [0.155, 0.175, 0.068], [0.206, 0.198, 0.079]], 0.45),
        Self {
            name: "Desert",
            colours: [[0.5, 0.31, 0.13], [0.58, 0.4, 0.19], [0.46, 0.25, 0.11]],
            growth: Growth { height: 0.6, density: 0.02 },
            habitat: Some(Habitat { max_moisture: 0.42, ..ANYWHERE }),
        },
        Self {
            name: "Snow",
            colours: [[0.68, 0.73, 0.8], [0.78, 0.8, 0.84], [0.66, 0.72, 0.82]],
            growth: Growth { height: 0.3, density: 0.0 },
            habitat: Some(Habitat { min_height: 70.0, ..ANYWHERE }),
        },
    ];

    /// What grows only there.
    pub fn scatter(&self) -> Vec<Rule> {
        let [_, conifers, shrubs, _, rocks] = Rule::presets();
        let local = |rule: Rule, variation, share, colours: [[f32; 3]; 2]| {
            Rule { variation, colours: colours.map(Vec3::from), ..rule }.with_share(share)
        };
        match self.name {
            "Desert" => vec![
                local(
                    Rule { spacing: 5.0, max_scale: 0.9, min_scale: 0.35, ..shrubs },
                    101,
                    0.08,
                    [[0.5, 0.48, 0.27], [0.62, 0.52, 0.3]],
                ),
                local(rocks, 102, 0.06, [[0.66, 0.47, 0.33], [0.74, 0.58, 0.42]]),
            ],
            "Snow" => vec![
                local(conifers, 103, 0.14, [[0.25, 0.4, 0.36], [0.66, 0.76, 0.78]]),
                local(rocks, 104, 0.08, [[0.5, 0.52, 0.57], [0.68, 0.7, 0.75]]),
            ],
            _ => Vec::new(),
        }
    }
}
