//! The look of each material name. The defaults are projected along the world's axes, so merged faces
//! need no texture coordinates and patterns run on across them.

use std::cell::RefCell;

use godot::classes::base_material_3d::Transparency;
use godot::classes::{BaseMaterial3D, Material, ShaderMaterial};
use godot::prelude::*;
use loam_core::structures::Section;
use rustc_hash::FxHashMap;

use crate::support::addon_material;
use crate::support::convert::ToEngine;

/// In the order of the shader's `pattern`.
const KNOWN: [(&str, u32); 10] = [
    ("concrete", 0x9A968CFF),
    ("paint", 0x5F8578FF),
    ("tile", 0xC4C6BAFF),
    ("rust", 0x80492DFF),
    ("grate", 0x62666AFF),
    ("hazard", 0xD4A629FF),
    ("roof", 0x6E6C69FF),
    ("brick", 0xA8583CFF),
    ("plaster", 0xE2DACAFF),
    ("planks", 0xA47A4EFF),
];

/// Any other name is concrete in a colour of its own.
fn default_material(name: &str) -> Gd<ShaderMaterial> {
    let (pattern, colour) = match KNOWN.iter().position(|(known, _)| *known == name) {
        Some(index) => (index as i32, Color::from_u32_rgba(KNOWN[index].1, ColorChannelOrder::RGBA)),
        None => (0, Color::from_hsv(f64::from(GString::from(name).hash_u32() % 97) / 97.0, 0.3, 0.65)),
    };
    let mut material = addon_material("building");
    material.set_shader_parameter("pattern", &pattern.to_variant());
    material.set_shader_parameter("colour", &colour.to_variant());
    material
}

#[derive(Clone, PartialEq)]
pub(super) struct Finish {
    pub material: Gd<Material>,
    pub needs_uvs: bool,
    pub is_drawn: bool,
    /// Whether it hides what is behind it.
    is_opaque: bool,
}

/// A building's materials by name: the user's, and the defaults that have been needed.
#[derive(Default)]
pub(super) struct Palette {
    pub own: FxHashMap<String, Gd<Material>>,
    /// The name whose faces are not drawn, so that the editor can see in.
    pub hidden: Option<&'static str>,
    defaults: RefCell<FxHashMap<String, Gd<Material>>>,
}

impl Palette {
    /// As they are drawn.
    pub fn shown(&self, names: &[String]) -> Vec<Finish> {
        if self.defaults.borrow().len() > 2 * names.len() {
            self.defaults.take();
        }
        names.iter().map(|name| Finish { is_drawn: self.hidden != Some(name), ..self.finish(name) }).collect()
    }

    pub fn finish(&self, name: &str) -> Finish {
        let own = self.own.get(name).cloned();
        let default = || {
            self.defaults
                .borrow_mut()
                .entry(name.into())
                .or_insert_with(|| default_material(name).upcast())
                .clone()
        };
        let standard = own.clone().and_then(|own| own.try_cast::<BaseMaterial3D>().ok());
        Finish {
            needs_uvs: own.is_some(),
            is_drawn: true,
            is_opaque: standard.is_none_or(|own| own.get_transparency() == Transparency::DISABLED),
            material: own.unwrap_or_else(default),
        }
    }
}

/// The corners and the triangles of a section's opaque occluders, if it has any.
pub(super) fn occluder_of(
    section: &Section,
    finishes: &[Finish],
) -> Option<(PackedVector3Array, PackedInt32Array)> {
    let opaque = section
        .occluders
        .iter()
        .filter(|(id, _)| finishes[**id as usize].is_opaque && finishes[**id as usize].is_drawn);
    let corners: Vec<_> = opaque.flat_map(|(_, quads)| quads.as_flattened()).copied().collect();
    let indices: Vec<_> = (0..corners.len() as i32)
        .step_by(4)
        .flat_map(|first| [0, 1, 2, 0, 2, 3].map(|i| first + i))
        .collect();
    (!corners.is_empty()).then(|| (corners.to_engine(), indices.into()))
}
