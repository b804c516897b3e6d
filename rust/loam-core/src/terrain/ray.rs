//! Rays against the ground itself, triangle by triangle, so they need no collision to have been built.

use super::Water;
use glam::{DVec3, IVec2, Vec3, Vec3Swizzles};

use super::generator::Memo;
use super::grid::{check_point, normal_of, on_triangle};
use super::landscape::split;
use super::{Heightmap, Landscape, RegionError};

/// How far a ray is followed among the heights that the ground may have, in metres along the level.
pub const MAX_RAY_LENGTH: f64 = 1.0e6;

/// A ray that starts less than this far under the ground starts on it, in metres.
const ROUNDING: f64 = 1.0e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfaceHit {
    pub point: Vec3,
    /// It faces the side that the ray came from.
    pub normal: Vec3,
}

/// A line, by the shares of its length.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    from: DVec3,
    way: DVec3,
}

impl Segment {
    pub fn new(from: Vec3, to: Vec3) -> Result<Self, RegionError> {
        for end in [from, to] {
            check_point(end.xz().as_dvec2())?;
            end.y.is_finite().then_some(()).ok_or(RegionError::Height(end.y))?;
        }
        Ok(Self { from: from.as_dvec3(), way: to.as_dvec3() - from.as_dvec3() })
    }

    pub fn at(&self, share: f64) -> DVec3 {
        self.from + self.way * share
    }

    /// The metres that it covers along the level.
    pub fn run(&self) -> f64 {
        self.way.xz().length()
    }

    /// The part of it that lies between two heights.
    pub fn between(self, [low, high]: [f32; 2]) -> Option<Self> {
        let shares = [low, high].map(|height| (f64::from(height) - self.from.y) / self.way.y);
        let (first, last) = (shares[0].min(shares[1]).max(0.0), shares[0].max(shares[1]).min(1.0));
        (first <= last).then(|| Self { from: self.at(first), way: self.way * (last - first) })
    }

    /// The shares at which it passes from one triangle to the next, and then 1.
    fn crossings(self) -> impl Iterator<Item = f64> {
        // Edges lie where x, z or their sum is a whole number.
        let lines = |point: DVec3| DVec3::new(point.x, point.z, point.x + point.z);
        let (start, speed) = (lines(self.from), lines(self.way));
        let ahead =
            DVec3::select(speed.cmplt(DVec3::ZERO), start - start.floor(), start.floor() + 1.0 - start);
        let step = speed.abs().recip();
        let (mut next, mut last) = (ahead * step, 0.0);
        std::iter::from_fn(move || {
            let family = next.min_position();
            let share = next[family].min(1.0);
            next[family] += step[family];
            (std::mem::replace(&mut last, share) < 1.0).then_some(share)
        })
    }
}

impl Landscape {
    /// No ground under a line is below the first of these, or above the second.
    pub(super) fn height_range(&self, line: Segment) -> [f32; 2] {
        let [first, last] = [0.0, 1.0].map(|share| line.at(share).xz().as_vec2());
        let (low, high) = (first.min(last), first.max(last));
        let pads = self.pads.near(low, high).map(|pad| pad.centre.y);
        let stamped = pads.chain(self.roads.near(low, high).flat_map(|road| road.line.heights()));
        let stamped = stamped.chain(self.waters.near(low, high).flat_map(Water::heights));
        let imported = self.heightmaps.near(low, high).flat_map(Heightmap::heights);
        let widen = |[low, high]: [f32; 2], it: f32| [low.min(it - 1.0), high.max(it + 1.0)];
        let unedited = stamped.chain(imported).fold(self.generator.height_range(), widen);
        // Scatter stands up to a tile away from a line that meets it.
        let corners = [low - 32.0, high + 32.0].map(|it| it.as_ivec2());
        let edits = [&self.authored, &self.played].map(|it| it.height_range(corners));
        std::array::from_fn(|end| unedited[end] + edits[0][end] + edits[1][end])
    }

    /// Where a line first passes through the ground, from either side.
    pub fn intersect_ray(&self, from: Vec3, to: Vec3) -> Result<Option<SurfaceHit>, RegionError> {
        let whole = Segment::new(from, to)?;
        let Some(line) = whole.between(self.height_range(whole)) else { return Ok(None) };
        let (mut memo, mut known) = (Memo::default(), [None::<(IVec2, f32)>; 4]);
        // Each corner of a cell has a slot of its own.
        let mut vertex = |point: IVec2| {
            let slot = &mut known[((point.x & 1) + 2 * (point.y & 1)) as usize];
            slot.take_if(|(other, _)| *other != point);
            slot.get_or_insert_with(|| (point, self.vertex(point, &mut memo))).1
        };
        let (mut start, mut is_above, limit) = (0.0, None, MAX_RAY_LENGTH / line.run());
        for end in line.crossings() {
            if start > limit {
                return Err(RegionError::RayTooLong);
            } else if end <= start {
                continue;
            }
            let middle = line.at(start.midpoint(end));
            let (cell, within) = split(middle.xz());
            let (height, slope) = on_triangle(within, |corner| vertex(cell + corner));
            let ground = |point: DVec3| f64::from(height) + slope.as_dvec2().dot((point - middle).xz());
            let [before, after] = [start, end].map(|share| line.at(share)).map(|it| it.y - ground(it));
            let was_above = *is_above.get_or_insert(before >= -ROUNDING);
            let side = if was_above { 1.0 } else { -1.0 };
            if after * side <= 0.0 && after * side < before * side {
                let third = cell + IVec2::splat((within.element_sum() > 1.0).into());
                if [third, cell + IVec2::X, cell + IVec2::Y].iter().all(|it| !self.is_missing(it.as_vec2())) {
                    let point = line.at(start + (end - start) * (before / (before - after)).max(0.0));
                    let (point, normal) =
                        (point.with_y(ground(point)).as_vec3(), normal_of(slope) * side as f32);
                    return Ok(Some(SurfaceHit { point, normal }));
                }
                is_above = Some(!was_above);
            }
            start = end;
        }
        Ok(None)
    }
}
