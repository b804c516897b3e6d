//! One tier's indirect MultiMesh. Only the compute shader writes it: any per-instance call from the CPU
//! would overwrite the GPU's data.

use godot::classes::{RenderingDevice, RenderingServer};
use godot::prelude::*;
use loam_core::geometry::mesh::Mesh;
use loam_core::terrain::GrassTier;

use super::field::Tier;
use super::placer::Placer;
use crate::support::{MultiMesh, ServerMesh, World};

/// Where the count of instances is in a draw command.
const COUNT_OFFSET: u32 = 4;

/// Fields drop in order.
pub(super) struct Blades {
    pub tier: Tier,
    command: Command,
}

struct Command {
    buffer: Rid,
    set: Rid,
    device: Gd<RenderingDevice>,
}

impl Blades {
    /// Its command buffer is bound as uniform set `set`.
    pub fn new(
        placer: &mut Placer,
        (tier, blade): (GrassTier, Mesh),
        set: u32,
        material: Rid,
        world: &World,
    ) -> Self {
        let mesh = ServerMesh::new([(&blade, material)]);
        let multimesh = MultiMesh::indirect(mesh.rid(), tier.capacity);
        let buffer = RenderingServer::singleton().multimesh_get_command_buffer_rd_rid(multimesh.rid());
        let command =
            Command { buffer, set: placer.bind(set, &[buffer], &[]), device: placer.device.clone() };
        Self { tier: Tier::new(world, multimesh, mesh), command }
    }

    pub fn buffer(&self) -> Rid {
        RenderingServer::singleton().multimesh_get_buffer_rd_rid(self.tier.multimesh.rid())
    }

    pub fn command_set(&self) -> Rid {
        self.command.set
    }

    /// Those of the last frame. It waits for the GPU.
    pub fn drawn_triangles(&self) -> i64 {
        let command = self.command.device.clone().buffer_get_data(self.command.buffer);
        let [indices, count] =
            [0, COUNT_OFFSET as usize].map(|at| i64::from(command.decode_u32(at).unwrap_or(0)));
        indices / 3 * count
    }

    /// An upload, because Direct3D 12 can clear a buffer only from a multiple of 16 bytes.
    pub fn clear(&mut self) {
        self.command.device.buffer_update(
            self.command.buffer,
            COUNT_OFFSET,
            4,
            &PackedByteArray::from([0; 4]),
        );
    }
}

impl Drop for Command {
    fn drop(&mut self) {
        // Godot 4.6 leaks the buffer when its MultiMesh goes. The set over it shows whether this version did.
        if self.device.uniform_set_is_valid(self.set) {
            self.device.free_rid(self.buffer);
        }
    }
}
