//! A shot is asked on each tick for the line that it has covered since the last.

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub const MAX_SHOTS: usize = 200_000;

/// In metres, and metres a second.
const LIMIT: f32 = 1.0e6;

/// A muzzle that is more than this many metres from its shooter is not on the end of an arm.
const ARM: f32 = 4.0;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ShotError {
    #[error("the position {0} must be finite and within {LIMIT} m of the origin")]
    Place(Vec3),
    #[error("the speed must be more than 0 and at most {LIMIT} m/s, not {0}")]
    Speed(f32),
    #[error("max_distance must be more than 0 and at most {LIMIT} m, not {0}")]
    Range(f32),
    #[error("the limit of {MAX_SHOTS} projectiles in flight has been reached, so this one was not fired")]
    TooMany,
    #[error("the damage must be finite and 0 or more, not {0}")]
    Damage(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Shot {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The metres that it has left to fly.
    pub range: f32,
    pub damage: f64,
}

impl Shot {
    pub fn new(position: Vec3, velocity: Vec3, range: f32, damage: f64) -> Result<Self, ShotError> {
        let is_positive = |number: f32| number > 0.0 && number <= LIMIT;
        if !position.abs().cmple(Vec3::splat(LIMIT)).all() {
            Err(ShotError::Place(position))
        } else if !is_positive(velocity.length()) {
            Err(ShotError::Speed(velocity.length()))
        } else if !is_positive(range) {
            Err(ShotError::Range(range))
        } else if !(0.0..f64::INFINITY).contains(&damage) {
            Err(ShotError::Damage(damage))
        } else {
            Ok(Self { position, velocity, range, damage })
        }
    }

    /// Moves it on, to the end of its range at most.
    pub fn fly(&mut self, seconds: f32) {
        let (way, speed) = self.velocity.normalize_and_length();
        let distance = (speed * seconds).min(self.range);
        (self.position, self.range) = (self.position + way * distance, self.range - distance);
    }

    pub fn is_spent(&self) -> bool {
        self.range <= 0.0
    }
}

/// Two ways in which an arm may reach from a shooter's middle to a muzzle: straight, or up and then out, as over a low
/// wall. The muzzle is through something if both are blocked.
pub fn arm_paths(middle: Vec3, muzzle: Vec3) -> Option<([Vec3; 2], [Vec3; 3])> {
    (middle.distance(muzzle) <= ARM).then(|| ([middle, muzzle], [middle, middle.with_y(muzzle.y), muzzle]))
}
