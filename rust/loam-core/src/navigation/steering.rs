//! One body's steering state, and the first half of its tick: from its order to the velocity that it wants.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::avoidance::AvoidanceState;
use super::formation::FormationSlots;
use super::order::{Order, Target, TrackedTarget, TrackedTargets, turn_towards};
use super::routes::{Guidance, Route};
use super::tuning::Tuning;
use super::{SavedOrder, SavedSteering};
use crate::base::hash::derive;
use crate::base::{References, Vector};

/// This near a goal is on it, in metres.
const ON_GOAL: f32 = 0.05;

/// The farthest ahead that a pursuer or an evader guesses, in seconds.
const MAX_LEAD: f32 = 2.0;

/// An agent without a goal counts as being this many seconds from one.
const FREE_SECONDS: f32 = 2.0;

/// A target that reaches farther than this is a place to go into, not a body to stop beside. In metres.
const MAX_GIRTH: f32 = 2.5;

/// The fraction of full speed used for wandering.
const WANDER_SPEED_SHARE: f32 = 0.5;

/// Below this pace an agent is getting nowhere.
pub(super) const STALLED: f32 = 0.3;

/// What an agent needs to know to choose its velocity.
pub(crate) struct Situation<'a> {
    pub tuning: &'a Tuning,
    pub targets: &'a TrackedTargets,
    pub slots: &'a FormationSlots,
    pub feet: Vec3,
    pub radius: f32,
    pub floating: bool,
    /// Its own seconds in a real one.
    pub rate: f32,
    /// In its own seconds.
    pub delta: f32,
}

/// A place to go, and how.
struct Aim {
    point: Vec3,
    /// The velocity to have on getting there, or `None` to go through at speed.
    ending: Option<Vec3>,
    speed: f32,
    /// How far short of the point it stops, because a body is there.
    standoff: f32,
}

impl Aim {
    /// Ends the way beside the body at its end. `offset` leads to that body's middle.
    fn stop_short(&self, guidance: Guidance, feet: Vec3, offset: Vec3) -> Guidance {
        let is_in_the_open = match guidance {
            Guidance::Straight(_) => true,
            // A route to something solid may end on its far side.
            Guidance::Via { remaining, .. } => {
                remaining < 5.0 * self.standoff && offset.length() < 1.5 * self.standoff
            }
            Guidance::Unknown | Guidance::Unreachable => offset.length() < self.standoff,
        };
        if self.standoff == 0.0 || !is_in_the_open {
            return guidance;
        }
        Guidance::Straight(feet + offset - offset.clamp_length_max(self.standoff))
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct SteeringState {
    /// What it wants under [`Order::Free`].
    pub free_velocity: Vec3,
    order: Order,
    seed: u64,
    /// Points passed, on a path or while wandering.
    leg: u32,
    ticket: Option<u64>,
    arrived: bool,
    has_told: bool,
    route: Route,
    /// Whether a walk is known to lead to its goal, or known not to. A flyer knows neither.
    pub(super) has_route: Option<bool>,
    /// How far above its feet is the point that it makes for.
    pub(super) goal_height: Option<f32>,
    /// The way that it faces, in x and z. Zero until it is first turned.
    pub(super) heading: Vec2,
    /// What it wants on this tick, and the same within its limits of turning and speeding up.
    pub(super) wish: Vec3,
    pub(super) travel: Vec3,
    /// Where it means to stop, once nothing but others is in the way.
    pub(super) stop_point: Option<Vec3>,
    /// How far it has to go. Whoever has less goes first.
    pub(super) remaining: f32,
    pub(super) resting: bool,
    pub(super) avoidance: AvoidanceState,
}

impl SteeringState {
    /// The seed decides where it wanders.
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    pub fn reseed(&mut self, seed: u64) {
        self.seed = seed;
    }

    pub fn order(&self) -> &Order {
        &self.order
    }

    /// The same order again changes nothing, so it may be given on every tick.
    pub fn give(&mut self, order: Order) {
        if order != self.order {
            (self.order, self.leg, self.ticket) = (order, 0, None);
            (self.arrived, self.has_told, self.resting) = (false, false, false);
            self.avoidance.reset_progress();
        }
    }

    /// `None` if it has no order, or that names a node that has no path.
    pub fn save(&self, references: &mut dyn References) -> Option<SavedSteering> {
        let Self { leg, ticket, has_told, .. } = *self;
        Some(SavedSteering {
            motion: None,
            order: SavedOrder::of(&self.order, references)?,
            travel: Vector::new(self.travel),
            leg,
            ticket,
            has_told,
        })
    }

    pub fn restore(&mut self, saved: Option<&SavedSteering>, references: &mut dyn References) {
        *self = Self { heading: self.heading, free_velocity: self.free_velocity, ..Self::new(self.seed) };
        if let Some((saved, order)) = saved.and_then(|saved| Some((saved, saved.order.to_order(references)?)))
        {
            (self.order, self.leg, self.ticket) = (order, saved.leg, saved.ticket);
            (self.arrived, self.has_told, self.travel) = (saved.has_told, saved.has_told, saved.travel.get());
        }
    }

    /// Whether it has stopped at its goal, or as near as those who got there first allow.
    pub fn has_arrived(&self) -> bool {
        self.arrived
    }

    /// Whether it rests short of a goal that no walk leads to.
    pub fn is_stranded(&self) -> bool {
        self.resting && !self.arrived && !self.has_way()
    }

    /// How far it has to walk, in metres, if it has found a way.
    pub fn route_left(&self) -> Option<f32> {
        (self.has_route == Some(true) && !self.resting).then_some(self.remaining)
    }

    /// True once for each order, when it has arrived.
    pub fn take_arrival(&mut self) -> bool {
        self.arrived && !std::mem::replace(&mut self.has_told, true)
    }

    /// The velocity that it would have with nobody in its way.
    pub fn wish(&self) -> Vec3 {
        self.wish
    }

    pub fn heading(&self) -> Vec2 {
        self.heading.normalize_or(Vec2::NEG_Y)
    }

    pub fn face(&mut self, heading: Vec2) {
        self.heading = heading.normalize_or(self.heading);
    }

    /// For a body that has come from another space, whose paths mean nothing here.
    pub fn forget_route(&mut self) {
        self.route = Route::default();
    }

    /// For a body that has been put somewhere else.
    pub fn forget_motion(&mut self) {
        *self = Self {
            order: std::mem::take(&mut self.order),
            leg: self.leg,
            ticket: self.ticket,
            ..Self::new(self.seed)
        };
    }

    /// False when no walk leads to its goal, so that a drop is its only hope.
    pub(crate) fn has_way(&self) -> bool {
        self.has_route != Some(false)
    }

    pub(crate) fn formation(&mut self) -> Option<(u64, &mut Option<u64>)> {
        let Order::Formation(leader) = self.order else { return None };
        Some((leader, &mut self.ticket))
    }

    /// For a body that goes just where it is told, and has the right of way.
    pub(crate) fn plan_unsteered(&mut self, floating: bool) {
        self.wish = if floating { self.free_velocity } else { self.free_velocity.with_y(0.0) };
        (self.remaining, self.stop_point, self.resting) = (-1.0, None, self.wish == Vec3::ZERO);
    }

    /// `guide` gives the way to a point, and may look for a detour only if it is told to. If it gives nothing,
    /// so does this, and it must be called again.
    pub(crate) fn plan(
        &mut self,
        now: &Situation,
        guide: impl FnOnce(&mut Route, Vec3, bool) -> Option<Guidance>,
    ) -> Option<()> {
        (self.stop_point, self.remaining, self.has_route, self.goal_height) = (None, f32::MAX, None, None);
        let flat = |vector: Vec3| if now.floating { vector } else { vector.with_y(0.0) };
        let aim = match self.choose(now) {
            Ok(aim) => aim,
            Err(velocity) => {
                self.wish = flat(velocity).clamp_length_max(now.tuning.max_speed);
                self.resting = self.wish == Vec3::ZERO;
                self.remaining = if self.resting { f32::MAX } else { now.tuning.max_speed * FREE_SECONDS };
                return Some(());
            }
        };
        let is_wandering = matches!(self.order, Order::Wander(_));
        self.goal_height = Some(aim.point.y - now.feet.y);
        self.route.near_wall |= self.avoidance.near_wall;
        self.route.is_stuck = self.avoidance.near_wall && self.avoidance.pace() < 2.0 * STALLED;
        let guidance = if now.tuning.find_routes && !now.floating {
            guide(&mut self.route, aim.point, !is_wandering)?
        } else {
            Guidance::Straight(aim.point)
        };
        let is_routed =
            now.tuning.find_routes && !now.floating && !is_wandering && guidance != Guidance::Unknown;
        self.has_route = is_routed.then_some(guidance != Guidance::Unreachable);
        let guidance = aim.stop_short(guidance, now.feet, flat(aim.point - now.feet));
        let (point, remaining) = match guidance {
            Guidance::Via { point, remaining } => (point, Some(remaining)),
            Guidance::Straight(point) => (point, None),
            Guidance::Unknown | Guidance::Unreachable => (aim.point, None),
        };
        let offset = flat(point - now.feet);
        let distance = offset.length();
        let remaining = remaining.unwrap_or(distance);
        let is_straight = matches!(guidance, Guidance::Straight(_));
        let is_hopeless = guidance == Guidance::Unreachable
            && (is_wandering || self.resting || self.avoidance.pace() < STALLED);

        let mut speed = aim.speed;
        match aim.ending {
            Some(_) => {
                speed = speed
                    .min((now.tuning.acceleration * remaining).sqrt())
                    .min(remaining / now.delta.max(0.1))
            }
            None => self.pass(now, is_hopeless || (is_straight && self.is_within_reach(now, distance))),
        }
        let stops = aim.ending.is_some_and(|ending| ending.length() < 0.01);
        if stops && is_straight {
            self.stop_point = Some(point);
            let slack = if self.resting { ON_GOAL.max(now.radius / 4.0) } else { ON_GOAL };
            self.resting = distance < slack || self.avoidance.is_crowded_out;
            self.arrived = self.resting || (self.arrived && distance < 4.0 * now.radius);
        } else if guidance != Guidance::Unknown || !stops {
            (self.resting, self.arrived) = (stops && is_hopeless, false);
        }
        self.wish = Vec3::ZERO;
        if !self.resting {
            let along = flat(aim.ending.filter(|_| is_straight).unwrap_or_default());
            self.wish =
                (offset * (speed / distance.max(1e-6)) + along).clamp_length_max(now.tuning.max_speed);
            self.remaining = remaining;
        }
        Some(())
    }

    /// A point to make for, or else just a velocity.
    fn choose(&self, now: &Situation) -> Result<Aim, Vec3> {
        let Tuning { max_speed: speed, flee_distance, wander_radius, formation_spacing, .. } = *now.tuning;
        let find = |target: Target| {
            let tracked = target.find(now.targets).ok_or(Vec3::ZERO)?;
            Ok::<_, Vec3>(TrackedTarget { velocity: tracked.velocity / now.rate, ..tracked })
        };
        let lead = |tracked: TrackedTarget| {
            let seconds = tracked.position.distance(now.feet) / (speed + tracked.velocity.length()).max(0.01);
            tracked.position + tracked.velocity * seconds.min(MAX_LEAD)
        };
        let flee = |threat: TrackedTarget, from: Vec3| {
            let away = if now.floating { now.feet - from } else { (now.feet - from).with_y(0.0) };
            let is_near = threat.position.distance(now.feet) < flee_distance;
            Err(if is_near { away.normalize_or(Vec3::X) * speed } else { Vec3::ZERO })
        };
        let through = |point| Ok(Aim { point, ending: None, speed, standoff: 0.0 });
        let stop_at = |point, velocity| Ok(Aim { point, ending: Some(velocity), speed, standoff: 0.0 });
        match &self.order {
            Order::Free => Err(self.free_velocity),
            Order::Seek(target) => through(find(*target)?.position),
            Order::Arrive(target) => {
                let TrackedTarget { position, velocity, girth, .. } = find(*target)?;
                let standoff = if girth > 0.0 && girth < MAX_GIRTH { girth + 1.5 * now.radius } else { 0.0 };
                Ok(Aim { point: position, ending: Some(velocity), speed, standoff })
            }
            Order::Flee(target) => find(*target).and_then(|threat| flee(threat, threat.position)),
            Order::Pursue(target) => through(lead(find(*target)?)),
            Order::Evade(target) => find(*target).and_then(|threat| flee(threat, lead(threat))),
            Order::Wander(target) => {
                let point = find(*target)?.position
                    + self.wander_offset(now.floating) * (wander_radius - now.radius).max(0.0);
                Ok(Aim { point, ending: None, speed: speed * WANDER_SPEED_SHARE, standoff: 0.0 })
            }
            Order::FollowPath(points) => match points.get(self.leg as usize..).unwrap_or_default() {
                [] => Err(Vec3::ZERO),
                [last] => stop_at(*last, Vec3::ZERO),
                [next, ..] => through(*next),
            },
            Order::Patrol(points) => {
                through(*points.get(self.leg as usize % points.len().max(1)).ok_or(Vec3::ZERO)?)
            }
            Order::Formation(key) => {
                let leader = find(Target::Entity(*key))?;
                let slot =
                    self.ticket.and_then(|ticket| now.slots.slot_of(*key, ticket)).ok_or(Vec3::ZERO)?;
                let offset = (leader.heading.perp() * slot.x - leader.heading * slot.y) * formation_spacing;
                stop_at(leader.position + offset.extend(0.0).xzy(), leader.velocity)
            }
        }
    }

    /// This leg's random point in the unit disc, or for a flyer in the unit ball.
    fn wander_offset(&self, floating: bool) -> Vec3 {
        let candidates = (0..).map(|attempt| {
            let bits = derive(derive(self.seed, self.leg.into()), attempt);
            let [x, y, z] = [0, 16, 32].map(|shift| f32::from((bits >> shift) as i16) / 32768.0);
            Vec3::new(x, if floating { y } else { 0.0 }, z)
        });
        candidates.into_iter().find(|point| point.length_squared() <= 1.0).unwrap_or_default()
    }

    /// A point that others are crowding counts as passed from farther off.
    fn is_within_reach(&self, now: &Situation, distance: f32) -> bool {
        distance < now.radius * (1.0 + 6.0 * (1.0 - self.avoidance.pace())) + now.tuning.max_speed * now.delta
    }

    fn pass(&mut self, now: &Situation, is_passed: bool) {
        let is_stuck = matches!(self.order, Order::Wander(_)) && self.avoidance.pace() < STALLED;
        if (is_passed || is_stuck) && now.delta > 0.0 {
            self.leg = self.leg.wrapping_add(1);
            if is_stuck {
                self.avoidance.reset_progress();
            }
        }
    }

    /// Brings `travel` towards `wanted`, as fast as it may speed up and turn. It slows while it faces
    /// the wrong way.
    pub(super) fn accelerate(&mut self, mut wanted: Vec3, tuning: &Tuning, delta: f32) {
        if tuning.turn_speed > 0.0
            && let Some(direction) = wanted.xz().try_normalize()
        {
            self.heading = turn_towards(self.heading(), direction, tuning.turn_speed * delta);
            // Any faster, and it would circle its goal.
            let sine = self.heading.perp_dot(direction).abs();
            wanted = wanted.clamp_length_max(tuning.turn_speed * self.remaining.max(0.01) / (2.0 * sine));
            let along = |velocity: Vec3| {
                (self.heading * velocity.xz().dot(self.heading).max(0.0)).extend(velocity.y).xzy()
            };
            (wanted, self.travel) = (along(wanted), along(self.travel));
        }
        // A stop that is begun late is made harder, so as not to overshoot.
        let is_braking = self.stop_point.is_some() && wanted.length_squared() < self.travel.length_squared();
        self.travel = self
            .travel
            .move_towards(wanted, tuning.acceleration * delta * if is_braking { 2.0 } else { 1.0 });
    }
}
