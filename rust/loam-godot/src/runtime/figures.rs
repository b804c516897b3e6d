//! Many moving things on show: one MultiMesh, filled afresh for each frame.

use glam::{Vec2, Vec3};
use godot::classes::{Mesh, RenderingServer};
use godot::prelude::*;
use loam_core::mesh::INSTANCE_FLOATS;

use super::{Instance, MultiMesh, World};
use crate::convert::ToCore;

/// One of them, as it is drawn.
pub struct Pose {
    pub feet: Vec3,
    pub heading: Vec2,
    /// Up to 1.
    pub size: f32,
    /// The first half of its custom data.
    pub custom: Vec2,
}

pub struct Figures {
    instance: Instance,
    multimesh: MultiMesh,
    mesh: Gd<Mesh>,
    buffer: PackedFloat32Array,
}

impl Figures {
    pub fn new(world: &World, mesh: Gd<Mesh>) -> Self {
        let multimesh = MultiMesh::new(mesh.get_rid(), 0);
        let instance = Instance::new(world, multimesh.rid(), Transform3D::IDENTITY, true);
        Self { instance, multimesh, mesh, buffer: PackedFloat32Array::new() }
    }

    /// The height of the mesh's lowest point.
    pub fn lowest(&self) -> f32 {
        self.mesh.get_aabb().position.y
    }

    /// Until they are next shown.
    pub fn hide(&self) {
        RenderingServer::singleton().multimesh_set_visible_instances(self.multimesh.rid(), 0);
    }

    /// Stands the mesh's lowest point on each one's feet, with its -Z along the heading.
    pub fn show(&mut self, count: usize, poses: impl Iterator<Item = Pose>, material: Rid) {
        let (mut server, rid) = (RenderingServer::singleton(), self.multimesh.rid());
        if !(count..=4 * count).contains(&(self.buffer.len() / INSTANCE_FLOATS)) {
            let capacity = count + count / 8;
            self.buffer.resize(capacity * INSTANCE_FLOATS);
            self.multimesh.allocate(capacity);
        }
        let bounds = self.mesh.get_aabb();
        let (mut low, mut high) = (Vec3::MAX, Vec3::MIN);
        for (slot, Pose { feet, heading, size, custom }) in
            self.buffer.as_mut_slice().chunks_exact_mut(INSTANCE_FLOATS).zip(poses)
        {
            (low, high) = (low.min(feet), high.max(feet));
            let heading = heading * size;
            let rows = [
                [-heading.y, 0.0, -heading.x, feet.x],
                [0.0, size, 0.0, feet.y - bounds.position.y],
                [heading.x, 0.0, -heading.y, feet.z],
                [custom.x, custom.y, 0.0, 0.0],
            ];
            slot.copy_from_slice(rows.as_flattened());
        }
        let reach = bounds.size.length() + bounds.center().to_core().with_y(0.0).length();
        self.multimesh.set_bounds(low - reach, high + reach);
        self.multimesh.set_instances(&self.buffer);
        server.multimesh_set_visible_instances(rid, count as i32);
        server.instance_geometry_set_material_override(self.instance.rid(), material);
    }
}
