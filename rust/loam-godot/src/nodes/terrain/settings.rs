use godot::prelude::*;
use loam_core::terrain::TerrainSettings;

use crate::support::convert::{linked_to_preset, shared_fields};
use crate::support::report::choose;

/// The type of landscape that a `LoamTerrain3D` generates from its seed.
///
/// The same seed and settings give the same terrain on every machine. A value that is out of range logs an error, and
/// the terrain does not change.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamTerrainSettings {
    /// Applies one of the `PRESET_` constants to every property. It reads as `PRESET_CUSTOM` once a property differs,
    /// and is not saved.
    #[var(get, set, hint = ENUM, hint_string = "Custom,Grassland,Prairie,Mountains,Islands", usage_flags = [EDITOR])]
    preset: PhantomVar<i64>,
    /// About how far hills rise above the valleys, in metres.
    #[export_group(name = "Land")]
    #[export(range = (0.0, 500.0, 0.5, suffix = "m"))]
    #[init(val = TerrainSettings::default().hill_height)]
    hill_height: f32,
    /// About how far ridges rise above the hills, in metres.
    #[export(range = (0.0, 2000.0, 1.0, suffix = "m"))]
    #[init(val = TerrainSettings::default().ridge_height)]
    ridge_height: f32,
    /// How much of the land is flat, from 0 (hills everywhere) to 1 (plains everywhere).
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = TerrainSettings::default().plains)]
    plains: f32,
    /// Scales the width of every hill, valley and biome, without changing heights.
    #[export(range = (0.25, 8.0, 0.05))]
    #[init(val = TerrainSettings::default().feature_scale)]
    feature_scale: f32,
    /// The height of all water. River beds are shaped for 0, so higher values flood the valleys and lower values dry
    /// them.
    #[export_group(name = "Water")]
    #[export(range = (-1000.0, 1000.0, 0.1, suffix = "m"))]
    #[init(val = TerrainSettings::default().water_level)]
    water_level: f32,
    /// The approximate width of a river, in metres. 0 turns rivers off.
    #[export(range = (0.0, 200.0, 0.5, suffix = "m"))]
    #[init(val = TerrainSettings::default().river_width)]
    river_width: f32,
    /// The amount of lakes, from 0 (none) to 1 (more lake than land).
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = TerrainSettings::default().lakes)]
    lakes: f32,
    /// The mean moisture. Dry land is steppe, and damp shores are wetland.
    #[export_group(name = "Biomes")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = TerrainSettings::default().moisture)]
    moisture: f32,
    /// The amount of forest, from 0 (almost none) to 1 (almost everywhere).
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = TerrainSettings::default().woodland)]
    woodland: f32,
    /// The height above the water at which the highland biome begins, in metres.
    #[export(range = (1.0, 5000.0, 1.0, suffix = "m"))]
    #[init(val = TerrainSettings::default().tree_line)]
    tree_line: f32,
    base: Base<Resource>,
}

shared_fields!(LoamTerrainSettings, TerrainSettings: hill_height, ridge_height, plains, feature_scale, water_level,
    river_width, lakes, moisture, woodland, tree_line);

#[godot_api]
impl LoamTerrainSettings {
    /// No preset. Setting it changes nothing.
    #[constant]
    const PRESET_CUSTOM: i32 = 0;
    /// Meadows, woods and rivers, with a ridge here and there. These are the defaults.
    #[constant]
    const PRESET_GRASSLAND: i32 = 1;
    /// Wide, dry and nearly flat.
    #[constant]
    const PRESET_PRAIRIE: i32 = 2;
    /// High ridges and wooded valleys.
    #[constant]
    const PRESET_MOUNTAINS: i32 = 3;
    /// Hilltops in a sea.
    #[constant]
    const PRESET_ISLANDS: i32 = 4;

    #[func]
    fn get_preset(&self) -> i64 {
        TerrainSettings::presets()
            .iter()
            .position(|preset| *preset == self.to_core())
            .map_or(0, |index| index as i64 + 1)
    }

    #[func]
    fn set_preset(&mut self, preset: i64) {
        let choices = [[self.to_core()].as_slice(), &TerrainSettings::presets()].concat();
        choose("LoamTerrainSettings.preset", &choices, preset)
            .inspect(|settings| self.write_fields(settings));
    }

    /// Internal: called by the inspector, so that undoing a preset restores every value.
    #[func]
    fn _get_linked_undo_properties(&self, property: GString, _value: Variant) -> PackedStringArray {
        linked_to_preset(&self.base(), &property)
    }
}

impl LoamTerrainSettings {
    pub(super) fn to_core(&self) -> TerrainSettings {
        self.read_fields()
    }
}
