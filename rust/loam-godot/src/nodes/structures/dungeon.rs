use std::sync::Arc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Material};
use godot::global::Error;
use godot::init::is_main_thread;
use godot::prelude::*;
use loam_core::structures::Level;
use loam_core::structures::dungeon::{self, MAX_PLAN_BYTES, Plan, PlanError};

use super::building::Building;
use super::plan::{LoamDungeonPlan, Revision};
use crate::support::{Cameras, NodeList, jobs, read_file};

/// Builds a level from a floor plan: floors, walls, roofs and ramps, with meshes and collision.
///
/// Draw and drag rooms in the viewport, or call `load_plan()`. The scene stores only the plan, and no geometry. To
/// place the dungeon on terrain, add a `LoamTerrainPad3D` child.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamDungeon3D {
    /// The floor plan to build. If it is invalid, the previous level stays; see `get_plan_errors()`.
    #[export]
    #[var(set, usage_flags = [DEFAULT, EDITOR_INSTANTIATE_OBJECT])]
    plan: Option<Gd<LoamDungeonPlan>>,
    /// Pick a JSON file here to copy it into `plan`, as `load_plan()` does. The path is not kept.
    #[var(get = _get_import_plan, set = _set_import_plan, hint = FILE, hint_string = "*.json", usage_flags = [EDITOR])]
    import_plan: PhantomVar<GString>,
    /// Your own materials, by the names that the plan uses. Ceilings and roofs are `roof`, ramps are `grate`, and the band
    /// over a doorway is `hazard`. One UV unit is a metre.
    #[export]
    materials: Dictionary<GString, Option<Gd<Material>>>,
    /// The physics layers that the level is on.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(flags_3d_physics)]
    #[var(get, set)]
    collision_layer: PhantomVar<u32>,

    errors: PackedStringArray,
    /// The plan as it was when it was last tried, and the hash of the materials that are in use.
    tried: Option<(Revision, Arc<Plan>)>,
    dressed: u32,
    building: Building,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamDungeon3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if NodeList::follow(what, || self.to_gd()).is_some() {
            self.refresh();
        }
        if Building::follows(what) {
            self.building.follow(&mut self.to_gd().upcast(), what);
        }
    }

    /// Takes a plain dictionary for the typed one, as Godot's own classes do.
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let entry = |(name, material): (Variant, Variant)| {
            Some((name.try_to_relaxed::<GString>().ok()?, material.try_to::<Option<Gd<Material>>>().ok()?))
        };
        let entries =
            || value.try_to::<VarDictionary>().ok()?.iter_shared().map(entry).collect::<Option<Vec<_>>>();
        let Some(entries) = (property == "materials").then(entries).flatten() else { return false };
        self.materials = Dictionary::new();
        entries.iter().for_each(|(name, material)| self.materials.set(name, material.as_ref()));
        true
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut warnings = self.errors.clone();
        if self.plan.is_none() {
            warnings.push("There is nothing to build. Draw a room, or pick a JSON file in Import Plan.");
        }
        warnings
    }
}

#[godot_api]
impl LoamDungeon3D {
    /// Loads a format 1 JSON file into a new `plan`, and builds it. On failure, only `get_plan_errors()` changes.
    #[func]
    fn load_plan(&mut self, path: GString) -> Error {
        self.refresh();
        let bytes = match read_file(&path, "plan", MAX_PLAN_BYTES) {
            Ok(bytes) => bytes,
            Err((error, reason)) => {
                self.set_errors(&path, &[reason]);
                return error;
            }
        };
        let plan = Plan::decode(bytes.as_slice()).and_then(Plan::parse).map_err(|error| vec![error]);
        match plan.and_then(|plan| Ok((jobs::pool().install(|| dungeon::build(&plan))?, Arc::new(plan)))) {
            Ok((level, data)) => {
                let plan = LoamDungeonPlan::of(data.clone());
                self.tried = Some((plan.bind().revision(), data));
                self.plan = Some(plan);
                self.errors.clear();
                self.show(level.into());
                Error::OK
            }
            Err(errors) => {
                self.set_errors(&path, &errors);
                Error::ERR_PARSE_ERROR
            }
        }
    }

    /// Returns the errors in the plan that was last loaded, set or edited.
    #[func]
    fn get_plan_errors(&mut self) -> PackedStringArray {
        self.refresh();
        self.errors.clone()
    }

    /// Returns the number of collision boxes in the level. Ramps are not counted.
    #[func]
    fn get_box_count(&mut self) -> i64 {
        self.building().level().box_count() as i64
    }

    /// Returns the number of triangles in the level's meshes.
    #[func]
    fn get_triangle_count(&mut self) -> i64 {
        self.building().level().triangle_count() as i64
    }

    /// Returns a copy made of ordinary nodes, with lightmap UVs. The copy has no parent, so add it to the tree or free
    /// it.
    #[func]
    fn bake_to_nodes(&mut self) -> Gd<Node3D> {
        let node = self.to_gd();
        self.building().bake(&node)
    }

    #[func]
    fn set_plan(&mut self, mut plan: Option<Gd<LoamDungeonPlan>>) {
        if Engine::singleton().is_editor_hint() {
            plan.iter_mut().for_each(|plan| plan.bind_mut().add_starter_room());
        }
        (self.plan, self.tried) = (plan, None);
        self.errors.clear();
        // A script may have yet to fill in one that is empty, or whose dungeon is outside the tree. A loading thread's is whole.
        match self.plan.as_ref().map(|plan| plan.bind().is_empty()) {
            None => self.show(Arc::default()),
            Some(false) if self.base().is_inside_tree() || !is_main_thread() => self.refresh(),
            Some(_) => {}
        }
    }

    #[func]
    fn get_collision_layer(&self) -> u32 {
        self.building.layer()
    }

    #[func]
    fn set_collision_layer(&mut self, layer: u32) {
        let node = self.to_gd();
        self.building.set_layer(&node, layer);
    }

    /// Internal: the editor hides the roof while the node is selected.
    #[func]
    fn _set_roofless(&mut self, is_roofless: bool) {
        self.building.cut_away = is_roofless.then_some("roof");
        self.show(self.building.level().clone());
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

    /// Internal: called by the inspector, so that undoing an import restores the plan.
    #[func]
    fn _get_linked_undo_properties(&self, property: GString, _value: Variant) -> PackedStringArray {
        (property == "import_plan").then(|| "plan".into()).into_iter().collect()
    }
}

impl LoamDungeon3D {
    /// Up to date.
    pub(super) fn building(&mut self) -> &Building {
        self.refresh();
        &self.building
    }

    pub(super) fn tried_plan(&self) -> Option<Plan> {
        self.tried.as_ref().map(|(_, plan)| Plan::clone(plan))
    }

    pub(super) fn refresh(&mut self) {
        if let Some(plan) = self.edited_plan() {
            let (level, errors): (_, Vec<PlanError>) = match jobs::pool().install(|| dungeon::draft(&plan)) {
                Ok((level, strays)) => (Some(level), strays),
                Err(errors) => (None, errors),
            };
            self.set_errors(&GString::from(&self.base().get_name()), &errors);
            level.into_iter().for_each(|level| self.show(level.into()));
        }
        if self.dressed != self.materials.hash_u32() {
            self.show(self.building.level().clone());
        }
    }

    pub(super) fn follow_occlusion(&mut self, cameras: &Cameras) {
        let node = self.to_gd();
        self.building.follow_occlusion(&node, cameras);
    }

    /// The plan, if it is not the one that was last tried.
    fn edited_plan(&mut self) -> Option<Arc<Plan>> {
        let resource = self.plan.as_ref()?.bind();
        let revision = resource.revision();
        if self.tried.as_ref().is_some_and(|tried| tried.0 == revision) {
            return None;
        }
        let plan = resource.to_core();
        self.tried.replace((revision, plan.clone())).is_none_or(|tried| tried.1 != plan).then_some(plan)
    }

    fn show(&mut self, level: Arc<Level>) {
        let materials =
            level.materials.iter().map(|name| self.materials.get(name.as_str()).flatten()).collect();
        self.dressed = self.materials.hash_u32();
        self.building.set(&mut self.to_gd().upcast(), level, materials);
    }

    /// `source` is how the log refers to the plan.
    fn set_errors(&mut self, source: &GString, errors: &[impl ToString]) {
        let errors: Vec<_> = errors.iter().map(ToString::to_string).collect();
        self.errors = errors.iter().map(|error| GString::from(&format!("Dungeon: {error}"))).collect();
        // The editor shows them on the node, and would otherwise log each step of a drag.
        if !errors.is_empty() && !Engine::singleton().is_editor_hint() {
            godot_error!("Dungeon ({source}): {}", errors.join("\n"));
        }
        self.base_mut().update_configuration_warnings();
        self.base_mut().update_gizmos();
    }
}
