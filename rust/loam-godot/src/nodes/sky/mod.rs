//! The sky, its two lights and its fog.
//!
//! They are internal, unowned children, and not server RIDs, because the editor turns off its own preview sun and sky
//! only for nodes.

mod environment;

use glam::Vec3;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::notify::Node3DNotification;
use godot::classes::{DirectionalLight3D, Engine, Environment, ShaderMaterial, WorldEnvironment};
use godot::prelude::*;
use loam_core::base::quality::Quality;
use loam_core::sky::{DEFAULT_CLOUD_COVER, DEFAULT_HOUR, Daylight, SHADOW_DISTANCE};
use loam_core::terrain::DEFAULT_VIEW_DISTANCE;

use self::environment::SkyEnvironment;
use crate::nodes::quality;
use crate::support::convert::ToEngine;
use crate::support::report::{assign, warnings};
use crate::support::{NodeList, addon_material, is_renderer, runtime};

/// A day and night cycle driven by `LoamClock`, with a sun, a moon, clouds, stars, ambient light and fog.
///
/// The sun rises in the east (+X) at 6:00, passes 25° south (+Z) of overhead, and sets at 18:00. This node replaces a
/// `WorldEnvironment` and a `DirectionalLight3D`.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamSky3D {
    /// If true, the sky shows the clock's time, which starts at midnight unless you set it. If false, and always in the
    /// editor, it shows `hour`.
    #[export]
    #[init(val = true)]
    follow_clock: bool,
    /// The time of day to show when the sky is not following the clock.
    #[export(range = (0.0, 24.0, 0.01))]
    #[var(set)]
    #[init(val = DEFAULT_HOUR)]
    hour: f32,
    /// The cloud cover, from 0 (clear) to 1 (overcast).
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = DEFAULT_CLOUD_COVER)]
    cloud_cover: f32,
    /// The distance at which fog hides everything, in metres. Match it to the terrain's `view_distance`. 0 turns fog
    /// off.
    #[export(range = (0.0, 16_384.0, 1.0, suffix = "m"))]
    #[var(set)]
    #[init(val = DEFAULT_VIEW_DISTANCE)]
    fog_distance: f32,
    /// Your own settings for tone mapping, glow and so on. Changes apply by the next frame. The sky uses a copy, in
    /// which it overrides the background, the ambient light and the fog.
    #[export]
    #[var(set)]
    environment: Option<Gd<Environment>>,

    parts: Option<Parts>,
    base: Base<Node3D>,
}

struct Parts {
    holder: Gd<WorldEnvironment>,
    sun: Gd<DirectionalLight3D>,
    moon: Gd<DirectionalLight3D>,
    material: Gd<ShaderMaterial>,
    environment: SkyEnvironment,
    /// The days since the clock began, the cloud cover, the fog's distance and the quality.
    shown: Option<(f64, f32, f32, Quality)>,
}

#[godot_api]
impl INode3D for LoamSky3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        NodeList::follow(what, || self.to_gd());
        // Children can be added safely only once those that it has are in the tree.
        if what == Node3DNotification::POST_ENTER_TREE {
            self.draw();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let in_use = self.base().is_inside_tree().then(|| self.base().get_world_3d()?.get_environment());
        let is_hidden = self
            .parts
            .as_ref()
            .zip(in_use)
            .is_some_and(|(parts, in_use)| parts.holder.get_environment() != in_use);
        warnings([(is_hidden, "Another sky or a WorldEnvironment hides this sky. Remove one of them.")])
    }
}

#[godot_api]
impl LoamSky3D {
    /// Returns the sun's light, for settings such as shadows. Returns `null` until the sky has entered the tree.
    #[func]
    fn get_sun(&mut self) -> Option<Gd<DirectionalLight3D>> {
        self.draw();
        self.parts.as_ref().map(|parts| parts.sun.clone())
    }

    /// Returns the moon's light, which is opposite the sun.
    #[func]
    fn get_moon(&mut self) -> Option<Gd<DirectionalLight3D>> {
        self.draw();
        self.parts.as_ref().map(|parts| parts.moon.clone())
    }

    #[func]
    fn set_hour(&mut self, hour: f32) {
        assign("LoamSky3D.hour", &mut self.hour, hour, 0.0..=24.0);
    }

    #[func]
    fn set_cloud_cover(&mut self, cover: f32) {
        assign("LoamSky3D.cloud_cover", &mut self.cloud_cover, cover, 0.0..=1.0);
    }

    #[func]
    fn set_fog_distance(&mut self, metres: f32) {
        assign("LoamSky3D.fog_distance", &mut self.fog_distance, metres, 0.0..=1.0e6);
    }

    #[func]
    fn set_environment(&mut self, environment: Option<Gd<Environment>>) {
        self.environment = environment;
        if let Some(parts) = self.parts.as_mut().filter(|parts| parts.is_whole()) {
            parts.set_environment(self.environment.as_ref());
        }
    }
}

impl LoamSky3D {
    fn draw(&mut self) {
        if !self.base().is_inside_tree() {
            return;
        }
        if let Some(broken) = self.parts.take_if(|parts| !parts.is_whole()) {
            broken.nodes().for_each(|mut node| node.queue_free());
        }
        if self.parts.is_none() {
            let parts = Parts::new(self.environment.as_ref());
            for child in parts.nodes() {
                self.base_mut().add_child_ex(&child).internal(InternalMode::FRONT).done();
            }
            self.parts = Some(parts);
        }
        let is_edited = Engine::singleton().is_editor_hint();
        let days = match self.follow_clock && !is_edited {
            true => runtime::clock().total_seconds() / 86_400.0,
            false => f64::from(self.hour) / 24.0,
        };
        if let Some(parts) = &mut self.parts {
            parts.environment.follow_template();
            parts.show((days, self.cloud_cover, self.fog_distance, quality::current()));
        }
    }
}

pub fn draw() {
    NodeList::<LoamSky3D>::all().for_each(|mut sky| sky.bind_mut().draw());
}

fn to_colour(linear: Vec3) -> Color {
    Color::from_rgb(linear.x, linear.y, linear.z).linear_to_srgb()
}

fn new_light(name: &str) -> Gd<DirectionalLight3D> {
    let mut light = DirectionalLight3D::new_alloc();
    light.set_name(name);
    light.set_as_top_level(true);
    light.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
    light.set_shadow(true);
    light.set("directional_shadow_split_1", &0.07.to_variant());
    light.set("directional_shadow_split_3", &0.45.to_variant());
    light
}

fn shine(light: &mut Gd<DirectionalLight3D>, from: Vec3, colour: Vec3, shadow_distance: f32) {
    let energy = colour.max_element();
    light.set_basis(Basis::looking_at(-from.to_engine()));
    light.set_visible(energy > 0.0);
    light.set_color(to_colour(colour / energy.max(1e-6)));
    // Compatibility adds a light with shadows to the picture in sRGB, which makes it about three times too bright.
    let share = if light.has_shadow() && is_renderer("gl_compatibility") { 0.3 } else { 1.0 };
    light.set("light_energy", &(energy * share).to_variant());
    light.set("directional_shadow_max_distance", &shadow_distance.to_variant());
}

impl Parts {
    fn new(template: Option<&Gd<Environment>>) -> Self {
        let (mut holder, material) = (WorldEnvironment::new_alloc(), addon_material("sky"));
        let environment = SkyEnvironment::new(template, &material);
        holder.set_environment(environment.copy());
        Self { holder, sun: new_light("Sun"), moon: new_light("Moon"), material, environment, shown: None }
    }

    /// Those that are left, since a script can free any child.
    fn nodes(&self) -> impl Iterator<Item = Gd<Node>> + use<> {
        let ids = [
            self.holder.instance_id_unchecked(),
            self.sun.instance_id_unchecked(),
            self.moon.instance_id_unchecked(),
        ];
        ids.into_iter().filter_map(|id| Gd::try_from_instance_id(id).ok())
    }

    fn is_whole(&self) -> bool {
        self.nodes().count() == 3
    }

    fn set_environment(&mut self, template: Option<&Gd<Environment>>) {
        self.environment = SkyEnvironment::new(template, &self.material);
        self.holder.set_environment(self.environment.copy());
        self.shown = None;
    }

    fn show(&mut self, state @ (days, cloud_cover, fog_distance, quality): (f64, f32, f32, Quality)) {
        let Some(mut environment) =
            self.holder.get_environment().filter(|_| self.shown.replace(state) != Some(state))
        else {
            return;
        };
        let light = Daylight::at(days.fract());
        shine(&mut self.sun, light.to_sunlight, light.sunlight, SHADOW_DISTANCE * quality.range());
        shine(&mut self.moon, -light.to_sunlight, light.moonlight, SHADOW_DISTANCE * quality.range());
        environment.set_ambient_light_color(to_colour(light.ambient));
        environment.set_fog_enabled(fog_distance > 0.0);
        environment.set_fog_depth_end(fog_distance);
        environment.set_fog_light_color(to_colour(light.horizon.lerp(light.glow, 0.2)));
        for (name, value) in [
            ("to_sun", light.to_sun),
            ("zenith", light.zenith),
            ("horizon", light.horizon),
            ("glow", light.glow),
        ] {
            self.material.set_shader_parameter(name, &value.to_engine().to_variant());
        }
        self.material.set_shader_parameter("cloud_cover", &cloud_cover.to_variant());
        // The clouds come round again after eight days, which keeps this precise for ever.
        self.material.set_shader_parameter("drift", &(days / 8.0).fract().to_variant());
    }
}
