//! Optimal reciprocal collision avoidance, after van den Berg, Guy, Lin and Manocha (2011). Each
//! neighbour rules out half of the plane of velocities, and a small linear program picks the velocity
//! that is left nearest to the preferred one.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::Vec2;

use super::lanes::{Vec2x4, clamp};

/// Lines nearer to parallel than this sine are treated as parallel.
const PARALLEL: f32 = 1e-5;

/// A plane that is missed by this share of the top speed holds. Triangles that share an edge give one plane twice, and
/// rounding must not set the two against each other.
const ROUNDING: f32 = 1e-5;

/// Bodies that are too near already part in this fraction of the time that they look ahead.
const PARTING: f32 = 4.0;

/// Allows each velocity `v` with `v.dot(normal) >= offset`.
#[derive(Clone, Copy, Debug)]
pub(super) struct HalfPlane {
    pub normal: Vec2,
    pub offset: f32,
}

impl HalfPlane {
    fn shortfall(self, velocity: Vec2) -> f32 {
        self.offset - velocity.dot(self.normal)
    }
}

/// The way out of the velocities that meet a neighbour within `1 / per_second` seconds, and how far it
/// is. `offset` leads to the neighbour, `closing` is our velocity less theirs, and `reach` is the sum of
/// the radii.
#[inline(always)]
pub(super) fn escape<S: Simd>(
    offset: Vec2x4<S>,
    closing: Vec2x4<S>,
    reach: f32x4<S>,
    per_second: f32x4<S>,
) -> (Vec2x4<S>, f32x4<S>) {
    // Those velocities are a cone with a round cap. The way out is by the cap or by a side, or for bodies that
    // are too near already, straight apart.
    let from_cap = closing.minus(offset.times(per_second));
    let (along, squared, cap_squared) = (from_cap.dot(offset), offset.dot(offset), from_cap.dot(from_cap));
    let clear = squared - reach * reach;
    let is_inside = clear.simd_le(0.0);
    let is_by_cap = along.simd_lt(0.0) & (along * along).simd_gt(reach * reach * cap_squared);
    let root = clamp(is_inside.select(squared, is_by_cap.select(cap_squared, clear)), 1e-12, f32::MAX).sqrt();
    let side = offset.perp_dot(from_cap).simd_ge(0.0).select(root, -root);
    let way = Vec2x4 {
        x: is_inside.select(-offset.x, is_by_cap.select(from_cap.x, -offset.y * side - offset.x * reach)),
        y: is_inside.select(-offset.y, is_by_cap.select(from_cap.y, offset.x * side - offset.y * reach)),
    };
    let length = (is_inside | is_by_cap).select(root, squared);
    let normal = Vec2x4 { x: way.x / length, y: way.y / length };
    let (by_cap, by_side) = (reach * per_second - root, -closing.dot(normal));
    (
        normal,
        is_inside.select((reach - root) * per_second * PARTING + by_side, is_by_cap.select(by_cap, by_side)),
    )
}

#[derive(Clone, Copy)]
enum Objective {
    Nearest(Vec2),
    /// Along a unit vector.
    Farthest(Vec2),
}

/// The velocity within `speed` that is nearest to `preferred`. The first `hard` planes must allow standing
/// still, and always hold. If the others cannot all hold too, the worst of them is broken least.
pub(super) fn solve(
    planes: &[HalfPlane],
    hard: usize,
    preferred: Vec2,
    speed: f32,
    spare: &mut Vec<HalfPlane>,
) -> Vec2 {
    let (mut velocity, failed) = match optimise(planes, speed, Objective::Nearest(preferred)) {
        Ok(velocity) => return velocity,
        Err((_, failed)) if failed < hard => (Vec2::ZERO, hard),
        Err(partial) => partial,
    };
    let mut worst = 0.0;
    for (index, plane) in planes.iter().enumerate().skip(failed) {
        if plane.shortfall(velocity) <= worst {
            continue;
        }
        // Among the velocities that break no earlier plane more than this one, break this one least.
        spare.clear();
        spare.extend(&planes[..hard]);
        spare.extend(planes[hard..index].iter().filter_map(|earlier| {
            let normal = earlier.normal - plane.normal;
            let scale = 1.0 / normal.length();
            (scale < 1.0 / PARALLEL).then(|| HalfPlane {
                normal: normal * scale,
                offset: (earlier.offset - plane.offset) * scale,
            })
        }));
        velocity = optimise(spare, speed, Objective::Farthest(plane.normal)).unwrap_or(velocity);
        worst = plane.shortfall(velocity);
    }
    velocity
}

/// Fails with the best velocity so far, and the first plane that it cannot be made to meet.
fn optimise(planes: &[HalfPlane], speed: f32, objective: Objective) -> Result<Vec2, (Vec2, usize)> {
    let mut velocity = match objective {
        Objective::Nearest(preferred) => preferred.clamp_length_max(speed),
        Objective::Farthest(direction) => direction * speed,
    };
    for (index, &plane) in planes.iter().enumerate() {
        if plane.shortfall(velocity) > ROUNDING * speed {
            velocity = optimise_on(plane, &planes[..index], speed, objective).ok_or((velocity, index))?;
        }
    }
    Ok(velocity)
}

/// The best velocity on the edge of one plane.
fn optimise_on(edge: HalfPlane, others: &[HalfPlane], speed: f32, objective: Objective) -> Option<Vec2> {
    let room = speed * speed - edge.offset * edge.offset;
    if room < 0.0 {
        return None;
    }
    let (foot, along) = (edge.normal * edge.offset, edge.normal.perp());
    let (mut low, mut high) = (-room.sqrt(), room.sqrt());
    for other in others {
        let (slope, shortfall) = (along.dot(other.normal), other.shortfall(foot));
        if slope.abs() < PARALLEL && shortfall > 0.0 {
            return None;
        }
        let bound = shortfall / slope;
        low = if slope >= PARALLEL && bound > low { bound } else { low };
        high = if slope <= -PARALLEL && bound < high { bound } else { high };
    }
    let best = match objective {
        Objective::Nearest(preferred) => preferred.dot(along),
        Objective::Farthest(direction) => direction.dot(along).signum() * speed,
    };
    (low <= high).then(|| foot + along * best.clamp(low, high))
}
