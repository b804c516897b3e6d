//! Regular grids of sample points, and the limits on what a user may ask for.

use glam::{DVec2, IVec2, Vec2, Vec3};

use super::ray::MAX_RAY_LENGTH;

/// Heights exist this many metres from the origin along each axis.
pub const WORLD_LIMIT: i32 = 1_000_000_000;

/// The most samples that one request may ask for: 8,193 squared, a quarter of a gigabyte.
pub const MAX_SAMPLES: usize = 8193 * 8193;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RegionError {
    #[error("the point ({0}, {1}) must be finite and within {WORLD_LIMIT} m of the origin")]
    Outside(f64, f64),
    #[error("the size ({0}, {1}) is negative")]
    Negative(i32, i32),
    #[error("{0} by {1} is more than {MAX_SAMPLES} samples; ask for it in parts")]
    TooLarge(i32, i32),
    #[error("the height {0} must be finite")]
    Height(f32),
    #[error(
        "the ray travelled {MAX_RAY_LENGTH} m within the terrain's height range without a hit; cast it in parts"
    )]
    RayTooLong,
}

pub(super) fn check_point(point: DVec2) -> Result<(), RegionError> {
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

    /// The low and high corners of a rectangle that holds it.
    pub(super) fn corners(self) -> (Vec2, Vec2) {
        (self.origin.as_vec2(), self.point(self.width, self.depth).as_vec2())
    }

    /// Its first and last vertices.
    pub(super) fn ends(self) -> [IVec2; 2] {
        [self.origin, self.point(self.width.max(1) - 1, self.depth.max(1) - 1)]
    }

    pub(super) fn vertices(self) -> impl Iterator<Item = IVec2> {
        (0..self.depth).flat_map(move |row| (0..self.width).map(move |column| self.point(column, row)))
    }

    pub(super) fn points(self) -> impl Iterator<Item = Vec2> {
        self.vertices().map(|vertex| vertex.as_vec2())
    }
}

/// The height and the slopes along x and z at a point `within` a cell, from the heights at its corners.
pub(super) fn on_triangle(within: Vec2, mut corner: impl FnMut(IVec2) -> f32) -> (f32, Vec2) {
    let (east, south) = (corner(IVec2::X), corner(IVec2::Y));
    if within.x + within.y <= 1.0 {
        let corner = corner(IVec2::ZERO);
        let slope = Vec2::new(east - corner, south - corner);
        (corner + slope.dot(within), slope)
    } else {
        let corner = corner(IVec2::ONE);
        let slope = Vec2::new(corner - south, corner - east);
        (corner + slope.dot(within - 1.0), slope)
    }
}

pub(super) fn normal_of(slope: Vec2) -> Vec3 {
    Vec3::new(-slope.x, 1.0, -slope.y).normalize()
}

/// The triangles of a grid of vertices, by their indices.
pub(super) fn triangles(width: usize, depth: usize) -> impl Iterator<Item = [usize; 3]> {
    let corners = (1..depth).flat_map(move |row| (row - 1) * width..row * width - 1);
    corners.flat_map(move |i| [[i, i + 1, i + width], [i + 1, i + width + 1, i + width]])
}
