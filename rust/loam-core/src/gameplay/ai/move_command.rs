//! What an AI asks of its body, and the geometry that all AI nodes share.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::base::EntityId;
use crate::base::hash::{Rng, derive};
use crate::navigation::{Order, Target, Tuning};

/// A difference in height of up to this many metres is no distance, since origins are at feet, middles and heads.
const HEIGHT_TOLERANCE: f32 = 1.5;

/// How long a roamer keeps to one point, in seconds.
const ROAM_SECONDS: f64 = 6.0;

/// How fast a body with no turn limit of its own comes round to face something, in radians a second.
const FACING_SPEED: f32 = 1.25 * TAU;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub enum Goal {
    #[default]
    Stand,
    /// Goes there and stops.
    Point(Vec3),
    /// Makes for an entity, which is now at this point.
    Entity(EntityId, Vec3),
    AwayFrom(Vec3),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct MoveCommand {
    pub goal: Goal,
    /// A point to face. With none, the body faces the way that it goes.
    pub face: Option<Vec3>,
    /// In metres a second, in place of the body's own top speed.
    pub speed: Option<f32>,
}

impl Goal {
    /// The point that a body at `position` heads for.
    pub fn point(self, position: Vec3) -> Option<Vec3> {
        match self {
            Self::Stand => None,
            Self::Point(point) | Self::Entity(_, point) => Some(point),
            Self::AwayFrom(threat) => Some(position + (position - threat).normalize_or(Vec3::X) * 4.0),
        }
    }
}

impl MoveCommand {
    pub fn to(goal: Goal) -> Self {
        Self { goal, ..Self::default() }
    }

    pub fn facing(self, point: Vec3) -> Self {
        Self { face: Some(point), ..self }
    }

    pub fn order(&self) -> Order {
        match self.goal {
            Goal::Stand => Order::Free,
            Goal::Point(point) => Order::Arrive(Target::Point(point)),
            Goal::Entity(key, _) => Order::Seek(Target::Entity(key)),
            Goal::AwayFrom(point) => Order::Flee(Target::Point(point)),
        }
    }

    /// A body's tuning while it is on this move command. One that faces a point steps sideways and backwards freely.
    pub fn tune(&self, tuning: Tuning) -> Tuning {
        Tuning {
            max_speed: self.speed.map_or(tuning.max_speed, |speed| speed.min(Tuning::MAX_SPEED)),
            turn_speed: if self.face.is_some() { 0.0 } else { tuning.turn_speed },
            flee_distance: f32::INFINITY,
            ..tuning
        }
    }
}

/// How far apart two bodies are, for reaching each other.
pub fn gap(from: Vec3, to: Vec3) -> f32 {
    let offset = to - from;
    offset.with_y((offset.y.abs() - HEIGHT_TOLERANCE).max(0.0)).length()
}

/// The point that a roamer is making for. A flyer's is up to a quarter of the radius above or below.
pub fn roam(home: Vec3, radius: f32, flies: bool, seed: u64, now: f64) -> Vec3 {
    let phase = f64::from(Rng(seed).between(0.0, 1.0));
    let mut rng = Rng(derive(seed, (now / ROAM_SECONDS + phase) as u64));
    home + rng.direction() * radius * Vec3::new(1.0, if flies { 0.25 } else { 0.0 }, 1.0)
}

/// The angle about y to turn in `delta` seconds, from `forward` towards `offset`. A `turn_speed` of 0 is the usual one.
pub fn turn_to_face(forward: Vec3, offset: Vec3, turn_speed: f32, delta: f32) -> f32 {
    let (from, to) = (forward.xz().normalize_or(Vec2::NEG_Y), offset.xz());
    let limit = delta * if turn_speed > 0.0 { turn_speed } else { FACING_SPEED };
    if to.length() < 0.01 { 0.0 } else { libm::atan2f(to.perp_dot(from), to.dot(from)).clamp(-limit, limit) }
}
