//! `LoamDungeon3D`, and the rebuilding of its level after an edit.

mod built;
mod furnishings;
mod kit;
mod look;
mod modules;
mod occupants;
mod queries;
mod rule;
mod saving;

use std::sync::Arc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Material};
use godot::global::Error;
use godot::init::is_main_thread;
use godot::prelude::*;
use loam_core::gameplay::ai::PLAYERS;
use loam_core::save::hash_of;
use loam_core::structures::Level;
use loam_core::structures::dungeon::{DungeonBuilder, Look, MAX_PLAN_BYTES, Plan};

use self::built::Built;
use self::furnishings::Furnishings;
use self::kit::LoamDungeonKit;
use self::look::Appearance;
use self::occupants::Occupants;
pub use self::occupants::track_bodies;
use self::rule::LoamDungeonFurnishing;
use super::building::Building;
use super::plan::{LoamDungeonPlan, Origin, Revision};
use crate::support::convert::{OptionalNode, retyped, retyped_entries};
use crate::support::report::assign;
use crate::support::{Cameras, NodeList, jobs, read_file};

/// Furnishes each dungeon and follows its cutaway's target. This runs scripts, so nothing may be borrowed.
pub fn update() {
    furnish();
    NodeList::<LoamDungeon3D>::all().for_each(|mut it| it.bind_mut().follow_look());
}

/// Brings the furnishings alone up to date. It must not run in a physics callback.
pub fn furnish() {
    NodeList::<LoamDungeon3D>::all().for_each(|mut it| _ = furnishings::update(&mut it));
    furnishings::disable_retired();
}

/// Builds a level from a floor plan: floors, walls, roofs and stairs, with meshes and collision. It furnishes the rooms with your
/// scenes, and answers questions about them.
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
    /// Modular meshes to draw walls, floors and doorways with. A room takes the first kit that suits it.
    #[export]
    kits: Array<Option<Gd<LoamDungeonKit>>>,
    /// The rules that put your scenes in rooms and doorways. Locks and keys in the plan need none.
    #[export]
    furnishing_rules: Array<Option<Gd<LoamDungeonFurnishing>>>,
    /// Gives the same plan other furnishings. Each generated plan has its own already.
    #[export]
    furnishing_seed: i64,
    /// The members of this group explore the rooms that they enter.
    #[export]
    #[init(val = PLAYERS.into())]
    player_group: StringName,
    /// If true, roofs and upper floors are hidden while the target is inside, for a top-down camera. Collision does not change.
    #[export_group(name = "Cutaway", prefix = "cutaway_")]
    #[export]
    cutaway_enabled: bool,
    /// The node whose floor is shown. If empty, it is the first member of `player_group`.
    #[export]
    #[var(get, set)]
    cutaway_target: PhantomVar<Option<Gd<Node3D>>>,
    /// The height at which the walls of that floor are cut off, in metres.
    #[export(range = (0.1, 10.0, 0.05, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 2.0)]
    cutaway_height: f32,
    /// The physics layers that the level is on.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(flags_3d_physics)]
    #[var(get, set)]
    collision_layer: PhantomVar<u32>,

    errors: PackedStringArray,
    /// The plan as it was when it was last tried, and the hash of the materials that are in use.
    tried: Option<(Revision, Arc<Plan>)>,
    dressed: u32,
    builder: DungeonBuilder,
    /// The plan that stands, and where `plan` came from, once that has been built.
    built: Option<Built>,
    #[init(val = OptionalNode::NULL)]
    target: OptionalNode,
    appearance: Appearance,
    furnished: Furnishings,
    occupants: Occupants,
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
            self.follow_modules();
        }
    }

    /// Takes a plain array or dictionary for a typed one, as Godot's own classes do.
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        match property.to_string().as_str() {
            "materials" => retyped_entries(&value).map(|it| self.materials = it).is_some(),
            "kits" => retyped(&value).map(|it| self.kits = it).is_some(),
            "furnishing_rules" => retyped(&value).map(|it| self.furnishing_rules = it).is_some(),
            _ => false,
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut warnings = self.errors.clone();
        warnings.extend(self.furnished.faults().iter().chain(self.appearance.faults()).map(GString::from));
        if self.plan.is_none() {
            warnings.push("There is nothing to build. Draw a room, or pick a JSON file in Import Plan.");
        }
        warnings
    }
}

#[godot_api]
impl LoamDungeon3D {
    /// Emitted when a character or a rigid body enters a room. A doorway is in no room.
    #[signal]
    fn body_entered_room(body: Gd<Node3D>, room: i64);
    /// Emitted when it leaves the room, or the scene tree. A body that has been freed is not reported.
    #[signal]
    fn body_exited_room(body: Gd<Node3D>, room: i64);
    /// Emitted when a member of `player_group` enters a room that was not explored.
    #[signal]
    fn room_explored(room: i64);
    /// Emitted when furnishings have been added or removed: after a change to the plan or the rules, and after a load that
    /// brings another plan.
    #[signal]
    fn furnished();

    /// Loads a JSON file into a new `plan`, and builds it. On failure, only `get_plan_errors()` changes.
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
        let mut builder = DungeonBuilder::default();
        let built = plan.and_then(|plan| {
            Ok((jobs::pool().install(|| builder.draft(&plan, &Look::default()))?, Arc::new(plan)))
        });
        match built.and_then(
            |((level, strays), plan)| if strays.is_empty() { Ok((level, plan)) } else { Err(strays) },
        ) {
            Ok((level, data)) => {
                let plan = LoamDungeonPlan::of(
                    data.clone(),
                    Origin { identity: hash_of(path.to_string()), is_generated: false },
                );
                self.tried = Some((plan.bind().revision(), data.clone()));
                (self.plan, self.builder) = (Some(plan), builder);
                self.errors.clear();
                self.stand(level, Some(data));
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

    /// Returns the number of collision boxes in the level. Each step of a stair is one, and ramps are not counted.
    #[func]
    fn get_box_count(&mut self) -> i64 {
        self.building().level().box_count() as i64
    }

    /// Returns the number of triangles in the level's meshes, before any cutaway or kit.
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
            None => self.stand(Level::default(), None),
            Some(false) if self.base().is_inside_tree() || !is_main_thread() => self.refresh(),
            Some(_) => {}
        }
    }

    #[func]
    fn get_cutaway_target(&self) -> Option<Gd<Node3D>> {
        self.target.to_godot()
    }

    #[func]
    fn set_cutaway_target(&mut self, target: Option<Gd<Node3D>>) {
        self.target = target.as_ref().map_or(OptionalNode::NULL, OptionalNode::of);
    }

    #[func]
    fn set_cutaway_height(&mut self, metres: f32) {
        assign("LoamDungeon3D.cutaway_height", &mut self.cutaway_height, metres, 0.1..=1000.0);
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
        self.building.palette.hidden = is_roofless.then_some("roof");
        self.building.show_again(&mut self.to_gd().upcast());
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
        if self.dressed != self.materials.hash_u32() {
            self.dressed = self.materials.hash_u32();
            self.building.palette.own = self
                .materials
                .iter_shared()
                .filter_map(|(name, own)| Some((name.to_string(), own?)))
                .collect();
            self.building.show_again(&mut self.to_gd().upcast());
        }
        if let Some(plan) = self.edited_plan() {
            let builder = &mut self.builder;
            let (level, errors) = match jobs::pool().install(|| builder.draft(&plan, &Look::default())) {
                Ok((level, strays)) => (Some(level), strays),
                Err(errors) => (None, errors),
            };
            self.set_errors(&GString::from(&self.base().get_name()), &errors);
            level.into_iter().for_each(|level| self.stand(level, Some(plan.clone())));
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
        let (plan, slots) = (resource.to_core(), resource.slots());
        let has_new_slots = self.built.as_ref().is_some_and(|it| !it.has_slots(&slots));
        let is_new = |tried: (_, Arc<Plan>)| !Arc::ptr_eq(&tried.1, &plan) && tried.1 != plan;
        (self.tried.replace((revision, plan.clone())).is_none_or(is_new)
            || has_new_slots && self.errors.is_empty())
        .then_some(plan)
    }

    /// Puts up the level of `plan`, which is what the resource holds.
    fn stand(&mut self, level: Level, plan: Option<Arc<Plan>>) {
        self.built = plan
            .zip(self.plan.as_ref())
            .map(|(plan, resource)| Built::new(plan, resource.bind().origin(), resource.bind().slots()));
        self.occupants.follow_plan(self.built.as_ref());
        self.show(level.into());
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
