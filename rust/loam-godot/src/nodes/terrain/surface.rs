//! The ground and its water in the renderer.

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};
use godot::classes::{Material, RenderingServer};
use godot::prelude::*;
use loam_core::terrain::{ChunkMeshes, Landscape};

use super::streamed::Streamed;
use crate::support::convert::translation;
use crate::support::{Instance, ServerMesh, World, addon_material};

pub(super) struct Surface {
    /// Each mesh is with the index of its material.
    chunks: Streamed<Landscape, (ServerMesh, usize)>,
    /// The ground's and the water's.
    materials: Vec<Gd<Material>>,
    world: World,
}

impl Surface {
    /// It needs [materials](Self::set_materials) before it draws.
    pub fn new(world: &World, is_visible: bool) -> Self {
        Self { chunks: Streamed::new(is_visible), materials: Vec::new(), world: world.clone() }
    }

    pub fn set_materials(&mut self, ground: &Option<Gd<Material>>, water: &Option<Gd<Material>>) {
        let or_ours = |(material, name): (&Option<_>, _)| {
            material.clone().unwrap_or_else(|| addon_material(name).upcast())
        };
        let materials: [Gd<Material>; 2] = [(ground, "terrain"), (water, "water")].map(or_ours);
        for (_, (mesh, index)) in self.chunks.pieces() {
            RenderingServer::singleton().mesh_surface_set_material(
                mesh.rid(),
                0,
                materials[*index].get_rid(),
            );
        }
        self.materials = materials.into();
    }

    pub fn set_visible(&mut self, is_visible: bool) {
        self.chunks.set_visible(is_visible);
    }

    pub fn update(&mut self, landscape: &Arc<Landscape>, viewers: &[Vec2], view_distance: f32, finish: bool) {
        // A first frame without ground is worse than a late one.
        let finish = finish || self.chunks.is_empty();
        self.chunks.update(
            landscape,
            (viewers, view_distance),
            finish,
            |key, ChunkMeshes { ground, water }| {
                let place = translation(key.origin().as_vec2().extend(0.0).xzy());
                let meshes =
                    [ground, water].into_iter().enumerate().filter(|(_, mesh)| !mesh.indices.is_empty());
                let upload = |(index, mesh): (usize, _)| {
                    let mesh = ServerMesh::new([(&mesh, self.materials[index].get_rid())]);
                    let instance = Instance::new(&self.world, mesh.rid(), place, false);
                    (if index == 0 { instance } else { instance.without_shadow() }, (mesh, index))
                };
                meshes.map(upload).collect()
            },
        );
    }
}
