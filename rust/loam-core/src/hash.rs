//! The integer hashes behind seeded content. Worlds are made of these bits, so they never change.

/// Derives an unrelated 64-bit value from `seed` for each `stream`, with the SplitMix64 finaliser.
pub(crate) fn derive(seed: u64, stream: u64) -> u64 {
    scramble(scramble(seed).wrapping_add(stream))
}

fn scramble(value: u64) -> u64 {
    let mut bits = value.wrapping_add(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// Mixes 32 bits using only operations that vectorise.
#[inline(always)]
pub(crate) fn mix32(value: u32) -> u32 {
    let mut bits = (value ^ (value >> 16)).wrapping_mul(0x7FEB_352D);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x846C_A68B);
    bits ^ (bits >> 16)
}
