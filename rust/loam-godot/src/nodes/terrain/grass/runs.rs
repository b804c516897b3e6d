//! Blades that the vertex shader places. Each instance is a run of them, in a tile counted from the camera's, so the
//! instances never change.

use glam::Vec3;
use godot::classes::ShaderMaterial;
use godot::prelude::*;
use loam_core::terrain::{GRASS_RUN, GRASS_TILE, GrassSettings, GrassTier, grass_run};

use super::blade_shape::BladeShape;
use super::field::{Tier, Uniforms};
use crate::support::convert::ToEngine;
use crate::support::{MultiMesh, ServerMesh, World};

pub(super) fn tiers(settings: &GrassSettings, shape: &BladeShape, material: Rid, world: &World) -> Vec<Tier> {
    let tier = |(tier, runs): (GrassTier, Vec<Vec3>)| {
        let mesh = ServerMesh::new([(&grass_run(&shape.mesh(tier)), material)]);
        let instance =
            |run: Vec3| [[1.0, 0.0, 0.0, run.x], [0.0, 1.0, 0.0, run.y], [0.0, 0.0, 1.0, run.z], [0.0; 4]];
        let instances: Vec<[f32; 4]> = runs.into_iter().flat_map(instance).collect();
        Tier::new(world, MultiMesh::filled(mesh.rid(), instances.as_flattened(), Vec3::ZERO, Vec3::ONE), mesh)
    };
    settings.tiers().into_iter().zip(settings.runs()).filter(|(_, runs)| !runs.is_empty()).map(tier).collect()
}

pub(super) fn place(material: &mut ShaderMaterial, settings: &GrassSettings, uniforms: &Uniforms) {
    for (name, value) in [
        ("eye", uniforms.eye.to_engine().to_variant()),
        ("eye_tile", uniforms.eye_tile().to_engine().to_variant()),
        ("view_distance", settings.view_distance.to_variant()),
        ("density", settings.density.to_variant()),
        ("blade_height", settings.blade_height.to_variant()),
        ("water_level", uniforms.water_level.to_variant()),
        ("full_density_radius", GrassSettings::FULL_DENSITY_RADIUS.to_variant()),
        ("tile_size", GRASS_TILE.to_variant()),
        ("run_length", GRASS_RUN.to_variant()),
    ] {
        material.set_shader_parameter(name, &value);
    }
}
