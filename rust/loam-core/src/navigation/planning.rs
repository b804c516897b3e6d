//! The first half of a body's tick: from what its order comes to, by way of its route, to the velocity that it wants.

use glam::Vec3;

use super::behaviours::{Aim, Choice};
use super::order::Order;
use super::routes::{Guidance, Progress, Wish};
use super::steering::{Situation, SteeringState};
use crate::base::hash::{derive, units};

/// This near a goal is on it, in metres.
const ON_GOAL: f32 = 0.05;

/// An agent without a goal counts as being this many seconds from one.
const FREE_SECONDS: f32 = 2.0;

/// Below this pace an agent is getting nowhere.
const STALLED: f32 = 0.3;

impl Aim {
    /// Ends the way beside the body at its end. `offset` leads to that body's middle.
    #[inline(always)]
    fn stop_short(&self, guidance: Guidance, feet: Vec3, offset: Vec3) -> Guidance {
        let is_in_the_open = match guidance {
            Guidance::Straight(_) => true,
            // A route to something solid may end on its far side.
            Guidance::Via { remaining, .. } => {
                remaining < 5.0 * self.standoff && offset.length() < 1.5 * self.standoff
            }
            Guidance::Unknown(_) | Guidance::Unreachable(_) => offset.length() < self.standoff,
        };
        if self.standoff == 0.0 || !is_in_the_open {
            return guidance;
        }
        Guidance::Straight(feet + offset - offset.clamp_length_max(self.standoff))
    }
}

impl SteeringState {
    #[inline(always)]
    pub(crate) fn plan(&mut self, now: &Situation) {
        (self.stop_point, self.remaining, self.has_route, self.goal_height) = (None, f32::MAX, None, None);
        let flat = |vector: Vec3| if now.floating { vector } else { vector.with_y(0.0) };
        let (choice, body) = (self.choose(now).unwrap_or(Choice::Velocity(Vec3::ZERO)), self.progress(now));
        let lift = Vec3::Y * now.lift;
        let wish = match &choice {
            Choice::Aim(aim) if matches!(self.order, Order::Wander(_)) => {
                Some(Wish::Stroll(aim.point - lift))
            }
            Choice::Aim(aim) => Some(Wish::Reach(aim.point - lift)),
            Choice::Flight { threat, .. } => Some(Wish::Escape(*threat - lift)),
            Choice::Velocity(_) => None,
        };
        let guidance = match wish.filter(|_| now.tuning.find_routes) {
            Some(wish) => Some(self.route.follow(now.routes, &body, wish)),
            None => self.route.rest(now.routes, &body),
        };
        let guidance = guidance.map(|it| it.raised(now.lift));
        self.is_committed = false;
        if let Some((crossing, Guidance::Via { point, remaining })) = self.route.crossing().zip(guidance) {
            self.remaining = remaining;
            if self.cross(now, crossing).is_none() {
                self.wish = flat(point - now.feet).normalize_or_zero() * now.tuning.max_speed;
                (self.goal_height, self.resting) = (Some(point.y - now.feet.y), false);
            }
            return;
        }
        let velocity = match (choice, guidance) {
            (Choice::Aim(aim), _) => return self.make_for(now, &aim, guidance),
            (Choice::Flight { .. }, Some(Guidance::Via { point, .. })) => {
                flat(point - now.feet).normalize_or_zero() * now.tuning.max_speed
            }
            // It is cornered.
            (Choice::Flight { .. }, Some(Guidance::Unreachable(_))) => Vec3::ZERO,
            (Choice::Flight { velocity, .. } | Choice::Velocity(velocity), _) => velocity,
        };
        self.wish = flat(velocity).clamp_length_max(now.tuning.max_speed);
        self.resting = self.wish == Vec3::ZERO;
        self.remaining = if self.resting { f32::MAX } else { now.tuning.max_speed * FREE_SECONDS };
    }

    #[inline(always)]
    fn progress(&self, now: &Situation) -> Progress {
        Progress {
            kind: now.kind,
            feet: now.feet - Vec3::Y * now.lift,
            is_grounded: now.is_upheld,
            near_wall: self.avoidance.near_wall,
            near_other: self.avoidance.near_other,
            pace: self.avoidance.pace(),
            stride: now.tuning.max_speed * now.delta,
            delta: now.delta,
            lane: self.avoidance.is_in_crowd(now.radius).then(|| units(derive(self.seed, u64::MAX))[0]),
        }
    }

    /// With no guidance, it heads straight there.
    #[inline(always)]
    fn make_for(&mut self, now: &Situation, aim: &Aim, guidance: Option<Guidance>) {
        let flat = |vector: Vec3| if now.floating { vector } else { vector.with_y(0.0) };
        let is_wandering = matches!(self.order, Order::Wander(_));
        self.goal_height = Some(aim.point.y - now.feet.y);
        let is_routed = guidance.is_some() && !is_wandering && self.route.is_known();
        self.has_route = is_routed.then(|| !self.route.falls_short(aim.standoff));
        let guidance = guidance.unwrap_or(Guidance::Straight(aim.point));
        let guidance = aim.stop_short(guidance, now.feet, flat(aim.point - now.feet));
        let (point, remaining) = match guidance {
            Guidance::Via { point, remaining } => (point, Some(remaining)),
            Guidance::Straight(point) | Guidance::Unknown(point) | Guidance::Unreachable(point) => {
                (point, None)
            }
        };
        let offset = flat(point - now.feet);
        let distance = offset.length();
        let remaining = remaining.unwrap_or(distance);
        let (is_straight, is_waiting) =
            (matches!(guidance, Guidance::Straight(_)), matches!(guidance, Guidance::Unknown(_)));

        let is_blocked = matches!(guidance, Guidance::Unreachable(_));
        let is_hopeless = is_blocked
            && (is_wandering || self.resting || self.avoidance.pace() < STALLED || distance < ON_GOAL);

        let mut speed = aim.speed;
        let is_near =
            now.tuning.acceleration * remaining < speed * speed || remaining < speed * now.delta.max(0.1);
        if is_near && (aim.ending.is_some() || is_waiting || is_blocked) {
            speed =
                speed.min((now.tuning.acceleration * remaining).sqrt()).min(remaining / now.delta.max(0.1));
        }
        if aim.ending.is_none() {
            self.pass(now, is_hopeless || (is_straight && self.is_within_reach(now, distance)));
        }
        let stops = aim.ending.is_some_and(|ending| ending.length() < 0.01);
        // Others may have left it just round a corner from its goal.
        let stays = self.resting && self.avoidance.is_crowded_out && remaining < 6.0 * now.radius;
        if stops && (is_straight || (stays && matches!(guidance, Guidance::Via { .. }))) {
            self.stop_point = Some(if is_straight { point } else { aim.point });
            let slack = if self.resting { ON_GOAL.max(now.radius / 4.0) } else { ON_GOAL };
            self.resting = distance < slack || self.avoidance.is_crowded_out;
            self.arrived = self.resting || (self.arrived && distance < 4.0 * now.radius);
        } else if !is_waiting || !stops {
            (self.resting, self.arrived) = (stops && is_hopeless, false);
        }
        self.wish = Vec3::ZERO;
        if !self.resting {
            let along = flat(aim.ending.filter(|_| is_straight).unwrap_or_default());
            let own = offset * (speed / distance.max(1e-6));
            self.wish =
                if along == Vec3::ZERO { own } else { (own + along).clamp_length_max(now.tuning.max_speed) };
            self.remaining = if is_waiting { flat(aim.point - now.feet).length() } else { remaining };
        }
        if is_waiting && !now.is_upheld && !now.floating {
            // One that is loaded in the middle of a jump carries on.
            self.wish = flat(self.travel);
        }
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
}
