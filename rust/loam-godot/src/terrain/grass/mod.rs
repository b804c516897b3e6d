//! Grass, placed and culled on the GPU every frame. The CPU sends the camera, and a window of heights
//! when the camera crosses into another chunk.

mod blades;
mod field;
mod placer;

use godot::classes::notify::Node3DNotification;
use godot::classes::{DisplayServer, RenderingServer, ShaderMaterial};
use godot::prelude::*;
use loam_core::terrain::GrassSettings;

use self::field::Field;
use self::placer::Placer;
use super::{GRASSES, LoamTerrain3D};
use crate::convert::{ToCore, ToEngine};
use crate::report::{assign, warnings};
use crate::runtime::{World, addon_material, camera_for};

/// Blades of grass on the `LoamTerrain3D` above it in the tree, around the camera, swaying in the wind.
///
/// They are placed and culled on the GPU, which needs the Forward+ or Mobile renderer.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamGrass3D {
    /// Blades a square metre near the camera. Farther out they are fewer and wider.
    #[export(range = (0.0, 1000.0, 1.0, suffix = "/m²"))]
    #[var(set)]
    #[init(val = GrassSettings::default().density)]
    density: f32,
    /// Metres from the camera at which the last blades shrink away.
    #[export(range = (1.0, 256.0, 1.0, suffix = "m"))]
    #[var(set)]
    #[init(val = GrassSettings::default().view_distance)]
    view_distance: f32,
    /// The height of an average blade, in metres.
    #[export(range = (0.01, 4.0, 0.01, suffix = "m"))]
    #[var(set)]
    #[init(val = GrassSettings::default().blade_height)]
    blade_height: f32,
    /// 0 is still air, and 1 lays the blades well over.
    #[export_group(name = "Wind", prefix = "wind_")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = GrassSettings::default().wind_strength)]
    wind_strength: f32,
    /// The way that the wind blows, along the world's x and z. Its length is ignored.
    #[export]
    #[var(hint = RANGE, hint_string = "-1,1,0.01,or_less,or_greater")]
    #[init(val = GrassSettings::default().wind_direction.to_engine())]
    wind_direction: Vector2,

    growing: Option<Growing>,
    base: Base<Node3D>,
}

/// What exists while the grass is in a world that can draw it. Fields drop in order.
struct Growing {
    field: Option<Field>,
    placer: Placer,
    material: Gd<ShaderMaterial>,
    terrain: Gd<LoamTerrain3D>,
    world: World,
}

/// Why this renderer draws no grass, if it does not. Headless, there is nothing to explain.
fn renderer_problem() -> Option<&'static str> {
    let server = RenderingServer::singleton();
    if DisplayServer::singleton().get_name() == "headless" {
        None
    } else if server.get_rendering_device().is_none() {
        Some("Grass needs the Forward+ or Mobile renderer.")
    } else if !server.is_on_render_thread() {
        Some("Grass needs rendering/driver/threads/thread_model at its default.")
    } else {
        None
    }
}

#[godot_api]
impl INode3D for LoamGrass3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                self.growing = self.sow();
                if let Some(growing) = &self.growing {
                    GRASSES.with(|grasses| grasses.add(self.to_gd(), growing.world.clone()));
                }
            }
            Node3DNotification::EXIT_WORLD => {
                GRASSES.with(|grasses| grasses.remove(self.base().instance_id()));
                self.growing = None;
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let problem = renderer_problem();
        warnings([
            (self.terrain().is_none(), "Grass grows on terrain. Make this a child of a LoamTerrain3D."),
            (problem.is_some(), problem.unwrap_or_default()),
        ])
    }
}

#[godot_api]
impl LoamGrass3D {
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
    fn terrain(&self) -> Option<Gd<LoamTerrain3D>> {
        std::iter::successors(self.base().get_parent(), |node| node.get_parent())
            .find_map(|node| node.try_cast().ok())
    }

    fn sow(&self) -> Option<Growing> {
        if let Some(problem) = renderer_problem() {
            godot_warn!("LoamGrass3D: {problem}");
            return None;
        }
        let (terrain, world) = (self.terrain()?, World::of(&self.base())?);
        let placer = Placer::new(RenderingServer::singleton().get_rendering_device()?)?;
        Some(Growing { field: None, placer, material: addon_material("grass"), terrain, world })
    }

    pub(super) fn place(&mut self) {
        let Self { density, view_distance, blade_height, wind_strength, .. } = *self;
        let wind_direction = self.wind_direction.to_core();
        let settings = GrassSettings { density, view_distance, blade_height, wind_strength, wind_direction };
        let camera = camera_for(&self.base()).filter(|_| self.base().is_visible_in_tree());
        let Some(Growing { field, placer, material, terrain, world }) = &mut self.growing else { return };
        let Some(camera) = camera else {
            return field.iter().for_each(Field::hide);
        };
        field.take_if(|field| !field.has_room_for(&settings));
        let field = field.get_or_insert_with(|| Field::new(placer, &settings, material.get_rid(), world));
        let wind = settings.wind_direction.normalize_or_zero() * settings.wind_strength;
        material.set_shader_parameter("wind", &wind.to_engine().to_variant());
        let landscape = terrain.bind_mut().landscape();
        field.place(placer, &settings, &landscape, &camera);
    }
}
