//! The second half of a pilot's tick: a velocity near the one that it wants, which runs into nobody.
//!
//! ORCA looks ahead, but may have to give in a crush. Two rules under it never give: no body closes more
//! than half of the gap to a neighbour in one tick, and none moves into a wall. Jams are kept from forming
//! by lanes and queues, and broken by making way for whoever is nearer its goal.

use fearless_simd::{Level, dispatch};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::order::turn_towards;
use super::pilot::Pilot;
use super::snapshot::{Bearing, Found, Snapshot, Spot};
use super::survey::{Press, Survey, TOUCHING};
use super::tuning::Tuning;
use super::{flocking, orca};
use crate::physics::Scout;

/// Sight widens and narrows so as to hold about this many others.
const NEIGHBOURS: f32 = 9.0;

/// How far ahead walls are looked for, in seconds. Any longer, and stairs would slow a climber.
pub(crate) const WALL_SECONDS: f32 = 0.1;

/// How long a pace takes to change, in seconds.
const PACE_SECONDS: f32 = 0.4;

/// A body that is getting nowhere looks this many times less far ahead, and so takes narrower gaps.
const HASTE: f32 = 4.8;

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

/// The widest radius of a stranger on its berth that it stops beside, in metres.
const MAX_SQUATTER: f32 = 1.0;

/// How fast a body without a turn limit comes to face the way that it goes, in radians a second.
const FREE_TURN_SPEED: f32 = 10.0;

/// What a pilot remembers of the crowd round it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Jostle {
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
    /// Whether others have taken its berth, and it has come as near as it can.
    pub is_crowded_out: bool,
}

impl Jostle {
    /// The share of its wanted speed that it has lately been making.
    pub fn pace(&self) -> f32 {
        1.0 - self.hindrance
    }

    pub fn forgive(&mut self) {
        (self.hindrance, self.best, self.waited, self.is_crowded_out) = (0.0, f32::MAX, 0.0, false);
    }
}

/// A pilot's body on this tick.
pub(crate) struct Body<'a> {
    /// In the snapshot.
    pub index: usize,
    /// `None` for a character that goes where it is told, and is only stopped by the crowds on its mask.
    pub tuning: Option<&'a Tuning>,
    pub mask: u32,
    pub floating: bool,
    /// What came of its last velocity, in its own time.
    pub velocity: Vec3,
    pub rate: f32,
    /// In real seconds.
    pub delta: f32,
}

/// Room to work in, one for each thread.
pub(crate) struct Scratch {
    simd: Level,
    found: Found,
    hard: Vec<orca::HalfPlane>,
    soft: Vec<orca::HalfPlane>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { simd: Level::new(), found: [0; _], hard: Vec::new(), soft: Vec::new() }
    }
}

impl Pilot {
    pub(crate) fn bearing(&self, rate: f32) -> Bearing {
        let Jostle { velocity, shove, hindrance, borrowed_rank, .. } = self.jostle;
        Bearing {
            velocity: if rate > 0.0 { velocity } else { Vec3::ZERO },
            course: self.wish.xz().normalize_or_zero(),
            shove: shove + self.wish.xz() * (rate * ((hindrance - SHOVE_FROM) / (1.0 - SHOVE_FROM)).max(0.0)),
            // One that is only stepping back onto its goal gives way to all.
            rank: borrowed_rank.unwrap_or(if self.has_arrived() { f32::MAX } else { self.remaining }),
            berth: self.berth.map(Vec3Swizzles::xz),
            resting: self.resting,
            ..Bearing::default()
        }
    }

    /// The velocity to move at, in metres a second of its own. `walls` is `None` where there are none.
    pub(crate) fn avoid(
        &mut self,
        body: &Body,
        all: &Snapshot,
        walls: Option<Scout>,
        scratch: &mut Scratch,
    ) -> Vec3 {
        let Body { index: me, tuning, mask, rate, delta, .. } = *body;
        let Scratch { simd: level, found, hard, soft } = scratch;
        let spot = all.bearings[me].spot;
        let speed = tuning.map_or_else(|| self.wish.xz().length(), |tuning| tuning.max_speed) * rate;
        let sight = self.sight(body, all, speed);

        hard.clear();
        soft.clear();
        if let Some(scout) = walls {
            let seconds = (WALL_SECONDS / rate).max(delta);
            scout.walls(spot.centre - Vec3::Y * spot.half_height, speed * seconds, |normal, gap| {
                hard.push(orca::HalfPlane { normal, offset: -gap.max(0.0) / seconds });
            });
        }
        let wall_count = hard.len();
        let haste = 1.0 + HASTE * self.jostle.hindrance;
        let per_second = tuning.filter(|tuning| tuning.avoid).map(|tuning| rate * haste / tuning.look_ahead);
        let survey = Survey { all, me, per_second, mask, speed, delta, remaining: self.remaining };
        let (count, press) = dispatch!(*level, simd => {
            let neighbours = all.near(simd, spot, sight, found);
            (neighbours.len(), survey.look(simd, neighbours, hard, soft))
        });
        self.jostle.sight = sight * (2.0 * NEIGHBOURS + 1.0) / (NEIGHBOURS + count as f32);
        if press.untangle != Vec2::ZERO && tuning.is_some() {
            // Those round it must not hem it in.
            hard.truncate(wall_count);
            soft.clear();
        }

        let travel = self.choose_travel(body, all, &found[..count]) * rate;
        let hard_count = hard.len();
        let mut preferred = prefer(travel.xz(), &press, speed);
        if self.has_route == Some(true) && hard_count == wall_count && self.jostle.waited > PATIENCE {
            // Held up by something that its route did not see, such as a body at rest against it. It tries each
            // side in turn, for longer each time.
            let phase = (self.jostle.waited.sqrt() * 4.0) as usize % 4;
            preferred =
                preferred.rotate([Vec2::new(-0.28, 0.96), Vec2::X, Vec2::new(-0.28, -0.96), Vec2::X][phase]);
        }
        hard.append(soft);
        let velocity = orca::solve(hard, hard_count, preferred, speed, soft);
        (self.jostle.velocity, self.jostle.near_wall) = (velocity.extend(travel.y).xzy(), wall_count > 0);
        self.note(body, spot.radius, travel.xz(), &press);
        if self.resting || self.jostle.waited > 0.0 {
            self.mind_berth(all, me, &press, scratch);
        }
        self.jostle.velocity / rate
    }

    fn sight(&self, body: &Body, all: &Snapshot, speed: f32) -> f32 {
        let spot = all.bearings[body.index].spot;
        let reach = spot.radius + all.max_radius;
        let within = |gap: f32| gap * (gap + 2.0 * reach);
        let least = within((2.0 * speed * body.delta).max(reach * (TOUCHING - 1.0)));
        let most = body.tuning.map_or(0.0, |tuning| {
            let flock = if tuning.flocks() { tuning.flock_distance * tuning.flock_distance } else { 0.0 };
            within(1.5 * tuning.max_speed * tuning.look_ahead).max(flock)
        });
        least.max(if self.jostle.sight > 0.0 { self.jostle.sight.min(most) } else { most })
    }

    /// Its wish and its flock's pull, within its limits.
    fn choose_travel(&mut self, body: &Body, all: &Snapshot, neighbours: &[u32]) -> Vec3 {
        let Some(tuning) = body.tuning else { return self.wish };
        let mut wanted = self.wish;
        if tuning.flocks() {
            let pull = flocking::pull(all, body.index, neighbours, tuning, body.rate);
            wanted = (wanted + if body.floating { pull } else { pull.with_y(0.0) })
                .clamp_length_max(tuning.max_speed);
        }
        self.accelerate(wanted, tuning, body.delta * body.rate);
        self.travel
    }

    fn note(&mut self, body: &Body, radius: f32, travel: Vec2, press: &Press) {
        let (jostle, delta) = (&mut self.jostle, body.delta * body.rate);
        let velocity = jostle.velocity.xz();
        let made = if travel.length_squared() > 1e-6 {
            body.velocity.xz().dot(travel) * body.rate / travel.length_squared()
        } else {
            1.0
        };
        jostle.hindrance +=
            ((1.0 - made).clamp(0.0, 1.0) - jostle.hindrance) * (delta / PACE_SECONDS).min(1.0);
        jostle.waited += delta;
        if self.remaining < jostle.best - PROGRESS * radius || jostle.hindrance < 0.1 {
            (jostle.best, jostle.waited) = (self.remaining, 0.0);
        }
        (jostle.shove, jostle.borrowed_rank) = (press.shove * GIVE, press.shover_rank.map(|rank| rank + 0.5));
        // Its travel is added so that it does not spin as it shuffles in a queue.
        if body.tuning.is_some_and(|tuning| tuning.turn_speed == 0.0) && travel.length_squared() > 0.01 {
            let way = (velocity + travel).normalize_or(self.heading());
            self.heading = turn_towards(self.heading(), way, FREE_TURN_SPEED * delta);
        }
    }

    /// Stops short if others have its berth, and goes on again when they leave.
    fn mind_berth(&mut self, all: &Snapshot, me: usize, press: &Press, scratch: &mut Scratch) {
        let (spot, Some(berth)) = (all.bearings[me].spot, self.berth) else { return };
        let is_blocked = self.jostle.waited > PATIENCE && press.meets_rester;
        let is_away = berth.xz().distance_squared(spot.centre.xz()) > spot.radius * spot.radius / 16.0;
        // Something solid that is no part of the level may be standing on it.
        let is_beside_it =
            self.jostle.near_wall && berth.xz().distance(spot.centre.xz()) < spot.radius + MAX_SQUATTER;
        if is_beside_it && (self.jostle.is_crowded_out || self.jostle.waited > PATIENCE / 2.0) {
            self.jostle.is_crowded_out = true;
            return;
        }
        self.jostle.is_crowded_out = is_away && (self.resting || is_blocked) && {
            let there = Spot { centre: berth + Vec3::Y * spot.half_height, ..spot };
            let sight = spot.radius * spot.radius;
            let others = dispatch!(scratch.simd, simd => all.near(simd, there, sight, &mut scratch.found));
            let others = others.iter().filter(|&&index| index as usize != me);
            others.map(|&index| &all.bearings[index as usize]).any(|theirs| {
                theirs.resting
                    || theirs.berth.is_some_and(|theirs| theirs.distance(berth.xz()) < 2.0 * spot.radius)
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
