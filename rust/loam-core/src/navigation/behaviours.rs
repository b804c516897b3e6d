//! What each order comes to on one tick: a place to make for, a threat to run from, or just a velocity.

use glam::{Vec3, Vec3Swizzles};

use super::order::{Order, Target, TrackedTarget};
use super::steering::{Situation, SteeringState};
use super::tuning::Tuning;
use crate::base::hash::derive;

/// The farthest ahead that a pursuer or an evader guesses, in seconds.
const MAX_LEAD: f32 = 2.0;

/// A target that reaches farther than this is a place to go into, not a body to stop beside. In metres.
const MAX_GIRTH: f32 = 2.5;

/// The fraction of full speed used for wandering.
const WANDER_SPEED_SHARE: f32 = 0.5;

/// A place to go, and how.
pub(super) struct Aim {
    pub point: Vec3,
    /// The velocity to have on getting there, or `None` to go through at speed.
    pub ending: Option<Vec3>,
    pub speed: f32,
    /// How far short of the point it stops, because a body is there.
    pub standoff: f32,
}

/// What an order comes to on this tick.
pub(super) enum Choice {
    Aim(Aim),
    /// With the velocity that takes it straight away.
    Flight {
        threat: Vec3,
        velocity: Vec3,
    },
    Velocity(Vec3),
}

impl SteeringState {
    /// `None` if what it names is missing.
    #[inline(always)]
    pub(super) fn choose(&self, now: &Situation) -> Option<Choice> {
        let Tuning { max_speed: speed, flee_distance, wander_radius, formation_spacing, .. } = *now.tuning;
        let find = |target: Target| {
            let tracked = target.find(now.targets)?;
            Some(TrackedTarget { velocity: tracked.velocity / now.rate, ..tracked })
        };
        let lead = |tracked: TrackedTarget| {
            let seconds = tracked.position.distance(now.feet) / (speed + tracked.velocity.length()).max(0.01);
            tracked.position + tracked.velocity * seconds.min(MAX_LEAD)
        };
        let flee = |threat: TrackedTarget, from: Vec3| {
            let away = if now.floating { now.feet - from } else { (now.feet - from).with_y(0.0) };
            let is_near = threat.position.distance(now.feet) < flee_distance;
            is_near.then(|| Choice::Flight { threat: from, velocity: away.normalize_or(Vec3::X) * speed })
        };
        let through = |point| Some(Choice::Aim(Aim { point, ending: None, speed, standoff: 0.0 }));
        let stop_at =
            |point, velocity| Some(Choice::Aim(Aim { point, ending: Some(velocity), speed, standoff: 0.0 }));
        match &self.order {
            Order::Free => Some(Choice::Velocity(self.free_velocity)),
            Order::Seek(target) => through(find(*target)?.position),
            Order::Arrive(target) => {
                let TrackedTarget { position, velocity, girth, .. } = find(*target)?;
                let standoff = if girth > 0.0 && girth < MAX_GIRTH { girth + 1.5 * now.radius } else { 0.0 };
                Some(Choice::Aim(Aim { point: position, ending: Some(velocity), speed, standoff }))
            }
            Order::Flee(target) => find(*target).and_then(|threat| flee(threat, threat.position)),
            Order::Pursue(target) => through(lead(find(*target)?)),
            Order::Evade(target) => find(*target).and_then(|threat| flee(threat, lead(threat))),
            Order::Wander(target) => {
                let point = find(*target)?.position
                    + self.wander_offset(now.floating) * (wander_radius - now.radius).max(0.0);
                Some(Choice::Aim(Aim {
                    point,
                    ending: None,
                    speed: speed * WANDER_SPEED_SHARE,
                    standoff: 0.0,
                }))
            }
            Order::FollowPath(points) => match points.get(self.leg as usize..).unwrap_or_default() {
                [] => None,
                [last] => stop_at(*last, Vec3::ZERO),
                [next, ..] => through(*next),
            },
            Order::Patrol(points) => through(*points.get(self.leg as usize % points.len().max(1))?),
            Order::Formation(key) => {
                let leader = find(Target::Entity(*key))?;
                let slot = self.ticket.and_then(|ticket| now.slots.slot_of(*key, ticket))?;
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
}
