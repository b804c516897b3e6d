//! One body's steering state: its order, how far it has got with that, and the velocity that it wants.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::avoidance::AvoidanceState;
use super::formation::FormationSlots;
use super::order::{Order, TrackedTargets, turn_towards};
use super::routes::{Crossing, Route, Routes};
use super::tuning::Tuning;
use super::{SavedOrder, SavedSteering};

use crate::base::{References, Vector};

/// What an agent needs to know to choose its velocity.
pub(crate) struct Situation<'a> {
    pub tuning: &'a Tuning,
    pub targets: &'a TrackedTargets,
    pub slots: &'a FormationSlots,
    pub routes: &'a Routes,
    /// The fingerprint of its kind of body, for the routes.
    pub kind: u64,
    /// For a flyer, the point that it brings to its goal, which is this far above its true feet.
    pub feet: Vec3,
    pub lift: f32,
    pub is_upheld: bool,
    pub gravity: f32,
    pub jump_speed: f32,
    pub radius: f32,
    pub floating: bool,
    /// Its own seconds in a real one.
    pub rate: f32,
    /// In its own seconds.
    pub delta: f32,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct SteeringState {
    /// What it wants under [`Order::Free`].
    pub free_velocity: Vec3,
    pub(super) order: Order,
    pub(super) seed: u64,
    /// Points passed, on a path or while wandering.
    pub(super) leg: u32,
    pub(super) ticket: Option<u64>,
    pub(super) arrived: bool,
    has_told: bool,
    has_told_unreachable: bool,
    pub(super) route: Route,
    pub(super) told_crossing: Option<Box<Crossing>>,
    /// Whether it is in a jump or on a ladder, and the upward speed of a jump that begins now.
    pub(super) is_committed: bool,
    pub(super) launch: Option<f32>,
    /// Whether a route is known to lead to its goal, or known not to.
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
            (self.arrived, self.has_told, self.has_told_unreachable, self.resting) =
                (false, false, false, false);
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
        let told_crossing = self.told_crossing.take();
        *self = Self {
            heading: self.heading,
            free_velocity: self.free_velocity,
            told_crossing,
            ..Self::new(self.seed)
        };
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
        self.resting && !self.arrived && self.has_route == Some(false)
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
        if self.heading == Vec2::ZERO { Vec2::NEG_Y } else { self.heading }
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
            told_crossing: self.told_crossing.take(),
            ..Self::new(self.seed)
        };
    }

    /// Whether a route leads to its goal. `None` while that is not known, or if it has no goal.
    pub fn is_goal_reachable(&self) -> Option<bool> {
        self.has_route
    }

    /// Whether there may be an arrival, an unreachable goal or a change of link to take.
    #[inline]
    pub fn has_news(&self) -> bool {
        (self.arrived && !self.has_told)
            || self.has_route == Some(self.has_told_unreachable)
            || self.told_crossing.is_some()
            || self.crossing().is_some()
    }

    /// For one whose order another body has carried out.
    pub fn set_arrived(&mut self, has_arrived: bool) {
        self.arrived = has_arrived;
    }

    /// True once each time that its goal is found to be out of reach.
    pub fn take_unreachable(&mut self) -> bool {
        let has_told = self.has_told_unreachable;
        self.has_told_unreachable = self.has_route.map_or(has_told, |it| !it);
        self.has_told_unreachable && !has_told
    }

    /// The points of its route that are ahead, as far as it has been given them.
    pub fn route_points(&self) -> Vec<Vec3> {
        if self.goal_height.is_some() && !self.resting { self.route.points() } else { Vec::new() }
    }

    /// How far it has to go, in metres: by its route once it has one, and in a straight line until then.
    pub fn distance_left(&self) -> f32 {
        if self.goal_height.is_some() && !self.resting { self.remaining } else { 0.0 }
    }

    pub(crate) fn formation(&mut self) -> Option<(u64, &mut Option<u64>)> {
        let Order::Formation(leader) = self.order else { return None };
        Some((leader, &mut self.ticket))
    }

    /// For a body that goes just where it is told, and has the right of way.
    pub(crate) fn plan_unsteered(&mut self, floating: bool) {
        self.wish = if floating { self.free_velocity } else { self.free_velocity.with_y(0.0) };
        (self.remaining, self.stop_point, self.resting) = (-1.0, None, self.wish == Vec3::ZERO);
        if self.goal_height.take().is_some() {
            (self.route, self.has_route, self.is_committed) = (Route::default(), None, false);
        }
    }

    /// Brings `travel` towards `wanted`, as fast as it may speed up and turn. It slows while it faces
    /// the wrong way.
    #[inline]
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
        let (change, most) =
            (wanted - self.travel, tuning.acceleration * delta * if is_braking { 2.0 } else { 1.0 });
        self.travel = if change.length_squared() <= most * most {
            wanted
        } else {
            self.travel + change * (most / change.length())
        };
    }
}
