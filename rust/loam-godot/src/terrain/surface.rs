//! The terrain's chunks in the renderer.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use godot::classes::{Material, RenderingServer};
use godot::prelude::*;
use loam_core::terrain::{Chunk, ChunkStream, Landscape};
use rustc_hash::FxHashMap;

use crate::convert::translation;
use crate::runtime::{Instance, ServerMesh, World, addon_material, jobs};

/// Chunks handed to the renderer in one frame, unless the ground under the camera is wrong.
const UPLOADS_A_FRAME: usize = 4;

struct Drawn {
    instance: Instance,
    mesh: ServerMesh,
    /// False while it waits for the rest of its set.
    swapped_in: bool,
}

pub(super) struct Surface {
    stream: ChunkStream,
    chunks: FxHashMap<Chunk, Drawn>,
    material: Gd<Material>,
    visible: bool,
    world: World,
}

fn or_meadow(material: Option<Gd<Material>>) -> Gd<Material> {
    material.unwrap_or_else(|| addon_material("terrain").upcast())
}

impl Surface {
    pub fn new(world: &World, material: Option<Gd<Material>>, visible: bool) -> Self {
        let (stream, chunks) = Default::default();
        Self { stream, chunks, material: or_meadow(material), visible, world: world.clone() }
    }

    pub fn set_material(&mut self, material: Option<Gd<Material>>) {
        let material = or_meadow(material);
        for drawn in self.chunks.values() {
            RenderingServer::singleton().mesh_surface_set_material(drawn.mesh.rid(), 0, material.get_rid());
        }
        self.material = material;
    }

    pub fn set_visible(&mut self, visible: bool) {
        self.visible = visible;
        self.chunks.values().for_each(|drawn| drawn.instance.set_visible(visible && drawn.swapped_in));
    }

    pub fn update(&mut self, landscape: &Arc<Landscape>, viewer: Vec2, view_distance: f32, finish: bool) {
        self.stream.aim(&jobs::pool(), landscape, viewer, view_distance);
        // A first frame without ground is worse than a late one.
        let wait = finish || self.chunks.is_empty();
        let budget = if wait || self.stream.is_urgent() { usize::MAX } else { UPLOADS_A_FRAME };
        for (chunk, mesh) in std::iter::from_fn(|| self.stream.take_built(wait)).take(budget) {
            let mesh = ServerMesh::new([(&mesh, self.material.get_rid())]);
            let origin = chunk.key.origin().as_vec2();
            let instance = Instance::new(
                &self.world,
                mesh.rid(),
                translation(Vec3::new(origin.x, 0.0, origin.y)),
                false,
            );
            self.chunks.insert(chunk, Drawn { instance, mesh, swapped_in: false });
        }
        let Some(swap) = self.stream.take_swap() else { return };
        for chunk in &swap.remove {
            self.chunks.remove(chunk);
        }
        for chunk in &swap.show {
            if let Some(drawn) = self.chunks.get_mut(chunk) {
                drawn.swapped_in = true;
                drawn.instance.set_visible(self.visible);
            }
        }
    }
}
