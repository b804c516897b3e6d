//! Many moving things on show: one MultiMesh, filled afresh for each frame.

use glam::{Vec2, Vec3};
use godot::classes::{Mesh, RenderingServer};
use godot::prelude::*;
use loam_core::geometry::mesh::INSTANCE_FLOATS;

use super::{Instance, MultiMesh, World};

/// One of them, as it is drawn.
pub struct Pose {
    pub feet: Vec3,
    pub heading: Vec2,
    /// Up to 1.
    pub size: f32,
    /// The first half of its custom data.
    pub custom: Vec2,
}

pub struct InstanceBatch {
    instance: Instance,
    multimesh: MultiMesh,
    mesh: Gd<Mesh>,
    buffer: PackedFloat32Array,
}

impl InstanceBatch {
    pub fn new(world: &World, mesh: Gd<Mesh>) -> Self {
        let multimesh = MultiMesh::new(mesh.get_rid(), 0);
        let instance = Instance::new(world, multimesh.rid(), Transform3D::IDENTITY, true);
        Self { instance, multimesh, mesh, buffer: PackedFloat32Array::new() }
    }

    pub fn without_shadow(self) -> Self {
        Self { instance: self.instance.without_shadow(), ..self }
    }

    /// The height of the mesh's lowest point.
    pub fn lowest(&self) -> f32 {
        self.mesh.get_aabb().position.y
    }

    /// How far the mesh reaches from its origin, at most.
    pub fn reach(&self) -> f32 {
        let bounds = self.mesh.get_aabb();
        bounds.size.length() + bounds.center().length()
    }

    pub fn set_material(&self, material: Rid) {
        RenderingServer::singleton().instance_geometry_set_material_override(self.instance.rid(), material);
    }

    /// Until they are next shown.
    pub fn hide(&self) {
        RenderingServer::singleton().multimesh_set_visible_instances(self.multimesh.rid(), 0);
    }

    /// Stands the mesh's lowest point on each one's feet, with its -Z along the heading.
    pub fn show(&mut self, count: usize, poses: impl Iterator<Item = Pose>, material: Rid) {
        let lowest = self.lowest();
        let rows = poses.map(|Pose { feet, heading, size, custom }| {
            let heading = heading * size;
            [
                [-heading.y, 0.0, -heading.x, feet.x],
                [0.0, size, 0.0, feet.y - lowest],
                [heading.x, 0.0, -heading.y, feet.z],
                [custom.x, custom.y, 0.0, 0.0],
            ]
        });
        self.show_rows(count, rows, material);
    }

    /// Gives the new capacity, if the buffer had too little room or far too much.
    fn resize(&mut self, count: usize, floats: usize) -> Option<usize> {
        let capacity =
            (!(count..=4 * count).contains(&(self.buffer.len() / floats))).then_some(count + count / 8)?;
        self.buffer.resize(capacity * floats);
        Some(capacity)
    }

    /// Each is the rows of a transform, a colour and its custom data. None reaches more than `reach` metres from its origin.
    pub fn show_tinted(&mut self, instances: &[[[f32; 4]; 5]], reach: f32) {
        if instances.is_empty() {
            return self.hide();
        }
        let floats = instances.as_flattened().as_flattened();
        if let Some(capacity) = self.resize(instances.len(), floats.len() / instances.len()) {
            self.multimesh.allocate_with(capacity, true);
        }
        self.buffer.as_mut_slice()[..floats.len()].copy_from_slice(floats);
        let origins = instances.iter().map(|rows| Vec3::new(rows[0][3], rows[1][3], rows[2][3]));
        let (low, high) = origins.fold((Vec3::MAX, Vec3::MIN), |(low, high), it| (low.min(it), high.max(it)));
        self.multimesh.set_bounds(low - reach, high + reach);
        let mut server = RenderingServer::singleton();
        server.multimesh_set_buffer(self.multimesh.rid(), &self.buffer);
        server.multimesh_set_visible_instances(self.multimesh.rid(), instances.len() as i32);
    }

    /// Each is the rows of a transform that enlarges nothing, and then its custom data.
    pub fn show_rows(&mut self, count: usize, rows: impl Iterator<Item = [[f32; 4]; 4]>, material: Rid) {
        if count == 0 {
            return self.hide();
        }
        let (mut server, rid) = (RenderingServer::singleton(), self.multimesh.rid());
        if let Some(capacity) = self.resize(count, INSTANCE_FLOATS) {
            self.multimesh.allocate(capacity);
        }
        let (mut low, mut high) = (Vec3::MAX, Vec3::MIN);
        for (slot, rows) in self.buffer.as_mut_slice().chunks_exact_mut(INSTANCE_FLOATS).zip(rows) {
            let origin = Vec3::new(rows[0][3], rows[1][3], rows[2][3]);
            (low, high) = (low.min(origin), high.max(origin));
            slot.copy_from_slice(rows.as_flattened());
        }
        self.multimesh.set_bounds(low - self.reach(), high + self.reach());
        self.multimesh.set_instances(&self.buffer);
        server.multimesh_set_visible_instances(rid, count as i32);
        self.set_material(material);
    }
}
