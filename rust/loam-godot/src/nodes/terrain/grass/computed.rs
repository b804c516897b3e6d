//! Blades that a compute pass places, culls and appends to two indirect MultiMeshes.

use bytemuck::{NoUninit, bytes_of};
use godot::classes::{Camera3D, RenderingServer};
use godot::prelude::*;
use loam_core::terrain::{GRASS_TILE, GrassSettings};

use super::blade_shape::BladeShape;
use super::blades::Blades;
use super::field::{Tier, Uniforms};
use super::placer::{DeviceResource, Placer};
use crate::support::{World, frustum_of};

/// `View` in `place.comp`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct View {
    planes: [[f32; 4]; 6],
    eye: [f32; 3],
    view_distance: f32,
    first_tile: [i32; 2],
    window_origin: [i32; 2],
    capacities: [u32; 2],
    density: f32,
    blade_height: f32,
    water_level: f32,
    full_density_radius: f32,
    near_tier_radius: f32,
    tile_size: i32,
}

pub(super) struct Computed {
    blades: [Blades; 2],
    view: DeviceResource,
    set: Rid,
}

impl Computed {
    /// `maps` are the textures of the ground's heights and of the grass's growth.
    pub fn new(
        placer: &mut Placer,
        settings: &GrassSettings,
        shape: &BladeShape,
        maps: [Rid; 2],
        material: Rid,
        world: &World,
    ) -> Self {
        let [near, far] = settings.tiers();
        let blades = [(near, 1), (far, 2)]
            .map(|(tier, set)| Blades::new(placer, (tier, shape.mesh(tier)), set, material, world));
        let view = placer.create_buffer(size_of::<View>());
        let maps = maps.map(|map| RenderingServer::singleton().texture_get_rd_texture(map));
        let set = placer.bind(0, &[view.rid, blades[0].buffer(), blades[1].buffer()], &maps);
        Self { blades, view, set }
    }

    pub fn tiers(&self) -> [&Tier; 2] {
        self.blades.each_ref().map(|blades| &blades.tier)
    }

    pub fn drawn_triangles(&self) -> i64 {
        self.blades.iter().map(Blades::drawn_triangles).sum()
    }

    pub fn place(
        &mut self,
        placer: &mut Placer,
        settings: &GrassSettings,
        uniforms: &Uniforms,
        camera: &Camera3D,
    ) {
        let view = View {
            planes: frustum_of(camera).map(|Plane { normal, d }| [normal.x, normal.y, normal.z, d]),
            eye: uniforms.eye.to_array(),
            view_distance: settings.view_distance,
            first_tile: (uniforms.eye_tile() - settings.tile_span() / 2).to_array(),
            window_origin: uniforms.window_origin.to_array(),
            capacities: settings.tiers().map(|tier| tier.capacity),
            density: settings.density,
            blade_height: settings.blade_height,
            water_level: uniforms.water_level,
            full_density_radius: GrassSettings::FULL_DENSITY_RADIUS,
            near_tier_radius: GrassSettings::NEAR_TIER_RADIUS,
            tile_size: GRASS_TILE,
        };
        placer.write(&self.view, bytes_of(&view));
        self.blades.iter_mut().for_each(Blades::clear);
        let [near, far] = &self.blades;
        placer.dispatch(&[self.set, near.command_set(), far.command_set()], settings.tile_span() as u32);
    }
}
