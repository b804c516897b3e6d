//! How a character speeds up, jumps, crouches, swims and climbs.

use serde::{Deserialize, Serialize};

/// The defaults change nothing in how a character walks and jumps. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct MotionProfile {
    pub gravity_scale: f32,
    /// On top of that, while it falls.
    pub fall_gravity_scale: f32,
    /// In metres a second squared. At 0 it changes speed at once.
    pub ground_acceleration: f32,
    pub air_acceleration: f32,
    /// How long after walking off an edge it may still jump.
    pub coyote_time: f32,
    /// How long a jump that cannot be made yet is remembered.
    pub jump_buffer_time: f32,
    /// The share of its upward speed that a shortened jump keeps.
    pub short_jump_scale: f32,
    pub air_jumps: u32,
    /// Shares of its height and of its speed.
    pub crouch_height_scale: f32,
    pub crouch_speed_scale: f32,
    pub can_swim: bool,
    pub swim_speed_scale: f32,
    /// The share of its height that is under water when it starts to swim.
    pub swim_depth: f32,
    /// In metres a second. At 0 it ignores ladders.
    pub climb_speed: f32,
    pub step_smoothing_time: f32,
}

impl Default for MotionProfile {
    fn default() -> Self {
        Self {
            gravity_scale: 1.0,
            fall_gravity_scale: 1.0,
            ground_acceleration: 0.0,
            air_acceleration: 0.0,
            coyote_time: 0.0,
            jump_buffer_time: 0.0,
            short_jump_scale: 0.5,
            air_jumps: 0,
            crouch_height_scale: 0.6,
            crouch_speed_scale: 0.5,
            can_swim: false,
            swim_speed_scale: 0.6,
            swim_depth: 0.7,
            climb_speed: 2.5,
            step_smoothing_time: 0.08,
        }
    }
}
