//! A chunk's triangles. A skirt hangs from each border and hides the gap to a neighbour of another level, so a
//! chunk's mesh never depends on what is beside it.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::chunk::SIDE;
use super::cover::Site;
use super::grid::triangles;
use super::{Block, ChunkKey, Grid, Landscape, MAX_ADDED_BIOMES, MAX_LAYERS, Source};
use crate::geometry::mesh::Mesh;

/// With x and z measured from the chunk's origin. The first UV is the world's x and z. The second is the cover of a
/// road, and the ground's height above the water. The ground's colour is the biomes' shares.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChunkMeshes {
    pub ground: Mesh,
    /// For each vertex of that, if there are any added biomes or layers.
    pub weights: Vec<Weights>,
    /// A quarter as fine, and nowhere above it, to cast its shadow.
    pub shadow: Mesh,
    /// Only over ground that is under water, so that a cellar stays dry.
    pub water: Mesh,
    /// For each vertex of that, in metres a second.
    pub flows: Vec<Vec2>,
}

/// From 0 to 255.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    pub added_biomes: [u8; MAX_ADDED_BIOMES],
    pub layers: [u8; MAX_LAYERS],
}

pub(super) fn to_byte(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}

impl ChunkMeshes {
    /// Those of a block's chunks as one, measured from the block's origin.
    pub fn join(block: Block, chunks: Vec<Self>) -> Self {
        let mut whole = Self::default();
        for (key, chunk) in block.chunks().zip(chunks) {
            let offset = (key.origin() - block.origin()).as_vec2().extend(0.0).xzy();
            whole.ground.append(chunk.ground, offset);
            whole.shadow.append(chunk.shadow, offset);
            whole.water.append(chunk.water, offset);
            whole.weights.extend(chunk.weights);
            whole.flows.extend(chunk.flows);
        }
        whole
    }
}

impl Source for Landscape {
    type Built = ChunkMeshes;

    fn fingerprint_of(&self, key: ChunkKey) -> u64 {
        self.fingerprint(key.grid_with_apron())
    }

    fn build(&self, key: ChunkKey) -> ChunkMeshes {
        let land = self.within(key.grid_with_apron());
        let (mut ground, mut weights) = vertices(&land, key);
        let (water, flows) = water_over(&ground, &land);
        let missing: Vec<bool> = key.grid().points().map(|point| land.is_missing(point)).collect();
        // A coarse triangle goes only if it is all inside, or a distant hole would gape.
        let is_cut = |corners: &[usize]| match key.level {
            0 => corners.iter().any(|&i| missing[i]),
            _ => corners.iter().all(|&i| missing[i]),
        };
        ground.indices =
            triangles(SIDE, SIDE).filter(|corners| !is_cut(corners)).flatten().map(|i| i as i32).collect();
        let depth = skirt_depth(&land, key);
        let shadow = shadow_of(&ground, &missing, depth);
        for top in add_skirt(&mut ground, SIDE, depth, is_cut) {
            weights.extend(weights.get(top as usize).copied());
        }
        ChunkMeshes { ground, weights, shadow, water, flows }
    }
}

fn vertices(land: &Landscape, key: ChunkKey) -> (Mesh, Vec<Weights>) {
    let (around, step) = (land.sample(key.grid_with_apron()), (1 << key.level) as f32);
    let inner = |index: usize| (index / SIDE + 1) * (SIDE + 2) + index % SIDE + 1;
    let heights: Vec<f32> = (0..SIDE * SIDE).map(|index| around[inner(index)]).collect();
    let has_weights = !(land.cover.habitats.is_empty() && land.cover.layers.is_empty());
    let (mut mesh, mut weights) = (Mesh::default(), Vec::new());
    for (index, (vertex, climate)) in
        key.grid().vertices().zip(land.climates(key.grid(), &heights)).enumerate()
    {
        let (i, point, height) = (inner(index), vertex.as_vec2(), heights[index]);
        let fall = Vec2::new(around[i - 1] - around[i + 1], around[i - SIDE - 2] - around[i + SIDE + 2]);
        let road = land.road_cover(point, step);
        mesh.positions.push(Vec3::new((index % SIDE) as f32 * step, height, (index / SIDE) as f32 * step));
        mesh.normals.push(Vec3::new(fall.x, 2.0 * step, fall.y).normalize());
        mesh.uvs.push(point);
        mesh.second_uvs.push(Vec2::new(road, land.above_water(point, height)));
        mesh.colours.push(climate.colour());
        if has_weights {
            let layers = land.layer_weights(&Site {
                vertex,
                height,
                slope: fall / (-2.0 * step),
                climate: &climate,
                road,
            });
            weights.push(Weights { added_biomes: climate.added.map(to_byte), layers: layers.map(to_byte) });
        }
    }
    (mesh, weights)
}

/// Every other vertex, each lowered until no ground beside it is below the triangles.
fn shadow_of(ground: &Mesh, missing: &[bool], skirt_depth: f32) -> Mesh {
    const COARSE: usize = SIDE / 2 + 1;
    let (fine, height) =
        (|index: usize| 2 * (index / COARSE * SIDE + index % COARSE), |i: usize| ground.positions[i].y);
    let mut mesh = Mesh {
        positions: (0..COARSE * COARSE).map(|index| ground.positions[fine(index)]).collect(),
        ..Mesh::default()
    };
    let mut deepest = 0.0_f32;
    for corners in triangles(COARSE, COARSE) {
        let edges = [0, 1, 2].map(|i| [fine(corners[i]), fine(corners[(i + 1) % 3])]);
        let sag = edges
            .iter()
            .map(|&[a, b]| height(a).midpoint(height(b)) - height((a + b) / 2))
            .fold(0.0, f32::max);
        deepest = deepest.max(sag);
        corners.iter().for_each(|&i| mesh.positions[i].y = mesh.positions[i].y.min(height(fine(i)) - sag));
        if !edges.iter().any(|&[a, b]| missing[a] || missing[(a + b) / 2]) {
            mesh.indices.extend(corners.map(|i| i as i32));
        }
    }
    mesh.normals = vec![Vec3::Y; COARSE * COARSE];
    // Its neighbours are lowered by other amounts, and light would come through the gaps.
    add_skirt(&mut mesh, COARSE, 2.0 * (skirt_depth + deepest), |ends| {
        ends.iter().any(|&i| missing[fine(i)])
    });
    mesh
}

fn water_over(ground: &Mesh, land: &Landscape) -> (Mesh, Vec<Vec2>) {
    let (mut water, mut flows, mut copies) = (Mesh::default(), Vec::new(), [None; SIDE * SIDE]);
    let is_wet = |i: usize| ground.second_uvs[i].y < 0.0;
    for corners in triangles(SIDE, SIDE) {
        let Some(wet) = corners.into_iter().find(|&i| is_wet(i)) else { continue };
        for i in corners {
            let copy = *copies[i].get_or_insert_with(|| {
                let (own, Vec2 { x: road, y: above }) = (land.water_at(ground.uvs[i]), ground.second_uvs[i]);
                // A dry corner may be beyond its lake's reach, and even below the lake's level.
                let is_beyond = !is_wet(i) && own.level == land.water_level();
                let level = if is_beyond { land.water_at(ground.uvs[wet]).level } else { own.level };
                let above = if is_beyond { (ground.positions[i].y - level).abs() } else { above };
                water.positions.push(ground.positions[i].with_y(level));
                water.normals.push(Vec3::Y);
                water.uvs.push(ground.uvs[i]);
                water.second_uvs.push(Vec2::new(road, above));
                flows.push(own.flow);
                water.positions.len() as i32 - 1
            });
            water.indices.push(copy);
        }
    }
    (water, flows)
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

/// Returns the vertices that it has copied.
fn add_skirt(mesh: &mut Mesh, side: usize, depth: f32, is_cut: impl Fn(&[usize]) -> bool) -> Vec<i32> {
    let (side, last) = (side as i32, side as i32 - 1);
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
    rim
}
