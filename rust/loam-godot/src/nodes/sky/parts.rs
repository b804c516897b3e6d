//! The sky's two lights, its environment and its material.
//!
//! They are internal, unowned children, and not server RIDs, because the editor turns off its own preview sun and sky
//! only for nodes.

use glam::{Vec2, Vec3};
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{DirectionalLight3D, Environment, ShaderMaterial, WorldEnvironment};
use godot::prelude::*;
use loam_core::sky::Daylight;

use super::environment::SkyEnvironment;
use crate::support::convert::{ToEngine, from_linear};
use crate::support::{addon_material, is_renderer};

/// All that the sky is drawn from. Distances are in metres.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Conditions {
    pub light: Daylight,
    pub cloud_cover: f32,
    pub overcast: f32,
    /// How far the clouds have gone, in the units of their noise.
    pub drift: Vec2,
    pub fog_distance: f32,
    pub shadow_distance: f32,
}

pub(super) struct Parts {
    pub holder: Gd<WorldEnvironment>,
    pub sun: Gd<DirectionalLight3D>,
    pub moon: Gd<DirectionalLight3D>,
    material: Gd<ShaderMaterial>,
    pub environment: SkyEnvironment,
    shown: Option<Conditions>,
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
    light.set_color(from_linear(colour / energy.max(1e-6)));
    // Compatibility adds a light with shadows to the picture in sRGB, which makes it about three times too bright.
    let share = if light.has_shadow() && is_renderer("gl_compatibility") { 0.3 } else { 1.0 };
    light.set("light_energy", &(energy * share).to_variant());
    light.set("directional_shadow_max_distance", &shadow_distance.to_variant());
}

impl Parts {
    pub fn new(template: Option<&Gd<Environment>>) -> Self {
        let (mut holder, material) = (WorldEnvironment::new_alloc(), addon_material("sky"));
        let environment = SkyEnvironment::new(template, &material);
        holder.set_environment(environment.copy());
        Self { holder, sun: new_light("Sun"), moon: new_light("Moon"), material, environment, shown: None }
    }

    /// Those that are left, since a script can free any child.
    pub fn nodes(&self) -> impl Iterator<Item = Gd<Node>> + use<> {
        let ids = [
            self.holder.instance_id_unchecked(),
            self.sun.instance_id_unchecked(),
            self.moon.instance_id_unchecked(),
        ];
        ids.into_iter().filter_map(|id| Gd::try_from_instance_id(id).ok())
    }

    pub fn is_whole(&self) -> bool {
        self.nodes().count() == 3
    }

    pub fn set_environment(&mut self, template: Option<&Gd<Environment>>) {
        self.environment = SkyEnvironment::new(template, &self.material);
        self.holder.set_environment(self.environment.copy());
        self.shown = None;
    }

    pub fn show(
        &mut self,
        state @ Conditions { light, cloud_cover, overcast, drift, fog_distance, shadow_distance }: Conditions,
    ) {
        let Some(mut environment) =
            self.holder.get_environment().filter(|_| self.shown.replace(state) != Some(state))
        else {
            return;
        };

        shine(&mut self.sun, light.to_sunlight, light.sunlight, shadow_distance);
        shine(&mut self.moon, -light.to_sunlight, light.moonlight, shadow_distance);
        environment.set_ambient_light_color(from_linear(light.ambient));
        environment.set_fog_enabled(fog_distance > 0.0);
        environment.set_fog_depth_end(fog_distance);
        environment.set_fog_light_color(from_linear(light.horizon.lerp(light.glow, 0.2)));
        for (name, value) in [
            ("to_sun", light.to_sun),
            ("zenith", light.zenith),
            ("horizon", light.horizon),
            ("glow", light.glow),
        ] {
            self.material.set_shader_parameter(name, &value.to_engine().to_variant());
        }
        self.material.set_shader_parameter("cloud_cover", &cloud_cover.to_variant());
        self.material.set_shader_parameter("overcast", &overcast.to_variant());
        self.material.set_shader_parameter("drift", &drift.to_engine().to_variant());
    }
}
