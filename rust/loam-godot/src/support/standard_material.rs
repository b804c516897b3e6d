//! Copies an imported material into one of the shaders that include `standard.gdshaderinc`. Those look the same, and also move
//! their vertices.

use godot::classes::base_material_3d::{
    CullMode, Feature, ShadingMode, TextureFilter, TextureParam, Transparency,
};
use godot::classes::{BaseMaterial3D, Material, ShaderMaterial, StandardMaterial3D};
use godot::prelude::*;

use crate::support::addon_variant;
use crate::support::convert::stored_names;

/// The properties that the shader has uniforms for, by the same names.
const COPIED: [&str; 23] = [
    "albedo_color",
    "albedo_texture",
    "alpha_scissor_threshold",
    "vertex_color_use_as_albedo",
    "vertex_color_is_srgb",
    "metallic",
    "metallic_specular",
    "metallic_texture",
    "metallic_texture_channel",
    "roughness",
    "roughness_texture",
    "roughness_texture_channel",
    "normal_scale",
    "normal_texture",
    "ao_enabled",
    "ao_texture",
    "ao_texture_channel",
    "ao_light_affect",
    "emission",
    "emission_texture",
    "emission_energy_multiplier",
    "uv1_scale",
    "uv1_offset",
];

/// Those that choose the shader's variant, or make no difference.
const HANDLED: [&str; 9] = [
    "transparency",
    "cull_mode",
    "texture_filter",
    "normal_enabled",
    "emission_enabled",
    "emission_operator",
    "alpha_antialiasing_mode",
    "resource_name",
    "resource_local_to_scene",
];

/// `None` for a material that uses anything else, which is then drawn as it is.
pub fn exact_copy(shader: &'static str, material: Option<&Gd<Material>>) -> Option<Gd<ShaderMaterial>> {
    let plain = StandardMaterial3D::new_gd();
    let source: Gd<BaseMaterial3D> =
        material.map_or(Some(plain.clone()), |it| it.clone().try_cast::<StandardMaterial3D>().ok())?.upcast();
    let is_known = |name: &String| {
        COPIED.contains(&name.as_str()) || HANDLED.contains(&name.as_str()) || name.starts_with("metadata/")
    };
    let mut others = stored_names(&source.get_property_list())
        .map(|name| name.to_string())
        .collect::<Vec<_>>()
        .into_iter()
        .filter(|name| !is_known(name));
    let is_simple = [Transparency::ALPHA_SCISSOR, Transparency::DISABLED]
        .contains(&source.get_transparency())
        && source.get_cull_mode() != CullMode::FRONT;
    (is_simple && others.all(|name| source.get(&name) == plain.get(&name)))
        .then(|| nearest_copy(shader, &source))
}

/// It leaves out what the shader lacks, and cuts what would be blended.
pub fn nearest_copy(shader: &'static str, source: &Gd<BaseMaterial3D>) -> Gd<ShaderMaterial> {
    let filters = [
        TextureFilter::NEAREST,
        TextureFilter::NEAREST_WITH_MIPMAPS,
        TextureFilter::NEAREST_WITH_MIPMAPS_ANISOTROPIC,
    ];
    let mut copy = addon_variant(
        shader,
        &[
            ("CUT", source.get_transparency() != Transparency::DISABLED),
            ("UNSHADED", source.get_shading_mode() == ShadingMode::UNSHADED),
            ("TWO_SIDED", source.get_cull_mode() == CullMode::DISABLED),
            ("NEAREST", filters.contains(&source.get_texture_filter())),
            ("BUMPY", source.get_feature(Feature::NORMAL_MAPPING)),
            ("GLOWING", source.get_feature(Feature::EMISSION)),
        ],
    );
    for name in COPIED.into_iter().chain(["emission_operator"]) {
        copy.set_shader_parameter(name, &source.get(name));
    }
    if let Some(packed) = source.get_texture(TextureParam::ORM).filter(|_| source.is_class("ORMMaterial3D")) {
        for (name, channel) in [("ao", 0), ("roughness", 1), ("metallic", 2)] {
            copy.set_shader_parameter(&format!("{name}_texture"), &packed.to_variant());
            copy.set_shader_parameter(&format!("{name}_texture_channel"), &channel.to_variant());
        }
        ["roughness", "metallic"]
            .into_iter()
            .for_each(|name| copy.set_shader_parameter(name, &1.0.to_variant()));
    }
    copy
}
