//! Sixteen bodies at a time, one in each lane. Lanes never mix, and only operations that round the same on every instruction set
//! are used. So a body's result has the same bits at any SIMD level, whoever is in the other lanes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

pub(super) const LANES: usize = 16;

/// A number for each lane, in memory.
pub(super) type Row = [f32; LANES];

#[derive(Clone, Copy)]
pub(super) struct Vec2s<S: Simd> {
    pub x: f32x16<S>,
    pub y: f32x16<S>,
}

impl<S: Simd> Vec2s<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { x: f32x16::splat(simd, 0.0), y: f32x16::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y]: &[Row; 2]) -> Self {
        Self { x: f32x16::load_array_ref(simd, x), y: f32x16::load_array_ref(simd, y) }
    }

    #[inline(always)]
    pub fn to_rows(self) -> [Row; 2] {
        [self.x.to_array(), self.y.to_array()]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x16<S> {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn perp_dot(self, other: Self) -> f32x16<S> {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }

    #[inline(always)]
    pub fn times(self, factor: f32x16<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }

    /// This where `mask` is set, and `other` elsewhere.
    #[inline(always)]
    pub fn or(self, mask: mask32x16<S>, other: Self) -> Self {
        Self { x: mask.select(self.x, other.x), y: mask.select(self.y, other.y) }
    }
}

/// The vector instructions for this disagree on the sign of zero.
#[inline(always)]
pub(super) fn at_least<S: Simd>(value: f32x16<S>, low: f32) -> f32x16<S> {
    value.simd_gt(low).select(value, f32x16::splat(value.token(), low))
}

#[inline(always)]
pub(super) fn clamp<S: Simd>(value: f32x16<S>, low: f32, high: f32) -> f32x16<S> {
    at_least(value.simd_lt(high).select(value, f32x16::splat(value.token(), high)), low)
}

/// From sixteen bodies' sixteen numbers to each number's sixteen lanes.
#[inline(always)]
pub(super) fn transpose<S: Simd>(rows: [f32x16<S>; LANES]) -> [f32x16<S>; LANES] {
    riffle(riffle(riffle(riffle(rows))))
}

#[inline(always)]
fn riffle<S: Simd>(rows: [f32x16<S>; LANES]) -> [f32x16<S>; LANES] {
    let mut next = rows;
    for index in 0..LANES / 2 {
        (next[2 * index], next[2 * index + 1]) = rows[index].interleave(rows[index + LANES / 2]);
    }
    next
}

/// The indices of the lanes whose bits are set.
pub(super) fn each_lane(bits: u64) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(bits), |it| Some(it & it.wrapping_sub(1)))
        .take_while(|&it| it != 0)
        .map(|it| it.trailing_zeros() as usize)
}
