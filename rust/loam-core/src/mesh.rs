//! Triangles ready for a renderer.

use glam::Vec3;

/// An indexed triangle list with one normal a vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub indices: Vec<i32>,
}

impl Mesh {
    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> + '_ {
        self.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|i| self.positions[i as usize]))
    }

    /// Adds a flat convex polygon that faces along `normal`, whichever way `corners` winds.
    pub fn add_polygon(&mut self, corners: &[Vec3], normal: Vec3) {
        let first = self.positions.len() as i32;
        self.positions.extend_from_slice(corners);
        self.normals.extend(corners.iter().map(|_| normal));
        let clockwise = (corners[1] - corners[0]).cross(corners[2] - corners[0]).dot(normal) < 0.0;
        for next in first + 1..first + corners.len() as i32 - 1 {
            self.indices.extend(if clockwise { [first, next, next + 1] } else { [first, next + 1, next] });
        }
    }
}
