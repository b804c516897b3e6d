//! Moisture and biomes, from the slow layers and the height above the water.

use super::TerrainSettings;
use crate::base::curves::smoothstep;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Biome {
    Meadow,
    Forest,
    Steppe,
    Wetland,
    Highland,
}

impl Biome {
    pub const ALL: [Self; 5] = [Self::Meadow, Self::Forest, Self::Steppe, Self::Wetland, Self::Highland];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Climate {
    /// From 0 to 1.
    pub moisture: f32,
    /// Each biome's share of this place. They add up to 1.
    pub shares: [f32; 5],
}

impl Climate {
    /// `damp` and `wooded` are the slow layers.
    pub(super) fn new(settings: &TerrainSettings, damp: f32, wooded: f32, height: f32) -> Self {
        let above = height - settings.water_level;
        let moisture = (settings.moisture + 0.5 * damp + 0.2 * smoothstep(6.0, 0.0, above)).clamp(0.0, 1.0);
        let trees = wooded + 0.6 * (moisture - 0.5) + 2.4 * (settings.woodland - 0.5);
        // Each takes its part of what those before it have left.
        let mut left = 1.0;
        let [highland, wetland, forest, steppe] = [
            smoothstep(0.8, 1.2, above / settings.tree_line - 0.2 * wooded),
            smoothstep(2.1, 1.2, above) * smoothstep(0.65, 0.8, moisture),
            smoothstep(-0.12, 0.12, trees),
            smoothstep(0.38, 0.2, moisture),
        ]
        .map(|part| {
            let share = left * part;
            left -= share;
            share
        });
        Self { moisture, shares: [left, forest, steppe, wetland, highland] }
    }

    /// The one with the greatest share.
    pub fn biome(&self) -> Biome {
        let share = |biome: &Biome| self.shares[*biome as usize];
        Biome::ALL.into_iter().max_by(|a, b| share(a).total_cmp(&share(b))).unwrap_or(Biome::Meadow)
    }

    /// The shares as shaders get them: all but the meadow's.
    pub(super) fn colour(&self) -> [f32; 4] {
        let [_, others @ ..] = self.shares;
        others
    }
}
