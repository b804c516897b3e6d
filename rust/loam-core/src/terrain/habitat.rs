//! Where a biome that a user has added, or a ground layer, is found.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::base::curves::smoothstep;
use crate::base::hash::{derive, of_cell, units};
use crate::base::limits::{OutOfRange, check};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Habitat {
    /// About what share it takes of the ground that suits it. With 0 it is only where it is painted.
    pub coverage: f32,
    /// How wide its patches are, in metres.
    pub patch_size: f32,
    /// Above the water, in metres.
    pub min_height: f32,
    pub max_height: f32,
    pub min_moisture: f32,
    pub max_moisture: f32,
}

impl Default for Habitat {
    fn default() -> Self {
        let (min_height, max_height) = (-Self::MAX_HEIGHT, Self::MAX_HEIGHT);
        Self { coverage: 1.0, patch_size: 40.0, min_height, max_height, min_moisture: 0.0, max_moisture: 1.0 }
    }
}

/// From 0 to 1, with features one unit across.
fn value_noise(seed: u64, point: Vec2) -> f32 {
    let (cell, blend) =
        (point.floor().as_ivec2(), (point - point.floor()).map(|it| smoothstep(0.0, 1.0, it)));
    let at =
        |corner: IVec2| units(of_cell(seed, cell.x.wrapping_add(corner.x), cell.y.wrapping_add(corner.y)))[0];
    let [north, south] =
        [0, 1].map(|z| at(IVec2::new(0, z)) * (1.0 - blend.x) + at(IVec2::new(1, z)) * blend.x);
    north + (south - north) * blend.y
}

/// Two octaves of that, turned against each other to hide the lattice.
pub(super) fn patch_noise(seed: u64, point: Vec2) -> f32 {
    0.7 * value_noise(seed, point) + 0.3 * value_noise(derive(seed, 1), Vec2::new(2.1, 1.7).rotate(point))
}

/// 1 within a range and 0 outside it, with an edge of this half width at each end.
pub(super) fn within([low, high]: [f32; 2], value: f32, edge: impl Fn(f32) -> f32) -> f32 {
    let rise = |end: f32| smoothstep(end - edge(end), end + edge(end), value);
    rise(low) * (1.0 - rise(high))
}

/// A range's ends, moved out of reach where they are those of all values. The edge would thin it there.
pub(super) fn opened([low, high]: [f32; 2], most: f32) -> [f32; 2] {
    [if low <= 0.0 { -most } else { low }, if high >= most { 2.0 * most } else { high }]
}

impl Habitat {
    pub const MAX_HEIGHT: f32 = 10_000.0;

    pub(super) fn rows(&self) -> [(&'static str, f32, f32, f32); 6] {
        [
            ("coverage", self.coverage, 0.0, 1.0),
            ("patch_size", self.patch_size, 1.0, 100_000.0),
            ("min_height", self.min_height, -Self::MAX_HEIGHT, Self::MAX_HEIGHT),
            ("max_height", self.max_height, -Self::MAX_HEIGHT, Self::MAX_HEIGHT),
            ("min_moisture", self.min_moisture, 0.0, 1.0),
            ("max_moisture", self.max_moisture, 0.0, 1.0),
        ]
    }

    pub fn check(&self) -> Result<(), OutOfRange> {
        check(&self.rows())
    }

    /// How much of a place it takes, from 0 to 1.
    pub(super) fn share(&self, seed: u64, point: Vec2, above_water: f32, moisture: f32) -> f32 {
        let fit = within([self.min_height, self.max_height], above_water, |end| 0.4 + 0.06 * end.abs())
            * within(opened([self.min_moisture, self.max_moisture], 1.0), moisture, |_| 0.04);
        if fit == 0.0 || self.coverage <= 0.0 || self.coverage >= 1.0 {
            return fit * self.coverage;
        }
        // The noise is seldom near its ends, so the threshold moves faster there.
        let excess = 1.0 - 2.0 * self.coverage;
        let threshold = 0.5 + excess * (0.22 + 0.18 * excess * excess * excess * excess);
        fit * smoothstep(threshold - 0.04, threshold + 0.04, patch_noise(seed, point / self.patch_size))
    }
}
