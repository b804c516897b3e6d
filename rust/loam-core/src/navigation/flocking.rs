//! Separation, alignment and cohesion, among the nearest of a body's own flock.

use glam::Vec3;

use super::snapshot::Snapshot;
use super::tuning::Tuning;

/// The velocity to add to the body's wish. `rate` is its seconds in a real one.
pub(super) fn pull(all: &Snapshot, me: usize, neighbours: &[u32], tuning: &Tuning, rate: f32) -> Vec3 {
    let (mut apart, mut velocities, mut offsets, mut count) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, 0.0_f32);
    for index in neighbours.iter().map(|&index| index as usize) {
        let offset = (all.agents[index].spot.centre - all.agents[me].spot.centre) / tuning.flock_distance;
        let distance = offset.length();
        if distance < 1.0 && all.details[index].flock == all.details[me].flock {
            apart -= offset.normalize_or_zero() * ((1.0 - distance) * (1.0 - distance));
            (velocities, offsets, count) =
                (velocities + all.agents[index].velocity, offsets + offset, count + 1.0);
        }
    }
    let pulls = apart * tuning.separation + offsets * (tuning.cohesion / count.max(1.0));
    pulls * tuning.max_speed + velocities * (tuning.alignment / (count.max(1.0) * rate))
}
