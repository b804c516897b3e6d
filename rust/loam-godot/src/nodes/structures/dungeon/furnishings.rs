//! Keeps a dungeon's furnishings in step with its plan and its rules.
//!
//! They are ordinary nodes with lasting names, under a holder that is named for the plan and the seed. So a save finds each again,
//! and never takes those of one dungeon for another's.

use std::cell::OnceCell;
use std::sync::Arc;

use godot::classes::Engine;
use godot::classes::node::{InternalMode, ProcessMode};
use godot::prelude::*;
use loam_core::save::hash_of;
use loam_core::structures::dungeon::{
    FloorSpace, Footprint, Furnishing, FurnishingRule, Placement, Plan, furnish,
};
use rustc_hash::FxHashMap;

use super::LoamDungeon3D;
use super::built::Built;
use super::rule::fit;
use crate::nodes::structures::plan::edit_count;
use crate::support::convert::{ToEngine, alive};
use crate::support::packed_scene::instantiate;
use crate::support::state::{PLACED, given_name};
use crate::support::{Operation, hooks, runtime};

const DOOR: &str = "res://addons/loam/props/door.tscn";
const KEY: &str = "res://addons/loam/props/key.tscn";

/// More nodes than this would take Godot many seconds to add.
const MAX_FURNISHINGS: usize = 100_000;

type Rule = (FurnishingRule, Gd<PackedScene>);

#[derive(Clone, PartialEq)]
struct Wanted {
    name: String,
    furnishing: Furnishing,
    scene: Gd<PackedScene>,
}

#[derive(Default)]
pub(super) struct Furnishings {
    /// The count of edits and the hash of the list when the rules were last read, and what was read, before it was fitted.
    read: (u64, u32, Vec<Option<Rule>>),
    /// Those that can be used.
    rules: Vec<Rule>,
    faults: Vec<String>,
    /// The plan, its identity and the seed that `wanted` is for.
    planned: Option<(Arc<Plan>, u64, i64)>,
    wanted: Vec<Wanted>,
    spaces: Vec<FloorSpace>,
    is_due: bool,
    /// Their scripts may ask for furnishings while they are being added.
    is_updating: bool,
    /// By name, all that have been added to the holder, whatever has become of them since.
    placed: FxHashMap<String, Wanted>,
    holder: Option<(Gd<Node3D>, String)>,
}

impl Furnishings {
    pub fn faults(&self) -> &[String] {
        &self.faults
    }

    pub fn space_of(&self, room: usize) -> Option<FloorSpace> {
        self.spaces.get(room).cloned()
    }

    pub fn holder(&self) -> Option<Gd<Node3D>> {
        alive(&self.holder.as_ref()?.0)
    }

    fn plan(&mut self, built: &Built, seed: i64) {
        let has_locks = built.plan.doorways.iter().any(|it| !it.lock.is_empty())
            || built.plan.rooms.iter().any(|it| !it.keys.is_empty());
        let mut rules = self.rules.clone();
        for (placement, path) in
            [(Placement::Lock, DOOR), (Placement::Key, KEY)].into_iter().filter(|_| has_locks)
        {
            let (tags, excluded_tags) = Default::default();
            let rule = FurnishingRule {
                id: 0,
                placement,
                tags,
                excluded_tags,
                count: [1; 2],
                chance: 1.0,
                height: 0.0,
                footprint: Footprint::round(0.5),
            };
            rules.extend(try_load(path).ok().map(|scene| (rule, scene)));
        }
        if rules.is_empty() {
            return;
        }
        let stems = stems_of(&rules);
        let with_id =
            |((rule, _), stem): (&Rule, &String)| FurnishingRule { id: hash_of(stem), ..rule.clone() };
        let (all, spaces) = furnish(
            built.graph(),
            &Vec::from_iter(rules.iter().zip(&stems).map(with_id)),
            built.seed(seed),
            MAX_FURNISHINGS,
        );
        if all.len() > MAX_FURNISHINGS {
            return godot_error!(
                "LoamDungeon3D: the rules make more than {MAX_FURNISHINGS} furnishings. Lower their counts."
            );
        }
        let name = |it: &Furnishing| format!("{}_{}_{}", stems[it.rule], it.site, it.number);
        self.wanted = all
            .into_iter()
            .map(|it| Wanted { name: name(&it), scene: rules[it.rule].1.clone(), furnishing: it })
            .collect();
        self.spaces = spaces;
    }
}

/// What the names of each rule's nodes begin with. A rule for another scene does not change it, so saves outlast new rules.
fn stems_of(rules: &[Rule]) -> Vec<String> {
    let mut counts = FxHashMap::<String, usize>::default();
    let stem = |(rule, scene): &Rule| {
        let (placement, file) = (rule.placement, scene.get_path().get_file().get_basename());
        if matches!(placement, Placement::Lock | Placement::Key) {
            return format!("{placement:?}");
        }
        let stem = format!("{}{placement:?}", file.to_pascal_case().validate_node_name());
        format!("{stem}{}", counts.entry(stem.clone()).and_modify(|it| *it += 1).or_default())
    };
    rules.iter().map(stem).collect()
}

/// Finds a holder's nodes by the names that they were given, which their scripts may have changed.
fn finder(holder: Option<Gd<Node3D>>) -> impl Fn(&str) -> Option<Gd<Node3D>> {
    let by_given_name = OnceCell::<FxHashMap<String, Gd<Node3D>>>::new();
    move |name| {
        let holder = alive(holder.as_ref()?)?;
        let entry = |it: Gd<Node>| Some((given_name(&it)?, it.try_cast().ok()?));
        let all = || holder.get_children().iter_shared().filter_map(entry).collect();
        let found = holder.try_get_node_as(name).or_else(|| alive(by_given_name.get_or_init(all).get(name)?));
        found.filter(|it| !it.is_queued_for_deletion())
    }
}

#[godot_api(secondary)]
impl LoamDungeon3D {
    /// Returns the furnishings that were placed in a room and still exist, or with -1 all of them, doors included. It
    /// adds any that are due first.
    #[func(gd_self)]
    fn get_furnishings(mut this: Gd<Self>, #[opt(default = -1)] room: i64) -> Array<Gd<Node3D>> {
        let room = (room != -1).then(|| this.bind_mut().room(room).map(|it| it.1));
        let is_wanted = |it: &Furnishing| room.is_none_or(|room| it.size.is_none() && room == Some(it.site));
        Self::find_furnishings(this, is_wanted).into_iter().collect()
    }

    /// Returns the furnishing in a doorway, or `null`.
    #[func(gd_self)]
    fn get_door(mut this: Gd<Self>, doorway: i64) -> Option<Gd<Node3D>> {
        let (_, doorway) = this.bind_mut().doorway(doorway)?;
        Self::find_furnishings(this, |it| it.size.is_some() && it.site == doorway).pop()
    }
}

impl LoamDungeon3D {
    fn find_furnishings(mut this: Gd<Self>, is_wanted: impl Fn(&Furnishing) -> bool) -> Vec<Gd<Node3D>> {
        update(&mut this);
        let Some(this) = alive(&this) else { return Vec::new() };
        let own = &this.bind().furnished;
        let find = finder(own.holder());
        own.wanted.iter().filter(|it| is_wanted(&it.furnishing)).filter_map(|it| find(&it.name)).collect()
    }

    /// Returns whether they have changed.
    fn read_rules(&mut self) -> bool {
        let (own, stamp) = (&mut self.furnished, (edit_count(), self.furnishing_rules.hash_u32()));
        if stamp == (own.read.0, own.read.1) {
            return false;
        }
        let read = self
            .furnishing_rules
            .iter_shared()
            .map(|it| it.and_then(|it| Some((it.bind().to_core(), it.bind().scene.clone()?))));
        let read: Vec<_> = read.collect();
        if std::mem::replace(&mut own.read, (stamp.0, stamp.1, read.clone())).2 == read {
            return false;
        }
        let (mut rules, mut faults) = (Vec::new(), Vec::new());
        // A scene's `_init` may ask the dungeon.
        let lent = self.base_mut();
        for (index, rule) in read.into_iter().enumerate() {
            let fitted = rule
                .ok_or("it has no scene".into())
                .and_then(|(mut rule, scene)| fit(&mut rule, &scene).map(|()| (rule, scene)));
            match fitted {
                Ok(rule) => rules.push(rule),
                Err(reason) => faults.push(format!("furnishing_rules[{index}] places nothing: {reason}.")),
            }
        }
        drop(lent);
        (self.furnished.rules, self.furnished.faults) = (rules, faults.clone());
        self.report_faults(&faults);
        true
    }

    /// The editor shows them on the node.
    pub(super) fn report_faults(&mut self, faults: &[String]) {
        if !faults.is_empty() && !Engine::singleton().is_editor_hint() {
            godot_error!("LoamDungeon3D {}: {}", self.base().get_name(), faults.join("\n"));
        }
        self.base_mut().update_configuration_warnings();
    }

    /// Works out where they go, and makes no nodes.
    pub(super) fn plan_furnishings(&mut self) {
        self.refresh();
        let (has_new_rules, own) = (self.read_rules(), &mut self.furnished);
        let planned =
            self.built.as_ref().map(|it| (it.plan.clone(), it.origin.identity, self.furnishing_seed));
        let key = |it: &Option<(Arc<_>, u64, i64)>| it.as_ref().map(|it| (Arc::as_ptr(&it.0), it.1, it.2));
        if has_new_rules || key(&planned) != key(&own.planned) {
            (own.planned, own.wanted, own.spaces, own.is_due) = (planned, Vec::new(), Vec::new(), true);
            self.built.iter().for_each(|it| own.plan(it, self.furnishing_seed));
        }
    }
}

/// Adds, moves and frees the nodes. This runs their scripts, so the dungeon must not be borrowed.
pub(super) fn update(dungeon: &mut Gd<LoamDungeon3D>) -> Option<()> {
    let is_free =
        dungeon.is_inside_tree() && dungeon.is_node_ready() && !dungeon.bind().furnished.is_updating;
    is_free.then(|| dungeon.bind_mut().plan_furnishings())?;
    std::mem::take(&mut dungeon.bind_mut().furnished.is_due).then_some(())?;
    let _operation = Operation::begin();
    dungeon.bind_mut().furnished.is_updating = true;
    let has_changed = replace_nodes(dungeon).is_some();
    alive(dungeon)?.bind_mut().furnished.is_updating = false;
    has_changed.then(|| dungeon.bind_mut().occupants.revision += 1)?;
    dungeon.emit_signal("furnished", &[]);
    Some(())
}

/// `None` if it had none and needs none.
fn replace_nodes(dungeon: &mut Gd<LoamDungeon3D>) -> Option<()> {
    let (old_holder, name, wanted, mut placed) = {
        let own = &mut dungeon.bind_mut().furnished;
        let name =
            own.planned.as_ref().map(|it| format!("Furnishings_{:x}_{}", it.1, it.2)).unwrap_or_default();
        let old = own.holder.take_if(|it| it.1 != name || !it.0.is_instance_valid());
        let placed = std::mem::replace(
            &mut own.placed,
            own.wanted.iter().map(|it| (it.name.clone(), it.clone())).collect(),
        );
        (
            old.as_ref().and_then(|it| alive(&it.0)),
            name,
            own.wanted.clone(),
            if old.is_some() { FxHashMap::default() } else { placed },
        )
    };
    let had_holder = old_holder.map(retire).is_some();
    if wanted.is_empty() && placed.is_empty() {
        return had_holder.then_some(());
    }
    let known = alive(dungeon)?.bind().furnished.holder();
    let mut holder = known.clone().unwrap_or_else(Node3D::new_alloc);
    let find = finder(known.clone());
    for it in &wanted {
        match placed.remove(&it.name) {
            Some(before) if before == *it => {}
            Some(before) if before.scene == it.scene => {
                find(&it.name).into_iter().for_each(|node| fit_node(node, it, Some(&before)));
            }
            before => {
                before.and_then(|_| find(&it.name)).into_iter().for_each(retire);
                add(alive(&holder)?, it);
            }
        }
    }
    placed.keys().filter_map(|it| find(it)).for_each(retire);
    if known.is_none() {
        holder.set_name(&name);
        alive(dungeon)?.bind_mut().furnished.holder = Some((holder.clone(), name));
        // It is full by now, so that each finds the others when it is ready. It is internal, so that `duplicate()` leaves it out.
        dungeon.add_child_ex(&holder).internal(InternalMode::BACK).done();
    }
    Some(())
}

fn add(mut holder: Gd<Node3D>, wanted: &Wanted) -> Option<()> {
    let mut node = instantiate(&wanted.scene).ok()?.try_cast::<Node3D>().map_err(Gd::free).ok()?;
    node.set_name(&wanted.name);
    node.set_meta(PLACED, &wanted.name.to_variant());
    fit_node(node.clone(), wanted, None);
    holder.add_child(&node);
    Some(())
}

/// `before` is how it was last fitted.
fn fit_node(mut node: Gd<Node3D>, Wanted { furnishing, .. }: &Wanted, before: Option<&Wanted>) {
    // The scene's own turn and scale are kept.
    let last = before.map_or(Basis::IDENTITY, |it| it.furnishing.transform.to_engine().basis);
    let own = Transform3D::new(last.inverse() * node.get_basis(), Vector3::ZERO);
    if before.is_none_or(|it| it.furnishing.transform != furnishing.transform) {
        node.set_transform(furnishing.transform.to_engine() * own);
    }
    if let Some(item) = &furnishing.item {
        node.set(
            if furnishing.size.is_some() { "key" } else { "item" },
            &StringName::from(item).to_variant(),
        );
    }
    if let Some(size) = furnishing.size.filter(|_| node.has_method("_loam_fit_doorway")) {
        node.call("_loam_fit_doorway", vslice![size.to_engine()]);
    }
}

/// Frees it as if it had never been. A body cannot leave the tree during a physics callback, so it goes at the end of the frame.
fn retire(mut node: Gd<Node3D>) {
    (hooks::get().discard_state)(node.clone().upcast());
    node.set_name("Retired");
    node.hide();
    node.get_children().iter_shared().for_each(|mut it| it.queue_free());
    node.queue_free();
    runtime::with(|it: &mut Retired| it.0.push(node));
}

#[derive(Default)]
struct Retired(Vec<Gd<Node3D>>);

/// Outside physics callbacks. It stops them from touching anything in the rest of their last frame.
pub(super) fn disable_retired() {
    runtime::take::<Retired>()
        .0
        .iter()
        .filter_map(alive)
        .for_each(|mut it| it.set_process_mode(ProcessMode::DISABLED));
}
