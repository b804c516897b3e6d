//! A chunk's triangles. A skirt hangs from each border and hides the gap to a neighbour of another level, so a
//! chunk's mesh never depends on what is beside it.

use glam::{IVec2, Vec2, Vec3};

use super::chunk::SIDE;
use super::grid::triangles;
use super::{CHUNK_CELLS, ChunkKey, Grid, Landscape, Source};
use crate::geometry::mesh::Mesh;

/// With x and z measured from the chunk's origin. The first UV is the world's x and z. The second is the cover of a
/// road, and the ground's height above the water. The ground's colour is the biomes' shares.
#[derive(Clone, Debug, PartialEq)]
pub struct ChunkMeshes {
    pub ground: Mesh,
    /// Only over ground that is under water, so that a cellar stays dry.
    pub water: Mesh,
}

impl Source for Landscape {
    type Built = ChunkMeshes;

    fn fingerprint_of(&self, key: ChunkKey) -> u64 {
        self.fingerprint(key.grid_with_apron())
    }

    fn build(&self, key: ChunkKey) -> ChunkMeshes {
        let land = self.within(key.grid_with_apron());
        let mut ground = vertices(&land, key);
        let water = water_over(&ground, land.water_level());
        let missing: Vec<bool> = key.grid().points().map(|point| land.is_missing(point)).collect();
        // A coarse triangle goes only if it is all inside, or a distant hole would gape.
        let is_cut = |corners: &[usize]| match key.level {
            0 => corners.iter().any(|&i| missing[i]),
            _ => corners.iter().all(|&i| missing[i]),
        };
        ground.indices =
            triangles(SIDE, SIDE).filter(|corners| !is_cut(corners)).flatten().map(|i| i as i32).collect();
        add_skirt(&mut ground, skirt_depth(&land, key), is_cut);
        ChunkMeshes { ground, water }
    }
}

fn vertices(land: &Landscape, key: ChunkKey) -> Mesh {
    let (heights, step) = (land.sample(key.grid_with_apron()), (1 << key.level) as f32);
    let mut mesh = Mesh::default();
    for (index, point) in key.grid().points().enumerate() {
        let (column, row) = (index % SIDE, index / SIDE);
        let i = (row + 1) * (SIDE + 2) + column + 1;
        let along_x = heights[i - 1] - heights[i + 1];
        let along_z = heights[i - SIDE - 2] - heights[i + SIDE + 2];
        let road = land.roads.iter().map(|road| road.cover(point, step)).fold(0.0, f32::max);
        mesh.positions.push(Vec3::new(column as f32 * step, heights[i], row as f32 * step));
        mesh.normals.push(Vec3::new(along_x, 2.0 * step, along_z).normalize());
        mesh.uvs.push(point);
        mesh.second_uvs.push(Vec2::new(road, heights[i] - land.water_level()));
    }
    let heights: Vec<f32> = mesh.positions.iter().map(|position| position.y).collect();
    mesh.colours = land.climates(key.grid(), &heights).map(|climate| climate.colour()).collect();
    mesh
}

fn water_over(ground: &Mesh, level: f32) -> Mesh {
    let (mut water, mut copies) = (Mesh::default(), [None; SIDE * SIDE]);
    let wet = triangles(SIDE, SIDE).filter(|corners| corners.iter().any(|&i| ground.positions[i].y < level));
    for i in wet.flatten() {
        let copy = *copies[i].get_or_insert_with(|| {
            water.positions.push(ground.positions[i].with_y(level));
            water.normals.push(Vec3::Y);
            water.uvs.push(ground.uvs[i]);
            water.second_uvs.push(ground.second_uvs[i]);
            water.positions.len() as i32 - 1
        });
        water.indices.push(copy);
    }
    water
}

/// The widest gap that a neighbour one level up or down can leave, with some to spare.
fn skirt_depth(land: &Landscape, key: ChunkKey) -> f32 {
    let finer = 1 << key.level.saturating_sub(1);
    let count = (key.size() / finer) as usize + 1;
    let borders =
        [(IVec2::ZERO, count, 1), (IVec2::Y, count, 1), (IVec2::ZERO, 1, count), (IVec2::X, 1, count)];
    let mut widest = 0.0_f32;
    for (corner, width, depth) in borders {
        let heights =
            land.sample(Grid { origin: key.origin() + corner * key.size(), width, depth, step: finer });
        for apart in [1, 2] {
            for run in heights.windows(2 * apart + 1).step_by(2 * apart) {
                widest = widest.max((run[apart] - run[0].midpoint(run[2 * apart])).abs());
            }
        }
    }
    widest + 0.25 * finer as f32
}

fn add_skirt(mesh: &mut Mesh, depth: f32, is_cut: impl Fn(&[usize]) -> bool) {
    let (side, last) = (SIDE as i32, CHUNK_CELLS);
    // Clockwise seen from above: along the north border, then east, south and west.
    let borders = [(0, 1), (last, side), (side * side - 1, -1), (last * side, -side)];
    let rim: Vec<i32> =
        borders.iter().flat_map(|&(start, stride)| (0..last).map(move |i| start + i * stride)).collect();
    let hem = mesh.positions.len() as i32;
    for (i, &top) in rim.iter().enumerate() {
        mesh.copy_vertex(top as usize, mesh.positions[top as usize] - Vec3::Y * depth);
        let next = (i + 1) % rim.len();
        let (below, below_next) = (hem + i as i32, hem + next as i32);
        if !is_cut(&[top as usize, rim[next] as usize]) {
            mesh.indices.extend([top, below, rim[next], rim[next], below, below_next]);
        }
    }
}
