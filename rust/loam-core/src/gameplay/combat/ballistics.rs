//! How the shots of one launcher fly, and what they do when they hit.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{DamageType, Shot};

pub const MAX_PIERCE: u32 = 1000;
/// A curve is flown in straight steps of at most this many seconds.
const STEP: f32 = 1.0 / 25.0;
/// A jump of the clock is flown in at most this many.
const MAX_STEPS: f32 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ballistics {
    pub damage_type: DamageType,
    /// The share of gravity that pulls on a shot.
    pub gravity_scale: f32,
    /// In metres.
    pub radius: f32,
    /// How many things that take damage a shot passes through.
    pub pierce: u32,
    /// How often it bounces off anything else, and the share of its speed that it keeps.
    pub bounces: u32,
    pub bounciness: f32,
    /// How fast it turns to its target, in radians a second.
    pub homing_speed: f32,
    /// How far off brains hear it being fired, in metres.
    pub noise_radius: f32,
}

impl Default for Ballistics {
    fn default() -> Self {
        Self {
            damage_type: DamageType::default(),
            gravity_scale: 0.0,
            radius: 0.0,
            pierce: 0,
            bounces: 0,
            bounciness: 0.8,
            homing_speed: 0.0,
            noise_radius: 0.0,
        }
    }
}

impl Ballistics {
    pub fn is_straight(&self) -> bool {
        self.gravity_scale == 0.0 && self.homing_speed == 0.0
    }

    /// The count of equal steps in which a shot flies for this long.
    pub(crate) fn steps_in(&self, seconds: f32) -> u32 {
        if self.is_straight() { 1 } else { (seconds / STEP).ceil().clamp(1.0, MAX_STEPS) as u32 }
    }

    /// Moves a shot on by one step. `gravity` is downward, and `aim` is where its target is.
    pub(crate) fn fly(&self, shot: &mut Shot, seconds: f32, gravity: f32, aim: Option<Vec3>) {
        if let Some(aim) = aim {
            shot.velocity = turned(shot.velocity, aim - shot.position, self.homing_speed * seconds);
        }
        // Half before and half after, which puts each step's end on the parabola.
        let pull = gravity * self.gravity_scale * seconds / 2.0;
        shot.velocity.y -= pull;
        shot.fly(seconds);
        shot.velocity.y -= pull;
    }

    /// The velocity at which a shot of this speed gets `offset` away, on the lower arc. Out of range it goes as far as it can.
    pub(crate) fn aim(&self, offset: Vec3, speed: f32, gravity: f32) -> Vec3 {
        let (pull, (way, reach)) = (gravity * self.gravity_scale, offset.with_y(0.0).normalize_and_length());
        if pull == 0.0 || reach < 0.01 {
            return offset.normalize_or(Vec3::NEG_Z) * speed;
        }
        let square = speed * speed;
        let slack = square * square - pull * (pull * reach * reach + 2.0 * offset.y * square);
        // This form of the root loses no digits to a light pull.
        let slope = match slack >= 0.0 {
            true => (pull * reach * reach + 2.0 * offset.y * square) / (reach * (square + slack.sqrt())),
            false => pull.signum(),
        };
        way.with_y(slope).normalize() * speed
    }
}

/// Turns by at most `angle`, through `libm`, so that every platform gets the same bits.
fn turned(velocity: Vec3, towards: Vec3, angle: f32) -> Vec3 {
    let ((way, speed), goal) = (velocity.normalize_and_length(), towards.normalize_or_zero());
    let (sin, cos) = libm::sincosf(angle.min(std::f32::consts::PI));
    match goal {
        Vec3::ZERO => velocity,
        _ if way.dot(goal) >= cos => goal * speed,
        _ => {
            (way * cos + goal.reject_from_normalized(way).normalize_or(way.any_orthonormal_vector()) * sin)
                * speed
        }
    }
}
