//! The quadtree of chunks that draws the ground. Every chunk has the same number of cells, and each
//! level doubles their size.

use glam::{IVec2, Vec2, Vec3};

use super::{Grid, Landscape, WORLD_LIMIT};
use crate::geometry::Solid;

/// Cells along a chunk's side.
pub const CHUNK_CELLS: i32 = 32;
pub(super) const SIDE: usize = CHUNK_CELLS as usize + 1;

/// A chunk splits when the viewer is nearer than this many of its sizes. Above the square root of
/// two, neighbours differ by one level at most.
const SPLIT_DISTANCE: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkKey {
    /// Its cells are `2^level` metres wide.
    pub level: u8,
    pub x: i32,
    pub z: i32,
}

impl ChunkKey {
    pub fn containing(level: u8, point: Vec2) -> Self {
        let limit = Vec2::splat(WORLD_LIMIT as f32);
        let index =
            point.clamp(-limit, limit).floor().as_ivec2().div_euclid(IVec2::splat(CHUNK_CELLS << level));
        Self { level, x: index.x, z: index.y }
    }

    /// The chunks of one level that come within `radius` of `point`.
    pub fn around(level: u8, point: Vec2, radius: f32) -> impl Iterator<Item = Self> {
        let (low, high) = (Self::containing(level, point - radius), Self::containing(level, point + radius));
        (low.z..=high.z)
            .flat_map(move |z| (low.x..=high.x).map(move |x| Self { level, x, z }))
            .filter(move |key| key.distance(point) <= radius)
    }

    /// It and this many rings round it.
    pub(crate) fn with_neighbours(self, rings: i32) -> impl Iterator<Item = Self> {
        let offsets = (-rings..=rings).flat_map(move |x| (-rings..=rings).map(move |z| (x, z)));
        offsets.map(move |(x, z)| Self { x: self.x + x, z: self.z + z, ..self })
    }

    /// The length of its side, in metres.
    pub fn size(self) -> i32 {
        CHUNK_CELLS << self.level
    }

    pub fn origin(self) -> IVec2 {
        IVec2::new(self.x, self.z) * self.size()
    }

    /// How near to the viewer a chunk of this level may be.
    pub(super) fn nearest_shown(self) -> f32 {
        if self.level == 0 { 0.0 } else { self.size() as f32 * SPLIT_DISTANCE }
    }

    pub fn centre(self) -> Vec2 {
        (self.origin() + self.size() / 2).as_vec2()
    }

    pub fn distance(self, point: Vec2) -> f32 {
        ((point - self.centre()).abs() - (self.size() / 2) as f32).max(Vec2::ZERO).length()
    }

    /// Its vertices.
    pub fn grid(self) -> Grid {
        Grid::square(self.origin(), SIDE, 1 << self.level)
    }

    /// Its vertices and one more all round, which its normals need.
    pub(super) fn grid_with_apron(self) -> Grid {
        let step = 1 << self.level;
        Grid::square(self.origin() - step, SIDE + 2, step)
    }

    /// The collision of a chunk of level 0, and where its middle goes.
    pub fn build_patch(self, landscape: &Landscape) -> (Vec3, Solid) {
        let solid = Solid::HeightField { width: SIDE, heights: landscape.sample_with_holes(self.grid()) };
        (Vec3::new(self.centre().x, 0.0, self.centre().y), solid)
    }
}

/// The chunks that cover the ground within `view_distance` of any viewer exactly once, nearest first. Each is as fine
/// as its nearest viewer needs.
pub fn select_chunks(viewers: &[Vec2], view_distance: f32) -> Vec<ChunkKey> {
    let top =
        (0..12).find(|&level| (CHUNK_CELLS << level) as f32 * SPLIT_DISTANCE >= view_distance).unwrap_or(12);
    let mut open = Vec::new();
    for key in viewers.iter().flat_map(|&viewer| ChunkKey::around(top, viewer, view_distance)) {
        if !open.contains(&key) {
            open.push(key);
        }
    }
    let mut leaves = Vec::new();
    while let Some(key) = open.pop() {
        let distance = viewers.iter().map(|&viewer| key.distance(viewer)).fold(f32::INFINITY, f32::min);
        if distance < key.nearest_shown() {
            let child = |(x, z)| ChunkKey { level: key.level - 1, x: key.x * 2 + x, z: key.z * 2 + z };
            open.extend([(0, 0), (1, 0), (0, 1), (1, 1)].map(child));
        } else if distance <= view_distance {
            leaves.push((distance, key));
        }
    }
    leaves.sort_by(|a, b| a.0.total_cmp(&b.0));
    leaves.into_iter().map(|(_, key)| key).collect()
}
