//! What the GPU needs in order to place grass: the tuning, and room for the blades. No blade is ever
//! touched here.
//!
//! The world is cut into tiles, each with a fixed, endless sequence of blades. At distance `d`
//! beyond the full-density radius `r`, a tile shows the first `(r / d)^2` of its share.

use std::f32::consts::PI;

use glam::{IVec2, IVec3, Vec2, Vec3};

use crate::base::quality::Quality;
use crate::geometry::mesh::Mesh;

/// The side of a tile, in metres.
pub const GRASS_TILE: i32 = 2;

/// Blades in one instance, where the vertex shader places them.
pub const GRASS_RUN: u32 = 8;

const BOOST_DENSITY: f32 = 1.8;
const BOOST_RANGE: f32 = 1.35;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GrassSettings {
    /// Blades a square metre near the camera.
    pub density: f32,
    /// Metres from the camera at which the last blades shrink away.
    pub view_distance: f32,
    /// In metres.
    pub blade_height: f32,
}

impl Default for GrassSettings {
    fn default() -> Self {
        Self { density: 160.0, view_distance: 80.0, blade_height: 0.5 }
    }
}

/// A band of distances whose blades share a mesh and a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GrassTier {
    /// Straight pieces from root to tip.
    pub segments: u32,
    /// Enough for a camera that sees the whole band at once.
    pub capacity: u32,
}

impl GrassSettings {
    pub const MAX_DENSITY: f32 = 1000.0;
    pub const MAX_VIEW_DISTANCE: f32 = 256.0;
    /// Metres within which every blade shows.
    pub const FULL_DENSITY_RADIUS: f32 = 10.0;
    /// Metres at which blades pass from the near tier to the far one.
    pub const NEAR_TIER_RADIUS: f32 = 16.0;

    /// Blades within `radius` of the camera, on level ground.
    fn blades_within(&self, radius: f32) -> f32 {
        let full = Self::FULL_DENSITY_RADIUS;
        let radius = radius.min(self.view_distance);
        let area = if radius <= full {
            radius * radius
        } else {
            full * full * (1.0 + 2.0 * libm::logf(radius / full))
        };
        self.density * PI * area
    }

    pub fn tiers(&self) -> [GrassTier; 2] {
        let near = self.blades_within(Self::NEAR_TIER_RADIUS);
        let far = self.blades_within(self.view_distance) - near;
        // A tile rounds its count up, which can add a blade to each.
        let tiles = (self.tile_span() * self.tile_span()) as f32;
        [(4, near), (2, far)]
            .map(|(segments, blades)| GrassTier { segments, capacity: (blades * 1.05 + tiles) as u32 })
    }

    /// Tiles along the side of the square, centred on the camera's tile, that holds every blade.
    pub fn tile_span(&self) -> i32 {
        2 * (self.view_distance / GRASS_TILE as f32).ceil() as i32 + 1
    }

    /// How far from the camera the tiles reach, along x or z.
    pub fn reach(&self) -> i32 {
        (self.tile_span() / 2 + 1) * GRASS_TILE
    }

    /// These settings at a tier of quality.
    pub fn scaled(self, quality: Quality, is_boosted: bool) -> Self {
        let (density, range) = if is_boosted { (BOOST_DENSITY, BOOST_RANGE) } else { (1.0, 1.0) };
        Self {
            density: (self.density * quality.density() * density).min(Self::MAX_DENSITY),
            view_distance: (self.view_distance * quality.range() * range).min(Self::MAX_VIEW_DISTANCE),
            ..self
        }
    }

    /// For blades of the user's own, this many metres wide and with this many triangles. Fewer of them cover the same ground at the
    /// same cost.
    pub fn thinned(self, width: f32, triangles: usize) -> Self {
        Self { density: self.density * (0.08 / width).min(14.0 / triangles as f32).min(1.0), ..self }
    }

    /// For a renderer with no compute shaders: each tier's runs of [`GRASS_RUN`] blades, enough wherever in its tile
    /// the camera is. A run is its tile's x, its number within the tile, and its tile's z, counted from the camera's.
    pub fn runs(&self) -> [Vec<Vec3>; 2] {
        let (half, mut tiers) = (self.tile_span() / 2, [Vec::new(), Vec::new()]);
        for tile in (-half..=half).flat_map(|z| (-half..=half).map(move |x| IVec2::new(x, z))) {
            let nearest = ((tile.abs() - 1).max(IVec2::ZERO) * GRASS_TILE).as_vec2().length();
            let ratio = (Self::FULL_DENSITY_RADIUS / nearest).min(1.0);
            let blades = self.density * (GRASS_TILE * GRASS_TILE) as f32 * ratio * ratio;
            let runs =
                if nearest < self.view_distance { (blades / GRASS_RUN as f32).ceil() as i32 } else { 0 };
            tiers[usize::from(nearest >= Self::NEAR_TIER_RADIUS)]
                .extend((0..runs).map(|run| IVec3::new(tile.x, run, tile.y).as_vec3()));
        }
        tiers
    }
}

impl GrassTier {
    /// A strip from y = 0 to a point at y = 1, with x at -1 and 1. The shader gives it its form.
    pub fn blade(self) -> Mesh {
        let mut mesh = Mesh::default();
        let rungs = (0..self.segments).map(|rung| libm::powf(rung as f32 / self.segments as f32, 0.75));
        mesh.positions.extend(rungs.flat_map(|y| [Vec3::new(-1.0, y, 0.0), Vec3::new(1.0, y, 0.0)]));
        mesh.positions.push(Vec3::new(0.0, 1.0, 0.0));
        let triangles = (0..2 * self.segments as i32 - 1).flat_map(|i| [i, i + 2 - i % 2, i + 1 + i % 2]);
        mesh.indices.extend(triangles);
        Mesh { normals: vec![Vec3::Z; mesh.positions.len()], ..mesh }
    }

    /// An upright rectangle for a texture, 1 high, that bends as a blade does.
    pub fn card(self, aspect: f32) -> Mesh {
        let mut mesh = Mesh::default();
        let rungs = (self.segments / 2) as i32;
        for (x, y) in (0..=rungs).flat_map(|rung| [0.0, 1.0].map(|x| (x, rung as f32 / rungs as f32))) {
            mesh.positions.push(Vec3::new((x - 0.5) * aspect, y, 0.0));
            mesh.uvs.push(Vec2::new(x, 1.0 - y));
        }
        mesh.indices.extend((0..2 * rungs).flat_map(|i| [i, i + 2 - i % 2, i + 1 + i % 2]));
        Mesh { normals: vec![Vec3::Z; mesh.positions.len()], ..mesh }
    }
}

/// [`GRASS_RUN`] copies of a blade, each with its number in the second UV.
pub fn grass_run(blade: &Mesh) -> Mesh {
    let mut run = Mesh::default();
    for number in 0..GRASS_RUN {
        run.append(
            Mesh { second_uvs: vec![Vec2::X * number as f32; blade.positions.len()], ..blade.clone() },
            Vec3::ZERO,
        );
    }
    run
}
