//! Sixteen bodies' look at their neighbours: the velocities that those rule out, and how they press on them.
//!
//! The constants were found by a search over doors, corridors, rings and crossings, for the least time
//! and the least jitter. Distances in them are in reaches: the sum of the two bodies' radii.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, mask32x16, u32x16};
use glam::{Vec2, Vec3Swizzles};

use super::lanes::{LANES, Row, Vec2s, at_least, clamp, each_lane};
use super::orca::{self, HalfPlane, HalfPlanes};
use super::snapshot::{AgentLanes, Found, Snapshot};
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

/// How one body looks.
pub(super) struct Outlook {
    /// As [`Snapshot::near`] measures it.
    pub sight: f32,
    /// One over the seconds that it looks ahead. At 0, only the crowds on `mask` count.
    pub per_second: f32,
    pub mask: u32,
    /// In real time.
    pub speed: f32,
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

/// A batch of bodies that follow each other in the snapshot.
pub(crate) struct Survey {
    pub(super) simd: Level,
    first: usize,
    /// The bits of the lanes that look.
    active: u64,
    sight: Row,
    per_second: Row,
    masks: [u32; LANES],
    speed: Row,
    remaining: Row,
    found: [Found; LANES],
    counts: [u32; LANES],
    /// The planes of walls and of neighbours that must hold, and those that should.
    walls: Vec<HalfPlanes>,
    hard: Vec<HalfPlanes>,
    soft: Vec<HalfPlanes>,
    wall_counts: [usize; LANES],
    untangle: [Vec2; LANES],
    shove: [Row; 2],
    shover_rank: Row,
    turn: Row,
    /// The bits of those that are within a step of a neighbour, and of those that touch one at rest.
    close: u64,
    meets_rester: u64,
    /// What each prefers, and then what it gets.
    velocities: [Row; 2],
    spare: [Vec<HalfPlane>; 2],
}

impl Survey {
    pub fn new(simd: Level) -> Self {
        Self {
            simd,
            first: 0,
            active: 0,
            sight: Row::default(),
            per_second: Row::default(),
            masks: [0; _],
            speed: Row::default(),
            remaining: Row::default(),
            found: [[0; _]; _],
            counts: [0; _],
            walls: Vec::new(),
            hard: Vec::new(),
            soft: Vec::new(),
            wall_counts: [0; _],
            untangle: [Vec2::ZERO; _],
            shove: Default::default(),
            shover_rank: Row::default(),
            turn: Row::default(),
            close: 0,
            meets_rester: 0,
            velocities: Default::default(),
            spare: Default::default(),
        }
    }

    /// Starts on the batch whose first body has this index.
    pub fn begin(&mut self, first: usize) {
        (self.first, self.active, self.counts, self.wall_counts, self.untangle) =
            (first, 0, [0; _], [0; _], [Vec2::ZERO; _]);
        [&mut self.walls, &mut self.hard, &mut self.soft].into_iter().for_each(Vec::clear);
    }

    /// The index in the snapshot of a lane's body.
    pub(super) fn index_of(&self, lane: usize) -> usize {
        self.first + lane
    }

    pub(super) fn is_active(&self, lane: usize) -> bool {
        self.active >> lane & 1 != 0
    }

    #[inline]
    pub(super) fn enter(
        &mut self,
        lane: usize,
        Outlook { sight, per_second, mask, speed, remaining }: Outlook,
    ) {
        (self.sight[lane], self.per_second[lane], self.masks[lane]) = (sight, per_second, mask);
        (self.speed[lane], self.remaining[lane], self.active) = (speed, remaining, self.active | 1 << lane);
    }

    pub(super) fn add_wall(&mut self, lane: usize, plane: HalfPlane) {
        self.wall_counts[lane] += 1;
        self.walls.resize(self.walls.len().max(self.wall_counts[lane]), HalfPlanes::OPEN);
        self.walls[self.wall_counts[lane] - 1].set(lane, Some(plane));
    }

    /// Finds each one's neighbours, the velocities that those rule out, and how they press on it. `delta` is in real seconds.
    pub fn look(&mut self, all: &Snapshot, delta: f32) {
        dispatch!(self.simd, simd => self.look_with(simd, all, delta));
    }

    pub(super) fn neighbours(&self, lane: usize) -> &[u32] {
        &self.found[lane][..self.counts[lane] as usize]
    }

    pub(super) fn speed(&self, lane: usize) -> f32 {
        self.speed[lane]
    }

    pub(super) fn has_walls(&self, lane: usize) -> bool {
        self.wall_counts[lane] > 0
    }

    pub(super) fn has_close_neighbour(&self, lane: usize) -> bool {
        self.close >> lane & 1 != 0
    }

    #[inline]
    pub(super) fn press(&self, lane: usize) -> Press {
        Press {
            untangle: self.untangle[lane],
            shove: Vec2::new(self.shove[0][lane], self.shove[1][lane]),
            shover_rank: Some(self.shover_rank[lane]).filter(|it| it.is_finite()),
            lane: self.turn[lane],
            meets_rester: self.meets_rester >> lane & 1 != 0,
        }
    }

    /// Keeps its neighbours from hemming a body in.
    pub(super) fn ignore_neighbours(&mut self, lane: usize) {
        self.hard.iter_mut().chain(&mut self.soft).for_each(|planes| planes.set(lane, None));
        self.close &= !(1 << lane);
    }

    pub(super) fn prefer(&mut self, lane: usize, velocity: Vec2) {
        (self.velocities[0][lane], self.velocities[1][lane]) = velocity.into();
    }

    /// The one that it prefers, until they have been [solved](Self::solve).
    pub(super) fn velocity(&self, lane: usize) -> Vec2 {
        Vec2::new(self.velocities[0][lane], self.velocities[1][lane])
    }

    pub fn solve(&mut self) {
        let (solved, failed) = dispatch!(self.simd, simd => {
            let (preferred, speed) = (Vec2s::load(simd, &self.velocities), f32x16::load_array_ref(simd, &self.speed));
            let (velocity, failed) = orca::solve_lanes([&self.walls, &self.hard, &self.soft], preferred, speed);
            (velocity.to_rows(), failed)
        });
        let preferred = std::mem::replace(&mut self.velocities, solved);
        for lane in each_lane(failed & self.active) {
            let [planes, spare] = &mut self.spare;
            planes.clear();
            planes.extend(self.walls.iter().chain(&self.hard).filter_map(|it| it.get(lane)));
            let hard = planes.len();
            planes.extend(self.soft.iter().filter_map(|it| it.get(lane)));
            let velocity = orca::solve(
                planes,
                hard,
                Vec2::new(preferred[0][lane], preferred[1][lane]),
                self.speed[lane],
                spare,
            );
            self.prefer(lane, velocity);
        }
    }

    #[inline(always)]
    fn look_with<S: Simd>(&mut self, simd: S, all: &Snapshot, delta: f32) {
        let (mut indices, mut most) = ([self.first as u32; LANES], 0);
        for lane in each_lane(self.active) {
            let me = self.first + lane;
            self.counts[lane] =
                all.near(simd, me, all.agents[me].spot, self.sight[lane], &mut self.found[lane]).len() as u32;
            (indices[lane], most) = (me as u32, most.max(self.counts[lane]));
        }
        let (mine, zero) = (all.lanes(simd, |lane| indices[lane]), f32x16::splat(simd, 0.0));
        let (per_second, counts) =
            (f32x16::load_array_ref(simd, &self.per_second), u32x16::load_array_ref(simd, &self.counts));
        let (masks, remaining) =
            (u32x16::load_array_ref(simd, &self.masks), f32x16::load_array_ref(simd, &self.remaining));
        let (avoids, two_steps) =
            (per_second.simd_gt(0.0), f32x16::load_array_ref(simd, &self.speed) * (2.0 * delta));
        let is_idle = mine.resting.simd_gt(0.0) & is_still(&mine);
        let (mut shove, mut shover_rank, mut turn) =
            (Vec2s::zero(simd), f32x16::splat(simd, f32::INFINITY), zero);
        (self.close, self.meets_rester) = (0, 0);
        for slot in 0..most as usize {
            // A lane that has run out of neighbours takes whichever body was left there, and ignores it.
            let theirs = all.lanes(simd, |lane| self.found[lane][slot]);
            let headroom = (theirs.height - mine.height).abs() - (mine.half_height + theirs.half_height);
            let is_level = headroom.simd_le((theirs.rise - mine.rise).abs() * 0.5);
            let mut counts =
                counts.simd_gt(slot as u32) & is_level & (avoids | (theirs.layers & masks).simd_ne(0));
            let (offset, reach) = (theirs.place.minus(mine.place), mine.radius + theirs.radius);
            let (squared, touching, one_step) = (offset.dot(offset), reach * TOUCHING, reach + two_steps);
            let is_touching = squared.simd_lt(touching * touching);
            let mut is_close = counts & (is_touching | squared.simd_lt(one_step * one_step));
            if is_close.any_true() {
                let distance = squared.sqrt();
                let is_tangled = is_close & distance.simd_lt(reach * TANGLED);
                if is_tangled.any_true() {
                    self.note_tangles(all, is_tangled.to_bitmask(), slot);
                    (is_close, counts) = (is_close & !is_tangled, counts & !is_tangled);
                }
                let away = offset.times(f32x16::splat(simd, -1.0) / distance);
                // A hair is kept back, so that rounding never closes the gap.
                self.hard.push(HalfPlanes::new(
                    is_close,
                    away,
                    at_least(distance - reach * 1.001, 0.0) * (-0.5 / delta),
                ));
                let (touches, push) = (is_close & is_touching & avoids, theirs.shove.dot(away));
                let is_shoved = touches & theirs.rank.simd_lt(mine.rank) & push.simd_gt(0.05);
                shove = shove.plus(away.times(push)).or(is_shoved, shove);
                shover_rank = (is_shoved & theirs.rank.simd_lt(shover_rank)).select(theirs.rank, shover_rank);
                self.meets_rester |= (touches & theirs.resting.simd_gt(0.0)).to_bitmask();
                self.close |= is_close.to_bitmask();
            }
            // Two who stand still and apart have nothing to foresee.
            let foresees = counts & avoids & !(is_idle & is_still(&theirs) & !is_touching);
            if foresees.any_true() {
                let (normal, bound) = foresee(&mine, &theirs, per_second);
                self.soft.push(HalfPlanes::new(foresees, normal, bound));
                turn = foresees.select(turn + lane_turn(&mine, &theirs, remaining), turn);
            }
        }
        (self.shove, self.shover_rank, self.turn) =
            (shove.to_rows(), shover_rank.to_array(), turn.to_array());
    }

    #[cold]
    fn note_tangles(&mut self, all: &Snapshot, lanes: u64, slot: usize) {
        for lane in each_lane(lanes) {
            let (me, other) = (self.first + lane, self.found[lane][slot] as usize);
            let (mine, theirs) = (all.agents[me].spot, all.agents[other].spot);
            let offset = (theirs.centre - mine.centre).xz();
            let towards = offset.try_normalize().unwrap_or_else(|| any_direction(me, other));
            self.untangle[lane] -= towards * (CLEARANCE - offset.length() / (mine.radius + theirs.radius));
        }
    }
}

#[inline(always)]
fn is_still<S: Simd>(body: &AgentLanes<S>) -> mask32x16<S> {
    (body.velocity.dot(body.velocity) + body.rise.abs()).simd_eq(0.0)
}

/// The normal and the offset of a neighbour's ORCA plane.
#[inline(always)]
fn foresee<S: Simd>(
    mine: &AgentLanes<S>,
    theirs: &AgentLanes<S>,
    per_second: f32x16<S>,
) -> (Vec2s<S>, f32x16<S>) {
    let (offset, reach, one) =
        (theirs.place.minus(mine.place), mine.radius + theirs.radius, f32x16::splat(per_second.token(), 1.0));
    let together =
        clamp(mine.course.dot(theirs.course) + 0.9, 0.0, 1.0) * (one - theirs.resting) * (one - mine.resting);
    let ahead = (offset.dot(mine.course) + offset.dot(theirs.course)) * (one / reach);
    let behind = clamp(ahead * QUEUE_SHARPNESS, -1.0, 1.0) * together;
    let room = reach * (at_least(behind, 0.0) * QUEUE_ROOM + CLEARANCE);
    let (normal, depth) = orca::escape(offset, mine.velocity.minus(theirs.velocity), room, per_second);
    (
        normal,
        mine.velocity.dot(normal)
            + theirs.yields.select(depth * 0.5 + behind * depth.abs() * QUEUE_SHARE, depth),
    )
}

/// How hard a neighbour turns it to the right.
#[inline(always)]
fn lane_turn<S: Simd>(mine: &AgentLanes<S>, theirs: &AgentLanes<S>, remaining: f32x16<S>) -> f32x16<S> {
    let (offset, reach, one) =
        (theirs.place.minus(mine.place), mine.radius + theirs.radius, f32x16::splat(remaining.token(), 1.0));
    let (ahead, aside) = (offset.dot(mine.course), mine.course.perp_dot(offset) * (one / reach));
    let near = at_least(one - ahead * (one / reach) * (1.0 / LANE_LENGTH), 0.0);
    let weight = near * at_least(one - aside.abs() * (1.0 / LANE_WIDTH), 0.0);
    let against = theirs.resting * LANE_REST - mine.course.dot(theirs.course);
    // Dead ahead turns it to the right, which settles every head-on meeting.
    let turn = against.simd_gt(0.0).select(aside.simd_gt(0.0).select(-one, one), aside * -LANE_DRAW);
    (ahead.simd_gt(0.0) & ahead.simd_lt(reach * 0.5 + remaining)).select(weight * against * turn, one * 0.0)
}

/// For two bodies on one spot. It is opposite for the other of them.
fn any_direction(me: usize, other: usize) -> Vec2 {
    let bits = mix32((me.min(other) as u32).wrapping_mul(0x9E37_79B9) ^ me.max(other) as u32);
    let direction = Vec2::new(f32::from(bits as i16), f32::from((bits >> 16) as i16)).normalize_or(Vec2::X);
    if me < other { direction } else { -direction }
}
