//! What the GPU needs in order to place grass: the tuning, room for the blades, and a window of
//! ground that follows the camera. No blade is ever touched here.
//!
//! The world is cut into tiles, each with a fixed, endless sequence of blades. At distance `d`
//! beyond the full-density radius `r`, a tile shows the first `(r / d)^2` of its share.

use std::f32::consts::PI;

use glam::{IVec2, Vec2};

use super::{CHUNK_CELLS, ChunkKey, Grid, Landscape};

/// The side of a tile, in metres.
pub const GRASS_TILE: i32 = 2;

/// The window moves a chunk at a time.
const WINDOW_STEP: i32 = CHUNK_CELLS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GrassSettings {
    /// Blades a square metre near the camera.
    pub density: f32,
    /// Metres from the camera at which the last blades shrink away.
    pub view_distance: f32,
    /// In metres.
    pub blade_height: f32,
    /// 0 is still air, and 1 lays the blades well over.
    pub wind_strength: f32,
    /// The way that the wind blows, in x and z.
    pub wind_direction: Vec2,
}

impl Default for GrassSettings {
    fn default() -> Self {
        Self {
            density: 160.0,
            view_distance: 80.0,
            blade_height: 0.5,
            wind_strength: 0.4,
            wind_direction: Vec2::new(1.0, 0.5),
        }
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

    /// Samples along the side of the window of ground.
    pub fn window_side(&self) -> usize {
        (self.tile_span() * GRASS_TILE + WINDOW_STEP + 1) as usize
    }
}

/// The square of ground that the GPU holds. Equal windows have equal samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GrassWindow {
    pub grid: Grid,
    fingerprint: u64,
}

impl GrassWindow {
    pub fn new(landscape: &Landscape, settings: &GrassSettings, camera: Vec2) -> Self {
        let corner = ChunkKey::containing(0, camera).origin();
        let margin = IVec2::splat(settings.tile_span() / 2 * GRASS_TILE);
        let grid = Grid::square(corner - margin, settings.window_side(), 1);
        Self { grid, fingerprint: landscape.fingerprint(grid) }
    }

    /// Height and clearance from bare ground, row by row.
    pub fn sample(&self, landscape: &Landscape) -> Vec<[f32; 2]> {
        let heights = landscape.sample(self.grid);
        heights.into_iter().zip(landscape.sample_clearance(self.grid)).map(Into::into).collect()
    }
}
