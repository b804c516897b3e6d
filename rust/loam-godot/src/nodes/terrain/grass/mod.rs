//! Grass, placed and culled on the GPU every frame: by a compute pass where there is one, and otherwise by the vertex
//! shader. Both run `blade.gdshaderinc`. The CPU sends the camera, and now and then a new window of ground.

mod blade_shape;
mod blades;
mod computed;
mod field;
mod fields;
mod placer;
mod runs;
mod trampling;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Mesh, Texture2D};
use godot::prelude::*;
use loam_core::sky::Wind;
use loam_core::terrain::GrassSettings;

use self::blade_shape::BladeShape;
use self::field::Look;
use self::fields::Fields;
use super::{LoamTerrain3D, terrain_above};
use crate::nodes::quality;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::report::{assign, or_report, warnings};
use crate::support::{Cameras, NodeList, is_headless};

/// Wind-blown grass on an ancestor `LoamTerrain3D`, around each camera.
///
/// Blades take their height and colour from the biome, and bend away from characters, crowds and bodies. They are
/// placed and culled on the GPU.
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
    /// The colour at each blade's root. Its alpha is how much of the biome's colour it replaces.
    #[export_group(name = "Look")]
    #[export]
    #[init(val = Color::from_rgba(0.15, 0.3, 0.1, 0.0))]
    root_color: Color,
    /// The colour at each blade's tip. Its alpha is how much of the biome's colour it replaces.
    #[export]
    #[init(val = Color::from_rgba(0.5, 0.7, 0.25, 0.0))]
    tip_color: Color,
    /// Your own blade or tuft, upright along Y, with up to 4,096 vertices. It is scaled to `blade_height`. A wide or detailed
    /// one is placed less densely.
    #[export]
    #[var(set)]
    blade_mesh: Option<Gd<Mesh>>,
    /// A picture of a blade or a tuft, cut out by its alpha. It goes on `blade_mesh`, or else on an upright card. Its grey parts
    /// take the grass's colour.
    #[export]
    #[var(set)]
    blade_texture: Option<Gd<Texture2D>>,
    /// The wind's strength: 0 is still air, and 1 bends the blades far over. While this and `wind_direction` have their
    /// defaults, the grass has the wind of the `LoamSky3D`.
    #[export_group(name = "Wind", prefix = "wind_")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = Wind::default().strength)]
    wind_strength: f32,
    /// The direction that the wind blows in, along global X and Z. Its length is ignored.
    #[export]
    #[var(hint = RANGE, hint_string = "-1,1,0.01,or_less,or_greater")]
    #[init(val = Wind::default().direction.to_engine())]
    wind_direction: Vector2,

    shape: BladeShape,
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
    /// Returns `density` after the quality tier, `boost` and the size of your own blade are applied.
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
    fn set_blade_mesh(&mut self, mesh: Option<Gd<Mesh>>) {
        self.reshape(mesh, self.blade_texture.clone());
    }

    #[func]
    fn set_blade_texture(&mut self, texture: Option<Gd<Texture2D>>) {
        self.reshape(self.blade_mesh.clone(), texture);
    }

    #[func]
    fn set_wind_strength(&mut self, strength: f32) {
        assign("LoamGrass3D.wind_strength", &mut self.wind_strength, strength, 0.0..=1.0);
    }
}

impl LoamGrass3D {
    fn reshape(&mut self, mesh: Option<Gd<Mesh>>, texture: Option<Gd<Texture2D>>) {
        if let Some(shape) =
            or_report("LoamGrass3D.blade_mesh", BladeShape::new(mesh.as_ref(), texture.as_ref()))
        {
            (self.shape, self.blade_mesh, self.blade_texture) = (shape, mesh, texture);
            self.growing.iter_mut().for_each(|(fields, _)| fields.clear());
        }
    }

    fn settings(&self) -> GrassSettings {
        let Self { density, view_distance, blade_height, .. } = *self;
        self.shape.thin(
            GrassSettings { density, view_distance, blade_height }
                .scaled(quality::current(), self.boost && quality::allows_boost()),
        )
    }

    /// `None` while it has the default.
    pub(super) fn own_wind(&self) -> Option<Wind> {
        Some(Wind { strength: self.wind_strength, direction: self.wind_direction.to_core() })
            .filter(|wind| *wind != Wind::default())
    }

    pub(super) fn place(&mut self, cameras: &Cameras, wind: Wind) {
        let cameras = if self.base().is_visible_in_tree() { cameras.of(&self.base()) } else { Vec::new() };
        let (settings, wind) = (self.settings(), self.own_wind().unwrap_or(wind).velocity());
        let Some((fields, terrain)) = &mut self.growing else { return };
        if cameras.is_empty() {
            fields.hide();
        } else {
            let (landscape, colours) = (terrain.bind_mut().landscape(), [self.root_color, self.tip_color]);
            let palette = terrain.bind().palette();
            fields.place(
                &Look { settings, shape: &self.shape, palette, colours, wind },
                &landscape,
                &cameras,
            );
        }
    }
}
