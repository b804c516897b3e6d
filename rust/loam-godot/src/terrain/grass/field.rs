//! The buffers for one density and range of grass. They are made once and travel with the camera.

use bytemuck::{NoUninit, bytes_of, cast_slice};
use glam::Vec3Swizzles;
use godot::classes::Camera3D;
use godot::prelude::*;
use loam_core::terrain::{GRASS_TILE, GrassSettings, GrassTier, GrassWindow, Landscape};

use super::blades::Blades;
use super::placer::{DeviceResource, Placer};
use crate::convert::ToCore;
use crate::runtime::World;

/// `View` in `place.comp`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct View {
    planes: [[f32; 4]; 6],
    camera: [f32; 3],
    view_distance: f32,
    first_tile: [i32; 2],
    window_origin: [i32; 2],
    capacities: [u32; 2],
    window_side: i32,
    tile_size: i32,
    density: f32,
    blade_height: f32,
    full_density_radius: f32,
    near_tier_radius: f32,
}

/// No blade reaches farther from its root than this many average heights, or metres if that is more.
const REACH: f32 = 3.0;

pub(super) struct Field {
    layout: ([GrassTier; 2], usize),
    tiers: [Blades; 2],
    view: DeviceResource,
    ground: DeviceResource,
    buffer_set: Rid,
    window: Option<(GrassWindow, f32)>,
}

fn layout(settings: &GrassSettings) -> ([GrassTier; 2], usize) {
    (settings.tiers(), settings.window_side())
}

impl Field {
    pub fn new(placer: &mut Placer, settings: &GrassSettings, material: Rid, world: &World) -> Self {
        let layout @ ([near, far], side) = layout(settings);
        let tiers = [(near, 1), (far, 2)].map(|(tier, set)| Blades::new(placer, tier, set, material, world));
        let view = placer.create_buffer(size_of::<View>());
        let ground = placer.create_buffer(side * side * size_of::<[f32; 2]>());
        let buffer_set = placer.bind(0, &[view.rid, ground.rid, tiers[0].buffer(), tiers[1].buffer()]);
        Self { layout, tiers, view, ground, buffer_set, window: None }
    }

    pub fn has_room_for(&self, settings: &GrassSettings) -> bool {
        self.layout == layout(settings)
    }

    pub fn hide(&self) {
        self.tiers.iter().for_each(|tier| tier.instance.set_visible(false));
    }

    pub fn place(
        &mut self,
        placer: &mut Placer,
        settings: &GrassSettings,
        landscape: &Landscape,
        camera: &Camera3D,
    ) {
        let eye = camera.get_camera_transform().origin.to_core();
        let window = GrassWindow::new(landscape, settings, eye.xz());
        if self.window.replace((window, settings.blade_height)) != self.window {
            self.move_window(placer, window, &window.sample(landscape), settings.blade_height);
        }

        let mut planes = [[0.0; 4]; 6];
        for (slot, Plane { normal, d }) in planes.iter_mut().zip(camera.get_frustum().iter_shared()) {
            *slot = [normal.x, normal.y, normal.z, d];
        }
        let camera_tile = (eye.xz() / GRASS_TILE as f32).floor().as_ivec2();
        let view = View {
            planes,
            camera: eye.to_array(),
            view_distance: settings.view_distance,
            first_tile: camera_tile.saturating_sub(glam::IVec2::splat(settings.tile_span() / 2)).to_array(),
            window_origin: window.grid.origin.to_array(),
            capacities: self.layout.0.map(|tier| tier.capacity),
            window_side: window.grid.width as i32,
            tile_size: GRASS_TILE,
            density: settings.density,
            blade_height: settings.blade_height,
            full_density_radius: GrassSettings::FULL_DENSITY_RADIUS,
            near_tier_radius: GrassSettings::NEAR_TIER_RADIUS,
        };
        placer.write(&self.view, bytes_of(&view));
        for tier in &mut self.tiers {
            tier.clear();
            tier.instance.set_visible(true);
        }
        let [near, far] = &self.tiers;
        placer
            .dispatch(&[self.buffer_set, near.command_set(), far.command_set()], settings.tile_span() as u32);
    }

    fn move_window(&self, placer: &mut Placer, window: GrassWindow, samples: &[[f32; 2]], blade_height: f32) {
        placer.write(&self.ground, cast_slice(samples));
        let heights = samples.iter().map(|[height, _]| *height);
        let (lowest, highest) =
            heights.fold((f32::MAX, f32::MIN), |(low, high), height| (low.min(height), high.max(height)));
        let (corner, side) = (window.grid.origin.as_vec2(), window.grid.width as f32);
        let ground =
            Aabb::new(Vector3::new(corner.x, lowest, corner.y), Vector3::new(side, highest - lowest, side));
        self.tiers.iter().for_each(|tier| tier.set_bounds(ground.grow(REACH * blade_height.max(1.0))));
    }
}
