//! One of Loam's scatter materials, with the two copies that a cross-fade needs.

use godot::classes::ShaderMaterial;
use godot::prelude::*;

use crate::nodes::terrain::streamed::Fade;

/// In the order of [`Fade`].
#[derive(Clone)]
pub(super) struct Shading([Gd<ShaderMaterial>; 3]);

impl Shading {
    pub fn new(material: Gd<ShaderMaterial>) -> Self {
        Self([material.clone(), material.duplicate_resource(), material.duplicate_resource()])
    }

    pub fn rid(&self, fade: Fade) -> Rid {
        self.0[fade as usize].get_rid()
    }

    pub fn set(&mut self, name: &str, value: &Variant) {
        let name = StringName::from(name);
        self.0.iter_mut().for_each(|material| material.set_shader_parameter(&name, value));
    }

    /// From 0 to 1. Each pixel is drawn by just one of the two sides.
    pub fn set_progress(&mut self, progress: f32) {
        for (fade, range) in
            [(Fade::In, Vector2::new(0.0, progress)), (Fade::Out, Vector2::new(progress, 1.0))]
        {
            self.0[fade as usize].set_shader_parameter("dither_range", &range.to_variant());
        }
    }
}
