//! The default look of each material name. All are projected along the world's axes, so merged faces
//! need no texture coordinates and patterns run on across them.

use godot::classes::ShaderMaterial;
use godot::prelude::*;

use crate::runtime::addon_material;

/// In the order of the shader's `pattern`.
const KNOWN: [(&str, u32); 7] = [
    ("concrete", 0x9A968CFF),
    ("paint", 0x5F8578FF),
    ("tile", 0xC4C6BAFF),
    ("rust", 0x80492DFF),
    ("grate", 0x62666AFF),
    ("hazard", 0xD4A629FF),
    ("roof", 0x6E6C69FF),
];

/// Any other name is concrete in a colour of its own.
pub(super) fn default_material(name: &str) -> Gd<ShaderMaterial> {
    let (pattern, colour) = match KNOWN.iter().position(|(known, _)| *known == name) {
        Some(index) => (index as i32, Color::from_u32_rgba(KNOWN[index].1, ColorChannelOrder::RGBA)),
        None => (0, Color::from_hsv(f64::from(GString::from(name).hash_u32() % 97) / 97.0, 0.3, 0.65)),
    };
    let mut material = addon_material("dungeon");
    material.set_shader_parameter("pattern", &pattern.to_variant());
    material.set_shader_parameter("colour", &colour.to_variant());
    material
}
