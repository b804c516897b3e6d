//! The integer hashes behind seeded content. Worlds are made of these bits, so they never change.

use std::f32::consts::TAU;

use glam::{Vec3, Vec3Swizzles};

use super::curves::heading;

/// Derives an unrelated 64-bit value from `seed` for each `stream`, with the SplitMix64 finaliser.
pub fn derive(seed: u64, stream: u64) -> u64 {
    scramble(scramble(seed).wrapping_add(stream))
}

fn scramble(value: u64) -> u64 {
    let mut bits = value.wrapping_add(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// Four numbers from 0 up to 1, one from each quarter of `bits`.
pub(crate) fn units(bits: u64) -> [f32; 4] {
    [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as u16) / 65_536.0)
}

/// The bits of one cell of a plane.
pub(crate) fn of_cell(seed: u64, x: i32, z: i32) -> u64 {
    scramble(seed ^ (u64::from(x as u32) << 32 | u64::from(z as u32)).wrapping_mul(0xD6E8_FEB8_6659_FD93))
}

/// Folds numbers into a fingerprint.
pub(crate) fn fold(hash: u64, values: impl IntoIterator<Item = f32>) -> u64 {
    values.into_iter().fold(hash, |hash, value| scramble(hash ^ u64::from(value.to_bits())))
}

/// A seeded stream, for what is made once and in one order.
#[derive(Clone, Debug, Default)]
pub struct Rng(pub u64);

impl Rng {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = scramble(self.0);
        low + (high - low) * units(self.0)[0]
    }

    /// From 0 up to `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = derive(self.0, 0);
        (self.0 % limit as u64) as usize
    }

    /// From 0 up to 1, in steps too fine for the rarest chance to fall between.
    pub fn unit(&mut self) -> f64 {
        self.0 = derive(self.0, 0);
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Evenly over a sphere.
    pub fn direction(&mut self) -> Vec3 {
        let (y, way) = (self.between(-1.0, 1.0), heading(self.between(0.0, TAU)));
        (way * (1.0 - y * y).sqrt()).extend(y).xzy()
    }
}

/// Mixes 32 bits using only operations that vectorise.
#[inline(always)]
pub(crate) fn mix32(value: u32) -> u32 {
    let mut bits = (value ^ (value >> 16)).wrapping_mul(0x7FEB_352D);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x846C_A68B);
    bits ^ (bits >> 16)
}
