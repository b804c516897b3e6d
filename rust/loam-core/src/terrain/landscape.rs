//! The finished ground: a generator's heights with the stamps applied in order.

use fearless_simd::Level;
use glam::{DVec2, IVec2, Vec2, Vec3};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::{Generator, Pad};
use crate::hash::derive;

/// Heights exist this many metres from the origin along each axis.
pub const WORLD_LIMIT: i32 = 1_000_000_000;

/// The most samples that one request may ask for: 8,193 squared, a quarter of a gigabyte.
pub const MAX_SAMPLES: usize = 8193 * 8193;

/// Rows that one task fills: enough to pay for setting up its strips.
const BAND_ROWS: usize = 64;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RegionError {
    #[error("the point ({0}, {1}) must be finite and within {WORLD_LIMIT} m of the origin")]
    Outside(f64, f64),
    #[error("the size ({0}, {1}) is negative")]
    Negative(i32, i32),
    #[error("{0} by {1} is more than {MAX_SAMPLES} samples; ask for it in parts")]
    TooLarge(i32, i32),
}

fn check_point(point: DVec2) -> Result<(), RegionError> {
    let inside = point.abs().cmple(DVec2::splat(WORLD_LIMIT.into())).all();
    if inside { Ok(()) } else { Err(RegionError::Outside(point.x, point.y)) }
}

/// Sample points in rows along x, `step` metres apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub origin: IVec2,
    pub width: usize,
    pub depth: usize,
    pub step: i32,
}

impl Grid {
    /// A grid of one sample a metre, from numbers that a user gave.
    pub fn try_new(origin: IVec2, size: IVec2) -> Result<Self, RegionError> {
        if size.min_element() < 0 {
            return Err(RegionError::Negative(size.x, size.y));
        }
        if size.as_u64vec2().element_product() > MAX_SAMPLES as u64 {
            return Err(RegionError::TooLarge(size.x, size.y));
        }
        check_point(origin.as_dvec2())?;
        check_point(origin.as_dvec2() + size.as_dvec2() - 1.0)?;
        Ok(Self { origin, width: size.x as usize, depth: size.y as usize, step: 1 })
    }

    pub fn square(origin: IVec2, side: usize, step: i32) -> Self {
        Self { origin, width: side, depth: side, step }
    }

    pub fn sample_count(&self) -> usize {
        self.width * self.depth
    }

    #[inline(always)]
    pub fn point(&self, column: usize, row: usize) -> IVec2 {
        self.origin + IVec2::new(column as i32, row as i32) * self.step
    }

    fn points(self) -> impl Iterator<Item = Vec2> {
        (0..self.depth)
            .flat_map(move |row| (0..self.width).map(move |column| self.point(column, row).as_vec2()))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Landscape {
    pub generator: Generator,
    pub pads: Vec<Pad>,
}

impl Landscape {
    fn pads_touching(&self, grid: Grid) -> impl Iterator<Item = &Pad> {
        let (low, high) = (grid.origin.as_vec2(), grid.point(grid.width, grid.depth).as_vec2());
        self.pads.iter().filter(move |pad| pad.touches(low, high))
    }

    /// Changes whenever the ground under `grid` may have, so that only those parts are rebuilt.
    pub fn fingerprint(&self, grid: Grid) -> u64 {
        let bits = self.pads_touching(grid).flat_map(Pad::bits);
        bits.fold(self.generator.seed() as u64, |hash, word| derive(hash, word.into()))
    }

    fn vertex(&self, point: IVec2) -> f32 {
        let natural = self.generator.height(point.x, point.y);
        self.pads.iter().fold(natural, |height, pad| pad.apply(point.as_vec2(), height))
    }

    /// The height and the slopes along x and z of the triangle over a point.
    fn surface(&self, x: f64, z: f64) -> Result<(f32, Vec2), RegionError> {
        let point = DVec2::new(x, z);
        check_point(point)?;
        let cell = point.floor().as_ivec2();
        let within = (point - point.floor()).as_vec2();
        let (east, south) = (self.vertex(cell + IVec2::X), self.vertex(cell + IVec2::Y));
        Ok(if within.x + within.y <= 1.0 {
            let corner = self.vertex(cell);
            let slope = Vec2::new(east - corner, south - corner);
            (corner + slope.dot(within), slope)
        } else {
            let corner = self.vertex(cell + IVec2::ONE);
            let slope = Vec2::new(corner - south, corner - east);
            (corner + slope.dot(within - 1.0), slope)
        })
    }

    pub fn height_at(&self, x: f64, z: f64) -> Result<f32, RegionError> {
        Ok(self.surface(x, z)?.0)
    }

    /// The normal of the triangle over a point, which is what a ray that hits it reports.
    pub fn normal_at(&self, x: f64, z: f64) -> Result<Vec3, RegionError> {
        let slope = self.surface(x, z)?.1;
        Ok(Vec3::new(-slope.x, 1.0, -slope.y).normalize())
    }

    fn fill(&self, grid: Grid, out: &mut [f32]) {
        self.generator.fill(Level::new(), grid, out);
        for pad in self.pads_touching(grid) {
            for (height, point) in out.iter_mut().zip(grid.points()) {
                *height = pad.apply(point, *height);
            }
        }
    }

    /// The heights of `grid`, row by row, worked out on this thread.
    pub fn sample(&self, grid: Grid) -> Vec<f32> {
        let mut heights = vec![0.0; grid.sample_count()];
        self.fill(grid, &mut heights);
        heights
    }

    /// Writes the same heights into `out`, sharing a large grid among the threads of `pool`.
    pub fn fill_parallel(&self, pool: &ThreadPool, grid: Grid, out: &mut [f32]) {
        if grid.depth <= BAND_ROWS || grid.sample_count() < 65_536 {
            return self.fill(grid, out);
        }
        pool.install(|| {
            out.par_chunks_mut(grid.width * BAND_ROWS).enumerate().for_each(|(index, band)| {
                let origin = grid.point(0, index * BAND_ROWS);
                self.fill(Grid { origin, depth: band.len() / grid.width, ..grid }, band);
            });
        });
    }

    /// For each point of `grid`, the metres to the nearest bare ground, from -1 on it to 1 well
    /// clear of it. Interpolating this finds a pad's edge inside a cell.
    pub fn sample_clearance(&self, grid: Grid) -> Vec<f32> {
        let mut clearance = vec![1.0_f32; grid.sample_count()];
        for pad in self.pads_touching(grid) {
            for (nearest, point) in clearance.iter_mut().zip(grid.points()) {
                *nearest = nearest.min(pad.distance(point).max(-1.0));
            }
        }
        clearance
    }
}
