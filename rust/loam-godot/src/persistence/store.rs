//! All that the game remembers between saves. Never run a script while it is borrowed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use loam_core::save::{Origin, Record};
use rustc_hash::{FxHashMap, FxHashSet};

use super::destroyed::DestroyedNodeSnapshot;
use super::tracker::PersistenceTracker;
use super::waiting::DeferredRestore;
use crate::support::convert::lineage;
use crate::support::runtime;
use crate::support::scene::scene_tree;

#[derive(Default)]
pub struct RecordStore {
    /// By key. What is in the tree holds its own state, and has no record.
    pub present: BTreeMap<String, Rc<PersistenceTracker>>,
    pub absent: BTreeMap<String, Record>,
    /// The keys of those records that need a load, and have been left since the last. Saves hold them, and no node gets them.
    pub stale: BTreeSet<String>,
    /// The records that need a load and were put into a level that was there at the load, each with its parent there. That
    /// level is often about to be replaced, and its next copy then gets them.
    pub replays: BTreeMap<String, (Record, InstanceId)>,
    pub snapshots: BTreeMap<String, Rc<DestroyedNodeSnapshot>>,
    /// The parents that things were destroyed under, since the last load. A game that makes one again under the same
    /// parent means to have it.
    pub destroyed_under: BTreeMap<String, InstanceId>,
    /// By the node that each keeps.
    pub trackers: FxHashMap<InstanceId, Weak<PersistenceTracker>>,
    /// Each node that is being made again.
    pub expected: FxHashMap<InstanceId, Expected>,
    pub scenes: BTreeMap<String, Gd<PackedScene>>,
    /// The files that persistent nodes have come from in this run.
    pub origins: FxHashSet<String>,
    /// The files of the levels that have been seen to hold a persistent node of their maker's.
    pub kept_levels: FxHashSet<String>,
    pub spawned: u64,
    /// How many have been spawned by the set-up that is under way, by the start of their keys.
    pub set_up: FxHashMap<(InstanceId, String), u32>,
    /// Whether the last load was of format 1, which has no labels.
    pub is_of_format_1: bool,
    pub saved_scene: String,
    pub deferred: Vec<DeferredRestore>,
    /// Whether a deferred call to do those is on its way.
    pub is_due: bool,
    /// Whether a save or a load is under way, and why the last one failed.
    pub is_busy: bool,
    /// In real seconds.
    pub play_time: f64,
    pub last_error: String,
    /// Whether some record waits for its parent to appear.
    pub is_waiting: bool,
    /// Whether a load may have made some of the snapshots due.
    pub may_revive: bool,
}

#[derive(Default)]
pub struct Expected {
    pub key: String,
    /// Its number, if it was spawned.
    pub number: Option<u64>,
    /// Its origin and the parent that it had there, if it has been taken out of its zone's file.
    pub carried: Option<(Origin, InstanceId)>,
}

impl RecordStore {
    /// Leaves a record for a node that has gone.
    pub fn leave(&mut self, key: String, record: Record) {
        if record.needs_load {
            self.stale.insert(key.clone());
        }
        self.is_waiting |= record.parent().is_some();
        self.absent.insert(key, record);
    }

    /// Takes out the record that a node with this key gets.
    pub fn take(&mut self, key: &str) -> Option<Record> {
        self.absent.remove(key).filter(|_| !self.stale.remove(key))
    }

    /// Gives back a record whose level has gone since the load.
    pub fn replay_one(&mut self, key: &str) {
        let stays = |id| {
            Gd::<Node>::try_from_instance_id(id).is_ok_and(|it| it.is_inside_tree() && !is_being_freed(&it))
        };
        let is_due = self.replays.get(key).is_some_and(|(_, parent)| !stays(*parent))
            && !self.present.contains_key(key);
        if let Some((key, (record, _))) = is_due.then(|| self.replays.remove_entry(key)).flatten() {
            self.stale.remove(&key);
            self.absent.insert(key, record);
        }
    }
}

pub fn with<T>(use_it: impl FnOnce(&mut RecordStore) -> T) -> T {
    runtime::with(use_it)
}

pub fn root() -> Option<Gd<Node>> {
    Some(scene_tree()?.get_root()?.upcast())
}

pub fn tracker_of(node: &Gd<Node>) -> Option<Rc<PersistenceTracker>> {
    with(|store| store.trackers.get(&node.instance_id())?.upgrade())
}

/// Whether it or something above it has been told to `queue_free()`.
pub fn is_being_freed(node: &Gd<Node>) -> bool {
    lineage(Some(node.clone())).any(|node| node.is_queued_for_deletion())
}

/// The keys that lie inside another.
pub fn inside(key: &str) -> Range<String> {
    // The next character after the slash.
    format!("{key}/")..format!("{key}0")
}

/// Drops the record of something that has gone for good, and those of all that was in it.
pub fn forget(records: &mut BTreeMap<String, Record>, key: &str, has_been_a_parent: bool) {
    records.remove(key);
    records.extract_if(inside(key), |_, _| true).for_each(drop);
    if has_been_a_parent {
        let is_in = |other: &String| other == key || inside(key).contains(other);
        let is_spawned_in =
            |record: &Record| record.spawn.as_ref().and_then(|it| it.parent.key.as_ref()).is_some_and(is_in);
        let gone: Vec<_> = records.extract_if(.., |_, record| is_spawned_in(record)).collect();
        gone.iter().for_each(|(key, _)| forget(records, key, true));
    }
}
