//! One body's look at its neighbours: the velocities that they rule out, and how they press on it.
//!
//! The constants were found by a search over doors, corridors, rings and crossings, for the least time
//! and the least jitter. Distances in them are in reaches: the sum of the two bodies' radii.

use glam::{Vec2, Vec3Swizzles};

use super::orca::{self, HalfPlane};
use super::snapshot::{Bearing, Snapshot};
use crate::hash::mix32;

/// Bodies nearer than this were put there, and just walk apart.
const TANGLED: f32 = 0.99;

/// Bodies within this feel each other's shoves.
pub(super) const TOUCHING: f32 = 1.15;

/// ORCA aims to pass at this distance.
const CLEARANCE: f32 = 1.03;

/// Of two that go the same way, the one behind keeps this much farther off, and does this much more than
/// half of the avoiding. That makes a queue of what would be an arch.
const QUEUE_ROOM: f32 = 0.035;
const QUEUE_SHARE: f32 = 0.28;

/// How soon one counts as wholly behind the other, as they go from abreast to in line.
const QUEUE_SHARPNESS: f32 = 2.5;

/// The patch ahead in which others draw a body into their lane, or turn it out of theirs.
const LANE_LENGTH: f32 = 2.9;
const LANE_WIDTH: f32 = 1.8;

/// How hard one that goes the same way draws it, and one at rest turns it, beside one that comes head on.
const LANE_DRAW: f32 = 0.55;
const LANE_REST: f32 = 0.13;

/// Who looks, and how.
pub(super) struct Survey<'a> {
    pub all: &'a Snapshot,
    pub me: usize,
    /// One over the seconds that it looks ahead. Without it, only the crowds on `mask` count.
    pub per_second: Option<f32>,
    pub mask: u32,
    /// In real time.
    pub speed: f32,
    pub delta: f32,
    /// Whoever is well past its goal is in no lane of its.
    pub remaining: f32,
}

#[derive(Default)]
pub(super) struct Press {
    /// The way out of those that it is tangled with.
    pub untangle: Vec2,
    pub shove: Vec2,
    pub shover_rank: Option<f32>,
    /// How hard the traffic ahead turns it to the right.
    pub lane: f32,
    /// Whether it touches someone who has stopped.
    pub meets_rester: bool,
}

impl Survey<'_> {
    /// Adds to the planes that must hold, and to those that should.
    pub fn look(&self, neighbours: &[u32], hard: &mut Vec<HalfPlane>, soft: &mut Vec<HalfPlane>) -> Press {
        let Self { all, me, per_second, mask, speed, delta, .. } = *self;
        let (spot, mine) = (all.spots[me], &all.bearings[me]);
        let mut press = Press::default();
        for place in neighbours.iter().map(|&place| place as usize) {
            let (other, theirs) = (all.spots[place], &all.bearings[place]);
            let climb = (theirs.velocity.y - mine.velocity.y).abs() * 0.5;
            if place == me
                || spot.headroom(other) > climb
                || (per_second.is_none() && theirs.layers & mask == 0)
            {
                continue;
            }
            let (offset, reach) = (other.centre.xz() - spot.centre.xz(), spot.radius + other.radius);
            let near = (reach * TOUCHING).max(reach + 2.0 * speed * delta);
            if offset.length_squared() < near * near {
                let distance = offset.length();
                if distance < TANGLED * reach {
                    let towards = offset.try_normalize().unwrap_or_else(|| any_direction(me, place));
                    press.untangle -= towards * (CLEARANCE - distance / reach);
                    continue;
                }
                // A hair is kept back, so that rounding never closes the gap.
                let closing = (distance - reach * 1.001).max(0.0) / (2.0 * delta);
                hard.push(HalfPlane { normal: -offset / distance, offset: -closing });
                if distance < reach * TOUCHING && per_second.is_some() {
                    press.touch(offset / distance, mine, theirs);
                }
            }
            if let Some(per_second) = per_second {
                soft.push(plane(offset, reach, mine, theirs, per_second));
                press.lane += self.lane(offset, reach, mine, theirs);
            }
        }
        press
    }

    #[inline]
    fn lane(&self, offset: Vec2, reach: f32, mine: &Bearing, theirs: &Bearing) -> f32 {
        let (ahead, aside) = (offset.dot(mine.course), mine.course.perp_dot(offset) / reach);
        let weight =
            (1.0 - ahead / (reach * LANE_LENGTH)).max(0.0) * (1.0 - aside.abs() / LANE_WIDTH).max(0.0);
        let against = LANE_REST * f32::from(theirs.resting) - mine.course.dot(theirs.course);
        // Dead ahead turns it to the right, which settles every head-on meeting.
        let turn = if against > 0.0 { if aside > 0.0 { -1.0 } else { 1.0 } } else { -aside * LANE_DRAW };
        f32::from(ahead > 0.0 && ahead < self.remaining + reach / 2.0) * weight * against * turn
    }
}

#[inline]
fn plane(offset: Vec2, reach: f32, mine: &Bearing, theirs: &Bearing, per_second: f32) -> HalfPlane {
    let together =
        (mine.course.dot(theirs.course) + 0.9).clamp(0.0, 1.0) * f32::from(!(mine.resting || theirs.resting));
    let behind =
        (offset.dot(mine.course + theirs.course) * (QUEUE_SHARPNESS / reach)).clamp(-1.0, 1.0) * together;
    let (velocity, reach) = (mine.velocity.xz(), reach * (CLEARANCE + QUEUE_ROOM * behind.max(0.0)));
    let (normal, depth) = orca::escape(offset, velocity - theirs.velocity.xz(), reach, per_second);
    let ours = if theirs.yields { 0.5 * depth + QUEUE_SHARE * behind * depth.abs() } else { depth };
    HalfPlane { normal, offset: velocity.dot(normal) + ours }
}

impl Press {
    fn touch(&mut self, towards: Vec2, mine: &Bearing, theirs: &Bearing) {
        let push = -theirs.shove.dot(towards);
        if theirs.rank < mine.rank && push > 0.05 {
            self.shove -= towards * push;
            self.shover_rank = Some(self.shover_rank.map_or(theirs.rank, |rank| rank.min(theirs.rank)));
        }
        self.meets_rester |= theirs.resting;
    }
}

/// For two bodies on one spot. It is opposite for the other of them.
fn any_direction(me: usize, other: usize) -> Vec2 {
    let bits = mix32((me.min(other) as u32).wrapping_mul(0x9E37_79B9) ^ me.max(other) as u32);
    let direction = Vec2::new(f32::from(bits as i16), f32::from((bits >> 16) as i16)).normalize_or(Vec2::X);
    if me < other { direction } else { -direction }
}
