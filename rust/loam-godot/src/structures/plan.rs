use godot::prelude::*;
use loam_core::structures::dungeon::STARTER_PLAN;

/// A floor plan for `LoamDungeon3D`. A new one holds a single room with a way in.
///
/// The plan is JSON, in metres, on a grid of `cell_size` (0.5). Leave one cell between two rooms for their wall.
///
/// - `rooms`: `x` and `z` (two edges each), `name`, `floor` (0), `height` (3), `wall_material` and
///   `floor_material` (concrete, paint, tile, rust, grate, hazard or roof).
/// - `doorways`: `x`, `z`, `floor` (0), `height` (2.5), and `opens` (+x, -x, +z or -z) for a way in from outside.
/// - `ramps`: `x`, `z`, `from` (0), `to`, and `rises` (+x, -x, +z or -z).
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamDungeonPlan {
    /// The plan, as format 1 JSON. Every dungeon that uses it is rebuilt when it changes.
    #[export(multiline)]
    #[var(pub, set)]
    #[init(val = STARTER_PLAN.into())]
    json: GString,
    base: Base<Resource>,
}

#[godot_api]
impl LoamDungeonPlan {
    #[func]
    pub fn set_json(&mut self, json: GString) {
        self.json = json;
        self.base_mut().emit_changed();
    }
}
