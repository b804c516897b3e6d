//! What a user may choose about a generator's land. Like a seed, each value is part of the world, so neither the
//! defaults nor the presets ever change.

use serde::{Deserialize, Serialize};

use crate::base::limits::{OutOfRange, check};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct TerrainSettings {
    /// About how far hills and ridges rise above the valleys, in metres.
    pub hill_height: f32,
    pub ridge_height: f32,
    /// From 0 to 1: how much of the land is flat.
    pub plains: f32,
    /// Widens every hill, valley and biome.
    pub feature_scale: f32,
    /// The land is made for water at 0.
    pub water_level: f32,
    /// In metres, on average. 0 is no rivers.
    pub river_width: f32,
    /// From 0 to 1: how much of the land is lakes.
    pub lakes: f32,
    /// From 0 to 1.
    pub moisture: f32,
    pub woodland: f32,
    /// Metres above the water at which highland begins.
    pub tree_line: f32,
}

impl Default for TerrainSettings {
    fn default() -> Self {
        Self {
            hill_height: 45.0,
            ridge_height: 220.0,
            plains: 0.3,
            feature_scale: 1.0,
            water_level: 0.0,
            river_width: 20.0,
            lakes: 0.3,
            moisture: 0.5,
            woodland: 0.4,
            tree_line: 120.0,
        }
    }
}

impl TerrainSettings {
    /// Grassland, which is the default, then prairie, mountains and islands.
    pub fn presets() -> [Self; 4] {
        let grassland = Self::default();
        [
            grassland,
            Self {
                hill_height: 20.0,
                ridge_height: 0.0,
                plains: 0.7,
                lakes: 0.1,
                moisture: 0.3,
                woodland: 0.2,
                ..grassland
            },
            Self {
                hill_height: 70.0,
                ridge_height: 480.0,
                plains: 0.0,
                woodland: 0.6,
                tree_line: 170.0,
                ..grassland
            },
            Self {
                water_level: 16.0,
                plains: 0.0,
                lakes: 0.6,
                feature_scale: 0.6,
                ridge_height: 120.0,
                ..grassland
            },
        ]
    }

    pub(super) fn rows(&self) -> [(&'static str, f32, f32, f32); 10] {
        [
            ("hill_height", self.hill_height, 0.0, 500.0),
            ("ridge_height", self.ridge_height, 0.0, 2000.0),
            ("plains", self.plains, 0.0, 1.0),
            ("feature_scale", self.feature_scale, 0.25, 8.0),
            ("water_level", self.water_level, -1000.0, 1000.0),
            ("river_width", self.river_width, 0.0, 200.0),
            ("lakes", self.lakes, 0.0, 1.0),
            ("moisture", self.moisture, 0.0, 1.0),
            ("woodland", self.woodland, 0.0, 1.0),
            ("tree_line", self.tree_line, 1.0, 5000.0),
        ]
    }

    pub fn check(&self) -> Result<(), OutOfRange> {
        check(&self.rows())
    }
}
