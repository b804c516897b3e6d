//! A MultiMesh in Godot's rendering server, freed when dropped.

use glam::Vec3;
use godot::classes::RenderingServer;
use godot::classes::rendering_server::MultimeshTransformFormat;
use godot::prelude::*;
use loam_core::geometry::mesh::INSTANCE_FLOATS;

use super::convert::ToEngine;
use super::is_renderer;

/// Given custom data alone, the Compatibility renderer multiplies each vertex's colour by whatever is in memory.
fn needs_colours() -> bool {
    is_renderer("gl_compatibility")
}

/// Drop it before its mesh.
pub struct MultiMesh(Rid);

impl MultiMesh {
    pub fn new(mesh: Rid, capacity: usize) -> Self {
        let multimesh = Self(RenderingServer::singleton().multimesh_create());
        multimesh.allocate(capacity);
        RenderingServer::singleton().multimesh_set_mesh(multimesh.0, mesh);
        multimesh
    }

    /// With these instances, all between two corners.
    pub fn filled(mesh: Rid, instances: &[f32], low: Vec3, high: Vec3) -> Self {
        let multimesh = Self::new(mesh, instances.len() / INSTANCE_FLOATS);
        multimesh.set_bounds(low, high);
        multimesh.set_instances(&instances.into());
        multimesh
    }

    /// One that only the GPU writes.
    pub fn indirect(mesh: Rid, capacity: u32) -> Self {
        let mut server = RenderingServer::singleton();
        let rid = server.multimesh_create();
        // In this order: it is setting the mesh that makes the command buffer.
        let allocation =
            server.multimesh_allocate_data_ex(rid, capacity as i32, MultimeshTransformFormat::TRANSFORM_3D);
        allocation.custom_data_format(true).use_indirect(true).done();
        server.multimesh_set_mesh(rid, mesh);
        Self(rid)
    }

    pub fn allocate(&self, capacity: usize) {
        self.allocate_with(capacity, needs_colours());
    }

    /// With colours, each instance has one between its transform and its custom data.
    pub fn allocate_with(&self, capacity: usize, has_colours: bool) {
        let mut server = RenderingServer::singleton();
        let allocation = server.multimesh_allocate_data_ex(
            self.0,
            capacity as i32,
            MultimeshTransformFormat::TRANSFORM_3D,
        );
        allocation.color_format(has_colours).custom_data_format(true).done();
    }

    /// As many as it has room for.
    pub fn set_instances(&self, instances: &PackedFloat32Array) {
        let with_white = |instance: &[f32]| [&instance[..12], &[1.0; 4], &instance[12..]].concat();
        let coloured = needs_colours().then(|| {
            PackedFloat32Array::from(
                instances.as_slice().chunks(INSTANCE_FLOATS).flat_map(with_white).collect::<Vec<_>>(),
            )
        });
        RenderingServer::singleton().multimesh_set_buffer(self.0, coloured.as_ref().unwrap_or(instances));
    }

    /// Without a box of ours, Godot would work one out from every corner of every instance.
    pub fn set_bounds(&self, low: Vec3, high: Vec3) {
        let bounds = Aabb::new(low.to_engine(), (high - low).to_engine());
        RenderingServer::singleton().multimesh_set_custom_aabb(self.0, bounds);
    }

    pub fn rid(&self) -> Rid {
        self.0
    }
}

impl Drop for MultiMesh {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}
