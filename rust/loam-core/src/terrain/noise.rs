//! The height kernel: gradient noise on an integer lattice, for one point or for a grid.
//!
//! Between two lattice rows the noise at a column is linear in four numbers that depend only on
//! the column, so a grid hashes once a lattice row and then spends four multiplications a sample.
//! Both paths run the same operations in the same order, without FMA, and so give the same bits at
//! every SIMD width.

use fearless_simd::{Level, dispatch};

use super::Grid;
use crate::base::hash::{derive, mix32};

/// Several layers of noise that are sampled together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Octaves<const N: usize>([Octave; N]);

impl<const N: usize> Octaves<N> {
    /// `wavelengths` are in metres, and at least 1.
    pub fn new(seed: u64, wavelengths: [u32; N]) -> Self {
        Self(std::array::from_fn(|i| Octave::new(seed, i as u64, wavelengths[i])))
    }

    pub fn at(&self, x: i32, z: i32) -> [f32; N] {
        self.0.each_ref().map(|octave| octave.at(x, z))
    }

    /// Replaces each value in `out`, row by row, with what `combine` makes of the layers there and of that value.
    /// It vectorises, with the instructions of `level`, if `combine` is inlined and does not branch.
    pub fn fill(&self, level: Level, grid: Grid, out: &mut [f32], combine: impl Fn([f32; N], f32) -> f32) {
        dispatch!(level, _simd => self.fill_strips(grid, out, &combine));
    }

    #[inline(always)]
    fn fill_strips(&self, grid: Grid, out: &mut [f32], combine: &impl Fn([f32; N], f32) -> f32) {
        let mut layers = [[0.0; STRIP_WIDTH]; N];
        let mut strips = Vec::with_capacity(N);
        for first in (0..grid.width).step_by(STRIP_WIDTH) {
            let width = (grid.width - first).min(STRIP_WIDTH);
            strips.clear();
            for octave in self.0 {
                strips.push(Strip::new(octave, grid.point(first, 0).x, grid.step, width));
            }
            for (row, line) in out.chunks_exact_mut(grid.width).enumerate() {
                for (strip, layer) in strips.iter_mut().zip(&mut layers) {
                    strip.sample_row(grid.point(0, row).y, layer);
                }
                let samples = &mut line[first..first + width];
                for i in 0..width.min(STRIP_WIDTH) {
                    samples[i] = combine(std::array::from_fn(|layer| layers[layer][i]), samples[i]);
                }
            }
        }
    }
}

/// One layer of noise, from about -1 to 1, with a lattice of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Octave {
    /// Lattice cells a metre, in 32.32 fixed point.
    frequency: u64,
    offset_x: u64,
    offset_z: u64,
    key: u64,
}

/// Where a coordinate falls on one axis of the lattice.
#[derive(Clone, Copy)]
struct Place {
    cell: u32,
    fraction: f32,
}

/// The noise along one lattice row, at one column: its value, and its slope along z.
#[derive(Clone, Copy)]
struct Edge {
    value: f32,
    slope: f32,
}

impl Octave {
    fn new(seed: u64, index: u64, wavelength: u32) -> Self {
        let seed = derive(seed, index);
        Self {
            frequency: (1 << 32) / u64::from(wavelength),
            offset_x: derive(seed, 0),
            offset_z: derive(seed, 1),
            key: derive(seed, 2),
        }
    }

    #[inline(always)]
    fn place(&self, metres: i32, offset: u64) -> Place {
        let fixed = (metres as u64).wrapping_mul(self.frequency).wrapping_add(offset);
        Place { cell: (fixed >> 32) as u32, fraction: (fixed as u32 >> 8) as i32 as f32 / 16_777_216.0 }
    }

    #[inline(always)]
    fn row_key(&self, cell: u32) -> u32 {
        mix32(cell ^ self.key as u32).wrapping_add((self.key >> 32) as u32)
    }

    fn at(&self, x: i32, z: i32) -> f32 {
        let (column, row) = (self.place(x, self.offset_x), self.place(z, self.offset_z));
        let near = edge(self.row_key(row.cell), column);
        let far = edge(self.row_key(row.cell.wrapping_add(1)), column);
        blend(near, far, weights(row.fraction))
    }
}

#[inline(always)]
fn fade(t: f32) -> f32 {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

#[inline(always)]
fn gradient(row_key: u32, cell: u32) -> (f32, f32) {
    const SCALE: f32 = 1.0 / 16_384.0;
    let bits = mix32(cell.wrapping_mul(0x9E37_79B1) ^ row_key) as i32;
    ((bits >> 16) as f32 * SCALE, (bits << 16 >> 16) as f32 * SCALE)
}

#[inline(always)]
fn edge(row_key: u32, column: Place) -> Edge {
    let (left_x, left_z) = gradient(row_key, column.cell);
    let (right_x, right_z) = gradient(row_key, column.cell.wrapping_add(1));
    let (left, right) = (left_x * column.fraction, right_x * (column.fraction - 1.0));
    let across = fade(column.fraction);
    Edge { value: left + (right - left) * across, slope: left_z + (right_z - left_z) * across }
}

#[inline(always)]
fn weights(fraction: f32) -> [f32; 4] {
    let far = fade(fraction);
    [1.0 - far, (1.0 - far) * fraction, far, far * (fraction - 1.0)]
}

#[inline(always)]
fn blend(near: Edge, far: Edge, weights: [f32; 4]) -> f32 {
    (near.value * weights[0] + near.slope * weights[1]) + (far.value * weights[2] + far.slope * weights[3])
}

/// Columns that a [`Strip`] covers. A generator's strips stay about within the first-level cache.
const STRIP_WIDTH: usize = 128;

type Lanes<T> = [T; STRIP_WIDTH];

#[derive(Clone, Copy)]
struct Edges {
    values: Lanes<f32>,
    slopes: Lanes<f32>,
}

/// An octave over a fixed run of columns, remembering the two lattice rows that it is between.
struct Strip {
    octave: Octave,
    width: usize,
    cells: Lanes<u32>,
    fractions: Lanes<f32>,
    near_cell: Option<u32>,
    near: Edges,
    far: Edges,
}

impl Strip {
    #[inline(always)]
    fn new(octave: Octave, first_x: i32, step: i32, width: usize) -> Self {
        let (mut cells, mut fractions) = ([0; STRIP_WIDTH], [0.0; STRIP_WIDTH]);
        let width = width.min(STRIP_WIDTH);
        for i in 0..width {
            let place = octave.place(first_x + i as i32 * step, octave.offset_x);
            (cells[i], fractions[i]) = (place.cell, place.fraction);
        }
        let empty = Edges { values: [0.0; STRIP_WIDTH], slopes: [0.0; STRIP_WIDTH] };
        Self { octave, width, cells, fractions, near_cell: None, near: empty, far: empty }
    }

    /// Moves the far lattice row to the near place, and hashes row `cell` into the far one.
    #[inline(always)]
    fn push_row(&mut self, cell: u32) {
        self.near = self.far;
        let row_key = self.octave.row_key(cell);
        for i in 0..self.width.min(STRIP_WIDTH) {
            let found = edge(row_key, Place { cell: self.cells[i], fraction: self.fractions[i] });
            (self.far.values[i], self.far.slopes[i]) = (found.value, found.slope);
        }
    }

    /// Writes the noise along `z` into the first `width` entries of `out`.
    #[inline(always)]
    fn sample_row(&mut self, z: i32, out: &mut Lanes<f32>) {
        let row = self.octave.place(z, self.octave.offset_z);
        if self.near_cell != Some(row.cell) {
            if self.near_cell != Some(row.cell.wrapping_sub(1)) {
                self.push_row(row.cell);
            }
            self.push_row(row.cell.wrapping_add(1));
            self.near_cell = Some(row.cell);
        }
        let weights = weights(row.fraction);
        for (i, sample) in out.iter_mut().enumerate().take(self.width) {
            let near = Edge { value: self.near.values[i], slope: self.near.slopes[i] };
            let far = Edge { value: self.far.values[i], slope: self.far.slopes[i] };
            *sample = blend(near, far, weights);
        }
    }
}
