use godot::prelude::*;
use loam_core::structures::dungeon::{Plan, Settings};

use super::LoamDungeonPlan;
use crate::support::convert::{retyped, retyped_entries, to_strings};
use crate::support::report::or_report;

fn pair([least, most]: [f32; 2]) -> Vector2 {
    Vector2::new(least, most)
}

/// Generates dungeon plans from seeds: with several floors, locks and keys, materials by tag, and rooms that you drew.
///
/// Rooms get the tags `start`, `goal`, `main_path`, `dead_end`, `stairs` and `key`. Doorways get `entrance`, `main_path` and
/// `locked`. Room 0 is the start, and every plan can be solved.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamDungeonSettings {
    /// The number of rooms on all floors together, up to 50,000. Each of `drawn_rooms` counts as one.
    #[export(range = (1.0, 200.0, 1.0, or_greater))]
    #[init(val = Settings::default().room_count)]
    room_count: i64,
    /// The fraction of other neighbouring rooms that are also connected. No loop leads round a lock.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Settings::default().loops)]
    loops: f32,
    /// The number of floors, up to 100.
    #[export(range = (1.0, 10.0, 1.0, or_greater))]
    #[init(val = Settings::default().floors)]
    floors: i64,
    /// If true, each floor is below the last. Otherwise it is above.
    #[export]
    descends: bool,
    /// If true, ramps join the floors in place of stairs. A plain `CharacterBody3D` needs them.
    #[export]
    use_ramps: bool,
    /// The item that opens each lock, in the order in which the locks are met. There is one lock for each name.
    #[export]
    keys: PackedStringArray,
    /// The least and the most that a room measures along each side, in metres. A room with stairs is as large as they need.
    #[export_group(name = "Rooms")]
    #[export]
    #[var(hint = RANGE, hint_string = "2,100,0.5,suffix:m")]
    #[init(val = pair(Settings::default().room_size))]
    room_size: Vector2,
    /// The least and the most height of a room, in metres. Floors are 1 m farther apart than the most.
    #[export]
    #[var(hint = RANGE, hint_string = "2.5,30,0.5,suffix:m")]
    #[init(val = pair(Settings::default().room_height))]
    room_height: Vector2,
    /// The chance that a room of 7 m or more has four pillars.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Settings::default().pillar_chance)]
    pillar_chance: f32,
    /// The chance that a room of 5 m or more has a pit. It is 0.75 m deep, so a default character can jump out.
    #[export(range = (0.0, 1.0, 0.01))]
    pit_chance: f32,
    /// Your own tags, each with the chance that a room has it.
    #[export]
    random_tags: Dictionary<GString, f32>,
    /// The material name of the walls, by tag. A room takes the first entry whose tag it has, or else the one with an empty tag.
    #[export]
    wall_materials: Dictionary<GString, GString>,
    /// The same for floors.
    #[export]
    floor_materials: Dictionary<GString, GString>,
    /// Small plans that each appear once. Corridors join their entrances. One with a room tagged `goal` is the goal.
    #[export]
    drawn_rooms: Array<Option<Gd<LoamDungeonPlan>>>,
    /// The width of corridors and doorways, in metres.
    #[export_group(name = "Corridors", prefix = "corridor_")]
    #[export(range = (1.0, 20.0, 0.5, suffix = "m"))]
    #[init(val = Settings::default().corridor_width)]
    corridor_width: f32,
    /// The height of corridors and doorways, in metres.
    #[export(range = (2.0, 30.0, 0.05, suffix = "m"))]
    #[init(val = Settings::default().corridor_height)]
    corridor_height: f32,
    /// The length of the shortest corridor, in metres. At 0.5, rooms may share a wall.
    #[export(range = (0.5, 50.0, 0.5, suffix = "m"))]
    #[init(val = Settings::default().corridor_length)]
    corridor_length: f32,
}

#[godot_api]
impl IResource for LoamDungeonSettings {
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        match property.to_string().as_str() {
            "random_tags" => retyped_entries(&value).map(|it| self.random_tags = it).is_some(),
            "wall_materials" => retyped_entries(&value).map(|it| self.wall_materials = it).is_some(),
            "floor_materials" => retyped_entries(&value).map(|it| self.floor_materials = it).is_some(),
            "drawn_rooms" => retyped(&value).map(|it| self.drawn_rooms = it).is_some(),
            _ => false,
        }
    }
}

#[godot_api]
impl LoamDungeonSettings {
    /// Returns the plan for a seed. Its entrance is at the origin, entered from +Z. If the settings cannot be met, it logs an
    /// error that names the setting, and returns `null`.
    #[func]
    fn generate(&self, seed: i64) -> Option<Gd<LoamDungeonPlan>> {
        or_report("LoamDungeonSettings", self.to_core().generate(seed)).map(LoamDungeonPlan::generated)
    }
}

impl LoamDungeonSettings {
    fn to_core(&self) -> Settings {
        let names = |list: &Dictionary<GString, GString>| {
            list.iter_shared().map(|(tag, name)| (tag.to_string(), name.to_string())).collect()
        };
        let read = |plan: Option<Gd<LoamDungeonPlan>>| {
            plan.map_or_else(Plan::default, |it| Plan::clone(&it.bind().to_core()))
        };
        Settings {
            room_count: self.room_count,
            loops: self.loops,
            floors: self.floors,
            descends: self.descends,
            use_ramps: self.use_ramps,
            room_size: self.room_size.to_array(),
            room_height: self.room_height.to_array(),
            corridor_width: self.corridor_width,
            corridor_height: self.corridor_height,
            corridor_length: self.corridor_length,
            pillar_chance: self.pillar_chance,
            pit_chance: self.pit_chance,
            keys: to_strings(&self.keys),
            random_tags: self
                .random_tags
                .iter_shared()
                .map(|(tag, chance)| (tag.to_string(), chance))
                .collect(),
            wall_materials: names(&self.wall_materials),
            floor_materials: names(&self.floor_materials),
            drawn_rooms: self.drawn_rooms.iter_shared().map(read).collect(),
        }
    }
}
