use godot::prelude::*;
use loam_core::base::OutOfRange;
use loam_core::terrain::{Biome, BiomePreset, Growth, Habitat};

use super::LoamGroundLayer;
use crate::nodes::terrain::scatter::LoamScatterRule;
use crate::support::convert::{from_linear, linked_to_preset, retyped, shared_fields};
use crate::support::report::{assign, choose};

const DESERT: BiomePreset = BiomePreset::ALL[5];

/// A biome for a `LoamTerrain3D`'s `biomes`: its colours, ground layers, grass and scatter.
///
/// It is added to the five that the terrain generates, or `replaces` one of them. Start from a `preset`.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamBiome {
    /// Applies one of the `PRESET_` constants to every property except `layers`. It reads as `PRESET_CUSTOM` once a colour
    /// differs, and is not saved.
    #[var(get, set, hint = ENUM, hint_string = "Custom,Meadow,Forest,Steppe,Wetland,Highland,Desert,Snow", usage_flags = [EDITOR])]
    preset: PhantomVar<i64>,
    /// The generated biome that this one stands in for, as a `LoamTerrain3D.BIOME_` constant. With -1 it is a new biome,
    /// which lies where its Placing properties say.
    #[export(enum = (Nothing = -1, Meadow = 0, Forest = 1, Steppe = 2, Wetland = 3, Highland = 4))]
    #[var(set)]
    #[init(val = -1)]
    replaces: i64,
    /// The colour of the ground and its grass. It is finely blended with `second_color`.
    #[export_group(name = "Look")]
    #[export(color_no_alpha)]
    #[init(val = from_linear(DESERT.colours[0].into()))]
    color: Color,
    /// The colour that is blended with `color`.
    #[export(color_no_alpha)]
    #[init(val = from_linear(DESERT.colours[1].into()))]
    second_color: Color,
    /// The colour of broad patches.
    #[export(color_no_alpha)]
    #[init(val = from_linear(DESERT.colours[2].into()))]
    patch_color: Color,
    /// Ground layers that lie only in this biome, and in any other that lists them.
    #[export]
    pub(super) layers: Array<Option<Gd<LoamGroundLayer>>>,
    /// Scales the height of the grass.
    #[export_group(name = "Plants")]
    #[export(range = (0.0, 2.0, 0.01))]
    #[init(val = 1.0)]
    grass_height: f32,
    /// The fraction of the blades of grass that grow.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 1.0)]
    grass_density: f32,
    /// Rules that the terrain's first `LoamScatter3D` places only in this biome. Each is as thick as in its best biome.
    #[export]
    pub(super) scatter: Array<Option<Gd<LoamScatterRule>>>,
    /// About what fraction of the suitable land it takes. With 0 it is only where it is painted.
    #[export_group(name = "Placing")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 0.3)]
    coverage: f32,
    /// The width of its patches, in metres.
    #[export(range = (1.0, 5000.0, 1.0, or_greater, exp, suffix = "m"))]
    #[init(val = 400.0)]
    patch_size: f32,
    /// The lowest suitable ground, in metres above the terrain's water.
    #[export(range = (-10_000.0, 10_000.0, 0.1, suffix = "m"))]
    #[init(val = Habitat::default().min_height)]
    min_height: f32,
    /// The highest suitable ground, in metres above the terrain's water.
    #[export(range = (-10_000.0, 10_000.0, 0.1, suffix = "m"))]
    #[init(val = Habitat::default().max_height)]
    max_height: f32,
    /// The driest suitable ground, as `LoamTerrain3D.moisture_at()` gives it.
    #[export(range = (0.0, 1.0, 0.01))]
    min_moisture: f32,
    /// The wettest suitable ground.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 1.0)]
    max_moisture: f32,
    base: Base<Resource>,
}

shared_fields!(LoamBiome, Habitat: coverage, patch_size, min_height, max_height, min_moisture, max_moisture);

#[godot_api]
impl IResource for LoamBiome {
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        super::note_edit();
        property == "layers" && retyped(&value).map(|layers| self.layers = layers).is_some()
            || property == "scatter" && retyped(&value).map(|rules| self.scatter = rules).is_some()
    }
}

#[godot_api]
impl LoamBiome {
    /// No preset. Setting it changes nothing.
    #[constant]
    const PRESET_CUSTOM: i32 = 0;
    /// Replaces the meadow, and starts with its look.
    #[constant]
    const PRESET_MEADOW: i32 = 1;
    /// Replaces the forest, and starts with its look.
    #[constant]
    const PRESET_FOREST: i32 = 2;
    /// Replaces the steppe, and starts with its look.
    #[constant]
    const PRESET_STEPPE: i32 = 3;
    /// Replaces the wetland, and starts with its look.
    #[constant]
    const PRESET_WETLAND: i32 = 4;
    /// Replaces the highland, and starts with its look.
    #[constant]
    const PRESET_HIGHLAND: i32 = 5;
    /// A new biome on dry land: sand, with boulders and dry bushes.
    #[constant]
    const PRESET_DESERT: i32 = 6;
    /// A new biome above 70 m: snow, with boulders and frosted conifers.
    #[constant]
    const PRESET_SNOW: i32 = 7;

    #[func]
    fn get_preset(&self) -> i64 {
        let is_like = |preset: &BiomePreset| {
            preset.colours.map(|it| from_linear(it.into())) == self.colours()
                && preset.growth == self.growth()
        };
        BiomePreset::ALL.iter().position(is_like).map_or(0, |index| index as i64 + 1)
    }

    #[func]
    fn set_preset(&mut self, preset: i64) {
        let choices: Vec<_> = [None].into_iter().chain(BiomePreset::ALL.map(Some)).collect();
        let Some(chosen) = choose("LoamBiome.preset", &choices, preset).flatten() else { return };
        [self.color, self.second_color, self.patch_color] = chosen.colours.map(|it| from_linear(it.into()));
        Growth { height: self.grass_height, density: self.grass_density } = chosen.growth;
        self.replaces = if chosen.habitat.is_some() { -1 } else { preset - 1 };
        chosen.habitat.inspect(|habitat| self.write_fields(habitat));
        self.scatter = chosen.scatter().iter().map(|rule| Some(LoamScatterRule::of(rule))).collect();
        self.base_mut().set_name(chosen.name);
        super::note_edit();
    }

    #[func]
    fn set_replaces(&mut self, biome: i64) {
        assign("LoamBiome.replaces", &mut self.replaces, biome, -1..=Biome::ALL.len() as i64 - 1);
    }

    /// Internal: called by the inspector, so that undoing a preset restores every value.
    #[func]
    fn _get_linked_undo_properties(&self, property: GString, _value: Variant) -> PackedStringArray {
        linked_to_preset(&self.base(), &property)
    }
}

impl LoamBiome {
    pub(super) fn replaced(&self) -> Option<usize> {
        self.replaces.try_into().ok()
    }

    pub(super) fn colours(&self) -> [Color; 3] {
        [self.color, self.second_color, self.patch_color]
    }

    fn growth(&self) -> Growth {
        Growth { height: self.grass_height, density: self.grass_density }
    }

    pub(super) fn to_core(&self) -> Result<(Habitat, Growth), OutOfRange> {
        let (habitat, growth) = (self.read_fields(), self.growth());
        habitat.check().and(growth.check()).map(|()| (habitat, growth))
    }
}
