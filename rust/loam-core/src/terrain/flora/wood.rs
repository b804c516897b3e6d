//! A skeleton's trunk and branches, as tubes.

use std::f32::consts::TAU;

use glam::Vec3;

use super::{Branch, DETAILS};
use crate::base::curves::{heading, smoothstep};
use crate::geometry::mesh::Mesh;

/// At each level of detail: the sides of the trunk, and the thinnest branch drawn, as a share of the trunk.
const DETAIL: [(f32, f32); DETAILS] =
    [(10.0, 0.0), (7.0, 0.42), (4.0, 0.55), (3.0, 0.8), (3.0, 0.95), (3.0, 2.0)];

pub(super) fn tubes(branches: &[Branch], detail: usize) -> Mesh {
    let ((most_sides, thinnest), trunk) = (DETAIL[detail], branches[0].radius);
    let top = branches.iter().map(|branch| branch.end.y).fold(0.0, f32::max);
    let mut mesh = Mesh::default();
    for branch in branches.iter().filter(|branch| branch.radius >= thinnest * trunk) {
        let along = (branch.end - branch.start).normalize();
        let (side, other) = along.any_orthonormal_pair();
        // Each runs on a little into its children, which hides the joint.
        let mut rings = vec![
            (branch.start, branch.radius),
            (branch.end + along * branch.end_radius * 0.6, branch.end_radius),
        ];
        if branch.parent.is_none() && detail == 0 {
            rings[0].1 *= 1.7;
            rings.insert(1, (Vec3::Y * branch.end.y * 0.18, branch.radius));
        }
        let sides = ((most_sides * branch.radius / trunk) as i32).max(3);
        for &(centre, radius) in &rings {
            for around in (0..sides).map(|i| heading(TAU * i as f32 / sides as f32)) {
                let normal = side * around.x + other * around.y;
                mesh.positions.push(centre + normal * radius);
                mesh.normals.push(normal);
                mesh.colours.push([1.0 - 0.5 * smoothstep(0.2, 0.7, centre.y / top), 0.0, 0.0, 0.0]);
            }
        }
        mesh.join_rings(sides, rings.len() as i32);
    }
    mesh
}
