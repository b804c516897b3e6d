use glam::Vec3;
use godot::classes::{Mesh, Texture2D};
use godot::prelude::*;
use loam_core::terrain::flora::Model;
use loam_core::terrain::scatter::{Rule, Solidity};

use super::entries::Entry;
use super::look::Art;
use super::near_nodes::NearScene;
use crate::support::convert::{linked_to_preset, shared_fields};
use crate::support::report::{assign, choose};

const MODELS: [Model; 5] = [Model::Broadleaf, Model::Conifer, Model::Shrub, Model::Flower, Model::Rock];
const SOLIDITIES: [Solidity; 3] = [Solidity::None, Solidity::Trunk, Solidity::Hull];

/// One type of object for a `LoamScatter3D` to place, with its placement, appearance and collision.
///
/// A value that is out of range logs an error, and the scatter does not change.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamScatterRule {
    /// Applies one of the `PRESET_` constants to every property except the scenes, the meshes and the texture. It reads as
    /// `PRESET_CUSTOM` once a property differs, and is not saved.
    #[var(get, set, hint = ENUM, hint_string = "Custom,Trees,Conifers,Shrubs,Flowers,Rocks", usage_flags = [EDITOR])]
    preset: PhantomVar<i64>,
    /// Seeds the positions, and is part of each item's id. Give each rule a different value, so that the order of the
    /// rules does not matter.
    #[export_group(name = "Placing")]
    #[export(range = (0.0, 32_767.0))]
    #[init(val = Rule::default().variation)]
    variation: i32,
    /// The minimum distance between two items, in metres. Changing it moves every item.
    #[export(range = (0.25, 100.0, 0.05, or_greater, suffix = "m"))]
    #[init(val = Rule::default().spacing)]
    spacing: f32,
    /// The radius of the ground that an item stands on at a scale of 1, in metres. Items of other rules never overlap it. With 0,
    /// a `scene` is measured, and a built-in model or a `mesh` keeps clear only of rules that have a footprint.
    #[export(range = (0.0, 10.0, 0.05, or_greater, suffix = "m"))]
    footprint: f32,
    /// How much items cluster, from 0 (an even spread) to 1 (patches with gaps between them).
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Rule::default().clustering)]
    clustering: f32,
    /// The steepest slope that items are placed on, in radians.
    #[export(range = (0.0, 90.0, 0.5, radians_as_degrees))]
    #[init(val = Rule::default().max_slope)]
    max_slope: f32,
    /// The minimum height of the ground above the water, in metres. A negative value allows items in the water.
    #[export(range = (-10.0, 200.0, 0.1, or_less, or_greater, suffix = "m"))]
    #[init(val = Rule::default().min_above_water)]
    min_above_water: f32,
    /// The maximum height of the ground above the water, in metres.
    #[export(range = (-10.0, 10_000.0, 0.1, or_less, suffix = "m"))]
    #[init(val = Rule::default().max_above_water)]
    max_above_water: f32,
    /// The fraction of candidate positions that get an item in meadow.
    #[export_group(name = "Biomes")]
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Rule::default().in_meadow)]
    in_meadow: f32,
    /// The fraction of candidate positions that get an item in forest.
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Rule::default().in_forest)]
    in_forest: f32,
    /// The fraction of candidate positions that get an item in steppe.
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Rule::default().in_steppe)]
    in_steppe: f32,
    /// The fraction of candidate positions that get an item in wetland.
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Rule::default().in_wetland)]
    in_wetland: f32,
    /// The fraction of candidate positions that get an item in highland.
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Rule::default().in_highland)]
    in_highland: f32,
    /// Your own scene, such as an imported glTF file, with its origin at its base. All its meshes, materials, levels of detail and
    /// collision shapes are used. Its scripts and other nodes are not; see `near_scene`.
    #[export_group(name = "Look")]
    #[export]
    scene: Option<Gd<PackedScene>>,
    /// How much the wind bends `scene`: 0 for a rock, and about 1 for a tree.
    #[export(range = (0.0, 4.0, 0.01))]
    #[var(set)]
    sway: f32,
    /// The built-in model to use if `scene` and `mesh` are empty, as one of the `MODEL_` constants.
    #[export(enum = (Broadleaf, Conifer, Shrub, Flower, Rock))]
    #[var(set)]
    #[init(val = Rule::default().model as i64)]
    model: i64,
    /// The colour of the leaves, petals or stone of the built-in models. Each patch is a blend of this and
    /// `second_color`.
    #[export(color_no_alpha)]
    #[init(val = to_colour(Rule::default().colours[0]))]
    color: Color,
    /// The colour that is blended with `color`.
    #[export(color_no_alpha)]
    #[init(val = to_colour(Rule::default().colours[1]))]
    second_color: Color,
    /// Replaces the texture on the foliage cards of the built-in models. The colours tint it, and the cards take its
    /// aspect ratio.
    #[export]
    leaf_texture: Option<Gd<Texture2D>>,
    /// Your own mesh, with its origin at its base. In a shader, `INSTANCE_CUSTOM.x` is the colour blend, and `.y` is a
    /// random number.
    #[export]
    mesh: Option<Gd<Mesh>>,
    /// A level-of-detail mesh that replaces `mesh` beyond about 100 m.
    #[export]
    far_mesh: Option<Gd<Mesh>>,
    /// The scale of the smallest items. Small items are more common than large ones.
    #[export(range = (0.01, 10.0, 0.01, or_greater))]
    #[init(val = Rule::default().min_scale)]
    min_scale: f32,
    /// The scale of the largest items.
    #[export(range = (0.01, 10.0, 0.01, or_greater))]
    #[init(val = Rule::default().max_scale)]
    max_scale: f32,
    /// How far items tilt with the slope, from 0 (upright) to 1 (perpendicular to the ground).
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Rule::default().lean)]
    lean: f32,
    /// How far from the camera items are drawn, in metres. It is limited to 500 times `spacing`.
    #[export(range = (1.0, 8192.0, 1.0, exp, suffix = "m"))]
    #[init(val = Rule::default().view_distance)]
    view_distance: f32,
    /// The items' collision shape, as one of the `COLLISION_` constants. A `scene` that has shapes uses those, unless this is
    /// `COLLISION_NONE`.
    #[export_group(name = "Collision")]
    #[export(enum = (None, Trunk, Hull))]
    #[var(set)]
    #[init(val = Rule::default().solidity as i64)]
    collision: i64,
    /// The radius of `COLLISION_TRUNK` at a scale of 1, in metres.
    #[export(range = (0.01, 10.0, 0.01, suffix = "m"))]
    #[init(val = Rule::default().trunk_radius)]
    trunk_radius: f32,
    /// A scene that takes an item's place while a node in the `player` group is near. Its metadata `scatter_item` is the item's
    /// id. Freeing it removes the item.
    #[export_group(name = "Near", prefix = "near_")]
    #[export]
    near_scene: Option<Gd<PackedScene>>,
    /// How near a player must be for an item to become `near_scene`, in metres.
    #[export(range = (1.0, 100.0, 0.5, suffix = "m"))]
    #[var(set)]
    #[init(val = 12.0)]
    near_distance: f32,
    base: Base<Resource>,
}

shared_fields!(LoamScatterRule, Rule: variation, spacing, footprint, clustering, max_slope, min_above_water, max_above_water,
    in_meadow, in_forest, in_steppe, in_wetland, in_highland, min_scale, max_scale, lean, view_distance, trunk_radius);

fn to_colour(rgb: Vec3) -> Color {
    Color::from_rgb(rgb.x, rgb.y, rgb.z)
}

#[godot_api]
impl LoamScatterRule {
    /// No preset. Setting it changes nothing.
    #[constant]
    const PRESET_CUSTOM: i32 = 0;
    /// Broadleaf trees: woods in low forest, and single trees in the open.
    #[constant]
    const PRESET_TREES: i32 = 1;
    /// Conifers, in forest on the hills.
    #[constant]
    const PRESET_CONIFERS: i32 = 2;
    /// Thickets, mostly in forest and wetland.
    #[constant]
    const PRESET_SHRUBS: i32 = 3;
    /// Patches of flowers, mostly in meadow.
    #[constant]
    const PRESET_FLOWERS: i32 = 4;
    /// Boulders, mostly in highland.
    #[constant]
    const PRESET_ROCKS: i32 = 5;
    /// A round tree, about 10 m tall.
    #[constant]
    const MODEL_BROADLEAF: i32 = Model::Broadleaf as i32;
    /// A pointed tree, about 15 m tall.
    #[constant]
    const MODEL_CONIFER: i32 = Model::Conifer as i32;
    /// A bush, about 2 m tall.
    #[constant]
    const MODEL_SHRUB: i32 = Model::Shrub as i32;
    /// Three flowers.
    #[constant]
    const MODEL_FLOWER: i32 = Model::Flower as i32;
    /// A boulder, about 2 m across.
    #[constant]
    const MODEL_ROCK: i32 = Model::Rock as i32;
    /// No collision.
    #[constant]
    const COLLISION_NONE: i32 = Solidity::None as i32;
    /// A cylinder of `trunk_radius`, as tall as the mesh.
    #[constant]
    const COLLISION_TRUNK: i32 = Solidity::Trunk as i32;
    /// The convex hull of the mesh.
    #[constant]
    const COLLISION_HULL: i32 = Solidity::Hull as i32;

    #[func]
    fn get_preset(&self) -> i64 {
        Rule::presets()
            .iter()
            .position(|preset| *preset == self.to_core())
            .map_or(0, |index| index as i64 + 1)
    }

    #[func]
    fn set_preset(&mut self, preset: i64) {
        let choices = [[self.to_core()].as_slice(), &Rule::presets()].concat();
        choose("LoamScatterRule.preset", &choices, preset).inspect(|rule| self.write(rule));
    }

    #[func]
    fn set_sway(&mut self, sway: f32) {
        assign("LoamScatterRule.sway", &mut self.sway, sway, 0.0..=100.0);
    }

    #[func]
    fn set_near_distance(&mut self, metres: f32) {
        assign("LoamScatterRule.near_distance", &mut self.near_distance, metres, 0.5..=100.0);
    }

    #[func]
    fn set_model(&mut self, model: i64) {
        assign("LoamScatterRule.model", &mut self.model, model, 0..=MODELS.len() as i64 - 1);
    }

    #[func]
    fn set_collision(&mut self, collision: i64) {
        assign("LoamScatterRule.collision", &mut self.collision, collision, 0..=SOLIDITIES.len() as i64 - 1);
    }

    /// Internal: called by the inspector, so that undoing a preset restores every value.
    #[func]
    fn _get_linked_undo_properties(&self, property: GString, _value: Variant) -> PackedStringArray {
        linked_to_preset(&self.base(), &property)
    }
}

impl LoamScatterRule {
    pub(in crate::nodes::terrain) fn of(rule: &Rule) -> Gd<Self> {
        let mut resource = Self::new_gd();
        resource.bind_mut().write(rule);
        resource
    }

    fn write(&mut self, rule: &Rule) {
        self.write_fields(rule);
        (self.model, self.collision) = (rule.model as i64, rule.solidity as i64);
        [self.color, self.second_color] = rule.colours.map(to_colour);
    }

    fn to_core(&self) -> Rule {
        Rule {
            model: MODELS[self.model as usize],
            solidity: SOLIDITIES[self.collision as usize],
            colours: [self.color, self.second_color].map(|colour| Vec3::new(colour.r, colour.g, colour.b)),
            ..self.read_fields()
        }
    }

    pub(super) fn to_entry(&self) -> Entry {
        let art = Art {
            scene: self.scene.clone(),
            sway: self.sway,
            mesh: self.mesh.clone(),
            far_mesh: self.far_mesh.clone(),
            leaf_texture: self.leaf_texture.clone(),
        };
        let near = self.near_scene.clone().map(|scene| NearScene { scene, distance: self.near_distance });
        let is_exclusive = self.footprint > 0.0 || self.scene.is_some();
        Entry { rule: Rule { is_exclusive, ..self.to_core() }, art, near, placement: None }
    }
}
