//! Where to put a body that has not walked to its point.

use glam::Vec3;

use super::{Timetable, TimetablePosition};

/// How far above a river a bridge is looked for, and how far above the bank it has ended, in metres.
const BRIDGE_HEIGHT: f32 = 8.0;
const BRIDGE_END: f32 = 0.05;

/// How far above the way walls are looked for, and how far short of one a body is put, in metres.
const WAIST: f32 = 1.0;
const CLEARANCE: f32 = 0.75;

pub enum Place {
    AtPoint,
    /// Above the point.
    OnBridge(Vec3),
    /// A walk's straight line may pass through a house. If walls part the point from both of its stops, this is the
    /// nearest place on the line that they do not.
    ShortOfWall(Vec3),
}

/// `wall` gives where a line first meets something that is solid to the body. One that is not mobile passes through walls.
pub fn find_place(
    timetable: &Timetable,
    now: &TimetablePosition,
    is_mobile: bool,
    mut wall: impl FnMut(Vec3, Vec3) -> Option<Vec3>,
) -> Place {
    let (line, here) = timetable.trail(now);
    let surfaces = bridge_surfaces(&line, timetable, &mut wall);
    if let Some(surface) = surfaces[here] {
        return Place::OnBridge(surface);
    }
    if !is_mobile {
        return Place::AtPoint;
    }
    let mut feet: Vec<_> =
        line.iter().zip(surfaces).map(|(&point, surface)| surface.unwrap_or(point)).collect();
    feet[here..].reverse();
    let from_start = [&feet[..here], &[now.point]].concat();
    let mut way_out = || Some([dead_end(&from_start, &mut wall)?, dead_end(&feet[here..], &mut wall)?]);
    let Some([first, second]) = way_out() else { return Place::AtPoint };
    Place::ShortOfWall(if first.distance(now.point) <= second.distance(now.point) { first } else { second })
}

/// The bridge above each point. One is found over the water and then followed up each bank, so no roof is taken for one.
fn bridge_surfaces(
    line: &[Vec3],
    timetable: &Timetable,
    wall: &mut impl FnMut(Vec3, Vec3) -> Option<Vec3>,
) -> Vec<Option<Vec3>> {
    let over_water = |&point: &Vec3| {
        timetable.is_over_water(point).then(|| wall(point + Vec3::Y * BRIDGE_HEIGHT, point))?
    };
    let mut surfaces: Vec<_> = line.iter().map(over_water).collect();
    let onward = (1..line.len()).map(|to| (to - 1, to));
    for (from, to) in onward.clone().chain(onward.rev().map(|(to, from)| (from, to))) {
        let (Some(surface), None) = (surfaces[from], surfaces[to]) else { continue };
        let (waist, ground) = (surface + Vec3::Y * WAIST, line[to] + Vec3::Y * BRIDGE_END);
        let ahead = ground.with_y(waist.y);
        if ahead.y > ground.y && wall(waist, ahead).is_none() {
            surfaces[to] = wall(ahead, ground);
        }
    }
    surfaces
}

/// The last roomy place before the first wall on a trail.
fn dead_end(trail: &[Vec3], wall: &mut impl FnMut(Vec3, Vec3) -> Option<Vec3>) -> Option<Vec3> {
    trail.windows(2).enumerate().find_map(|(index, stride)| {
        let waist = stride[0] + Vec3::Y * WAIST;
        let is_roomy = wall(waist, stride[1] + Vec3::Y * WAIST)?.distance(waist) > CLEARANCE || index == 0;
        Some(trail[if is_roomy { index } else { index - 1 }])
    })
}
