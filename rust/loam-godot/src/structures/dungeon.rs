use std::sync::Arc;

use godot::classes::file_access::ModeFlags;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, FileAccess};
use godot::global::{Error, error_string};
use godot::prelude::*;
use loam_core::structures::dungeon::{self, Level, MAX_PLAN_BYTES, Plan, PlanError};

use super::plan::LoamDungeonPlan;
use super::standing::{Placement, Standing};
use crate::runtime::{Subscription, World, jobs};

/// A level built from a floor plan: floors, walls, roofs and ramps, drawn and solid.
///
/// Edit the JSON of `plan` in the inspector, or call `load_plan()`. A scene stores the plan and none of the
/// geometry. To stand it on terrain, add a `LoamTerrainPad3D` child.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamDungeon3D {
    /// What it builds. A plan with mistakes leaves the level that stands; see `get_plan_errors()`.
    #[export]
    #[var(set, usage_flags = [DEFAULT, EDITOR_INSTANTIATE_OBJECT])]
    plan: Option<Gd<LoamDungeonPlan>>,
    /// Pick a JSON file here to copy it into `plan`, as `load_plan()` does. The path is not kept.
    #[var(get = _get_import_plan, set = _set_import_plan, hint = FILE, hint_string = "*.json", usage_flags = [EDITOR])]
    import_plan: PhantomVar<GString>,
    /// The physics layers that the level is on.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_layer: u32,

    errors: PackedStringArray,
    level: Arc<Level>,
    plan_changed: Option<Subscription>,
    standing: Option<Standing>,
    world: Option<World>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamDungeon3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                self.base_mut().set_notify_transform(true);
                self.world = World::of(&self.base());
                self.raise();
            }
            Node3DNotification::EXIT_WORLD => (self.standing, self.world) = (None, None),
            Node3DNotification::TRANSFORM_CHANGED | Node3DNotification::VISIBILITY_CHANGED => self.place(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut warnings = self.errors.clone();
        if self.plan.is_none() {
            warnings.push("There is nothing to build. Make a new Plan, or pick a JSON file in Import Plan.");
        }
        warnings
    }
}

#[godot_api]
impl LoamDungeon3D {
    /// Reads a format 1 JSON file into a new `plan` and builds it. On failure nothing changes but
    /// `get_plan_errors()`.
    #[func]
    fn load_plan(&mut self, path: GString) -> Error {
        let bytes = match read_plan_file(&path) {
            Ok(bytes) => bytes,
            Err(error) => {
                let reason = error_string(error.ord().into()).to_lower();
                self.set_errors(&path, vec![format!("cannot read the plan '{path}': {reason}.")]);
                return error;
            }
        };
        let text = Plan::decode(bytes.as_slice());
        if !self.build(&path, text.clone()) {
            return Error::ERR_PARSE_ERROR;
        }
        let mut plan = LoamDungeonPlan::new_gd();
        plan.bind_mut().set_json(text.unwrap_or_default().into());
        self.adopt(Some(plan));
        Error::OK
    }

    /// What was wrong with the plan that was last loaded, set or edited. Empty if it was built.
    #[func]
    fn get_plan_errors(&self) -> PackedStringArray {
        self.errors.clone()
    }

    /// The boxes that the level collides as. Ramps are not counted.
    #[func]
    fn get_box_count(&self) -> i64 {
        self.level.box_count() as i64
    }

    /// The triangles that the level is drawn with.
    #[func]
    fn get_triangle_count(&self) -> i64 {
        self.level.triangle_count() as i64
    }

    #[func]
    fn set_plan(&mut self, plan: Option<Gd<LoamDungeonPlan>>) {
        self.adopt(plan);
        self.rebuild();
    }

    #[func]
    fn _get_import_plan(&self) -> GString {
        GString::new()
    }

    #[func]
    fn _set_import_plan(&mut self, path: GString) {
        if !path.is_empty() {
            self.load_plan(path);
        }
    }

    #[func]
    fn set_collision_layer(&mut self, layer: u32) {
        self.collision_layer = layer;
        self.place();
    }

    #[func(rename = _rebuild)]
    fn rebuild(&mut self) {
        let name = GString::from(&self.base().get_name());
        if let Some(json) = self.plan.as_ref().map(|plan| plan.bind().get_json().to_string()) {
            self.build(&name, Ok(&json));
        } else {
            self.set_level(Level::default());
        }
    }
}

/// Stops one byte past the limit, which is enough for the parser to refuse the file.
fn read_plan_file(path: &GString) -> Result<PackedByteArray, Error> {
    let mut file = FileAccess::open(path, ModeFlags::READ).ok_or_else(FileAccess::get_open_error)?;
    let length = file.get_length().min(MAX_PLAN_BYTES as u64 + 1);
    Ok(file.get_buffer(length as i64))
}

impl LoamDungeon3D {
    fn adopt(&mut self, plan: Option<Gd<LoamDungeonPlan>>) {
        self.plan_changed = None;
        let rebuild = self.base().callable("_rebuild");
        self.plan_changed = plan.as_ref().map(|plan| Subscription::to(plan, "changed", rebuild));
        self.plan = plan;
    }

    /// Says whether it worked. `source` is how the log refers to the plan.
    fn build(&mut self, source: &GString, text: Result<&str, PlanError>) -> bool {
        let plan = text.and_then(Plan::parse).map_err(|error| vec![error]);
        match plan.and_then(|plan| jobs::pool().install(|| dungeon::build(&plan))) {
            Ok(level) => self.set_level(level),
            Err(errors) => self.set_errors(source, errors.iter().map(PlanError::to_string).collect()),
        }
        self.errors.is_empty()
    }

    fn set_level(&mut self, level: Level) {
        self.level = Arc::new(level);
        self.errors.clear();
        self.raise();
        self.base_mut().update_configuration_warnings();
    }

    fn set_errors(&mut self, source: &GString, errors: Vec<String>) {
        self.errors = errors.iter().map(|error| GString::from(&format!("Dungeon: {error}"))).collect();
        // The editor shows them on the node, and would otherwise log each keystroke in a plan.
        if !Engine::singleton().is_editor_hint() {
            godot_error!("Dungeon ({source}): {}", errors.join("\n"));
        }
        self.base_mut().update_configuration_warnings();
    }

    fn placement(&self) -> Placement {
        let node = self.base();
        Placement {
            transform: node.get_global_transform(),
            layer: self.collision_layer,
            visible: node.is_visible_in_tree(),
        }
    }

    fn raise(&mut self) {
        let owner = self.base().instance_id();
        self.standing =
            self.world.as_ref().map(|world| Standing::new(&self.level, world, owner, self.placement()));
    }

    fn place(&mut self) {
        let placement = self.standing.is_some().then(|| self.placement());
        if let (Some(standing), Some(placement)) = (&mut self.standing, placement) {
            standing.place(&self.level, placement);
        }
    }
}
