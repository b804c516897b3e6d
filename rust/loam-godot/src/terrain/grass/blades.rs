//! One tier's indirect MultiMesh. Only the compute shader writes it: any per-instance call from the CPU
//! would overwrite the GPU's data.

use glam::Vec3;
use godot::classes::rendering_server::{MultimeshTransformFormat, ShadowCastingSetting};
use godot::classes::{RenderingDevice, RenderingServer};
use godot::prelude::*;
use loam_core::mesh::Mesh;
use loam_core::terrain::GrassTier;

use super::placer::Placer;
use crate::runtime::{Instance, ServerMesh, World};

/// Where the count of instances is in a draw command.
const COUNT_OFFSET: u32 = 4;

pub(super) struct Blades {
    pub instance: Instance,
    multimesh: MultiMesh,
    _mesh: ServerMesh,
}

struct MultiMesh {
    rid: Rid,
    command: Rid,
    command_set: Rid,
    device: Gd<RenderingDevice>,
}

/// A strip from y = 0 to a point at y = 1, with x at -1 and 1. The shader gives it its form.
fn blade_mesh(segments: u32) -> Mesh {
    let rungs = (0..segments).map(|rung| (rung as f32 / segments as f32).powf(0.75));
    let positions: Vec<Vec3> =
        rungs.flat_map(|y| [Vec3::new(-1.0, y, 0.0), Vec3::new(1.0, y, 0.0)]).chain([Vec3::Y]).collect();
    let indices = (0..positions.len() as i32 - 2).flat_map(|i| [i, i + 2 - i % 2, i + 1 + i % 2]).collect();
    Mesh { normals: vec![Vec3::Z; positions.len()], positions, indices }
}

impl Blades {
    /// Its command buffer is bound as uniform set `set`.
    pub fn new(placer: &mut Placer, tier: GrassTier, set: u32, material: Rid, world: &World) -> Self {
        let mut server = RenderingServer::singleton();
        let mesh = ServerMesh::new([(&blade_mesh(tier.segments), material)]);
        let rid = server.multimesh_create();
        // In this order: it is setting the mesh that makes the command buffer.
        let allocation = server.multimesh_allocate_data_ex(
            rid,
            tier.capacity as i32,
            MultimeshTransformFormat::TRANSFORM_3D,
        );
        allocation.custom_data_format(true).use_indirect(true).done();
        server.multimesh_set_mesh(rid, mesh.rid());
        let command = server.multimesh_get_command_buffer_rd_rid(rid);
        let multimesh = MultiMesh {
            rid,
            command,
            command_set: placer.bind(set, &[command]),
            device: placer.device.clone(),
        };
        let instance = Instance::new(world, rid, Transform3D::IDENTITY, false);
        server.instance_geometry_set_cast_shadows_setting(instance.rid(), ShadowCastingSetting::OFF);
        Self { instance, multimesh, _mesh: mesh }
    }

    pub fn buffer(&self) -> Rid {
        RenderingServer::singleton().multimesh_get_buffer_rd_rid(self.multimesh.rid)
    }

    pub fn command_set(&self) -> Rid {
        self.multimesh.command_set
    }

    /// Godot cannot see the blades, and culls the whole tier by this box.
    pub fn set_bounds(&self, bounds: Aabb) {
        RenderingServer::singleton().multimesh_set_custom_aabb(self.multimesh.rid, bounds);
    }

    pub fn clear(&mut self) {
        self.multimesh.device.buffer_clear(self.multimesh.command, COUNT_OFFSET, 4);
    }
}

impl Drop for MultiMesh {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
        // Godot 4.6 leaks the command buffer. The set over it shows whether this version did.
        if self.device.uniform_set_is_valid(self.command_set) {
            self.device.free_rid(self.command);
        }
    }
}
