//! Draws shots with one MultiMesh, which is filled again for each frame.

use glam::Vec3;
use godot::classes::{Mesh, SphereMesh};
use godot::prelude::*;
use loam_core::gameplay::combat::Shot;

use crate::support::{InstanceBatch, World, addon_material};

pub struct ShotBatch(InstanceBatch);

impl ShotBatch {
    pub fn new(world: &World, mesh: Option<Gd<Mesh>>) -> Self {
        Self(InstanceBatch::new(world, mesh.unwrap_or_else(bolt)).without_shadow())
    }

    pub fn show(&mut self, shots: impl ExactSizeIterator<Item = Shot>, material: Rid) {
        let count = shots.len();
        let rows = shots.map(|Shot { position, velocity, damage, .. }| {
            let (z, speed) = (-velocity).normalize_and_length();
            let x = Vec3::Y.cross(z).normalize_or(Vec3::X);
            let y = z.cross(x);
            let row = |axis: usize| [x[axis], y[axis], z[axis], position[axis]];
            [row(0), row(1), row(2), [damage as f32, speed, 0.0, 0.0]]
        });
        self.0.show_rows(count, rows, material);
    }
}

/// Its shader draws it out behind.
fn bolt() -> Gd<Mesh> {
    let mut mesh = SphereMesh::new_gd();
    mesh.set_radius(0.05);
    mesh.set_height(0.1);
    mesh.set_radial_segments(8);
    mesh.set_rings(3);
    mesh.set_custom_aabb(Aabb::new(Vector3::splat(-0.05), Vector3::new(0.1, 0.1, 0.7)));
    mesh.set_material(&addon_material("shot"));
    mesh.upcast()
}
