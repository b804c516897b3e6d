//! What an agent can be told to do, and the moving things that an order can name.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::base::EntityId;

/// A tracked target that moves faster than this has been teleported. In metres a second.
const MAX_TARGET_SPEED: f32 = 200.0;

/// How fast a formation wheels round its leader, in radians a second.
const WHEEL_SPEED: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Target {
    Point(Vec3),
    /// A key into the [`TrackedTargets`]. While it is missing there, the agent stands still.
    Entity(EntityId),
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub enum Order {
    /// Goes at the agent's own `free_velocity`.
    #[default]
    Free,
    /// Heads there at full speed.
    Seek(Target),
    /// Slows down, and stops there.
    Arrive(Target),
    Flee(Target),
    /// Seeks where the target is going to be.
    Pursue(Target),
    /// Flees from where the target is going to be.
    Evade(Target),
    /// Wanders between random points round the target.
    Wander(Target),
    /// Passes each point, and arrives at the last.
    FollowPath(Arc<[Vec3]>),
    /// Passes each point, and starts again.
    Patrol(Arc<[Vec3]>),
    /// Keeps a slot behind the tracked target with this key.
    Formation(EntityId),
}

/// Something that moves, as those who steer by it see it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct TrackedTarget {
    pub position: Vec3,
    /// In metres a real second.
    pub velocity: Vec3,
    /// The way that it last travelled, in x and z.
    pub heading: Vec2,
    /// How far its own body reaches sideways, if it has one.
    pub girth: f32,
}

pub type TrackedTargets = FxHashMap<EntityId, TrackedTarget>;

impl TrackedTarget {
    pub fn new(position: Vec3, facing: Vec3) -> Self {
        Self { position, velocity: Vec3::ZERO, heading: facing.xz().normalize_or(Vec2::NEG_Y), girth: 0.0 }
    }

    pub fn move_to(&mut self, position: Vec3, delta: f32) {
        let velocity = (position - self.position) / delta;
        self.velocity = if velocity.length() < MAX_TARGET_SPEED { velocity } else { Vec3::ZERO };
        self.position = position;
        if self.velocity.xz().length() > 0.2 {
            self.heading = turn_towards(self.heading, self.velocity.xz().normalize(), WHEEL_SPEED * delta);
        }
    }
}

impl Order {
    /// The entity that it steers by.
    pub fn tracked(&self) -> Option<EntityId> {
        match *self {
            Self::Seek(target)
            | Self::Arrive(target)
            | Self::Flee(target)
            | Self::Pursue(target)
            | Self::Evade(target)
            | Self::Wander(target) => {
                if let Target::Entity(key) = target {
                    Some(key)
                } else {
                    None
                }
            }
            Self::Formation(key) => Some(key),
            Self::Free | Self::FollowPath(_) | Self::Patrol(_) => None,
        }
    }
}

impl Target {
    pub(super) fn find(self, targets: &TrackedTargets) -> Option<TrackedTarget> {
        match self {
            Self::Point(position) => {
                Some(TrackedTarget { position, velocity: Vec3::ZERO, heading: Vec2::NEG_Y, girth: 0.0 })
            }
            Self::Entity(key) => targets.get(&key).copied(),
        }
    }
}

/// Turns one unit vector towards another, by `angle` at most.
pub(crate) fn turn_towards(from: Vec2, to: Vec2, angle: f32) -> Vec2 {
    // The chord settles the usual case without trigonometry.
    if from.distance_squared(to) < angle * angle * 0.4 {
        return to;
    }
    let (sin, cos) = libm::sincosf(angle.min(std::f32::consts::PI));
    if from.dot(to) >= cos {
        return to;
    }
    from.rotate(Vec2::new(cos, if from.perp_dot(to) < 0.0 { -sin } else { sin })).normalize()
}
