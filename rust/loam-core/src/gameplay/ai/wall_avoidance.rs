//! How a flyer keeps off walls: one ray towards its goal, and only if that is blocked a few more along the wall.
//! It keeps to the side that it has chosen, so that it goes round a wall instead of dithering before it.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// How far the rays reach, in metres. On a detour those towards the goal reach farther, so as not to lose the wall.
const REACH: f32 = 3.0;
const DETOUR_REACH: f32 = 12.0;

/// How far along a wall it looks for an end, in metres.
const PROBE_REACH: f32 = 8.0;

/// What it leaves between its body and a wall or an edge, in metres.
const CLEARANCE: f32 = 0.5;

/// A ray's start, from the body's middle, and its length and direction.
#[derive(Clone, Copy, Debug)]
pub struct ProbeRay {
    pub start: Vec3,
    pub reach: Vec3,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct WallAvoidance {
    /// The unit vector that it flies along in place of the straight way.
    detour: Option<Vec3>,
    /// The last such way, which it prefers at the next wall.
    habit: Vec3,
}

impl WallAvoidance {
    /// The rays that must be clear for it to fly straight to a goal at this offset. On a detour a second starts behind
    /// it, so that its whole body clears the edge. They stop short of the goal, which may be on the floor.
    pub fn ahead(&self, offset: Vec3, radius: f32) -> impl Iterator<Item = ProbeRay> + use<> {
        let limit = if self.detour.is_some() { DETOUR_REACH } else { REACH + radius };
        let reach = offset.normalize_or_zero() * (offset.length() - CLEARANCE).clamp(0.0, limit);
        let behind = self.detour.map(|way| way * -(radius + CLEARANCE));
        std::iter::once(ProbeRay { start: Vec3::ZERO, reach })
            .chain(behind.map(|start| ProbeRay { start, reach: reach.clamp_length_max(REACH + radius) }))
    }

    /// For when one of those has met a wall with this normal, `distance` from the body's middle: the rays to try, best
    /// first, each with the way to fly if it is clear. At a new wall the first few look for an end of it nearby.
    pub fn ways_round(
        &self,
        offset: Vec3,
        normal: Vec3,
        distance: f32,
        radius: f32,
    ) -> impl Iterator<Item = (ProbeRay, Vec3)> + use<> {
        let side = normal.cross(Vec3::Y).normalize_or(Vec3::X);
        let up = side.cross(normal);
        let wish = self.detour.unwrap_or_default() + offset.normalize_or_zero() * 0.7 + self.habit * 0.3;
        let mut ways = [side, -side, up, -up];
        // It is slow to start downwards, since there is usually a floor.
        let score = |way: &Vec3| way.dot(wish) + if self.detour.is_none() { way.y.min(0.0) } else { 0.0 };
        ways.sort_by(|a, b| score(b).total_cmp(&score(a)));
        let lean = normal * (2.0 * CLEARANCE + radius - distance).clamp(-0.3, 0.5);
        let trial = move |reach, way: Vec3| {
            (ProbeRay { start: Vec3::ZERO, reach }, (way + lean).normalize_or(Vec3::Y))
        };
        let probes = ways.map(|way| trial(way * PROBE_REACH - normal * (distance + CLEARANCE), way));
        let probed = if self.detour.is_none() { 3 } else { 0 };
        probes.into_iter().take(probed).chain(ways.map(|way| trial((way + lean) * REACH, way)))
    }

    /// With the way of the first of those that met nothing, or with none if the straight way is clear.
    pub fn take(&mut self, way: Option<Vec3>) {
        self.detour = way;
        self.habit = way.unwrap_or(self.habit * 0.9);
    }

    /// Where to fly instead of the goal.
    pub fn detour_from(&self, position: Vec3) -> Option<Vec3> {
        self.detour.map(|way| position + way * REACH)
    }
}
