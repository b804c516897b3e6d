//! Moisture and biomes, from the slow layers and the height above the water.

use super::TerrainSettings;
use crate::base::curves::smoothstep;

/// A user may add this many to the generator's. They are numbered after those.
pub const MAX_ADDED_BIOMES: usize = 8;
pub const MAX_BIOMES: usize = Biome::ALL.len() + MAX_ADDED_BIOMES;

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
    /// The share of this place that each of the generator's biomes has, and each added one. Together they add up to 1.
    pub shares: [f32; 5],
    pub added: [f32; MAX_ADDED_BIOMES],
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
        Self { moisture, shares: [left, forest, steppe, wetland, highland], added: Default::default() }
    }

    /// Every biome's share, by its number.
    pub(super) fn all(&self) -> impl Iterator<Item = f32> + use<> {
        self.shares.into_iter().chain(self.added)
    }

    /// The number of the biome with the greatest share.
    pub fn main_biome(&self) -> usize {
        self.all().zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |it| it.1)
    }

    /// That of the generator's biomes.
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
