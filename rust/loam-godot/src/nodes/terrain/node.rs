use std::sync::Arc;

use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::init::is_main_thread;
use godot::prelude::*;
use loam_core::dynamics::Liquid;
use loam_core::net::Land;
use loam_core::sim::Part;
use loam_core::terrain::{
    Biome, DEFAULT_GENERATOR_VERSION, DEFAULT_VIEW_DISTANCE, Generator, Landscape, TerrainSettings,
};

use super::LoamScatter3D;
use super::collision::{Collision, Demand};
use super::cover::{Covering, LoamBiome, LoamGroundLayer, Palette};
use super::edits::LoamTerrainEdits;
use super::played::PlayedEdits;
use super::settings::LoamTerrainSettings;
use super::stamps::{self, Stamping};
use super::surface::{Style, Surface};
use crate::support::convert::retyped;
use crate::support::report::{ErrorLatch, assign, or_report, warnings};
use crate::support::state::Stateful;
use crate::support::{Cameras, NodeList, World, hooks, runtime};

pub(super) const CLASS: &str = "LoamTerrain3D";

/// Endless procedural terrain with hills, ridges, rivers and lakes, generated from a seed.
///
/// The terrain is drawn around each camera, and has collision under every body, however far away. It is in global
/// space, and ignores this node's transform. Add `LoamGrass3D`, `LoamScatter3D` and `LoamFish3D` as children, and shape
/// it with its brushes, `LoamTerrainHeightmap3D`, `LoamTerrainPad3D`, `LoamTerrainHole3D`, `LoamTerrainRoad3D`,
/// `LoamTerrainLake3D` and `LoamTerrainRiver3D`.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamTerrain3D {
    /// The seed of the terrain. All 64 bits are used, and a seed gives the same terrain on every machine.
    #[export]
    world_seed: i64,
    /// The version of the terrain generator. The output of a given version never changes.
    #[export(range = (1.0, 1.0))]
    #[var(set)]
    #[init(val = DEFAULT_GENERATOR_VERSION)]
    generator_version: i64,
    /// The type of landscape. If empty, the terrain is the default grassland.
    #[export]
    settings: Option<Gd<LoamTerrainSettings>>,
    /// What the brushes have done in the editor. The first stroke makes it, beside the scene.
    #[export]
    #[var(set)]
    pub(super) edits: Option<Gd<LoamTerrainEdits>>,
    /// Biomes that replace the five generated ones, and up to 8 more. Those that are added get the numbers from 5 up, in
    /// this order.
    #[export]
    biomes: Array<Option<Gd<LoamBiome>>>,
    /// Up to 16 sets of ground textures. Each covers those before it. Where there is none, the ground has its biome's colours.
    #[export]
    layers: Array<Option<Gd<LoamGroundLayer>>>,
    /// The density of rivers and lakes, in kilograms per cubic metre. Rigid bodies float in them as in a `LoamWater3D`.
    /// 0 turns buoyancy off.
    #[export(range = (0.0, 20_000.0, 1.0, or_greater, suffix = "kg/m³"))]
    #[var(set)]
    #[init(val = Liquid::default().density)]
    pub(super) water_density: f32,
    /// How far from the camera the ground is drawn, in metres.
    #[export_group(name = "Drawing")]
    #[export(range = (64.0, 16_384.0, 1.0, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = DEFAULT_VIEW_DISTANCE)]
    pub(super) view_distance: f32,
    /// If true, the ground, the grass and the built-in scatter are lit in soft bands. If false, they are lit as a
    /// `StandardMaterial3D` is.
    #[export]
    #[init(val = true)]
    pub(super) toon_lighting: bool,
    /// The greatest width of the layers' textures, in pixels. Larger ones are scaled down.
    #[export]
    #[var(set, hint = ENUM, hint_string = "256:256,512:512,1024:1024,2048:2048,4096:4096")]
    #[init(val = 1024)]
    layer_resolution: i32,
    /// Replaces the ground's material. In a shader, `UV` is global X and Z, and `UV2` is the road coverage and the
    /// height above the water. `COLOR` holds the weights of forest, steppe, wetland and highland.
    #[export]
    material: Option<Gd<Material>>,
    /// Replaces the water's material. In a shader, `UV` is global X and Z, and `-UV2.y` is the depth.
    #[export]
    water_material: Option<Gd<Material>>,
    /// The physics layers that the ground is on.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    pub(super) collision_layer: u32,

    landscape: Arc<Landscape>,
    stamping: Stamping,
    pub(super) covering: Covering,
    pub(super) played: PlayedEdits,
    /// The game that was being played when it entered its world. A load begins another.
    epoch: u64,
    error_latch: ErrorLatch,
    built: Option<Built>,
    base: Base<Node3D>,
}

/// What exists while the terrain is in a world.
struct Built {
    surface: Surface,
    collision: Collision,
    world: World,
}

#[godot_api]
impl INode3D for LoamTerrain3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if let Some(world) = NodeList::follow(what, || self.to_gd()) {
            let surface = Surface::new(&world, self.base().is_visible_in_tree());
            let collision = Collision::new(&world, self.base().instance_id(), self.collision_layer);
            (self.built, self.epoch) = (Some(Built { surface, collision, world }), runtime::epoch());
            stamps::note_edit();
            self.base_mut().set_notify_transform(true);
            stamps::update_warnings();
        }
        match what {
            Node3DNotification::EXIT_WORLD => {
                self.built = None;
                stamps::note_edit();
                stamps::update_warnings();
            }
            Node3DNotification::READY => {
                // Before the scene's scripts ask it for heights.
                let (node, _released) = (self.to_gd(), self.base_mut());
                (hooks::get().claim_state)(node.upcast());
            }
            Node3DNotification::VISIBILITY_CHANGED => {
                let visible = self.base().is_visible_in_tree();
                self.built.iter_mut().for_each(|built| built.surface.set_visible(visible));
            }
            Node3DNotification::TRANSFORM_CHANGED => self.base_mut().update_configuration_warnings(),
            _ => {}
        }
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        stamps::note_edit();
        property == "biomes" && retyped(&value).map(|biomes| self.biomes = biomes).is_some()
            || property == "layers" && retyped(&value).map(|layers| self.layers = layers).is_some()
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let moved =
            self.base().is_inside_tree() && self.base().get_global_transform() != Transform3D::IDENTITY;
        let is_hidden = self.material.is_some() && !self.layers.is_empty();
        warnings([
            (
                is_hidden,
                "Material replaces the ground's look, so Layers are not drawn. Clear one of the two.",
            ),
            (
                moved,
                "The terrain is in global space, so this node's transform has no effect. Reset the transform.",
            ),
        ])
    }
}

#[godot_api]
impl LoamTerrain3D {
    /// Open, green grassland.
    #[constant]
    const BIOME_MEADOW: i32 = Biome::Meadow as i32;
    /// Where most trees grow.
    #[constant]
    const BIOME_FOREST: i32 = Biome::Forest as i32;
    /// Dry, golden grassland.
    #[constant]
    const BIOME_STEPPE: i32 = Biome::Steppe as i32;
    /// Low, damp ground by the water.
    #[constant]
    const BIOME_WETLAND: i32 = Biome::Wetland as i32;
    /// Above the tree line.
    #[constant]
    const BIOME_HIGHLAND: i32 = Biome::Highland as i32;

    /// Blocks until the meshes and collision around the cameras and the characters are loaded, including scatter.
    #[func(gd_self)]
    fn finish_loading(mut this: Gd<Self>) {
        let Some(world) = this.bind().built.as_ref().map(|built| built.world.clone()) else {
            return godot_error!("{CLASS}: finish_loading() needs the terrain to be in the scene tree.");
        };
        world.locate_characters();
        this.bind_mut().look_for_moved_stamps();
        let cameras = Cameras::default();
        let viewers = cameras.viewers_of(&this);
        this.bind_mut().update_collision(Demand::Finish(&viewers));
        this.bind_mut().update_surface(&cameras, true);
        for mut scatter in NodeList::<LoamScatter3D>::all().filter(|scatter| this.is_ancestor_of(scatter)) {
            scatter.bind_mut().update_collision(Demand::Finish(&viewers));
            scatter.bind_mut().draw(&cameras, true);
        }
    }

    #[func]
    fn set_generator_version(&mut self, version: i64) {
        if or_report(CLASS, Generator::new(self.world_seed, version, TerrainSettings::default())).is_some() {
            self.generator_version = version;
        }
    }

    #[func]
    fn set_edits(&mut self, edits: Option<Gd<LoamTerrainEdits>>) {
        self.edits = edits;
        stamps::note_edit();
    }

    #[func]
    fn set_water_density(&mut self, density: f32) {
        assign("LoamTerrain3D.water_density", &mut self.water_density, density, 0.0..=1.0e6);
    }

    #[func]
    fn set_view_distance(&mut self, metres: f32) {
        assign("LoamTerrain3D.view_distance", &mut self.view_distance, metres, 1.0..=65_536.0);
    }

    #[func]
    fn set_layer_resolution(&mut self, pixels: i32) {
        assign("LoamTerrain3D.layer_resolution", &mut self.layer_resolution, pixels, 4..=4096);
    }

    #[func]
    fn set_collision_layer(&mut self, layer: u32) {
        self.collision_layer = layer;
        self.built.iter_mut().for_each(|built| built.collision.set_layer(layer));
    }
}

impl LoamTerrain3D {
    pub(super) fn use_seed(&mut self, seed: i64) {
        self.world_seed = seed;
    }

    /// Its seed, and all of it that is on `mask`, for a server.
    pub fn export(mut this: Gd<Self>, mask: u32) -> (i64, Option<Land>) {
        this.bind_mut().look_for_moved_stamps();
        let landscape = this.bind_mut().landscape();
        let scatters = NodeList::<LoamScatter3D>::all().filter(|scatter| this.is_ancestor_of(scatter));
        let scatter = scatters.filter_map(|mut scatter| scatter.bind_mut().export(mask)).collect();
        let this = this.bind();
        let land = Land {
            generator_version: this.generator_version,
            settings: *landscape.generator.settings(),
            roads: this.stamping.roads(),
            rivers: this.stamping.rivers(),
            lakes: this.stamping.lakes.clone(),
            habitats: landscape.cover.habitats().to_vec(),
            pads: landscape.pads.to_vec(),
            holes: landscape.holes.to_vec(),
            scatter,
            heightmaps: landscape.heightmaps.to_vec(),
            authored_edits: landscape.authored.clone(),
            played_edits: landscape.played.clone(),
        };
        (this.world_seed, (this.collision_layer & mask != 0).then_some(land))
    }

    /// For a script's call. `None` after an error.
    pub(super) fn current_landscape(&mut self) -> Option<Arc<Landscape>> {
        // The stamps are nodes, which only the main thread may read.
        if self.built.is_some() && !is_main_thread() {
            godot_error!(
                "{CLASS}: a terrain in the scene tree can be queried only on the main thread. Give each thread its own terrain, outside the tree, with the same seed."
            );
            return None;
        }
        self.look_for_moved_stamps();
        Some(self.landscape())
    }

    /// Before answering a script, which may have just moved one.
    pub(super) fn look_for_moved_stamps(&mut self) {
        self.stamping.suspect();
    }

    /// The ground as it is now. It stays the same `Arc` until the seed, the settings, a stamp or an edit changes.
    pub(super) fn landscape(&mut self) -> Arc<Landscape> {
        let chosen = self
            .settings
            .as_ref()
            .map_or_else(TerrainSettings::default, |settings| settings.bind().to_core());
        let known = &self.landscape.generator;
        let is_valid = self.error_latch.or_report("LoamTerrainSettings", chosen.check()).is_some();
        let settings = if is_valid { chosen } else { *known.settings() };
        if (self.world_seed, &settings) != (known.seed(), known.settings())
            && let Ok(generator) = Generator::new(self.world_seed, self.generator_version, settings)
        {
            self.landscape = Arc::new(Landscape { generator, ..Landscape::default() });
            self.stamping = Stamping::default();
        }
        let authored = || self.edits.as_ref().map(|it| it.bind().edits.clone()).unwrap_or_default();
        let own = || {
            self.covering.refresh(&self.biomes, &self.layers);
            ([authored(), self.played.current.clone()], self.covering.cover.clone())
        };
        self.stamping.apply(&mut self.landscape, self.built.as_ref().map(|built| &built.world), own);
        self.landscape.clone()
    }

    pub(super) fn update_collision(&mut self, demand: Demand) {
        if matches!(demand, Demand::Tick(_)) {
            if self.covering.refresh(&self.biomes, &self.layers) {
                stamps::note_edit();
            }
            self.played.begin_play();
        }
        let landscape = self.landscape();
        self.built.iter_mut().for_each(|built| built.collision.update(&landscape, demand));
    }

    pub(super) fn update_surface(&mut self, cameras: &Cameras, finish: bool) {
        self.stamping.begin_frame();
        if !finish {
            self.played.begin_play();
        }
        self.covering.suspect();
        if self.covering.refresh(&self.biomes, &self.layers) {
            stamps::note_edit();
        }
        let (landscape, viewers, palette) =
            (self.landscape(), cameras.viewers_of(&self.base()), self.palette());
        let Self {
            built: Some(built),
            material: ground,
            water_material: water,
            covering,
            layer_resolution,
            ..
        } = self
        else {
            return;
        };
        built.surface.set_style(Style {
            ground,
            water,
            covering,
            palette,
            layer_resolution: *layer_resolution,
            water_level: landscape.water_level(),
        });
        built.surface.update(&landscape, &viewers, self.view_distance, finish);
    }

    pub(super) fn palette(&self) -> Palette {
        self.covering.palette(self.toon_lighting)
    }
}

impl Stateful for LoamTerrain3D {
    const IS_LEVEL: bool = true;

    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        Ok(Some(Part::Terrain {
            seed: this.bind().world_seed,
            generator_version: this.bind().generator_version,
            edits: this.bind().played.save(),
        }))
    }

    fn restore(mut this: Gd<Self>, part: &Part, _: bool) -> Option<()> {
        let (Part::Terrain { seed, generator_version, edits }, mut this) = (part, this.bind_mut()) else {
            return None;
        };
        (this.world_seed, this.generator_version) = (*seed, *generator_version);
        let is_arriving = this.built.is_none() || this.epoch == runtime::epoch();
        this.played.restore(edits.as_deref(), is_arriving);
        stamps::note_edit();
        Some(())
    }
}
