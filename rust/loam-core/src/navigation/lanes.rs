//! Four vectors at a time. Only operations that round the same on every instruction set are used.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::Vec2;

#[derive(Clone, Copy)]
pub(super) struct Vec2x4<S: Simd> {
    pub x: f32x4<S>,
    pub y: f32x4<S>,
}

impl<S: Simd> Vec2x4<S> {
    #[inline(always)]
    pub fn new(simd: S, [a, b, c, d]: [Vec2; 4]) -> Self {
        Self {
            x: f32x4::load_array(simd, [a.x, b.x, c.x, d.x]),
            y: f32x4::load_array(simd, [a.y, b.y, c.y, d.y]),
        }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x4<S> {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn perp_dot(self, other: Self) -> f32x4<S> {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }

    #[inline(always)]
    pub fn times(self, factor: f32x4<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// The vector instructions for this disagree on the sign of zero.
#[inline(always)]
pub(super) fn clamp<S: Simd>(value: f32x4<S>, low: f32, high: f32) -> f32x4<S> {
    let (low, high) = (f32x4::splat(value.token(), low), f32x4::splat(value.token(), high));
    value.simd_lt(low).select(low, value.simd_gt(high).select(high, value))
}
