//! One body's look at its neighbours: the velocities that they rule out, and how they press on it.
//!
//! The constants were found by a search over doors, corridors, rings and crossings, for the least time
//! and the least jitter. Distances in them are in reaches: the sum of the two bodies' radii.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::lanes::{Vec2x4, clamp};
use super::orca::{self, HalfPlane};
use super::snapshot::{AgentSnapshot, Snapshot};
use crate::base::hash::mix32;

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
    #[inline(always)]
    pub fn look<S: Simd>(
        &self,
        simd: S,
        neighbours: &[u32],
        hard: &mut Vec<HalfPlane>,
        soft: &mut Vec<HalfPlane>,
    ) -> Press {
        let Self { all, me, per_second, mask, speed, delta, .. } = *self;
        let mine = &all.agents[me];
        let (mut press, is_idle) = (Press::default(), mine.resting && mine.velocity == Vec3::ZERO);
        let (mut batch, mut count) = ([mine; 4], 0);
        for &index in neighbours {
            let theirs = &all.agents[index as usize];
            let climb = (theirs.velocity.y - mine.velocity.y).abs() * 0.5;
            let is_ignored = per_second.is_none() && theirs.layers & mask == 0;
            if index as usize == me || mine.spot.headroom(theirs.spot) > climb || is_ignored {
                continue;
            }
            let (offset, reach) =
                ((theirs.spot.centre - mine.spot.centre).xz(), mine.spot.radius + theirs.spot.radius);
            let (squared, touching, one_step) =
                (offset.length_squared(), reach * TOUCHING, reach + 2.0 * speed * delta);
            if squared < touching * touching || squared < one_step * one_step {
                let distance = squared.sqrt();
                if distance < TANGLED * reach {
                    let towards = offset.try_normalize().unwrap_or_else(|| any_direction(me, index as usize));
                    press.untangle -= towards * (CLEARANCE - distance / reach);
                    continue;
                }
                // A hair is kept back, so that rounding never closes the gap.
                let closing = (distance - reach * 1.001).max(0.0) / (2.0 * delta);
                hard.push(HalfPlane { normal: -offset / distance, offset: -closing });
                if distance < touching && per_second.is_some() {
                    press.touch(offset / distance, mine, theirs);
                }
            }
            // Two who stand still and apart have nothing to foresee.
            if is_idle && theirs.velocity == Vec3::ZERO && squared > touching * touching {
                continue;
            }
            (batch[count], count) = (theirs, count + 1);
            if count == 4 {
                press.lane += self.foresee(simd, batch, std::mem::take(&mut count), soft);
            }
        }
        if count > 0 {
            press.lane += self.foresee(simd, batch, count, soft);
        }
        press
    }

    /// Adds the ORCA planes of the first `count` of a batch, and gives how hard they turn it to the right.
    #[inline(always)]
    fn foresee<S: Simd>(
        &self,
        simd: S,
        [a, b, c, d]: [&AgentSnapshot; 4],
        count: usize,
        soft: &mut Vec<HalfPlane>,
    ) -> f32 {
        let (mine, Some(per_second)) = (&self.all.agents[self.me], self.per_second) else { return 0.0 };
        macro_rules! each {
            ($theirs:ident => $value:expr) => {
                [
                    {
                        let $theirs = a;
                        $value
                    },
                    {
                        let $theirs = b;
                        $value
                    },
                    {
                        let $theirs = c;
                        $value
                    },
                    {
                        let $theirs = d;
                        $value
                    },
                ]
            };
        }
        let (zero, one) = (f32x4::splat(simd, 0.0), f32x4::splat(simd, 1.0));
        let (velocity, course) =
            (Vec2x4::new(simd, [mine.velocity.xz(); 4]), Vec2x4::new(simd, [mine.course; 4]));
        let offset = Vec2x4::new(simd, each!(it => it.spot.centre.xz()))
            .minus(Vec2x4::new(simd, [mine.spot.centre.xz(); 4]));
        let closing = velocity.minus(Vec2x4::new(simd, each!(it => it.velocity.xz())));
        let their_course = Vec2x4::new(simd, each!(it => it.course));
        let reach = f32x4::load_array(simd, each!(it => it.spot.radius)) + mine.spot.radius;
        let resting = f32x4::load_array(simd, each!(it => f32::from(it.resting)));
        let yields = f32x4::load_array(simd, each!(it => f32::from(it.yields))).simd_gt(0.0);

        let (per_reach, alike, ahead) = (one / reach, course.dot(their_course), offset.dot(course));
        let together = clamp(alike + 0.9, 0.0, 1.0) * (one - resting) * f32::from(!mine.resting);
        let behind =
            clamp((ahead + offset.dot(their_course)) * per_reach * QUEUE_SHARPNESS, -1.0, 1.0) * together;
        let room = reach * (clamp(behind, 0.0, 1.0) * QUEUE_ROOM + CLEARANCE);
        let (normal, depth) = orca::escape(offset, closing, room, one * per_second);
        let bound =
            velocity.dot(normal) + yields.select(depth * 0.5 + behind * depth.abs() * QUEUE_SHARE, depth);

        let aside = course.perp_dot(offset) * per_reach;
        let near = clamp(one - ahead * per_reach * (1.0 / LANE_LENGTH), 0.0, 1.0);
        let weight = near * clamp(one - aside.abs() * (1.0 / LANE_WIDTH), 0.0, 1.0);
        let against = resting * LANE_REST - alike;
        // Dead ahead turns it to the right, which settles every head-on meeting.
        let turn = against.simd_gt(0.0).select(aside.simd_gt(0.0).select(-one, one), aside * -LANE_DRAW);
        let is_on_the_way = ahead.simd_gt(0.0) & ahead.simd_lt(reach * 0.5 + self.remaining);
        let turns = is_on_the_way.select(weight * against * turn, zero).to_array();

        let (x, y, bounds, known) = (normal.x.to_array(), normal.y.to_array(), bound.to_array(), soft.len());
        soft.extend(
            [0, 1, 2, 3].map(|lane| HalfPlane { normal: Vec2::new(x[lane], y[lane]), offset: bounds[lane] }),
        );
        soft.truncate(known + count);
        turns[..count].iter().sum()
    }
}

impl Press {
    fn touch(&mut self, towards: Vec2, mine: &AgentSnapshot, theirs: &AgentSnapshot) {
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
