//! A boulder: a ball with flat faces cut from it, partly sunk.

use glam::Vec3;

use crate::base::hash::Rng;
use crate::geometry::mesh::Mesh;

const RADII: Vec3 = Vec3::new(1.15, 0.85, 0.9);

pub(super) fn boulder(detail: usize, rng: &mut Rng) -> Mesh {
    let cuts: Vec<(Vec3, f32)> = (0..16).map(|_| (rng.direction(), rng.between(0.62, 0.9))).collect();
    let surface = |way: Vec3| {
        let reach = cuts.iter().map(|(normal, depth)| depth / normal.dot(way).max(0.01)).fold(1.0, f32::min);
        way * reach * RADII + Vec3::Y * 0.22
    };
    let sign = |bits: i32| (bits % 2 * 2 - 1) as f32;
    let mut faces: Vec<[Vec3; 3]> =
        (0..8).map(|i| [Vec3::X * sign(i), Vec3::Y * sign(i / 2), Vec3::Z * sign(i / 4)]).collect();
    for _ in 0..[2, 1, 1].get(detail).copied().unwrap_or(0) {
        let split = |[a, b, c]: [Vec3; 3]| {
            let [ab, bc, ca] = [a + b, b + c, c + a].map(Vec3::normalize);
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        };
        faces = faces.into_iter().flat_map(split).collect();
    }
    let mut mesh = Mesh::default();
    for ways in faces {
        let corners @ [a, b, c] = ways.map(surface);
        let normal = (b - a).cross(c - a).normalize();
        mesh.add_polygon(&corners, normal * normal.dot(ways[0]).signum());
    }
    mesh.colours =
        mesh.positions.iter().map(|point| [(0.6 + point.y).clamp(0.4, 1.0), 0.0, 0.0, 1.0]).collect();
    mesh
}
