//! The sky's copy of the user's `Environment`. The user's is only ever read.

use godot::classes::environment::{AmbientSource, BgMode, FogMode, ToneMapper};
use godot::classes::sky::{ProcessMode, RadianceSize};
use godot::classes::{ClassDb, Environment, ShaderMaterial, Sky};
use godot::prelude::*;

use crate::support::is_renderer;

/// The properties that the sky sets, here or as the day passes.
const SET_BY_SKY: [&str; 12] = [
    "background_mode",
    "sky",
    "ambient_light_source",
    "ambient_light_color",
    "fog_enabled",
    "fog_mode",
    "fog_light_color",
    "fog_density",
    "fog_aerial_perspective",
    "fog_sky_affect",
    "fog_depth_begin",
    "fog_depth_end",
];

pub(super) struct SkyEnvironment {
    copy: Gd<Environment>,
    template: Option<Template>,
}

struct Template {
    resource: Gd<Environment>,
    /// Each property that is the user's, with its value when it was last copied.
    copied: Vec<(StringName, Variant)>,
}

impl Template {
    fn new(resource: &Gd<Environment>) -> Self {
        let properties =
            ClassDb::singleton().class_get_property_list_ex("Environment").no_inheritance(true).done();
        let copied = properties
            .iter_shared()
            // A group's heading has no type.
            .filter(|property| property.at("type").to::<VariantType>() != VariantType::NIL)
            .map(|property| property.at("name").to_string())
            .filter(|name| !SET_BY_SKY.contains(&name.as_str()))
            .map(|name| (StringName::from(&name), resource.get(&name)))
            .collect();
        Self { resource: resource.clone(), copied }
    }
}

impl SkyEnvironment {
    pub fn new(template: Option<&Gd<Environment>>, material: &Gd<ShaderMaterial>) -> Self {
        let mut copy = template.map(Gd::duplicate_resource).unwrap_or_else(|| {
            let mut environment = Environment::new_gd();
            environment.set_tonemapper(ToneMapper::FILMIC);
            environment.set_tonemap_white(5.0);
            environment
        });
        let mut sky = Sky::new_gd();
        sky.set_material(material);
        sky.set_radiance_size(RadianceSize::SIZE_64);
        sky.set_process_mode(ProcessMode::QUALITY);
        copy.set_sky(&sky);
        copy.set_background(BgMode::SKY);
        copy.set_ambient_source(AmbientSource::COLOR);
        copy.set_fog_mode(FogMode::DEPTH);
        copy.set_fog_density(1.0);
        // Mobile takes half the sky's brightness for this, and Compatibility none.
        copy.set_fog_aerial_perspective(is_renderer("forward_plus").into());
        copy.set_fog_sky_affect(0.0);
        copy.set_fog_depth_begin(0.0);
        Self { copy, template: template.map(Template::new) }
    }

    pub fn copy(&self) -> &Gd<Environment> {
        &self.copy
    }

    /// Copies what has changed. An `Environment` never emits `changed`, so each value is compared.
    pub fn follow_template(&mut self) {
        let Some(Template { resource, copied }) = &mut self.template else { return };
        let resource: &Object = resource.upcast_ref();
        for (name, before) in copied {
            let value = resource.get(&*name);
            if value != *before {
                self.copy.set(&*name, &value);
                *before = value;
            }
        }
    }
}
