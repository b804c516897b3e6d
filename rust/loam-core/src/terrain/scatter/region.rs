//! What keeps a rule to an area, or lines its items up along a path.

use glam::Vec2;
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};
use serde::{Deserialize, Serialize};

use crate::base::curves::heading;
use crate::base::hash::fold;
use crate::base::limits::{OutOfRange, check};

pub const MAX_OUTLINE_POINTS: usize = 1024;
const MAX_PATH_ITEMS: f32 = 100_000.0;

/// Points are x and z.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Region {
    Area(Vec<Vec2>),
    Path {
        points: Vec<Vec2>,
        /// How far to its right the items stand, in metres.
        offset: f32,
        /// Whether there is another row on its left, turned round.
        is_mirrored: bool,
        /// How far each is turned from having its -z along the path, in radians.
        turn: f32,
    },
}

/// A region, made ready for one rule.
#[derive(Debug)]
pub struct Placement {
    pub region: Region,
    pub(super) fingerprint: u64,
    bounds: [Vec2; 2],
    /// A path's places in order, each with the way of its item's z.
    places: Vec<[Vec2; 2]>,
    index: RTree<GeomWithData<[f32; 2], i32>>,
}

/// A point at every `spacing` along a line, with the way to the next.
fn stations(points: &[Vec2], spacing: f32) -> Vec<[Vec2; 2]> {
    let (mut found, mut walked) = (Vec::<Vec2>::new(), 0.0);
    for ends in points.windows(2).filter(|ends| ends[0] != ends[1]) {
        let length = f64::from(ends[0].distance(ends[1]));
        while let due = found.len() as f64 * f64::from(spacing) - walked
            && due <= length + 1e-3
        {
            found.push(ends[0].lerp(ends[1], (due / length) as f32));
        }
        walked += length;
    }
    let first = points.windows(2).find_map(|ends| (ends[1] - ends[0]).try_normalize()).unwrap_or(Vec2::NEG_Y);
    let way =
        |i: usize| (found[(i + 1).min(found.len() - 1)] - found[i.saturating_sub(1)]).normalize_or(first);
    // A closed line would have two at its ends.
    let is_closed = found.len() > 2 && found[0].distance(found[found.len() - 1]) < spacing / 2.0;
    (0..found.len() - usize::from(is_closed)).map(|i| [found[i], way(i)]).collect()
}

impl Placement {
    /// `spacing` is the rule's.
    pub fn new(region: Region, spacing: f32) -> Result<Self, OutOfRange> {
        let (Region::Area(points) | Region::Path { points, .. }) = &region;
        for coordinate in points.iter().flat_map(Vec2::to_array) {
            check(&[("each coordinate of the curve", coordinate, -1.0e6, 1.0e6)])?;
        }
        let mut places = Vec::new();
        if let Region::Path { offset, is_mirrored, turn, .. } = region {
            let length: f32 = points.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
            check(&[
                ("offset", offset, -1000.0, 1000.0),
                ("the items' rotation", turn, -7.0, 7.0),
                ("the number of items along the path", length / spacing, 0.0, MAX_PATH_ITEMS),
            ])?;
            let sides = if is_mirrored { &[1.0, -1.0][..] } else { &[1.0] };
            for [point, way] in stations(points, spacing) {
                places.extend(
                    sides
                        .iter()
                        .map(|side| [point + way.perp() * offset * side, heading(-turn).rotate(-way * side)]),
                );
            }
        } else {
            check(&[(
                "the number of points of the outline",
                points.len() as f32,
                0.0,
                MAX_OUTLINE_POINTS as f32,
            )])?;
        }
        let numbers = points.iter().chain(places.as_flattened()).flat_map(Vec2::to_array);
        let bounds =
            [Vec2::min, Vec2::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default());
        let index = RTree::bulk_load(
            places.iter().zip(0..).map(|(it, number)| GeomWithData::new(it[0].into(), number)).collect(),
        );
        Ok(Self { fingerprint: fold(1, numbers), region, bounds, places, index })
    }

    pub(super) fn is_path(&self) -> bool {
        matches!(self.region, Region::Path { .. })
    }

    /// The corners of an area.
    pub(super) fn bounds(&self) -> [Vec2; 2] {
        self.bounds
    }

    pub(super) fn touches(&self, low: Vec2, high: Vec2) -> bool {
        if self.is_path() {
            self.numbers_in(low, high).next().is_some()
        } else {
            self.bounds[1].cmpge(low).all() && self.bounds[0].cmple(high).all()
        }
    }

    /// Those of a path's places that are in a rectangle.
    pub(super) fn numbers_in(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = i32> {
        self.index.locate_in_envelope(&AABB::from_corners(low.into(), high.into())).map(|it| it.data)
    }

    pub(super) fn place(&self, number: i32) -> Option<[Vec2; 2]> {
        self.places.get(usize::try_from(number).ok()?).copied()
    }

    /// For an area, by the even-odd rule.
    pub(super) fn contains(&self, point: Vec2) -> bool {
        let Region::Area(outline) = &self.region else { return true };
        let is_crossed = |(a, b): &(&Vec2, &Vec2)| {
            (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
        };
        outline.iter().zip(outline.iter().cycle().skip(1)).filter(is_crossed).count() % 2 == 1
    }
}
