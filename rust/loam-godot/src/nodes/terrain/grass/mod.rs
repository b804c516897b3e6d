//! Grass, placed and culled on the GPU every frame: by a compute pass where there is one, and otherwise by the vertex
//! shader. Both run `blade.gdshaderinc`. The CPU sends the camera, and now and then a new window of ground.

mod blades;
mod computed;
mod field;
mod fields;
mod placer;
mod runs;

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::terrain::GrassSettings;

use self::fields::Fields;
use super::{LoamTerrain3D, terrain_above};
use crate::nodes::quality;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::report::{assign, warnings};
use crate::support::{Cameras, NodeList, is_headless};

/// Wind-blown grass on an ancestor `LoamTerrain3D`, around each camera.
///
/// Blades take their height and colour from the biome, and bend away from each `LoamCharacter3D`. They are placed and
/// culled on the GPU.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamGrass3D {
    /// Blades per square metre near the camera. Distant blades are fewer and wider.
    #[export(range = (0.0, 1000.0, 1.0, suffix = "/m²"))]
    #[var(set)]
    #[init(val = GrassSettings::default().density)]
    density: f32,
    /// The distance from the camera at which the last blades disappear, in metres.
    #[export(range = (1.0, 256.0, 1.0, suffix = "m"))]
    #[var(set)]
    #[init(val = GrassSettings::default().view_distance)]
    view_distance: f32,
    /// The height of an average blade, in metres.
    #[export(range = (0.01, 4.0, 0.01, suffix = "m"))]
    #[var(set)]
    #[init(val = GrassSettings::default().blade_height)]
    blade_height: f32,
    /// Multiplies the density of the current `LoamQuality` tier by 1.8, and its view distance by 1.35. Use it in a
    /// scene with little else to draw.
    #[export]
    boost: bool,
    /// The wind's strength: 0 is still air, and 1 bends the blades far over.
    #[export_group(name = "Wind", prefix = "wind_")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = GrassSettings::default().wind_strength)]
    wind_strength: f32,
    /// The direction that the wind blows in, along global X and Z. Its length is ignored.
    #[export]
    #[var(hint = RANGE, hint_string = "-1,1,0.01,or_less,or_greater")]
    #[init(val = GrassSettings::default().wind_direction.to_engine())]
    wind_direction: Vector2,

    growing: Option<(Fields, Gd<LoamTerrain3D>)>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamGrass3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if let Some(world) = NodeList::follow(what, || self.to_gd()) {
            let terrain = terrain_above(&self.base()).filter(|_| !is_headless());
            self.growing = terrain.map(|terrain| (Fields::new(world), terrain));
        } else if what == Node3DNotification::EXIT_WORLD {
            self.growing = None;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([(
            terrain_above(&self.base()).is_none(),
            "Grass needs a terrain. Make this node a child of a LoamTerrain3D.",
        )])
    }
}

#[godot_api]
impl LoamGrass3D {
    /// Returns `density` after the quality tier and `boost` are applied.
    #[func]
    fn get_effective_density(&self) -> f32 {
        self.settings().density
    }

    /// Returns `view_distance` after the quality tier and `boost` are applied.
    #[func]
    fn get_effective_view_distance(&self) -> f32 {
        self.settings().view_distance
    }

    /// Internal, for benchmarks: returns the triangles that the last frame drew, or -1 without a compute pass. Godot's own
    /// statistics count all that there is room for.
    #[func]
    fn _count_drawn_triangles(&self) -> i64 {
        self.growing.as_ref().and_then(|(fields, _)| fields.drawn_triangles()).unwrap_or(-1)
    }

    #[func]
    fn set_density(&mut self, blades: f32) {
        assign("LoamGrass3D.density", &mut self.density, blades, 0.0..=GrassSettings::MAX_DENSITY);
    }

    #[func]
    fn set_view_distance(&mut self, metres: f32) {
        assign(
            "LoamGrass3D.view_distance",
            &mut self.view_distance,
            metres,
            1.0..=GrassSettings::MAX_VIEW_DISTANCE,
        );
    }

    #[func]
    fn set_blade_height(&mut self, metres: f32) {
        assign("LoamGrass3D.blade_height", &mut self.blade_height, metres, 0.01..=4.0);
    }

    #[func]
    fn set_wind_strength(&mut self, strength: f32) {
        assign("LoamGrass3D.wind_strength", &mut self.wind_strength, strength, 0.0..=1.0);
    }
}

impl LoamGrass3D {
    fn settings(&self) -> GrassSettings {
        let Self { density, view_distance, blade_height, wind_strength, .. } = *self;
        let wind_direction = self.wind_direction.to_core();
        GrassSettings { density, view_distance, blade_height, wind_strength, wind_direction }
            .scaled(quality::current(), self.boost)
    }

    pub(super) fn place(&mut self, cameras: &Cameras) {
        let cameras = if self.base().is_visible_in_tree() { cameras.of(&self.base()) } else { Vec::new() };
        let settings = self.settings();
        let Some((fields, terrain)) = &mut self.growing else { return };
        if cameras.is_empty() {
            fields.hide();
        } else {
            fields.place(&settings, &terrain.bind_mut().landscape(), &cameras);
        }
    }
}
