//! Cuts a level's meshes along a grid of cubes, for renderers that light each mesh with only a few lamps.
//!
//! Triangles that share an edge get the same new vertices along it, bit for bit, so cutting opens no crack. What is left of
//! a face in a tile is still one run of vertices, as a light map needs.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use glam::Vec3;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::texturing::faces;
use super::{Level, Section, Surfaces};
use crate::geometry::mesh::Mesh;

/// The side of a tile, in metres. With a lamp every 3 m, the eight nearest to a tile's centre include all that are in it.
pub const TILE_SIZE: f32 = 6.0;

/// Tiles grow until cutting adds no more pieces than about this many, so that a vast level still fits in memory.
const MAX_ADDED_PIECES: f32 = 200_000.0;

/// How far the grid starts before the level, in metres. It keeps the cuts off the round numbers where walls stand.
const MARGIN: f32 = 0.1;

type Polygon = SmallVec<[Vec3; 9]>;
type Tile = [i32; 3];

#[derive(Clone, Copy)]
pub struct TileGrid {
    origin: Vec3,
    size: f32,
}

fn bounds(points: &[Vec3]) -> (Vec3, Vec3) {
    points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| (low.min(point), high.max(point)))
}

impl TileGrid {
    pub fn over(level: &Level) -> Self {
        let boxes: Vec<_> = level
            .meshes()
            .flat_map(|mesh| faces(mesh).into_iter().map(|face| bounds(&mesh.positions[face])))
            .collect();
        let added_pieces = |size: f32| -> f32 {
            boxes.iter().map(|&(low, high)| ((high - low) / size + 1.0).element_product() - 1.0).sum()
        };
        let mut size = TILE_SIZE;
        while added_pieces(size) > MAX_ADDED_PIECES {
            size *= 2.0;
        }
        Self { origin: boxes.iter().map(|(low, _)| *low).fold(Vec3::MAX, Vec3::min) - MARGIN, size }
    }

    pub fn cut_section(&self, section: &Section) -> Vec<Surfaces> {
        let mut tiles: BTreeMap<Tile, Surfaces> = BTreeMap::new();
        let mut vertices = FxHashMap::default();
        for (&material, mesh) in &section.surfaces {
            let mut triangles = mesh.indices.as_chunks::<3>().0.iter().peekable();
            for face in faces(mesh) {
                vertices.clear();
                while let Some(triangle) = triangles.next_if(|corners| face.contains(&(corners[0] as usize)))
                {
                    let corners = triangle.iter().map(|&index| mesh.positions[index as usize]).collect();
                    self.cut(corners, 0, [0; 3], &mut |tile, piece| {
                        let target = tiles.entry(tile).or_default().entry(material).or_default();
                        add_piece(target, tile, piece, mesh.normals[face.start], &mut vertices);
                    });
                }
            }
        }
        tiles.into_values().collect()
    }

    /// Slices a convex polygon from low to high along `axis` and each later one.
    fn cut(&self, mut rest: Polygon, axis: usize, mut tile: Tile, emit: &mut impl FnMut(Tile, &Polygon)) {
        if axis == 3 {
            return emit(tile, &rest);
        }
        let (low, high) = bounds(&rest);
        // One early, in case the division rounds up.
        tile[axis] = ((low[axis] - self.origin[axis]) / self.size) as i32 - 1;
        loop {
            let plane = self.origin[axis] + (tile[axis] + 1) as f32 * self.size;
            if high[axis] <= plane {
                return self.cut(rest, axis + 1, tile, emit);
            }
            if low[axis] < plane {
                let [below, above] = split(&rest, axis, plane);
                self.cut(below, axis + 1, tile, emit);
                rest = above;
            }
            tile[axis] += 1;
        }
    }
}

/// The parts below and above a plane that passes through the polygon.
fn split(polygon: &Polygon, axis: usize, plane: f32) -> [Polygon; 2] {
    let (mut below, mut above) = (Polygon::new(), Polygon::new());
    for (&corner, &next) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        below.extend((corner[axis] <= plane).then_some(corner));
        above.extend((corner[axis] >= plane).then_some(corner));
        // From the lower end, since the triangle across this edge runs along it the other way.
        let (from, to) = if corner[axis] < next[axis] { (corner, next) } else { (next, corner) };
        if from[axis] < plane && plane < to[axis] {
            let mut crossing = from + (to - from) * ((plane - from[axis]) / (to[axis] - from[axis]));
            crossing[axis] = plane;
            below.push(crossing);
            above.push(crossing);
        }
    }
    [below, above]
}

/// `vertices` holds the index of each that this face has in each tile so far.
fn add_piece(
    mesh: &mut Mesh,
    tile: Tile,
    piece: &Polygon,
    normal: Vec3,
    vertices: &mut FxHashMap<(Tile, [u32; 3]), i32>,
) {
    let index_of = |point: &Vec3| match vertices.entry((tile, point.to_array().map(f32::to_bits))) {
        Entry::Occupied(known) => *known.get(),
        Entry::Vacant(slot) => {
            mesh.positions.push(*point);
            mesh.normals.push(normal);
            *slot.insert(mesh.positions.len() as i32 - 1)
        }
    };
    let indices: SmallVec<[i32; 9]> = piece.iter().map(index_of).collect();
    mesh.indices.extend(indices[1..].windows(2).flat_map(|pair| [indices[0], pair[0], pair[1]]));
}
