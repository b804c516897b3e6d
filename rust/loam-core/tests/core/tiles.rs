//! Cutting a level into tiles changes nothing that is seen, and leaves no mesh too large for a few lamps.

use glam::Vec3;
use loam_core::geometry::mesh::Mesh;
use loam_core::structures::{Level, Surfaces, TILE_SIZE, TileGrid};
use rustc_hash::FxHashMap;

use crate::support::{MEAT_PLANT, try_build};

fn tiled_meshes(level: &Level) -> Vec<Mesh> {
    cut_into_tiles(level).into_iter().flatten().flat_map(|tile| tile.into_values()).collect()
}

/// Area counts against the total where a triangle is wound the wrong way for its normal.
fn area<'a>(meshes: impl Iterator<Item = &'a Mesh>) -> f64 {
    let of_mesh = |mesh: &'a Mesh| {
        let normals = mesh.indices.iter().step_by(3).map(|&index| mesh.normals[index as usize]);
        mesh.triangles()
            .zip(normals)
            .map(|([a, b, c], normal)| f64::from((c - a).cross(b - a).dot(normal)) / 2.0)
    };
    meshes.flat_map(of_mesh).sum()
}

/// The length of the edges that no other triangle runs back along.
fn open_length<'a>(meshes: impl Iterator<Item = &'a Mesh>) -> f64 {
    let mut edges: FxHashMap<_, i32> = FxHashMap::default();
    for corners in meshes.flat_map(Mesh::triangles) {
        let [a, b, c] = corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *edges.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
        }
    }
    let length = |ends: [[u32; 3]; 2]| {
        let [from, to] = ends.map(|bits| Vec3::from(bits.map(f32::from_bits)));
        f64::from(from.distance(to))
    };
    edges.into_iter().map(|(ends, count)| length(ends) * f64::from(count.abs())).sum()
}

#[test]
fn tiles_are_small_and_cover_the_same_faces() {
    let level = try_build(MEAT_PLANT).unwrap();
    let meshes = tiled_meshes(&level);
    for mesh in &meshes {
        let low = mesh.positions.iter().copied().fold(Vec3::MAX, Vec3::min);
        assert!(mesh.positions.iter().all(|&point| (point - low).max_element() < TILE_SIZE + 0.001));
    }
    assert!((area(meshes.iter()) - area(level.meshes())).abs() < 0.01);
}

#[test]
fn cutting_into_tiles_opens_no_edge() {
    let level = try_build(MEAT_PLANT).unwrap();
    assert!(open_length(tiled_meshes(&level).iter()) < open_length(level.meshes()) + 0.01);
}

#[test]
fn a_vast_hall_gets_larger_tiles() {
    let level = try_build(r#"{"rooms": [{"x": [0, 90000], "z": [0, 90000]}]}"#).unwrap();
    let count: usize = cut_into_tiles(&level).iter().map(Vec::len).sum();
    assert!((1_000..200_000).contains(&count), "{count}");
    assert!(cut_into_tiles(&Level::default()).is_empty());
}

fn cut_into_tiles(level: &Level) -> Vec<Vec<Surfaces>> {
    let grid = TileGrid::over(level);
    level.sections.iter().map(|it| grid.cut_section(it)).collect()
}
