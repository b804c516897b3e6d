use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};
use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::init::is_main_thread;
use godot::prelude::*;
use loam_core::terrain::{
    DEFAULT_GENERATOR_VERSION, DEFAULT_VIEW_DISTANCE, Generator, Grid, Landscape, RegionError,
};

use super::collision::Collision;
use super::surface::Surface;
use super::{PADS, TERRAINS};
use crate::convert::{ToCore, ToEngine};
use crate::physics::character_positions_in;
use crate::report::{assign, or_report, warnings};
use crate::runtime::{Roster, World, camera_for, jobs};

const CLASS: &str = "LoamTerrain3D";

/// Endless ground from a seed.
///
/// It is drawn around the camera, and solid within 64 m of the camera and 24 m of every `LoamCharacter3D`. It
/// lies in world space, wherever the node is. Add a `LoamGrass3D` child for grass, and a `LoamTerrainPad3D` for
/// level ground to build on.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamTerrain3D {
    /// Picks the world. All 64 bits count, and a seed gives the same ground on every machine.
    #[export]
    #[var(set)]
    world_seed: i64,
    /// Which generator turns the seed into ground. A version's ground never changes.
    #[export(range = (1.0, 1.0))]
    #[var(set)]
    #[init(val = DEFAULT_GENERATOR_VERSION)]
    generator_version: i64,
    /// How far from the camera the ground is drawn, in metres.
    #[export_group(name = "Drawing")]
    #[export(range = (64.0, 16_384.0, 1.0, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = DEFAULT_VIEW_DISTANCE)]
    view_distance: f32,
    /// Replaces the default meadow. The mesh has positions and normals, and no texture coordinates.
    #[export]
    #[var(set)]
    material: Option<Gd<Material>>,
    /// The physics layers that the ground is on.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_layer: u32,

    landscape: Arc<Landscape>,
    built: Option<Built>,
    base: Base<Node3D>,
}

/// What exists while the terrain is in a world.
struct Built {
    surface: Surface,
    collision: Collision,
    world: World,
}

/// A pad warns when it has no terrain.
fn update_pad_warnings() {
    PADS.with(Roster::all).for_each(|mut pad| pad.update_configuration_warnings());
}

#[godot_api]
impl INode3D for LoamTerrain3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                let Some(world) = World::of(&self.base()) else { return };
                TERRAINS.with(|terrains| terrains.add(self.to_gd(), world.clone()));
                let surface = Surface::new(&world, self.material.clone(), self.base().is_visible_in_tree());
                let collision = Collision::new(&world, self.base().instance_id(), self.collision_layer);
                self.built = Some(Built { surface, collision, world });
                self.base_mut().set_notify_transform(true);
                update_pad_warnings();
            }
            Node3DNotification::EXIT_WORLD => {
                TERRAINS.with(|terrains| terrains.remove(self.base().instance_id()));
                self.built = None;
                update_pad_warnings();
            }
            Node3DNotification::VISIBILITY_CHANGED => {
                let visible = self.base().is_visible_in_tree();
                self.built.iter_mut().for_each(|built| built.surface.set_visible(visible));
            }
            Node3DNotification::TRANSFORM_CHANGED => self.base_mut().update_configuration_warnings(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let moved =
            self.base().is_inside_tree() && self.base().get_global_transform() != Transform3D::IDENTITY;
        warnings([(
            moved,
            "The ground lies in world space, so this node's transform has no effect. Reset it.",
        )])
    }
}

#[godot_api]
impl LoamTerrain3D {
    /// The height of the ground at a world position, whether or not it is loaded there.
    #[func]
    fn height_at(&mut self, x: f64, z: f64) -> f32 {
        self.ask(|landscape| landscape.height_at(x, z)).unwrap_or(f32::NAN)
    }

    /// The normal of the ground's triangle at a world position.
    #[func]
    fn normal_at(&mut self, x: f64, z: f64) -> Vector3 {
        self.ask(|landscape| landscape.normal_at(x, z)).map_or(Vector3::UP, |normal| normal.to_engine())
    }

    /// `size.x` by `size.y` heights from the world position `origin`, one a metre, in rows along x.
    #[func]
    fn sample_heights(&mut self, origin: Vector2i, size: Vector2i) -> PackedFloat32Array {
        let sample = |landscape: &Landscape| {
            let grid = Grid::try_new(origin.to_core(), size.to_core())?;
            let mut heights = PackedFloat32Array::new();
            heights.resize(grid.sample_count());
            landscape.fill_parallel(&jobs::pool(), grid, heights.as_mut_slice());
            Ok(heights)
        };
        self.ask(sample).unwrap_or_default()
    }

    /// Blocks until everything around the camera and the characters is drawn and solid.
    #[func]
    fn finish_loading(&mut self) {
        if self.built.is_none() {
            return godot_error!("{CLASS}: finish_loading() needs the terrain to be in the scene tree.");
        }
        self.update_collision(true);
        // The first finishes whatever was under way for an earlier view.
        self.update_surface(true);
        self.update_surface(true);
    }

    #[func]
    fn set_world_seed(&mut self, seed: i64) {
        self.set_generator(seed, self.generator_version);
    }

    #[func]
    fn set_generator_version(&mut self, version: i64) {
        self.set_generator(self.world_seed, version);
    }

    #[func]
    fn set_view_distance(&mut self, metres: f32) {
        assign("LoamTerrain3D.view_distance", &mut self.view_distance, metres, 1.0..=65_536.0);
    }

    #[func]
    fn set_material(&mut self, material: Option<Gd<Material>>) {
        self.built.iter_mut().for_each(|built| built.surface.set_material(material.clone()));
        self.material = material;
    }

    #[func]
    fn set_collision_layer(&mut self, layer: u32) {
        self.collision_layer = layer;
        self.built.iter_mut().for_each(|built| built.collision.set_layer(layer));
    }
}

impl LoamTerrain3D {
    fn set_generator(&mut self, seed: i64, version: i64) {
        if let Some(generator) = or_report(CLASS, Generator::new(seed, version)) {
            (self.world_seed, self.generator_version) = (seed, version);
            self.landscape = Arc::new(Landscape { generator, pads: Vec::new() });
        }
    }

    fn ask<T>(&mut self, question: impl FnOnce(&Landscape) -> Result<T, RegionError>) -> Option<T> {
        // The pads are nodes, which only the main thread may read.
        if self.built.is_some() && !is_main_thread() {
            godot_error!(
                "{CLASS}: a terrain in the scene tree answers only on the main thread. Give each thread its own, outside the tree, with the same seed."
            );
            return None;
        }
        or_report(CLASS, question(&self.landscape()))
    }

    /// The ground as it is now. It stays the same `Arc` until the seed or a pad changes.
    pub(super) fn landscape(&mut self) -> Arc<Landscape> {
        let read = |built: &Built| PADS.with(|pads| pads.read(&built.world, |pad| pad.bind().to_pad()));
        let pads = self.built.as_ref().map(read).unwrap_or_default();
        if pads != self.landscape.pads {
            self.landscape = Arc::new(Landscape { generator: self.landscape.generator.clone(), pads });
        }
        self.landscape.clone()
    }

    /// Where the camera is, or the origin if there is none.
    fn viewer(&self) -> Vec2 {
        camera_for(&self.base()).map_or(Vec2::ZERO, |camera| camera.get_global_position().to_core().xz())
    }

    pub(super) fn update_collision(&mut self, finish: bool) {
        let (landscape, viewer) = (self.landscape(), self.viewer());
        if let Some(Built { collision, world, .. }) = &mut self.built {
            let characters: Vec<Vec2> =
                character_positions_in(world).into_iter().map(Vec3Swizzles::xz).collect();
            collision.update(&landscape, viewer, &characters, finish);
        }
    }

    pub(super) fn update_surface(&mut self, finish: bool) {
        let (landscape, viewer) = (self.landscape(), self.viewer());
        if let Some(built) = &mut self.built {
            built.surface.update(&landscape, viewer, self.view_distance, finish);
        }
    }
}
