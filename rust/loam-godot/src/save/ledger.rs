//! All that the game remembers between saves. Never run a script while it is borrowed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use godot::classes::Engine;
use godot::prelude::*;
use loam_core::save::{Part, Record};
use rustc_hash::FxHashMap;

use super::keeper::Keeper;
use super::remains::Remains;
use super::waiting::Chore;
use crate::convert::lineage;
use crate::runtime::Subscription;

thread_local! {
    static LEDGER: RefCell<Ledger> = RefCell::default();
}

#[derive(Default)]
pub struct Ledger {
    /// By key. What is in the tree holds its own state, and has no record.
    pub present: BTreeMap<String, Rc<Keeper>>,
    pub absent: BTreeMap<String, Record>,
    pub remains: BTreeMap<String, Rc<Remains>>,
    /// The parents that things were destroyed under, since the last load. A game that makes one again under the same
    /// parent means to have it.
    pub graves: BTreeMap<String, InstanceId>,
    /// By the node that each keeps.
    pub keepers: FxHashMap<InstanceId, Weak<Keeper>>,
    /// From a save, with the node that has been given each. A part waits until that node has had a tick, in case its scene is
    /// reloaded first.
    pub loose: BTreeMap<String, (Part, Option<InstanceId>)>,
    /// The key, and the number if it was spawned, of each node that is being made again.
    pub expected: FxHashMap<InstanceId, (String, Option<u64>)>,
    pub scenes: BTreeMap<String, Gd<PackedScene>>,
    pub spawned: u64,
    /// Counts loads and new games.
    pub era: u64,
    pub chores: Vec<Chore>,
    /// While something waits for a node to appear.
    pub watch: Option<Subscription>,
}

pub fn with<T>(use_it: impl FnOnce(&mut Ledger) -> T) -> T {
    LEDGER.with_borrow_mut(use_it)
}

pub fn clear() {
    drop(LEDGER.take());
}

pub fn root() -> Option<Gd<Node>> {
    Some(Engine::singleton().get_main_loop()?.try_cast::<SceneTree>().ok()?.get_root()?.upcast())
}

pub fn keeper_of(node: &Gd<Node>) -> Option<Rc<Keeper>> {
    with(|ledger| ledger.keepers.get(&node.instance_id())?.upgrade())
}

/// Whether it or something above it has been told to `queue_free()`.
pub fn is_doomed(node: &Gd<Node>) -> bool {
    lineage(Some(node.clone())).any(|node| node.is_queued_for_deletion())
}

/// Drops the record of something spawned, and those of all that was in it.
pub fn forget(records: &mut BTreeMap<String, Record>, key: &str) {
    records.remove(key);
    let inner = format!("{key}/");
    let is_in = |other: &String| other == key || other.starts_with(&inner);
    let is_spawned_in =
        |record: &Record| record.spawn.as_ref().and_then(|it| it.parent.key.as_ref()).is_some_and(is_in);
    let gone: Vec<_> =
        records.extract_if(.., |other, record| is_in(other) || is_spawned_in(record)).collect();
    gone.iter().filter(|(_, record)| record.spawn.is_some()).for_each(|(key, _)| forget(records, key));
}
