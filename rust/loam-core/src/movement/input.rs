//! One step of a player's movement, as it goes from its owner to the host.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Velocities are rounded to this many parts of a metre a second, on both sides, so that both take the same step.
const VELOCITY_PARTS: f32 = 1024.0;
const YAW_PARTS: f32 = 65_536.0 / std::f32::consts::TAU;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct InputFlags(u8);

bitflags::bitflags! {
    impl InputFlags: u8 {
        const JUMP = 1;
        const CROUCH = 2;
        /// Its jump is to be cut short.
        const CUT_JUMP = 4;
        /// The velocity is a script's, with its gravity and its jumps, as for `move_and_slide()`.
        const SLIDE = 8;
        /// This step changed nothing, and its owner sends no more until one does.
        const REST = 16;
    }
}

/// Any bits are a valid input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Input {
    velocity: [i32; 3],
    yaw: u16,
    pub flags: InputFlags,
}

impl Input {
    pub fn new(velocity: Vec3, flags: InputFlags) -> Self {
        Self { velocity: (velocity * VELOCITY_PARTS).round().as_ivec3().into(), yaw: 0, flags }
    }

    /// `yaw` is about y, in radians.
    pub fn facing(self, yaw: f32) -> Self {
        Self { yaw: (yaw * YAW_PARTS).round() as i32 as u16, ..self }
    }

    /// The velocity that an input would carry for this one.
    pub fn round(velocity: Vec3) -> Vec3 {
        Self::new(velocity, InputFlags::empty()).velocity()
    }

    pub fn velocity(self) -> Vec3 {
        Vec3::from(self.velocity.map(|it| it as f32)) / VELOCITY_PARTS
    }

    pub fn yaw(self) -> f32 {
        f32::from(self.yaw as i16) / YAW_PARTS
    }

    pub fn has(self, flag: InputFlags) -> bool {
        self.flags.contains(flag)
    }
}
