//! The quadtree of chunks that draws the ground. Every chunk has the same number of cells, and each
//! level doubles their size. A skirt hangs from each border and hides the gap to a neighbour of
//! another level, so a chunk's mesh never depends on what is beside it.

use glam::{IVec2, Vec2, Vec3};

use super::{Grid, Landscape, WORLD_LIMIT};
use crate::mesh::Mesh;
use crate::physics::Solid;

/// Cells along a chunk's side.
pub const CHUNK_CELLS: i32 = 32;
const SIDE: usize = CHUNK_CELLS as usize + 1;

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

    /// The length of its side, in metres.
    pub fn size(self) -> i32 {
        CHUNK_CELLS << self.level
    }

    pub fn origin(self) -> IVec2 {
        IVec2::new(self.x, self.z) * self.size()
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
        let solid = Solid::HeightField { width: SIDE, heights: landscape.sample(self.grid()) };
        (Vec3::new(self.centre().x, 0.0, self.centre().y), solid)
    }

    /// The chunk's triangles, with x and z measured from its origin.
    pub fn build_mesh(self, landscape: &Landscape) -> Mesh {
        let heights = landscape.sample(self.grid_with_apron());
        let step = (1 << self.level) as f32;
        let mut mesh = Mesh::default();
        for row in 0..SIDE {
            for column in 0..SIDE {
                let i = (row + 1) * (SIDE + 2) + column + 1;
                let along_x = heights[i - 1] - heights[i + 1];
                let along_z = heights[i - SIDE - 2] - heights[i + SIDE + 2];
                mesh.positions.push(Vec3::new(column as f32 * step, heights[i], row as f32 * step));
                mesh.normals.push(Vec3::new(along_x, 2.0 * step, along_z).normalize());
            }
        }
        let side = SIDE as i32;
        for corner in (0..CHUNK_CELLS).flat_map(|row| row * side..row * side + CHUNK_CELLS) {
            let (east, south) = (corner + 1, corner + side);
            mesh.indices.extend([corner, east, south, east, south + 1, south]);
        }
        add_skirt(&mut mesh, self.skirt_depth(landscape, &heights));
        mesh
    }

    /// The widest gap that a neighbour one level up or down can leave, with some to spare.
    fn skirt_depth(self, landscape: &Landscape, heights: &[f32]) -> f32 {
        let step = 1 << self.level;
        // The finer neighbour's extra vertices are not among ours. Natural ground is too gentle to
        // stray a whole step between two of them, but a pad can cut a cliff anywhere.
        let grid = self.grid_with_apron();
        let (low, high) = (grid.origin.as_vec2(), grid.point(grid.width, grid.depth).as_vec2());
        let levels = landscape.pads.iter().filter(|pad| pad.touches(low, high)).map(|pad| pad.centre.y);
        let deepest_cut = levels
            .flat_map(|level| heights.iter().map(move |height| (height - level).abs()))
            .fold(0.0, f32::max);
        step as f32 + deepest_cut
    }
}

fn add_skirt(mesh: &mut Mesh, depth: f32) {
    let (side, last) = (SIDE as i32, CHUNK_CELLS);
    // Clockwise seen from above: along the north border, then east, south and west.
    let borders = [(0, 1), (last, side), (side * side - 1, -1), (last * side, -side)];
    let rim: Vec<i32> =
        borders.iter().flat_map(|&(start, stride)| (0..last).map(move |i| start + i * stride)).collect();
    let hem = mesh.positions.len() as i32;
    for (i, &top) in rim.iter().enumerate() {
        mesh.positions.push(mesh.positions[top as usize] - Vec3::Y * depth);
        mesh.normals.push(mesh.normals[top as usize]);
        let next = (i + 1) % rim.len();
        let (below, below_next) = (hem + i as i32, hem + next as i32);
        mesh.indices.extend([top, below, rim[next], rim[next], below, below_next]);
    }
}

/// The chunks that cover the ground within `view_distance` of `viewer` exactly once, nearest first.
pub fn select_chunks(viewer: Vec2, view_distance: f32) -> Vec<ChunkKey> {
    let top =
        (0..12).find(|&level| (CHUNK_CELLS << level) as f32 * SPLIT_DISTANCE >= view_distance).unwrap_or(12);
    let mut open: Vec<ChunkKey> = ChunkKey::around(top, viewer, view_distance).collect();
    let mut leaves = Vec::new();
    while let Some(key) = open.pop() {
        let distance = key.distance(viewer);
        if key.level > 0 && distance < key.size() as f32 * SPLIT_DISTANCE {
            let child = |(x, z)| ChunkKey { level: key.level - 1, x: key.x * 2 + x, z: key.z * 2 + z };
            open.extend([(0, 0), (1, 0), (0, 1), (1, 1)].map(child));
        } else if distance <= view_distance {
            leaves.push(key);
        }
    }
    leaves.sort_by(|a, b| a.distance(viewer).total_cmp(&b.distance(viewer)));
    leaves
}
