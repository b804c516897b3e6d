//! A stamp that levels a strip of ground along a line, and keeps it bare.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Landscape;
use super::generator::Memo;
use super::landscape::MAX_CLEARANCE;
use crate::base::curves::smoothstep;
use crate::base::hash::fold;
use crate::base::limits::{OutOfRange, check};

/// The side of a cell of the index, in metres.
const CELL: f32 = 16.0;

/// A road that follows the ground takes its mean height over this many points each way.
const SMOOTHING: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RoadSettings {
    /// In metres.
    pub width: f32,
    /// Metres over which the ground returns to its own shape.
    pub falloff: f32,
    /// Takes its heights from the land instead of from its points, and leaves the water open.
    pub follow_ground: bool,
}

impl Default for RoadSettings {
    fn default() -> Self {
        Self { width: 3.0, falloff: 4.0, follow_ground: true }
    }
}

#[derive(Debug, PartialEq)]
pub struct Road {
    settings: RoadSettings,
    points: Vec<Vec3>,
    /// Of the box round the points.
    corners: [Vec3; 2],
    /// It leaves alone any ground below this.
    water_level: f32,
    /// For each cell, the first points of the segments that may reach into it.
    index: FxHashMap<IVec2, Vec<u32>>,
}

fn cell_of(point: Vec2) -> IVec2 {
    (point / CELL).floor().as_ivec2()
}

impl Road {
    /// Metres between the points that a road is made from.
    pub const STEP: f32 = 2.0;
    pub const MAX_LENGTH: f32 = 100_000.0;
    /// The most that the width or the falloff may be.
    pub const MAX_WIDTH: f32 = 100.0;

    /// `land` is the ground that it is laid on.
    pub fn new(mut points: Vec<Vec3>, settings: RoadSettings, land: &Landscape) -> Result<Self, OutOfRange> {
        let length = points.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        let farthest = points.iter().map(|point| point.abs().max_element()).fold(0.0, f32::max);
        check(&[
            ("width", settings.width, 0.0, Self::MAX_WIDTH),
            ("falloff", settings.falloff, 0.0, Self::MAX_WIDTH),
            ("the length", length, 0.0, Self::MAX_LENGTH),
            ("the distance from the origin", farthest, 0.0, 1.0e6),
        ])?;
        let water_level = if settings.follow_ground { land.water_level() } else { -1.0e6 };
        if settings.follow_ground {
            let mut memo = Memo::default();
            let ground =
                |point: &Vec3| land.vertex(point.xz().round().as_ivec2(), &mut memo).max(water_level + 1.0);
            let heights: Vec<f32> = points.iter().map(ground).collect();
            for (i, point) in points.iter_mut().enumerate() {
                let each_way = SMOOTHING.min(i).min(heights.len() - 1 - i);
                point.y =
                    heights[i - each_way..=i + each_way].iter().sum::<f32>() / (2 * each_way + 1) as f32;
            }
        }
        let corners =
            [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default());
        let mut road = Self { settings, points, corners, water_level, index: FxHashMap::default() };
        for first in 1..road.points.len() {
            let (low, high) = road.bounds(&road.points[first - 1..=first]);
            let (low, high) = (cell_of(low), cell_of(high));
            for cell in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z))) {
                road.index.entry(cell).or_default().push(first as u32 - 1);
            }
        }
        Ok(road)
    }

    /// The corners of all that a segment may change.
    fn bounds(&self, ends: &[Vec3]) -> (Vec2, Vec2) {
        let reach = self.settings.width / 2.0 + self.settings.falloff + MAX_CLEARANCE;
        (ends[0].min(ends[1]).xz() - reach, ends[0].max(ends[1]).xz() + reach)
    }

    /// The corners of all that it may change.
    pub(super) fn whole_bounds(&self) -> [Vec2; 2] {
        self.bounds(&self.corners).into()
    }

    /// The heights that it may bring the ground to lie between these.
    pub(super) fn heights(&self) -> [f32; 2] {
        self.corners.map(|corner| corner.y)
    }

    /// Changes with the part of the road in the rectangle from `low` to `high`. `None` if no part is.
    pub(super) fn fingerprint(&self, low: Vec2, high: Vec2) -> Option<u64> {
        let touches = |ends: &&[Vec3]| {
            let (first, last) = self.bounds(ends);
            last.cmpge(low).all() && first.cmple(high).all()
        };
        let start = fold(0, [self.settings.width, self.settings.falloff, self.water_level]);
        let segments = self.points.windows(2).filter(touches);
        segments
            .fold(None, |hash, ends| Some(fold(hash.unwrap_or(start), ends.iter().flat_map(Vec3::to_array))))
    }

    /// The metres from its edge, negative on it, and its height there. `None` far from it.
    fn nearest(&self, point: Vec2) -> Option<(f32, f32)> {
        let on_segment = |&first: &u32| {
            let (start, end) = (self.points[first as usize], self.points[first as usize + 1]);
            let run = (end - start).xz();
            let along = ((point - start.xz()).dot(run) / run.length_squared().max(1e-9)).clamp(0.0, 1.0);
            ((point - start.xz() - run * along).length_squared(), start.y + (end.y - start.y) * along)
        };
        let (squared, height) =
            self.index.get(&cell_of(point))?.iter().map(on_segment).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((squared.sqrt() - self.settings.width / 2.0, height))
    }

    pub(super) fn distance(&self, point: Vec2) -> f32 {
        self.nearest(point).map_or(f32::INFINITY, |(distance, _)| distance)
    }

    /// How much of a cell `step` metres wide it covers, from 0 to 1.
    pub(super) fn cover(&self, point: Vec2, step: f32) -> f32 {
        (0.5 - self.distance(point) / (2.0 * step)).clamp(0.0, 1.0) * (self.settings.width / step).min(1.0)
    }

    pub(super) fn apply(&self, point: Vec2, height: f32) -> f32 {
        let Some((distance, level)) = self.nearest(point) else { return height };
        let weight = smoothstep(self.settings.falloff.max(1e-3), 0.0, distance);
        height + (level - height) * weight * smoothstep(0.0, 0.8, height - self.water_level)
    }
}
