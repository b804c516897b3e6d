//! The ground and its water in the renderer.

use std::sync::Arc;

use bytemuck::cast_slice;
use glam::{Vec2, Vec3Swizzles};
use godot::classes::rendering_server::{ArrayCustomFormat, ShadowCastingSetting};
use godot::classes::{Material, RenderingServer, ShaderMaterial};
use godot::prelude::*;
use loam_core::terrain::{Block, ChunkMeshes, Landscape};

use super::cover::{Covering, LayerTextures, Palette};
use super::streamed::{Piece, Streamed};
use crate::support::convert::translation;
use crate::support::{Instance, PackedMesh, ServerMesh, World, addon_material, addon_variant, is_headless};

#[derive(Clone, Copy)]
enum Role {
    Ground,
    Water,
    /// A coarser ground, which casts the shadow unless the ground has a material of the user's.
    Shadow,
}

impl Piece for (ServerMesh, Role) {}

type Packed = [Option<PackedMesh>; 3];

/// What the terrain's node decides of its look.
pub(super) struct Style<'a> {
    pub ground: &'a Option<Gd<Material>>,
    pub water: &'a Option<Gd<Material>>,
    pub covering: &'a Covering,
    pub palette: Palette,
    pub layer_resolution: i32,
    pub water_level: f32,
}

pub(super) struct Surface {
    chunks: Streamed<Landscape, Packed, (ServerMesh, Role)>,
    /// By role. There are none until it has a style.
    materials: Vec<Gd<Material>>,
    /// Loam's own for the ground, and whether that is for toon lighting and for layers.
    own: Option<(Gd<ShaderMaterial>, [bool; 2])>,
    own_others: [Gd<ShaderMaterial>; 2],
    /// What that has been given.
    shown: Option<(Palette, Vec<Vector4>, f32)>,
    textures: LayerTextures,
    has_own_ground: bool,
    world: World,
}

/// The attributes are those that `terrain.gdshader` and `water.gdshaderinc` read.
fn pack(_: &Landscape, block: Block, chunks: Vec<ChunkMeshes>) -> Packed {
    use ArrayCustomFormat as F;
    let ChunkMeshes { ground, weights, shadow, water, flows } = ChunkMeshes::join(block, chunks);
    let formats = if weights.is_empty() { &[][..] } else { &[F::RGBA_FLOAT; 3] };
    let write_weights = |vertex: usize, bytes: &mut Vec<u8>| {
        let Some(weights) = weights.get(vertex) else { return };
        let pairs = weights.added_biomes.as_chunks().0.iter().chain(weights.layers.as_chunks().0);
        bytes.extend(pairs.flat_map(|&pair| f32::from(u16::from_le_bytes(pair)).to_ne_bytes()));
    };
    let write_flow =
        |vertex: usize, bytes: &mut Vec<u8>| bytes.extend_from_slice(cast_slice(&flows[vertex].to_array()));
    [
        PackedMesh::with_custom(&ground, formats, write_weights),
        PackedMesh::with_custom(&water, &[F::RG_FLOAT], write_flow),
        PackedMesh::new(&shadow),
    ]
}

fn shadow_of(role: Role, has_own_ground: bool) -> ShadowCastingSetting {
    match role {
        Role::Ground if !has_own_ground => ShadowCastingSetting::ON,
        Role::Shadow => ShadowCastingSetting::SHADOWS_ONLY,
        _ => ShadowCastingSetting::OFF,
    }
}

impl Surface {
    /// It needs a [style](Self::set_style) before it draws.
    pub fn new(world: &World, is_visible: bool) -> Self {
        let (materials, own, shown, textures) = Default::default();
        let (chunks, own_others) =
            (Streamed::new(is_visible, pack), ["water", "terrain_shadow"].map(addon_material));
        Self {
            chunks,
            materials,
            own,
            own_others,
            shown,
            textures,
            has_own_ground: true,
            world: world.clone(),
        }
    }

    pub fn set_style(&mut self, style: Style) {
        let own = self.own_material(&style).upcast();
        let [water, shadow] = self.own_others.clone().map(Gd::upcast);
        let materials =
            vec![style.ground.clone().unwrap_or(own), style.water.clone().unwrap_or(water), shadow];
        if std::mem::replace(&mut self.has_own_ground, style.ground.is_none()) != self.has_own_ground {
            self.chunks.start_afresh();
        }
        if materials != self.materials {
            for (_, (mesh, role)) in self.chunks.pieces() {
                RenderingServer::singleton().mesh_surface_set_material(
                    mesh.rid(),
                    0,
                    materials[*role as usize].get_rid(),
                );
            }
            self.materials = materials;
        }
    }

    fn own_material(&mut self, style: &Style) -> Gd<ShaderMaterial> {
        let layers =
            if style.ground.is_some() || is_headless() { &[] } else { style.covering.layers.as_slice() };
        let (flags, has_new_textures) = (
            [style.palette.is_toon, !layers.is_empty()],
            self.textures.update(layers, style.layer_resolution),
        );
        if self.own.take_if(|(_, known)| *known != flags).is_some() || has_new_textures {
            self.shown = None;
        }
        let (material, _) = self.own.get_or_insert_with(|| {
            (addon_variant("terrain", &[("STANDARD_LIGHTING", !flags[0]), ("LAYERS", flags[1])]), flags)
        });
        let wanted = (style.palette.clone(), style.covering.layer_looks(), style.water_level);
        if self.shown.as_ref() != Some(&wanted) {
            let (palette, looks, water_level) = self.shown.insert(wanted);
            palette.apply(material);
            self.textures.apply(material);
            material.set_shader_parameter(
                "layer_looks",
                &PackedVector4Array::from(looks.as_slice()).to_variant(),
            );
            material.set_shader_parameter("water_level", &water_level.to_variant());
        }
        material.clone()
    }

    pub fn set_visible(&mut self, is_visible: bool) {
        self.chunks.set_visible(is_visible);
    }

    pub fn update(&mut self, landscape: &Arc<Landscape>, viewers: &[Vec2], view_distance: f32, finish: bool) {
        // A first frame without ground is worse than a late one.
        let finish = finish || self.chunks.is_empty();
        self.chunks.update(landscape, (viewers, view_distance), finish, |block, meshes| {
            let place = translation(block.origin().as_vec2().extend(0.0).xzy());
            let upload = |(role, mesh): (Role, Option<PackedMesh>)| {
                let mesh = ServerMesh::packed(&mesh?, self.materials[role as usize].get_rid());
                let instance = Instance::new(&self.world, mesh.rid(), place, false);
                instance.set_shadow(shadow_of(role, self.has_own_ground));
                Some((instance, (mesh, role)))
            };
            let roles =
                [Role::Ground, Role::Water].into_iter().chain(self.has_own_ground.then_some(Role::Shadow));
            roles.zip(meshes).filter_map(upload).collect()
        });
    }
}
