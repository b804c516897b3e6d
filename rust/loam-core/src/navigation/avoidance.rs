//! The second half of an agent's tick: a velocity near the one that it wants, which runs into nobody.
//!
//! ORCA looks ahead, but may have to give in a crush. Two rules under it never give: no body closes more
//! than half of the gap to a neighbour in one tick, and none moves into a wall. Jams are kept from forming
//! by lanes and queues, and broken by making way for whoever is nearer its goal.

use fearless_simd::{Level, dispatch};
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::order::turn_towards;
use super::snapshot::{AgentSnapshot, Snapshot, Spot};
use super::steering::SteeringState;
use super::survey::{Outlook, Press, Survey, TOUCHING};
use super::tuning::Tuning;
use super::{flocking, orca};
use crate::movement::WalkProbe;

/// Sight widens and narrows so as to hold about this many others.
const NEIGHBOURS: f32 = 9.0;

/// With that many within this many radii, it is in a crowd.
const CROWDED: f32 = 7.0;

/// How far ahead walls are looked for, in seconds. Any longer, and stairs would slow a climber.
pub(crate) const WALL_SECONDS: f32 = 0.1;

/// How long a pace takes to change, in seconds.
const PACE_SECONDS: f32 = 0.4;

/// A body that is getting nowhere looks this many times less far ahead, and so takes narrower gaps.
const HINDRANCE_GAIN: f32 = 4.8;

/// The sideways share of its speed that traffic turns it by: for a full lane, and at most.
const LANE_TURN: f32 = 0.75;
const MAX_LANE_TURN: f32 = 0.45;

/// It shoves once it has lost this share of its speed, and passes on this share of a shove that it gets.
const SHOVE_FROM: f32 = 0.6;
const GIVE: f32 = 0.88;

/// The share of its speed at which it leaves an overlap, for each reach of depth.
const UNTANGLE: f32 = 4.0;

/// It settles for where it is after this many seconds in which it got no nearer by this many radii.
const PATIENCE: f32 = 0.85;
const PROGRESS: f32 = 0.4;

/// The widest radius of another agent on its stop point that it stops beside, in metres.
const MAX_OCCUPANT_RADIUS: f32 = 1.0;

/// How fast a body without a turn limit comes to face the way that it goes, in radians a second.
const FREE_TURN_SPEED: f32 = 10.0;

/// What an agent remembers of the crowd round it.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(super) struct AvoidanceState {
    /// As [`Snapshot::near`] measures it.
    sight: f32,
    /// The share of its wanted speed that it has lately been losing.
    hindrance: f32,
    /// The velocity that it chose, and the shove that it passes on, in metres a real second.
    velocity: Vec3,
    shove: Vec2,
    borrowed_rank: Option<f32>,
    /// The least that it has lately had to go, and the seconds since that last fell.
    best: f32,
    waited: f32,
    pub near_wall: bool,
    pub near_other: bool,
    /// Whether others have taken its stop point, and it has come as near as it can.
    pub is_crowded_out: bool,
}

impl AvoidanceState {
    /// The share of its wanted speed that it has lately been making.
    pub fn pace(&self) -> f32 {
        1.0 - self.hindrance
    }

    /// Whether it has its fill of neighbours close by.
    pub fn is_in_crowd(&self, radius: f32) -> bool {
        self.sight > 0.0 && self.sight < CROWDED * CROWDED * radius * radius
    }

    pub fn reset_progress(&mut self) {
        (self.hindrance, self.best, self.waited, self.is_crowded_out) = (0.0, f32::MAX, 0.0, false);
    }
}

/// An agent's body on this tick.
pub(crate) struct Body<'a> {
    /// In its batch.
    pub lane: usize,
    /// `None` for a character that goes where it is told, and is only stopped by the crowds on its mask.
    pub tuning: Option<&'a Tuning>,
    pub mask: u32,
    pub floating: bool,

    pub rate: f32,
    /// In real seconds.
    pub delta: f32,
}

impl SteeringState {
    #[inline]
    pub(crate) fn snapshot_entry(&self, rate: f32) -> AgentSnapshot {
        let AvoidanceState { velocity, shove, hindrance, borrowed_rank, .. } = self.avoidance;
        AgentSnapshot {
            velocity: if rate > 0.0 { velocity } else { Vec3::ZERO },
            course: self.wish.xz(),
            yields: f32::from(!self.is_committed),
            shove: shove + self.wish.xz() * (rate * ((hindrance - SHOVE_FROM) / (1.0 - SHOVE_FROM)).max(0.0)),
            // One that is only stepping back onto its goal gives way to all.
            rank: borrowed_rank.unwrap_or(if self.has_arrived() { f32::MAX } else { self.remaining }),
            resting: self.resting.into(),
            ..AgentSnapshot::default()
        }
    }

    /// The first of three steps: it joins a survey. `walls` is `None` where there are none.
    #[inline]
    pub(crate) fn enter(
        &mut self,
        body: &Body,
        all: &Snapshot,
        walls: Option<WalkProbe>,
        survey: &mut Survey,
    ) {
        let Body { lane, tuning, mask, rate, delta, .. } = *body;
        if self.is_committed {
            (self.travel, self.avoidance.velocity) = (self.wish, self.wish * rate);
            return self.avoidance.reset_progress();
        }
        let spot = all.agents[survey.index_of(lane)].spot;
        let speed = tuning.map_or_else(|| self.wish.xz().length(), |tuning| tuning.max_speed) * rate;
        if let Some(probe) = walls {
            let seconds = (WALL_SECONDS / rate).max(delta);
            probe.walls(spot.centre - Vec3::Y * spot.half_height, speed * seconds, |normal, gap| {
                survey.add_wall(lane, orca::HalfPlane { normal, offset: -gap.max(0.0) / seconds });
            });
        }
        let urgency = 1.0 + HINDRANCE_GAIN * self.avoidance.hindrance;
        let per_second =
            tuning.filter(|tuning| tuning.avoid).map_or(0.0, |tuning| rate * urgency / tuning.look_ahead);
        self.avoidance.sight = self.sight(body, spot.radius + all.max_radius, speed);
        survey.enter(
            lane,
            Outlook { sight: self.avoidance.sight, per_second, mask, speed, remaining: self.remaining },
        );
    }

    /// Once the survey has looked: it says what velocity it would prefer.
    #[inline]
    pub(crate) fn propose(&mut self, body: &Body, all: &Snapshot, survey: &mut Survey) {
        let (lane, press) = (body.lane, survey.press(body.lane));
        self.avoidance.sight *=
            (2.0 * NEIGHBOURS + 1.0) / (NEIGHBOURS + 1.0 + survey.neighbours(lane).len() as f32);
        if press.untangle != Vec2::ZERO && body.tuning.is_some() {
            survey.ignore_neighbours(lane);
        }
        self.choose_travel(body, all, survey);
        let mut preferred = prefer(self.travel.xz() * body.rate, &press, survey.speed(lane));
        if self.avoidance.waited > PATIENCE
            && self.has_route == Some(true)
            && !survey.has_close_neighbour(lane)
        {
            // Held up by something that its route did not see, such as a body at rest against it. It tries each
            // side in turn, for longer each time.
            let phase = (self.avoidance.waited.sqrt() * 4.0) as usize % 4;
            preferred =
                preferred.rotate([Vec2::new(-0.28, 0.96), Vec2::X, Vec2::new(-0.28, -0.96), Vec2::X][phase]);
        }
        survey.prefer(lane, preferred);
    }

    /// Once the survey has been solved: the velocity to move at. That, and what came of the `last`, are in metres a second of its own.
    #[inline]
    pub(crate) fn accept(&mut self, body: &Body, all: &Snapshot, survey: &Survey, last: Vec3) -> Vec3 {
        if !survey.is_active(body.lane) {
            return self.travel;
        }
        let (me, press, travel) =
            (survey.index_of(body.lane), survey.press(body.lane), self.travel * body.rate);
        (self.avoidance.velocity, self.avoidance.near_wall) =
            (survey.velocity(body.lane).extend(travel.y).xzy(), survey.has_walls(body.lane));
        self.avoidance.near_other = survey.has_close_neighbour(body.lane);
        self.note(body, all.agents[me].spot.radius, [travel.xz(), last.xz()], &press);
        if self.resting || self.avoidance.waited > 0.0 {
            self.check_goal_occupied(all, me, &press, survey.simd);
        }
        self.avoidance.velocity * (1.0 / body.rate)
    }

    /// `reach` is its radius and the widest other's.
    #[inline]
    fn sight(&self, body: &Body, reach: f32, speed: f32) -> f32 {
        let within = |gap: f32| gap * (gap + 2.0 * reach);
        let least = within((2.0 * speed * body.delta).max(reach * (TOUCHING - 1.0)));
        let most = body.tuning.map_or(0.0, |tuning| {
            let flock = if tuning.flocks() { tuning.flock_distance * tuning.flock_distance } else { 0.0 };
            within(1.5 * tuning.max_speed * tuning.look_ahead).max(flock)
        });
        least.max(if self.avoidance.sight > 0.0 { self.avoidance.sight.min(most) } else { most })
    }

    /// Its wish and its flock's pull, within its limits.
    #[inline]
    fn choose_travel(&mut self, body: &Body, all: &Snapshot, survey: &Survey) {
        let Some(tuning) = body.tuning else { return self.travel = self.wish };
        let mut wanted = self.wish;
        if tuning.flocks() {
            let pull = flocking::pull(
                all,
                survey.index_of(body.lane),
                survey.neighbours(body.lane),
                tuning,
                body.rate,
            );
            wanted = (wanted + if body.floating { pull } else { pull.with_y(0.0) })
                .clamp_length_max(tuning.max_speed);
        }
        self.accelerate(wanted, tuning, body.delta * body.rate);
    }

    #[inline]
    fn note(&mut self, body: &Body, radius: f32, [travel, last]: [Vec2; 2], press: &Press) {
        let (avoidance, delta) = (&mut self.avoidance, body.delta * body.rate);
        let velocity = avoidance.velocity.xz();
        let made = if travel.length_squared() > 1e-6 {
            last.dot(travel) * body.rate / travel.length_squared()
        } else {
            1.0
        };
        avoidance.hindrance +=
            ((1.0 - made).clamp(0.0, 1.0) - avoidance.hindrance) * (delta / PACE_SECONDS).min(1.0);
        avoidance.waited += delta;
        if self.remaining < avoidance.best - PROGRESS * radius || avoidance.hindrance < 0.1 {
            (avoidance.best, avoidance.waited) = (self.remaining, 0.0);
        }
        (avoidance.shove, avoidance.borrowed_rank) =
            (press.shove * GIVE, press.shover_rank.map(|rank| rank + 0.5));
        // Its travel is added so that it does not spin as it shuffles in a queue.
        if body.tuning.is_some_and(|tuning| tuning.turn_speed == 0.0) && travel.length_squared() > 0.01 {
            let way = (velocity + travel).normalize_or(self.heading());
            self.heading = turn_towards(self.heading(), way, FREE_TURN_SPEED * delta);
        }
    }

    /// Stops short if others have its stop point, and goes on again when they leave.
    fn check_goal_occupied(&mut self, all: &Snapshot, me: usize, press: &Press, level: Level) {
        let (spot, Some(stop_point)) = (all.agents[me].spot, self.stop_point) else { return };
        let is_blocked = self.avoidance.waited > PATIENCE && press.meets_rester;
        let is_away = stop_point.xz().distance_squared(spot.centre.xz()) > spot.radius * spot.radius / 16.0;
        // Something solid that is no part of the level may be standing on it.
        let is_beside_it = self.avoidance.near_wall
            && stop_point.xz().distance(spot.centre.xz()) < spot.radius + MAX_OCCUPANT_RADIUS;
        if is_beside_it && (self.avoidance.is_crowded_out || self.avoidance.waited > PATIENCE / 2.0) {
            self.avoidance.is_crowded_out = true;
            return;
        }
        self.avoidance.is_crowded_out = is_away && (self.resting || is_blocked) && {
            let there = Spot { centre: stop_point + Vec3::Y * spot.half_height, ..spot };
            let sight = spot.radius * spot.radius;
            let mut found = [0; _];
            let others = dispatch!(level, simd => all.near(simd, me, there, sight, &mut found));
            others.iter().map(|&index| index as usize).any(|index| {
                let is_bound_there = |theirs: Vec2| theirs.distance(stop_point.xz()) < 2.0 * spot.radius;
                all.agents[index].resting > 0.0 || all.details[index].stop_point.is_some_and(is_bound_there)
            })
        };
    }
}

/// What a body asks ORCA for.
fn prefer(travel: Vec2, press: &Press, speed: f32) -> Vec2 {
    if press.untangle != Vec2::ZERO {
        return (press.untangle * UNTANGLE).clamp_length_max(1.0) * speed;
    }
    let preferred = travel + travel.perp() * (press.lane * LANE_TURN).clamp(-MAX_LANE_TURN, MAX_LANE_TURN);
    if press.shove == Vec2::ZERO {
        return preferred;
    }
    let (away, push) = press.shove.normalize_and_length();
    preferred + away * (push - preferred.dot(away)).max(0.0)
}
