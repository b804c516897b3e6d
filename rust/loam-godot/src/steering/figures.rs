//! A crowd on show: one MultiMesh, filled afresh for each frame.

use glam::{Vec2, Vec3};
use godot::classes::rendering_server::MultimeshTransformFormat;
use godot::classes::{Mesh, RenderingServer};
use godot::prelude::*;

use crate::convert::{ToCore, ToEngine};
use crate::runtime::{Instance, World};

/// A transform in three rows, then the custom data.
const FLOATS: usize = 16;

/// One agent, as it is drawn.
pub(super) struct Pose {
    pub feet: Vec3,
    pub heading: Vec2,
    pub speed: f32,
    pub id: i64,
}

pub(super) struct Figures {
    instance: Instance,
    multimesh: MultiMesh,
    mesh: Gd<Mesh>,
    buffer: PackedFloat32Array,
}

struct MultiMesh(Rid);

impl Drop for MultiMesh {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}

impl Figures {
    pub fn new(world: &World, mesh: Gd<Mesh>) -> Self {
        let mut server = RenderingServer::singleton();
        let multimesh = MultiMesh(server.multimesh_create());
        server.multimesh_set_mesh(multimesh.0, mesh.get_rid());
        let instance = Instance::new(world, multimesh.0, Transform3D::IDENTITY, true);
        Self { instance, multimesh, mesh, buffer: PackedFloat32Array::new() }
    }

    /// Stands the mesh's lowest point on each one's feet, with its -Z along the heading.
    pub fn show(&mut self, count: usize, poses: impl Iterator<Item = Pose>, material: Rid) {
        let (mut server, rid) = (RenderingServer::singleton(), self.multimesh.0);
        if !(count..=4 * count).contains(&(self.buffer.len() / FLOATS)) {
            let capacity = count + count / 8;
            self.buffer.resize(capacity * FLOATS);
            let allocation = server.multimesh_allocate_data_ex(
                rid,
                capacity as i32,
                MultimeshTransformFormat::TRANSFORM_3D,
            );
            allocation.custom_data_format(true).done();
        }
        let bounds = self.mesh.get_aabb();
        let (mut low, mut high) = (Vec3::MAX, Vec3::MIN);
        for (slot, Pose { feet, heading, speed, id }) in
            self.buffer.as_mut_slice().chunks_exact_mut(FLOATS).zip(poses)
        {
            (low, high) = (low.min(feet), high.max(feet));
            let rows = [
                [-heading.y, 0.0, -heading.x, feet.x],
                [0.0, 1.0, 0.0, feet.y - bounds.position.y],
                [heading.x, 0.0, -heading.y, feet.z],
                [speed, id as f32, 0.0, 0.0],
            ];
            slot.copy_from_slice(rows.as_flattened());
        }
        // Without a box of ours, Godot would work one out from every corner of every instance.
        let reach = bounds.size.length() + bounds.center().to_core().with_y(0.0).length();
        server
            .multimesh_set_custom_aabb(rid, Aabb::new(low.to_engine(), (high - low).to_engine()).grow(reach));
        server.multimesh_set_buffer(rid, &self.buffer);
        server.multimesh_set_visible_instances(rid, count as i32);
        server.instance_geometry_set_material_override(self.instance.rid(), material);
    }
}
