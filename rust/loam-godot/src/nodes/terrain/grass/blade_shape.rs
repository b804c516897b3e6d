//! What a blade is made of: Loam's own strip, or the user's mesh or texture.

use glam::{Vec2, Vec3};
use godot::classes::rendering_server::ArrayType;
use godot::classes::{self, BaseMaterial3D, ShaderMaterial, Texture2D};
use godot::obj::IndexEnum;
use godot::prelude::*;
use loam_core::geometry::mesh::Mesh;
use loam_core::terrain::{GrassSettings, GrassTier};

use crate::support::addon_variant;
use crate::support::convert::ToCore;

/// A run of so many must fit 16-bit indices.
const MAX_VERTICES: usize = 4096;

#[derive(Default)]
pub(super) struct BladeShape {
    /// Its root is at the origin, and its tip at y = 1.
    mesh: Option<Mesh>,
    texture: Option<Gd<Texture2D>>,
}

fn read_surface(arrays: &VarArray) -> Mesh {
    let array = |kind: ArrayType| arrays.get(kind.to_index()).unwrap_or_default();
    let positions = array(ArrayType::VERTEX).try_to::<PackedVector3Array>().unwrap_or_default().to_core();
    let mut uvs = array(ArrayType::TEX_UV).try_to::<PackedVector2Array>().unwrap_or_default().to_core();
    uvs.resize(positions.len(), Vec2::ZERO);
    let indices = array(ArrayType::INDEX)
        .try_to::<PackedInt32Array>()
        .map_or_else(|_| (0..positions.len() as i32).collect(), |it| it.to_vec());
    Mesh { normals: vec![Vec3::Z; positions.len()], positions, uvs, indices, ..Mesh::default() }
}

impl BladeShape {
    /// With no texture, a mesh keeps that of its first material.
    pub fn new(source: Option<&Gd<classes::Mesh>>, texture: Option<&Gd<Texture2D>>) -> Result<Self, String> {
        let Some(source) = source else { return Ok(Self { mesh: None, texture: texture.cloned() }) };
        let mut mesh = Mesh::default();
        (0..source.get_surface_count())
            .for_each(|surface| mesh.append(read_surface(&source.surface_get_arrays(surface)), Vec3::ZERO));
        let Aabb { position, size } = source.get_aabb();
        if mesh.positions.len() > MAX_VERTICES {
            return Err(format!(
                "it has {} vertices, and the limit is {MAX_VERTICES}. Scatter larger plants",
                mesh.positions.len()
            ));
        } else if mesh.indices.is_empty()
            || !mesh.indices.len().is_multiple_of(3)
            || !(size.y > 1e-4 && size.is_finite())
        {
            return Err("it must be made of triangles, and stand upright along Y".into());
        }
        mesh.positions.iter_mut().for_each(|point| *point = (*point - Vec3::Y * position.y) / size.y);
        let own = || {
            source
                .surface_get_material(0)?
                .try_cast::<BaseMaterial3D>()
                .ok()?
                .get("albedo_texture")
                .try_to()
                .ok()
        };
        Ok(Self { mesh: Some(mesh), texture: texture.cloned().or_else(own) })
    }

    fn aspect(&self) -> Option<f32> {
        self.texture.as_ref().map(|it| it.get_width().max(1) as f32 / it.get_height().max(1) as f32)
    }

    pub fn mesh(&self, tier: GrassTier) -> Mesh {
        self.mesh.clone().or_else(|| Some(tier.card(self.aspect()?))).unwrap_or_else(|| tier.blade())
    }

    pub fn thin(&self, settings: GrassSettings) -> GrassSettings {
        let of_mesh = |mesh: &Mesh| {
            (
                2.0 * mesh.positions.iter().map(|it| it.with_y(0.0).length()).fold(0.0, f32::max),
                mesh.triangle_count(),
            )
        };
        let size = self.mesh.as_ref().map(of_mesh).or_else(|| Some((self.aspect()?, 4)));
        size.map_or(settings, |(width, triangles)| settings.thinned(width * settings.blade_height, triangles))
    }

    pub fn material(&self, is_computed: bool, is_toon: bool) -> Gd<ShaderMaterial> {
        let (has_shape, has_texture) =
            (self.mesh.is_some() || self.texture.is_some(), self.texture.is_some());
        let macros = [("STANDARD_LIGHTING", !is_toon), ("OWN_SHAPE", has_shape), ("TEXTURED", has_texture)];
        let mut material = addon_variant(if is_computed { "grass" } else { "grass_runs" }, &macros);
        material.set_shader_parameter("picture", &self.texture.to_variant());
        material
    }
}
