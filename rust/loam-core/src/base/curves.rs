//! Small curves whose bits are the same on every machine.

use glam::Vec2;

/// 0 up to `low`, 1 from `high`, and smooth between.
#[inline(always)]
pub(crate) fn smoothstep(low: f32, high: f32, value: f32) -> f32 {
    let t = ((value - low) * (1.0 / (high - low))).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The unit vector at an angle from x.
pub(crate) fn heading(radians: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(radians);
    Vec2::new(cos, sin)
}
