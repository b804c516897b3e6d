//! Where to put a body that has not walked to its point.

use glam::Vec3;
use loam_core::routine::{Timetable, Whereabouts};

use crate::ai::{Body, Pulse};

/// How far above a river a bridge is looked for, in metres.
const BRIDGE_HEIGHT: f32 = 8.0;

/// How far above the way walls are looked for, and how far short of one a body is put, in metres.
const WAIST: f32 = 1.0;
const BERTH: f32 = 0.75;

/// The point, or the bridge above it.
pub fn footing(body: &Body, timetable: &Timetable, point: Vec3, pulse: &Pulse) -> Vec3 {
    let above = point + Vec3::Y * BRIDGE_HEIGHT;
    let find_deck = || pulse.watch.borrow_mut().rays.first_wall(body.caster(body.mask()), above, point);
    timetable.is_over_water(point).then(find_deck).flatten().map_or(point, |deck| deck.point)
}

/// A walk's straight line may pass through a house. If walls part a point that is on no bridge from both of its stops,
/// this gives the nearest place on the line that they do not.
pub fn way_out(body: &Body, timetable: &Timetable, now: &Whereabouts, pulse: &Pulse) -> Option<Vec3> {
    let dead_end = |trail: Vec<Vec3>| {
        let waists: Vec<_> =
            trail.iter().map(|&point| footing(body, timetable, point, pulse) + Vec3::Y * WAIST).collect();
        let rays = &mut pulse.watch.borrow_mut().rays;
        waists.windows(2).enumerate().find_map(|(index, stride)| {
            let wall = rays.first_wall(body.caster(body.mask()), stride[0], stride[1])?;
            let is_roomy = index == 0 || wall.point.distance(stride[0]) > BERTH;
            Some(waists[if is_roomy { index } else { index - 1 }] - Vec3::Y * WAIST)
        })
    };
    if footing(body, timetable, now.point, pulse) != now.point {
        return None;
    }
    let [from_start, from_end] = timetable.approaches(now);
    let ends = [dead_end(from_start)?, dead_end(from_end)?];
    ends.into_iter().min_by(|a, b| a.distance(now.point).total_cmp(&b.distance(now.point)))
}
