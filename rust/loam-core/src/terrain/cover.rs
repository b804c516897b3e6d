//! What covers the ground besides the generator's five biomes: the biomes that a user adds, and layers of texture.

use crate::base::curves::smoothstep;
use std::f32::consts::FRAC_PI_2;

use glam::{IVec2, Vec2};

use super::edits::Channel;
use super::generator::Memo;
use super::habitat::{opened, within};
use super::landscape::checked;
use super::{BiomePreset, Climate, Habitat, Landscape, MAX_ADDED_BIOMES, MAX_BIOMES, RegionError};
use crate::base::hash::{derive, fold};
use crate::base::limits::{OutOfRange, check};

pub const MAX_LAYERS: usize = 16;

/// Each layer's share of a place. What is left is the biomes' own ground.
pub type LayerWeights = [f32; MAX_LAYERS];

/// Where one layer lies. It covers those before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerRule {
    pub habitat: Habitat,
    /// In radians.
    pub min_slope: f32,
    pub max_slope: f32,
    /// A bit for each biome that it lies in.
    pub biomes: u16,
    /// If set, it lies only on roads. No other layer does.
    pub is_road: bool,
    /// The share of the grass that grows on it.
    pub grass: f32,
}

/// How a biome's grass grows: its height as a share of the usual one, and the share of the blades that show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Growth {
    pub height: f32,
    pub density: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cover {
    pub(super) habitats: Vec<Habitat>,
    growth: [Growth; MAX_BIOMES],
    pub(super) layers: Vec<LayerRule>,
    pub(super) fingerprint: u64,
}

impl Default for LayerRule {
    fn default() -> Self {
        Self {
            habitat: Habitat::default(),
            min_slope: 0.0,
            max_slope: FRAC_PI_2,
            biomes: u16::MAX,
            is_road: false,
            grass: 1.0,
        }
    }
}

impl Default for Cover {
    fn default() -> Self {
        Self::new(Vec::new(), &[], Vec::new())
    }
}

impl LayerRule {
    fn rows(&self) -> [(&'static str, f32, f32, f32); 3] {
        [
            ("min_slope, in radians,", self.min_slope, 0.0, 1.571),
            ("max_slope, in radians,", self.max_slope, 0.0, 1.571),
            ("grass", self.grass, 0.0, 1.0),
        ]
    }

    pub fn check(&self) -> Result<(), OutOfRange> {
        self.habitat.check().and(check(&self.rows()))
    }
}

impl Growth {
    pub const MAX_HEIGHT: f32 = 2.0;

    pub fn check(&self) -> Result<(), OutOfRange> {
        check(&[
            ("grass_height", self.height, 0.0, Self::MAX_HEIGHT),
            ("grass_density", self.density, 0.0, 1.0),
        ])
    }
}

impl Cover {
    /// `habitats` are those of the added biomes, and each takes its share from all before it. `growth` is by the biomes' numbers.
    pub fn new(mut habitats: Vec<Habitat>, growth: &[Growth], mut layers: Vec<LayerRule>) -> Self {
        habitats.truncate(MAX_ADDED_BIOMES);
        layers.truncate(MAX_LAYERS);
        let growth: [Growth; MAX_BIOMES] = std::array::from_fn(|biome| {
            growth.get(biome).copied().unwrap_or(BiomePreset::ALL[biome.min(4)].growth)
        });
        let of_habitat = |hash, it: &Habitat| fold(hash, it.rows().map(|row| row.1));
        let of_layer = |hash, it: &LayerRule| {
            fold(
                of_habitat(hash, &it.habitat),
                it.rows().map(|row| row.1).into_iter().chain([it.biomes.into(), it.is_road.into()]),
            )
        };
        let grass = fold(0, growth.iter().flat_map(|it| [it.height, it.density]));
        let fingerprint = layers.iter().fold(habitats.iter().fold(grass, of_habitat), of_layer);
        Self { habitats, growth, layers, fingerprint }
    }

    pub fn habitats(&self) -> &[Habitat] {
        &self.habitats
    }

    pub fn layer_count(&self) -> usize {
        self.layers.len()
    }
}

/// What decides the layers at a vertex.
pub(super) struct Site<'a> {
    pub vertex: IVec2,
    pub height: f32,
    /// The rise along x and z in one metre.
    pub slope: Vec2,
    pub climate: &'a Climate,
    /// How much of it a road covers.
    pub road: f32,
}

impl Landscape {
    /// Unrelated for each number, and to any scatter rule's.
    fn cover_seed(&self, number: usize) -> u64 {
        derive(self.generator.scatter_seed(1 << 32), number as u64)
    }

    pub(super) fn add_biomes(&self, vertex: IVec2, height: f32, mut climate: Climate) -> Climate {
        for (index, habitat) in self.cover.habitats.iter().enumerate() {
            let share = habitat.share(
                self.cover_seed(index),
                vertex.as_vec2(),
                height - self.water_level(),
                climate.moisture,
            );
            climate.shares.iter_mut().chain(&mut climate.added).for_each(|it| *it *= 1.0 - share);
            climate.added[index] = share;
        }
        climate
    }

    pub(super) fn layer_weights(&self, site: &Site) -> LayerWeights {
        let (mut weights, mut left, angle) =
            ([0.0; MAX_LAYERS], 1.0 - site.road, libm::atanf(site.slope.length()));
        let rules = self.cover.layers.iter().enumerate();
        let roads = rules.clone().rev().filter(|(_, rule)| rule.is_road);
        let mut lay = |(index, rule): (usize, &LayerRule), left: &mut f32| {
            let in_biomes: f32 = site
                .climate
                .all()
                .zip(0..)
                .filter(|(_, biome)| rule.biomes >> biome & 1 == 1)
                .map(|it| it.0)
                .sum();
            let fit = *left
                * in_biomes.min(1.0)
                * within(opened([rule.min_slope, rule.max_slope], 1.57), angle, |_| 0.07);
            if fit > 0.0 {
                let (seed, above) = (self.cover_seed(MAX_BIOMES + index), site.height - self.water_level());
                weights[index] =
                    fit * rule.habitat.share(seed, site.vertex.as_vec2(), above, site.climate.moisture);
                *left -= weights[index];
            }
        };
        let mut on_road = site.road;
        roads.for_each(|layer| lay(layer, &mut on_road));
        rules.rev().filter(|(_, rule)| !rule.is_road).for_each(|layer| lay(layer, &mut left));
        let painted = std::array::from_fn(|layer| {
            if layer < self.cover.layers.len() {
                self.painted(Channel::Layer(layer), site.vertex)
            } else {
                0.0
            }
        });
        super::painted::paint_over(weights, painted)
    }

    /// The layer with the greatest share of the nearest vertex. `None` where the biomes' own ground has more.
    pub fn layer_at(&self, x: f64, z: f64) -> Result<Option<usize>, RegionError> {
        let (point, memo) = (checked(x, z)?.round(), &mut Memo::default());
        let (vertex, climate) = (point.as_ivec2(), &self.climate(point, memo));
        let mut rise =
            |step: IVec2| (self.vertex(vertex + step, memo) - self.vertex(vertex - step, memo)) / 2.0;
        let slope = Vec2::new(rise(IVec2::X), rise(IVec2::Y));
        let (height, road) = (self.vertex(vertex, memo), self.road_cover(point.as_vec2(), 1.0));
        let weights = self.layer_weights(&Site { vertex, height, slope, climate, road });
        let best = (0..MAX_LAYERS).max_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        Ok(best.filter(|&layer| weights[layer] > 1.0 - weights.iter().sum::<f32>()))
    }

    pub(super) fn growth_at(&self, site: &Site) -> Growth {
        let blend = |of: fn(&Growth) -> f32| {
            site.climate.all().zip(&self.cover.growth).map(|(share, it)| share * of(it)).sum::<f32>()
        };
        let weights = if self.cover.layers.is_empty() { [0.0; _] } else { self.layer_weights(site) };
        let bare: f32 =
            self.cover.layers.iter().zip(weights).map(|(rule, weight)| weight * (1.0 - rule.grass)).sum();
        // A layer hides the turf well before it has the whole of a place.
        let covered: f32 = weights.iter().sum();
        let bare = bare / covered.max(1e-6) * smoothstep(0.3, 0.6, covered);
        let density = (blend(|it| it.density) * (1.0 - bare)).max(self.painted(Channel::Grass, site.vertex));
        Growth { height: blend(|it| it.height), density }
    }
}
