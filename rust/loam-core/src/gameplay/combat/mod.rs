//! Shots, impacts and health.

mod health;
mod impact;
mod shot;

pub use health::Health;
pub use impact::{Impact, Swing};
pub use shot::{MAX_SHOTS, Shot, ShotError, arm_paths};
