//! Optimal reciprocal collision avoidance, after van den Berg, Guy, Lin and Manocha (2011). Each
//! neighbour rules out half of the plane of velocities, and a small linear program picks the velocity
//! that is left nearest to the preferred one.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
use glam::Vec2;

use super::lanes::{LANES, Row, Vec2s, at_least};

/// Lines nearer to parallel than this sine are treated as parallel.
const PARALLEL: f32 = 1e-5;

/// A plane that is missed by this share of the top speed holds. Triangles that share an edge give one plane twice, and
/// rounding must not set the two against each other.
const ROUNDING: f32 = 1e-5;

/// A lane that needs more planes than this is solved by itself.
const MAX_ROUNDS: usize = 8;

/// Bodies that are too near already part in this fraction of the time that they look ahead.
const PARTING: f32 = 4.0;

/// Allows each velocity `v` with `v.dot(normal) >= offset`.
#[derive(Clone, Copy, Debug)]
pub(super) struct HalfPlane {
    pub normal: Vec2,
    pub offset: f32,
}

/// One for each lane.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct HalfPlanes {
    pub normal: [Row; 2],
    pub offset: Row,
}

impl HalfPlanes {
    /// They allow everything.
    pub const OPEN: Self = Self { normal: [[0.0; LANES]; 2], offset: [f32::MIN; LANES] };

    /// The other lanes' are open.
    #[inline(always)]
    pub fn new<S: Simd>(mask: mask32x16<S>, normal: Vec2s<S>, offset: f32x16<S>) -> Self {
        let simd = offset.token();
        Self {
            normal: normal.or(mask, Vec2s::zero(simd)).to_rows(),
            offset: mask.select(offset, f32x16::splat(simd, f32::MIN)).to_array(),
        }
    }

    pub fn get(&self, lane: usize) -> Option<HalfPlane> {
        let normal = Vec2::new(self.normal[0][lane], self.normal[1][lane]);
        (self.offset[lane] > f32::MIN).then_some(HalfPlane { normal, offset: self.offset[lane] })
    }

    pub fn set(&mut self, lane: usize, plane: Option<HalfPlane>) {
        let HalfPlane { normal, offset } =
            plane.unwrap_or(HalfPlane { normal: Vec2::ZERO, offset: f32::MIN });
        (self.normal[0][lane], self.normal[1][lane], self.offset[lane]) = (normal.x, normal.y, offset);
    }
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
    offset: Vec2s<S>,
    closing: Vec2s<S>,
    reach: f32x16<S>,
    per_second: f32x16<S>,
) -> (Vec2s<S>, f32x16<S>) {
    // Those velocities are a cone with a round cap. The way out is by the cap or by a side, or for bodies that
    // are too near already, straight apart.
    let from_cap = closing.minus(offset.times(per_second));
    let (along, squared, cap_squared) = (from_cap.dot(offset), offset.dot(offset), from_cap.dot(from_cap));
    let clear = squared - reach * reach;
    let is_inside = clear.simd_le(0.0);
    let is_by_cap = along.simd_lt(0.0) & (along * along).simd_gt(reach * reach * cap_squared);
    let root = at_least(is_inside.select(squared, is_by_cap.select(cap_squared, clear)), 1e-12).sqrt();
    let side = offset.perp_dot(from_cap).simd_ge(0.0).select(root, -root);
    let way = Vec2s {
        x: is_inside.select(-offset.x, is_by_cap.select(from_cap.x, -offset.y * side - offset.x * reach)),
        y: is_inside.select(-offset.y, is_by_cap.select(from_cap.y, offset.x * side - offset.y * reach)),
    };
    let length = (is_inside | is_by_cap).select(root, squared);
    let normal = way.times(f32x16::splat(length.token(), 1.0) / length);
    let (by_cap, by_side) = (reach * per_second - root, -closing.dot(normal));
    (
        normal,
        is_inside.select((reach - root) * per_second * PARTING + by_side, is_by_cap.select(by_cap, by_side)),
    )
}

/// For each lane, the velocity within `speed` that is nearest to `preferred` and meets all of its planes. It gives the bits of the
/// lanes that have none, which are left to [`solve`].
///
/// Each round takes the plane that is broken worst, and moves along that as far as those taken before allow. Few planes matter
/// to any one body, so the lanes finish in a few rounds, though their planes differ.
#[inline(always)]
pub(super) fn solve_lanes<S: Simd>(
    planes: [&[HalfPlanes]; 3],
    preferred: Vec2s<S>,
    speed: f32x16<S>,
) -> (Vec2s<S>, u64) {
    let (simd, tolerance) = (speed.token(), speed * ROUNDING);
    let (zero, length) = (f32x16::splat(simd, 0.0), preferred.dot(preferred).sqrt());
    let mut velocity = preferred.times(speed / length).or(length.simd_gt(speed), preferred);
    let (mut taken, mut has_failed) =
        ([(Vec2s::zero(simd), zero); MAX_ROUNDS], mask32x16::splat(simd, false));
    for round in 0..=MAX_ROUNDS {
        let (mut worst, mut normal, mut offset) = (tolerance, Vec2s::zero(simd), f32x16::splat(simd, -1.0));
        for list in planes {
            for plane in list {
                let (its_normal, its_offset) =
                    (Vec2s::load(simd, &plane.normal), f32x16::load_array_ref(simd, &plane.offset));
                let shortfall = its_offset - velocity.dot(its_normal);
                let is_worse = shortfall.simd_gt(worst);
                (worst, normal, offset) = (
                    is_worse.select(shortfall, worst),
                    its_normal.or(is_worse, normal),
                    is_worse.select(its_offset, offset),
                );
            }
        }
        let is_broken = worst.simd_gt(tolerance) & !has_failed;
        if is_broken.all_false() || round == MAX_ROUNDS {
            has_failed |= is_broken;
            break;
        }
        let (room, foot, along) =
            (speed * speed - offset * offset, normal.times(offset), Vec2s { x: -normal.y, y: normal.x });
        let (mut high, mut is_shut) = (at_least(room, 0.0).sqrt(), room.simd_lt(0.0));
        let mut low = -high;
        for &(other, its_offset) in &taken[..round] {
            let (slope, shortfall) = (along.dot(other), its_offset - foot.dot(other));
            let bound = shortfall / slope;
            is_shut |= slope.abs().simd_lt(PARALLEL) & shortfall.simd_gt(tolerance);
            low = (slope.simd_ge(PARALLEL) & bound.simd_gt(low)).select(bound, low);
            high = (slope.simd_le(-PARALLEL) & bound.simd_lt(high)).select(bound, high);
        }
        let best = preferred.dot(along);
        let best = best.simd_lt(low).select(low, best.simd_gt(high).select(high, best));
        has_failed |= is_broken & (is_shut | low.simd_gt(high));
        (velocity, taken[round]) = (foot.plus(along.times(best)).or(is_broken, velocity), (normal, offset));
    }
    (velocity, has_failed.to_bitmask())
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
