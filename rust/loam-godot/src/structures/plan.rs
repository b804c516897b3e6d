use godot::prelude::*;
use loam_core::structures::dungeon::STARTER_PLAN;

/// A floor plan for `LoamDungeon3D`. A new one holds a single room with a way in.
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
