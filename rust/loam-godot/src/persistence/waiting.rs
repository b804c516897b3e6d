//! What waits for a whole scene to be there: things to make again once their parent is, and whatever refers to them.

use std::rc::Rc;

use godot::prelude::*;
use loam_core::save::{Address, Record, Spawn};
use loam_core::sim::Part;
use rustc_hash::FxHashSet;

use super::address::find;
use super::references::Successors;
use super::store::{self, Expected};
use super::tracker::PersistenceTracker;
use super::{level_state, parts, persistent, properties, scenes};
use crate::support::{Operation, motion};

/// In the order in which they are done.
pub enum DeferredRestore {
    Match(Rc<PersistenceTracker>),
    Move(Rc<PersistenceTracker>),
    /// With whether its body is in its place.
    Relink(InstanceId, Part, bool),
    Announce(Rc<PersistenceTracker>),
}

/// For the end of this frame, or of the load that is under way.
pub fn schedule(restore: DeferredRestore) {
    store::with(|store| store.deferred.push(restore));
    serve_soon();
}

pub fn restore_part(node: Gd<Node>, part: &Part, is_placed: bool) {
    let _operation = Operation::begin_restoring();
    if parts::is_set_from_above(part) || parts::has_unresolved_references(&node, part) {
        schedule(DeferredRestore::Relink(node.instance_id(), part.clone(), is_placed));
    }
    parts::restore(node, part, is_placed);
}

fn take_deferred(is_due: impl Fn(&DeferredRestore) -> bool) -> Vec<DeferredRestore> {
    store::with(|store| store.deferred.extract_if(.., |restore| is_due(restore)).collect())
}

/// Makes again all that has a place to go, and gives those who are to be told that they have been restored. A body cannot be
/// given a parent during a physics callback, so `may_move` is false during a load.
pub fn finish(may_move: bool) -> Vec<Rc<PersistenceTracker>> {
    // One thing's return may bring the parent of another.
    loop {
        make_again();
        let is_due = |restore: &DeferredRestore| {
            matches!(restore, DeferredRestore::Match(_))
                || (may_move && matches!(restore, DeferredRestore::Move(_)))
        };
        let deferred = take_deferred(is_due);
        if deferred.is_empty() {
            break;
        }
        deferred.into_iter().for_each(|restore| _ = carry_out(restore));
    }
    if store::with(|store| store.deferred.iter().any(|restore| matches!(restore, DeferredRestore::Move(_)))) {
        // Before all that the handlers of `restored` defer.
        defer_serving();
    }
    level_state::restore_added_nodes();
    store::with(|store| store.set_up.clear());
    take_deferred(|restore| matches!(restore, DeferredRestore::Relink(..) | DeferredRestore::Announce(_)))
        .into_iter()
        .filter_map(carry_out)
        .collect()
}

fn carry_out(restore: DeferredRestore) -> Option<Rc<PersistenceTracker>> {
    match restore {
        DeferredRestore::Match(tracker) => tracker.match_inner().and(None),
        DeferredRestore::Move(tracker) => tracker.finish_move().and(None),
        DeferredRestore::Relink(id, part, is_placed) => {
            parts::restore(Gd::try_from_instance_id(id).ok()?, &part, is_placed).and(None)
        }
        DeferredRestore::Announce(tracker) => Some(tracker),
    }
}

/// For each node that enters the tree, which may be a parent that something waits for.
pub fn notice_arrival() {
    if store::with(|store| store.is_waiting) {
        serve_soon();
    }
}

/// The level's `_ready` is over, so its state can be back before anything that the game's own handlers of this defer.
pub fn notice_scene_change() {
    if store::with(|store| store.is_due) {
        defer_serving();
    }
}

/// At the end of this frame, after all that the `_ready` of a level defers.
pub fn serve_soon() {
    if !store::with(|store| std::mem::replace(&mut store.is_due, true)) {
        Callable::from_fn("loam", |_| defer_serving()).call_deferred(&[]);
    }
}

fn defer_serving() {
    let serve = |_: &[&Variant]| {
        store::with(|store| store.is_due = false);
        let _operation = Operation::begin();
        let restoring = Operation::begin_restoring();
        let restored = finish(true);
        drop(restoring);
        PersistenceTracker::announce(&restored);
    };
    Callable::from_fn("loam", serve).call_deferred(&[]);
}

pub fn make_again() {
    let mut successors = Successors::default();
    while revive(&mut successors) | respawn() {}
    successors.relink();
}

/// Frees a name that is held by a node which is on its way out.
fn make_way(parent: &Gd<Node>, name: &StringName) {
    if let Some(mut old) =
        parent.get_node_or_null(&NodePath::from(name)).filter(|old| old.is_queued_for_deletion())
    {
        old.set_name(&format!("{name}_gone"));
    }
}

/// `add` puts the node under the parent.
fn expect(node: &Gd<Node>, parent: &Gd<Node>, expected: Expected, add: impl FnOnce()) {
    let id = node.instance_id();
    make_way(parent, &node.get_name());
    store::with(|store| store.expected.insert(id, expected));
    add();
    store::with(|store| store.expected.remove(&id));
}

fn revive(successors: &mut Successors) -> bool {
    let due: Vec<_> = store::with(|store| {
        if !std::mem::take(&mut store.may_revive) {
            return Vec::new();
        }
        let (absent, present) = (&store.absent, &store.present);
        let due = store.snapshots.extract_if(.., |key, it| {
            let record = absent.get(key);
            it.inherited.exists_with(record)
                && it.has_a_home()
                && !present.contains_key(key)
                && record.is_none_or(|it| it.parent().is_none())
        });
        let due: Vec<_> = due.collect();
        store.may_revive = !due.is_empty();
        due
    });
    for (key, snapshot) in &due {
        let Some((parent, node)) =
            snapshot.site.parent().and_then(|parent| Some((parent, snapshot.build()?)))
        else {
            continue;
        };
        let expected = Expected { key: key.clone(), ..Expected::default() };
        expect(&node, &parent, expected, || snapshot.put_back(node.clone(), parent.clone(), successors));
    }
    !due.is_empty()
}

fn respawn() -> bool {
    if !store::with(|store| store.is_waiting) {
        return false;
    }
    let homes: FxHashSet<Address> = store::with(|store| {
        let replays: Vec<_> = store.replays.keys().cloned().collect();
        replays.iter().for_each(|key| store.replay_one(key));
        let homes: FxHashSet<_> = store.absent.values().filter_map(|it| it.parent().cloned()).collect();
        store.is_waiting = !homes.is_empty() || !store.replays.is_empty();
        homes
    });
    let homes: FxHashSet<_> = homes.into_iter().filter(|address| find(address).is_some()).collect();
    let mut due: Vec<(u64, String)> = store::with(|store| {
        let due =
            store.absent.iter().filter(|(_, record)| record.parent().is_some_and(|it| homes.contains(it)));
        due.map(|(key, record)| (record.spawn.as_ref().map_or(0, |it| it.number), key.clone())).collect()
    });
    due.sort();
    due.iter().filter(|(_, key)| make(key).is_some()).count() > 0
}

fn make(key: &str) -> Option<()> {
    let record = store::with(|store| match store.stale.contains(key) {
        // Its level has started afresh.
        true => store.take(key),
        false => store.absent.get(key).cloned(),
    })?;
    let mut parent = find(record.parent()?)?;
    let (node, expected) = match (&record.spawn, record.carried.as_ref().and_then(|it| it.origin.as_ref())) {
        (Some(spawn), _) => {
            (instantiate(spawn, &record)?, Expected { number: Some(spawn.number), ..Expected::default() })
        }
        (None, origin) => {
            let Some((node, home)) = scenes::extract(origin?) else { return give_up(key, &record) };
            (node, Expected { carried: Some((origin?.clone(), home)), ..Expected::default() })
        }
    };
    expect(&node, &parent.clone(), Expected { key: key.into(), ..expected }, || parent.add_child(&node));
    if store::with(|store| store.absent.get(key) == Some(&record) && store.absent.remove(key).is_some()) {
        godot_error!(
            "LoamSave: '{key}' was respawned from its scene, but its root has no LoamPersistent to receive its state."
        );
    }
    Some(())
}

/// Leaves a carried thing to wait for its zone.
fn give_up(key: &str, record: &Record) -> Option<()> {
    let origin = store::with(|store| store.absent.get_mut(key)?.carried.as_mut()?.origin.take())?;
    godot_warn!(
        "LoamSave: '{key}' was moved to {}, and the game's own scenes have no persistent '{}' in {}. Its state is kept until its zone is loaded.",
        record.parent()?.key.as_deref().unwrap_or(&record.parent()?.path),
        origin.path,
        origin.scene
    );
    None
}

/// Sets what a game would before it adds a new node, and what that node's `_ready` may therefore rely on.
fn instantiate(Spawn { scene, name, id, .. }: &Spawn, record: &Record) -> Option<Gd<Node>> {
    let mut node = scenes::named(scene)?.instantiate()?;
    if !name.is_empty() {
        node.set_name(name);
    }
    if let Some((mut node, motion)) = node.clone().try_cast::<Node3D>().ok().zip(record.motion) {
        node.set_transform(motion::transform_of(&motion));
    }
    if let Some(mut persistent) = persistent::among_children(&node) {
        persistent.bind_mut().id = id.into();
        let listed = persistent.bind().properties.clone();
        let stored = record
            .properties
            .iter()
            .filter(|(entry, _)| listed.contains(entry) && properties::is_stored(&node, entry));
        stored.for_each(|(entry, value)| properties::restore(&node, entry, value));
    }
    Some(node)
}
