//! The land that a seed gives, before anything is stamped on it. A released version's heights never
//! change; a different landscape is a new version.

use fearless_simd::{Level, dispatch};

use super::landscape::Grid;
use super::noise::{Octave, STRIP_WIDTH, Strip};

/// Stays 1 for ever, because Godot leaves a default out of the files that it saves.
pub const DEFAULT_GENERATOR_VERSION: i64 = 1;

/// In metres. The first sets where land is hilly or plain; the rest are its shape, broad to fine.
/// No two share a factor, so their lattices never line up.
const WAVELENGTHS: [u32; LAYERS] = [1499, 613, 233, 97, 41, 17, 7];
const LAYERS: usize = 7;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("generator_version {0} is unknown to this release of Loam, which has version 1")]
pub struct UnknownVersion(pub i64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generator {
    seed: i64,
    octaves: [Octave; LAYERS],
}

impl Default for Generator {
    fn default() -> Self {
        Self::new(0, DEFAULT_GENERATOR_VERSION).expect("the default version exists")
    }
}

#[inline(always)]
fn height([relief, swell, hills, knolls, mounds, humps, bumps]: [f32; LAYERS]) -> f32 {
    let hilly = (0.55 + relief * 0.9).clamp(0.15, 1.0);
    let shape = hills * 34.0 + knolls * 7.0 + mounds * 1.5;
    swell * 62.0 + shape * hilly + (humps * 0.32 + bumps * 0.07)
}

impl Generator {
    pub fn new(seed: i64, version: i64) -> Result<Self, UnknownVersion> {
        if version != 1 {
            return Err(UnknownVersion(version));
        }
        let octaves = std::array::from_fn(|i| Octave::new(seed as u64, i as u64, WAVELENGTHS[i]));
        Ok(Self { seed, octaves })
    }

    pub fn seed(&self) -> i64 {
        self.seed
    }

    pub fn height(&self, x: i32, z: i32) -> f32 {
        height(self.octaves.each_ref().map(|octave| octave.at(x, z)))
    }

    /// Fills `out` row by row, on this thread, with the instructions of `level`.
    pub fn fill(&self, level: Level, grid: Grid, out: &mut [f32]) {
        dispatch!(level, _simd => self.fill_strips(grid, out));
    }

    #[inline(always)]
    fn fill_strips(&self, grid: Grid, out: &mut [f32]) {
        let mut layers = [[0.0; STRIP_WIDTH]; LAYERS];
        let mut strips = Vec::with_capacity(LAYERS);
        for first in (0..grid.width).step_by(STRIP_WIDTH) {
            let width = (grid.width - first).min(STRIP_WIDTH);
            strips.clear();
            for octave in self.octaves {
                strips.push(Strip::new(octave, grid.point(first, 0).x, grid.step, width));
            }
            for (row, line) in out.chunks_exact_mut(grid.width).enumerate() {
                for (strip, layer) in strips.iter_mut().zip(&mut layers) {
                    strip.sample_row(grid.point(0, row).y, layer);
                }
                let [a, b, c, d, e, f, g] = &layers;
                for (i, sample) in line[first..first + width].iter_mut().enumerate() {
                    *sample = height([a[i], b[i], c[i], d[i], e[i], f[i], g[i]]);
                }
            }
        }
    }
}
