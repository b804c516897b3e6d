//! Copies an imported material into `model.gdshader`, which looks the same and can also sway and fade.

use godot::classes::base_material_3d::{CullMode, Feature, TextureFilter, Transparency};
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
pub(super) fn copy_of(material: Option<&Gd<Material>>) -> Option<Gd<ShaderMaterial>> {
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
    let is_cut = source.get_transparency() == Transparency::ALPHA_SCISSOR;
    let is_simple = (is_cut || source.get_transparency() == Transparency::DISABLED)
        && source.get_cull_mode() != CullMode::FRONT;
    (is_simple && others.all(|name| source.get(&name) == plain.get(&name))).then_some(())?;
    let filters = [
        TextureFilter::NEAREST,
        TextureFilter::NEAREST_WITH_MIPMAPS,
        TextureFilter::NEAREST_WITH_MIPMAPS_ANISOTROPIC,
    ];
    let mut copy = addon_variant(
        "model",
        &[
            ("CUT", is_cut),
            ("TWO_SIDED", source.get_cull_mode() == CullMode::DISABLED),
            ("NEAREST", filters.contains(&source.get_texture_filter())),
            ("BUMPY", source.get_feature(Feature::NORMAL_MAPPING)),
            ("GLOWING", source.get_feature(Feature::EMISSION)),
        ],
    );
    for name in COPIED.into_iter().chain(["emission_operator"]) {
        copy.set_shader_parameter(name, &source.get(name));
    }
    Some(copy)
}
