//! One camera's grass on the GPU. Its buffers are made once for each density and range, and travel with the camera.

use std::sync::Arc;

use bytemuck::cast_slice;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use godot::classes::image::Format;
use godot::classes::rendering_server::VisibilityRangeFadeMode;
use godot::classes::{Camera3D, Image, ImageTexture, RenderingServer, ShaderMaterial};
use godot::prelude::*;
use loam_core::terrain::{GRASS_TILE, GrassSettings, GroundWindow, Landscape, WindowStream};

use super::blade_shape::BladeShape;
use super::computed::Computed;
use super::placer::Placer;
use super::runs;
use super::trampling::set_walkers;
use crate::nodes::terrain::cover::Palette;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::{Instance, MultiMesh, ServerMesh, World, jobs};

/// No blade reaches farther from its root than this many average heights, or metres if that is more.
const REACH: f32 = 4.0;

/// Metres by which the renderer's camera may be off from its node, as a headset's is.
const CAMERA_SLACK: f32 = 2.0;

/// A band of distances, as it is drawn.
pub(super) struct Tier {
    instance: Instance,
    pub multimesh: MultiMesh,
    _mesh: ServerMesh,
}

/// All that a field is drawn from, besides the ground.
pub(super) struct Look<'a> {
    pub settings: GrassSettings,
    pub shape: &'a BladeShape,
    pub palette: Palette,
    /// At the root and at the tip. The alpha is how much of the biome's colour each replaces.
    pub colours: [Color; 2],
    pub wind: Vec2,
}

/// What both ways of placing need to know, besides the settings.
pub(super) struct Uniforms {
    pub eye: Vec3,
    pub window_origin: IVec2,
    pub water_level: f32,
}

enum Blades {
    Computed(Computed),
    Runs(Vec<Tier>),
}

/// Fields drop in order, here and below.
struct Buffers {
    blades: Blades,
    maps: [Gd<ImageTexture>; 3],
    /// The density, the range and the size of the map of biomes.
    made_for: (f32, f32, usize),
}

pub(super) struct Field {
    buffers: Option<Buffers>,
    material: Gd<ShaderMaterial>,
    /// What that has been given.
    shown: Option<(Palette, [Color; 2], Vec2)>,
    windows: WindowStream,
    /// Of the box that Godot culls the tiers by.
    middle: Vec3,
    is_exclusive: bool,
    world: World,
}

impl Tier {
    pub fn new(world: &World, multimesh: MultiMesh, mesh: ServerMesh) -> Self {
        let instance = Instance::new(world, multimesh.rid(), Transform3D::IDENTITY, false).without_shadow();
        Self { instance, multimesh, _mesh: mesh }
    }
}

impl Uniforms {
    pub fn eye_tile(&self) -> IVec2 {
        (self.eye.xz() / GRASS_TILE as f32).floor().as_ivec2()
    }
}

impl Blades {
    fn tiers(&self) -> Vec<&Tier> {
        match self {
            Self::Computed(computed) => computed.tiers().into(),
            Self::Runs(tiers) => tiers.iter().collect(),
        }
    }
}

fn images(window: &GroundWindow) -> [Option<Gd<Image>>; 3] {
    let side = window.grid.width as i32;
    let maps = [
        (Format::RF, cast_slice(&window.heights)),
        (Format::RGBA8, window.growth.as_flattened()),
        (Format::RGBA8, window.biomes.as_flattened()),
    ];
    maps.map(|(format, bytes)| {
        Image::create_from_data(
            side,
            bytes.len() as i32 / (4 * side),
            false,
            format,
            &PackedByteArray::from(bytes),
        )
    })
}

impl Field {
    pub fn new(world: World, material: Gd<ShaderMaterial>) -> Self {
        Self {
            buffers: None,
            material,
            shown: None,
            windows: WindowStream::default(),
            middle: Vec3::ZERO,
            is_exclusive: false,
            world,
        }
    }

    /// `None` unless a compute pass places its blades.
    pub fn drawn_triangles(&self) -> Option<i64> {
        let Blades::Computed(computed) = &self.buffers.as_ref()?.blades else { return None };
        Some(computed.drawn_triangles())
    }

    pub fn hide(&self) {
        self.buffers
            .iter()
            .flat_map(|buffers| buffers.blades.tiers())
            .for_each(|tier| tier.instance.set_visible(false));
    }

    pub fn place(
        &mut self,
        look @ Look { settings, shape, .. }: &Look,
        landscape: &Arc<Landscape>,
        camera: &Camera3D,
        mut placer: Option<&mut Placer>,
    ) {
        self.show(look);
        let Self { buffers, material, windows, middle, world, .. } = self;
        let eye = camera.get_camera_transform().origin.to_core();
        let (window, has_moved) = windows.update(&jobs::background(), landscape, eye.xz(), settings.reach());
        let made_for = (settings.density, settings.view_distance, window.biomes.len());
        buffers.take_if(|buffers| buffers.made_for != made_for);
        if let Some(buffers) = buffers.as_mut().filter(|_| has_moved) {
            buffers.maps.iter_mut().zip(images(window)).for_each(|(map, image)| map.update(image.as_ref()));
        }
        let Buffers { blades, .. } = buffers.get_or_insert_with(|| {
            let maps = images(window)
                .map(|image| ImageTexture::create_from_image(image.as_ref()).unwrap_or_default());
            for (name, map) in ["ground_map", "growth_map", "biome_map"].into_iter().zip(&maps) {
                material.set_shader_parameter(name, &map.to_variant());
            }
            let (rids, material) = ([maps[0].get_rid(), maps[1].get_rid()], material.get_rid());
            let blades = match &mut placer {
                Some(placer) => {
                    Blades::Computed(Computed::new(placer, settings, shape, rids, material, world))
                }
                None => Blades::Runs(runs::tiers(settings, shape, material, world)),
            };
            Buffers { blades, maps, made_for }
        });

        let uniforms = Uniforms { eye, window_origin: window.grid.origin, water_level: window.water_level };
        material.set_shader_parameter("window_origin", &uniforms.window_origin.to_engine().to_variant());
        set_walkers(material, world, eye);
        match (&mut *blades, placer) {
            (Blades::Computed(computed), Some(placer)) => computed.place(placer, settings, &uniforms, camera),
            _ => runs::place(material, settings, &uniforms),
        }
        // Godot cannot see the blades, and culls each whole tier by this box.
        let (corner, reach) = (window.grid.origin.as_vec2(), REACH * settings.blade_height.max(1.0));
        let (low, high) =
            (corner.extend(window.lowest), (corner + window.grid.width as f32).extend(window.highest));
        *middle = low.midpoint(high).xzy();
        for tier in blades.tiers() {
            tier.multimesh.set_bounds(low.xzy() - reach, high.xzy() + reach);
            tier.instance.set_visible(true);
        }
    }

    fn show(&mut self, look: &Look) {
        let wanted = (look.palette.clone(), look.colours, look.wind);
        if self.shown.as_ref() != Some(&wanted) {
            let (palette, colours, wind) = self.shown.insert(wanted);
            palette.apply(&mut self.material);
            self.material.set_shader_parameter("wind", &wind.to_engine().to_variant());
            for (name, Color { r, g, b, a }) in
                ["root_colour", "tip_colour"].into_iter().zip(colours.map(Color::srgb_to_linear))
            {
                self.material.set_shader_parameter(name, &Vector4::new(r, g, b, a).to_variant());
            }
        }
    }

    /// Keeps the blades from all cameras but this one, which is number `index` of the `count` that have `signatures`.
    ///
    /// Render layers would need each camera's cull mask to be changed. Instead Godot culls the field for any camera at
    /// another distance from it, and the shader drops the blades for the few that are left.
    pub fn show_only_to(
        &mut self,
        camera: &Camera3D,
        index: usize,
        count: usize,
        signatures: &PackedVector4Array,
    ) {
        self.is_exclusive = true;
        self.material.set_shader_parameter("cameras", &signatures.to_variant());
        self.material.set_shader_parameter("camera_count", &(count as i32).to_variant());
        self.material.set_shader_parameter("own_camera", &(index as i32).to_variant());
        let distance = camera.get_camera_transform().origin.to_core().distance(self.middle);
        self.set_visibility_range((distance - CAMERA_SLACK).max(0.0), distance + CAMERA_SLACK);
    }

    pub fn show_to_all(&mut self) {
        if std::mem::take(&mut self.is_exclusive) {
            self.material.set_shader_parameter("camera_count", &0.to_variant());
            self.set_visibility_range(0.0, 0.0);
        }
    }

    fn set_visibility_range(&self, begin: f32, end: f32) {
        let (mut server, fade) = (RenderingServer::singleton(), VisibilityRangeFadeMode::DISABLED);
        for tier in self.buffers.iter().flat_map(|buffers| buffers.blades.tiers()) {
            server.instance_geometry_set_visibility_range(tier.instance.rid(), begin, end, 0.0, 0.0, fade);
        }
    }
}
