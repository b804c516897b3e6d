use godot::classes::Texture2D;
use godot::prelude::*;
use loam_core::base::OutOfRange;
use loam_core::terrain::{Habitat, LayerRule};

use crate::support::convert::to_linear;
use crate::support::report::assign;

/// One set of ground textures for a `LoamTerrain3D`'s `layers`, with the rules for where it lies.
///
/// A new layer covers all the ground, and the layers before it. Narrow it by slope, height or `coverage`, or paint it.
/// Its `resource_name` is a good key for footstep sounds.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamGroundLayer {
    /// The colour texture. It should tile.
    #[export]
    albedo_texture: Option<Gd<Texture2D>>,
    /// Multiplies `albedo_texture`.
    #[export(color_no_alpha)]
    #[init(val = Color::WHITE)]
    color: Color,
    /// A normal map, in the OpenGL convention that Godot uses.
    #[export]
    normal_texture: Option<Gd<Texture2D>>,
    /// The strength of `normal_texture`.
    #[export(range = (0.0, 4.0, 0.01))]
    #[init(val = 1.0)]
    normal_scale: f32,
    /// The roughness, in its green channel, so a grey texture and a packed ORM texture both work. It shows when the
    /// terrain's `toon_lighting` is off.
    #[export]
    roughness_texture: Option<Gd<Texture2D>>,
    /// Multiplies `roughness_texture`.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 1.0)]
    roughness: f32,
    /// Where two layers meet, the higher shows. If empty, the brightness of `albedo_texture` is the height.
    #[export]
    height_texture: Option<Gd<Texture2D>>,
    /// The width of the ground that one copy of the textures covers, in metres.
    #[export(range = (0.1, 100.0, 0.1, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 4.0)]
    size: f32,
    /// The fraction of the blades of grass that grow on it.
    #[export(range = (0.0, 1.0, 0.01))]
    grass: f32,
    /// About what fraction of the suitable ground it covers. With 0 it is only where it is painted.
    #[export_group(name = "Placing")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 1.0)]
    coverage: f32,
    /// The width of its patches, in metres.
    #[export(range = (1.0, 1000.0, 0.5, or_greater, exp, suffix = "m"))]
    #[init(val = Habitat::default().patch_size)]
    patch_size: f32,
    /// The gentlest suitable slope, in radians.
    #[export(range = (0.0, 90.0, 0.5, radians_as_degrees))]
    min_slope: f32,
    /// The steepest suitable slope, in radians.
    #[export(range = (0.0, 90.0, 0.5, radians_as_degrees))]
    #[init(val = LayerRule::default().max_slope)]
    max_slope: f32,
    /// The lowest suitable ground, in metres above the terrain's water.
    #[export(range = (-10_000.0, 10_000.0, 0.1, suffix = "m"))]
    #[init(val = Habitat::default().min_height)]
    min_height: f32,
    /// The highest suitable ground, in metres above the terrain's water.
    #[export(range = (-10_000.0, 10_000.0, 0.1, suffix = "m"))]
    #[init(val = Habitat::default().max_height)]
    max_height: f32,
    /// If true, it lies only on each `LoamTerrainRoad3D`. Other layers keep off roads unless they are painted.
    #[export]
    roads_only: bool,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for LoamGroundLayer {
    fn on_set(&mut self, _property: StringName, _value: Variant) -> bool {
        super::note_edit();
        false
    }
}

#[godot_api]
impl LoamGroundLayer {
    #[func]
    fn set_size(&mut self, metres: f32) {
        assign("LoamGroundLayer.size", &mut self.size, metres, 0.01..=100_000.0);
    }
}

impl LoamGroundLayer {
    pub(super) fn to_core(&self, biomes: u16) -> Result<LayerRule, OutOfRange> {
        let Self { coverage, patch_size, min_height, max_height, min_slope, max_slope, grass, .. } = *self;
        let habitat = Habitat { coverage, patch_size, min_height, max_height, ..Habitat::default() };
        let rule = LayerRule { habitat, min_slope, max_slope, biomes, is_road: self.roads_only, grass };
        rule.check().map(|()| rule)
    }

    /// Albedo, height, normal and roughness.
    pub(super) fn textures(&self) -> [Option<Gd<Texture2D>>; 4] {
        [&self.albedo_texture, &self.height_texture, &self.normal_texture, &self.roughness_texture]
            .map(Clone::clone)
    }

    /// Its two rows of `layer_looks` in `layers.gdshaderinc`.
    pub(super) fn look(&self) -> [Vector4; 2] {
        let tint = to_linear(self.color);
        [
            Vector4::new(tint.x, tint.y, tint.z, self.roughness),
            Vector4::new(self.size.recip(), self.normal_scale, 0.0, 0.0),
        ]
    }
}
