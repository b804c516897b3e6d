//! The line of a road or a river, with an index of the segments that reach each place.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::base::hash::fold;
use crate::base::limits::{OutOfRange, check};

/// Metres between the points that a line is made from, and its greatest length.
pub const LINE_STEP: f32 = 2.0;
pub const MAX_LINE_LENGTH: f32 = 100_000.0;

/// The side of a cell of the index, in metres.
const CELL: f32 = 16.0;

/// A line that follows the ground takes its mean height over this many points each way.
const SMOOTHING: usize = 4;

#[derive(Debug, PartialEq)]
pub(super) struct Polyline {
    points: Vec<Vec3>,
    /// Of the box round the points.
    corners: [Vec3; 2],
    /// How far to each side it has an effect, in metres.
    reach: f32,
    /// For each cell, the first points of the segments that may reach into it.
    index: FxHashMap<IVec2, Vec<u32>>,
}

/// The nearest point of a line.
pub(super) struct Foot {
    /// From there to the point that was asked about.
    pub offset: Vec2,
    pub height: f32,
    /// The whole of its segment.
    pub run: Vec2,
}

fn cell_of(point: Vec2) -> IVec2 {
    (point / CELL).floor().as_ivec2()
}

pub(super) fn check_line(points: &[Vec3]) -> Result<(), OutOfRange> {
    let length = points.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
    let farthest = points.iter().map(|point| point.abs().max_element()).fold(0.0, f32::max);
    check(&[
        ("the length", length, 0.0, MAX_LINE_LENGTH),
        ("the distance from the origin", farthest, 0.0, 1.0e6),
    ])
}

/// Gives each point the mean of the heights round it.
pub(super) fn follow(points: &mut [Vec3], height_at: impl FnMut(&Vec3) -> f32) {
    let heights: Vec<f32> = points.iter().map(height_at).collect();
    for (i, point) in points.iter_mut().enumerate() {
        let each_way = SMOOTHING.min(i).min(heights.len() - 1 - i);
        point.y = heights[i - each_way..=i + each_way].iter().sum::<f32>() / (2 * each_way + 1) as f32;
    }
}

impl Polyline {
    pub fn new(points: Vec<Vec3>, reach: f32) -> Self {
        let corners =
            [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default());
        let mut line = Self { points, corners, reach, index: FxHashMap::default() };
        for first in 1..line.points.len() {
            let [low, high] = line.bounds(&line.points[first - 1..=first]).map(cell_of);
            for cell in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z))) {
                line.index.entry(cell).or_default().push(first as u32 - 1);
            }
        }
        line
    }

    /// The corners of all that a segment may change.
    fn bounds(&self, ends: &[Vec3]) -> [Vec2; 2] {
        [ends[0].min(ends[1]).xz() - self.reach, ends[0].max(ends[1]).xz() + self.reach]
    }

    pub fn whole_bounds(&self) -> [Vec2; 2] {
        self.bounds(&self.corners)
    }

    /// Its lowest and its highest.
    pub fn heights(&self) -> [f32; 2] {
        self.corners.map(|corner| corner.y)
    }

    /// Changes with `start`, and with the part of the line in the rectangle from `low` to `high`. `None` if no part is.
    pub fn fingerprint(&self, start: u64, low: Vec2, high: Vec2) -> Option<u64> {
        let touches = |ends: &&[Vec3]| {
            let [first, last] = self.bounds(ends);
            last.cmpge(low).all() && first.cmple(high).all()
        };
        let segments = self.points.windows(2).filter(touches);
        segments
            .fold(None, |hash, ends| Some(fold(hash.unwrap_or(start), ends.iter().flat_map(Vec3::to_array))))
    }

    /// `None` far from it.
    pub fn nearest(&self, point: Vec2) -> Option<Foot> {
        let on_segment = |&first: &u32| {
            let (start, end) = (self.points[first as usize], self.points[first as usize + 1]);
            let run = (end - start).xz();
            let along = ((point - start.xz()).dot(run) / run.length_squared().max(1e-9)).clamp(0.0, 1.0);
            Foot {
                offset: point - start.xz() - run * along,
                height: start.y + (end.y - start.y) * along,
                run,
            }
        };
        let feet = self.index.get(&cell_of(point))?.iter().map(on_segment);
        feet.min_by(|a, b| a.offset.length_squared().total_cmp(&b.offset.length_squared()))
    }
}
