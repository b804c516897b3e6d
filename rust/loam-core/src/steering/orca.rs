//! Optimal reciprocal collision avoidance, after van den Berg, Guy, Lin and Manocha (2011). Each
//! neighbour rules out half of the plane of velocities, and a small linear program picks the velocity
//! that is left nearest to the preferred one.

use glam::Vec2;

/// Lines nearer to parallel than this sine are treated as parallel.
const PARALLEL: f32 = 1e-5;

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
#[inline]
pub(super) fn escape(offset: Vec2, closing: Vec2, reach: f32, per_second: f32) -> (Vec2, f32) {
    let from_cap = closing - offset * per_second;
    let (along, clear) = (from_cap.dot(offset), offset.length_squared() - reach * reach);
    if clear <= 0.0 {
        let distance = offset.length();
        return (
            -offset / distance,
            (reach - distance) * PARTING * per_second + closing.dot(offset) / distance,
        );
    }
    if along < 0.0 && along * along > reach * reach * from_cap.length_squared() {
        let length = from_cap.length().max(1e-9);
        return (from_cap / length, reach * per_second - length);
    }
    let side = if offset.perp_dot(from_cap) >= 0.0 { 1.0 } else { -1.0 };
    let normal = (offset.perp() * (side * clear.sqrt()) - offset * reach) / offset.length_squared();
    (normal, -closing.dot(normal))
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
        if plane.shortfall(velocity) > 0.0 {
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
