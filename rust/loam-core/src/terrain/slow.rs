//! The slow layers: the river's course, moisture and woodland. The `noise` crate's Perlin kernel gives them at
//! nodes 64 m apart, and a quadratic B-spline joins the nodes, so a grid pays for few and its slopes have no creases.

use glam::{DVec2, IVec2};
use noise::Vector2;
use noise::core::perlin::perlin_2d;
use noise::permutationtable::NoiseHasher;

use super::Grid;
use crate::base::hash::{derive, of_cell, units};

const SPACING: i32 = 64;

/// One octave. The crate's own hasher repeats every 256 cells.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Term {
    key: u64,
    /// Turns and scales a node into the lattice. Perlin noise has streaks along its axes, so no two terms share them.
    basis: DVec2,
    offset: DVec2,
    weight: f64,
}

impl NoiseHasher for Term {
    fn hash(&self, cell: &[isize]) -> usize {
        (of_cell(self.key, cell[0] as i32, cell[1] as i32) >> 48) as usize
    }
}

/// From about -1 to 1.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct SlowLayer([Term; 2]);

/// Three values for the last cell that was asked about.
#[derive(Default)]
struct Recent<T>(Option<(i32, [T; 3])>);

/// The nodes round the last point that was asked about.
#[derive(Default)]
pub(super) struct Nodes(Option<(IVec2, [[f32; 3]; 3])>);

impl<T> Recent<T> {
    fn around(&mut self, cell: i32, mut make: impl FnMut(i32) -> T) -> &[T; 3] {
        let values = match self.0.take() {
            Some((last, values)) if last == cell => values,
            Some((last, [_, second, third])) if last == cell - 1 => [second, third, make(cell + 1)],
            _ => [cell - 1, cell, cell + 1].map(make),
        };
        &self.0.insert((cell, values)).1
    }
}

fn weights(metres: i32) -> [f32; 3] {
    let t = metres.rem_euclid(SPACING) as f32 / SPACING as f32;
    [0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t]
}

fn blend(values: [f32; 3], weights: [f32; 3]) -> f32 {
    values[0] * weights[0] + values[1] * weights[1] + values[2] * weights[2]
}

impl SlowLayer {
    /// Each term is a wavelength in metres and a weight.
    pub fn new(seed: u64, terms: [(f32, f32); 2]) -> Self {
        let axes = [DVec2::new(0.96, 0.28), DVec2::new(0.6, 0.8)];
        Self([0, 1].map(|i| {
            let [x, z, ..] = units(derive(seed, 2 + i as u64));
            Term {
                key: derive(seed, i as u64),
                basis: axes[i] * f64::from(SPACING) / f64::from(terms[i].0),
                offset: DVec2::new(x.into(), z.into()),
                weight: terms[i].1.into(),
            }
        }))
    }

    fn node(&self, x: i32, z: i32) -> f32 {
        let [broad, fine] = self.0.each_ref().map(|term| {
            let point = term.basis.rotate(IVec2::new(x, z).as_dvec2()) + term.offset;
            perlin_2d(Vector2::new(point.x, point.y), term) * term.weight
        });
        (broad + fine) as f32
    }

    pub fn at(&self, point: IVec2, nodes: &mut Nodes) -> f32 {
        let cell = point.div_euclid(IVec2::splat(SPACING));
        nodes.0.take_if(|(last, _)| *last != cell);
        let make = || (cell, [-1, 0, 1].map(|z| [-1, 0, 1].map(|x| self.node(cell.x + x, cell.y + z))));
        blend(nodes.0.get_or_insert_with(make).1.map(|row| blend(row, weights(point.x))), weights(point.y))
    }

    /// The same bits as [`at`](Self::at), row by row.
    pub fn fill(&self, grid: Grid, out: &mut [f32]) {
        let line = |z: i32| -> Vec<f32> {
            let mut nodes = Recent::default();
            let along = |x: i32| blend(*nodes.around(x.div_euclid(SPACING), |x| self.node(x, z)), weights(x));
            (0..grid.width).map(|column| grid.point(column, 0).x).map(along).collect()
        };
        let mut lines = Recent::default();
        for (row, out) in out.chunks_exact_mut(grid.width.max(1)).enumerate() {
            let z = grid.point(0, row).y;
            let ([north, middle, south], weights) = (lines.around(z.div_euclid(SPACING), line), weights(z));
            for (((out, &north), &middle), &south) in out.iter_mut().zip(north).zip(middle).zip(south) {
                *out = blend([north, middle, south], weights);
            }
        }
    }
}
