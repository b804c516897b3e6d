//! What waits for a whole scene to be there: things to make again once their parent is, the state of Loam's nodes that no
//! persistent node covers, and whatever refers to either.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;
use loam_core::save::{Address, Part, Record, Spawn};
use rustc_hash::FxHashSet;

use super::address::{self, find};
use super::keeper::Keeper;
use super::ledger::{self, is_doomed, root};
use super::persistent::LoamPersistent;
use super::{motion, parts, properties};
use crate::runtime::Subscription;

thread_local! {
    static IS_DUE: Cell<bool> = const { Cell::new(false) };
}

pub enum Chore {
    Move(Rc<Keeper>, Option<Address>),
    /// With whether its body is in its place.
    Relink(InstanceId, Part, bool),
    Announce(Rc<Keeper>),
}

/// For the end of this frame, or of the load that is under way.
pub fn schedule(chore: Chore) {
    ledger::with(|ledger| ledger.chores.push(chore));
    serve_soon();
}

pub fn restore_part(node: Gd<Node>, part: &Part, is_placed: bool) {
    if parts::has_loose_ends(&node, part) {
        schedule(Chore::Relink(node.instance_id(), part.clone(), is_placed));
    }
    parts::restore(node, part, is_placed);
}

/// Gives those who are to be told that they have been restored. A body cannot be given a parent during a physics callback,
/// so `may_move` is false during a load.
pub fn do_chores(may_move: bool) -> Vec<Rc<Keeper>> {
    let is_due = |chore: &mut Chore| may_move || !matches!(chore, Chore::Move(..));
    let mut chores: Vec<_> = ledger::with(|ledger| ledger.chores.extract_if(.., is_due).collect());
    chores.sort_by_key(|chore| !matches!(chore, Chore::Move(..)));
    let carry_out = |chore| match chore {
        Chore::Move(keeper, address) => keeper.move_to(address.as_ref()).and(None),
        Chore::Relink(id, part, is_placed) => {
            parts::restore(Gd::try_from_instance_id(id).ok()?, &part, is_placed).and(None)
        }
        Chore::Announce(keeper) => Some(keeper),
    };
    chores.into_iter().filter_map(carry_out).collect()
}

/// Serves at the end of any frame in which a node is added.
fn watch() {
    let Some(root) = root().filter(|root| root.is_inside_tree() && ledger::with(|it| it.watch.is_none()))
    else {
        return;
    };
    let watch = Subscription::new(&root.get_tree(), "node_added", |_| serve_soon());
    ledger::with(|ledger| ledger.watch = Some(watch));
}

/// At the end of this frame.
pub fn serve_soon() {
    let serve = |_: &[&Variant]| {
        IS_DUE.set(false);
        make_again();
        serve_loose();
        do_chores(true).iter().for_each(|keeper| keeper.announce());
    };
    if !IS_DUE.replace(true) {
        Callable::from_fn("loam", serve).call_deferred(&[]);
    }
}

/// One thing's return may bring the parent of another.
pub fn make_again() {
    while revive() | respawn() {}
}

pub fn serve_loose() {
    let paths: Vec<_> = ledger::with(|ledger| ledger.loose.keys().cloned().collect());
    paths.into_iter().filter_map(|path| find(&Address { key: None, path })).for_each(claim);
    if ledger::with(|it| it.loose.is_empty() && it.absent.values().all(|record| record.spawn.is_none())) {
        drop(ledger::with(|ledger| ledger.watch.take()));
    } else {
        watch();
    }
}

/// Gives a node in the tree whatever waits at its path.
pub fn claim(node: Gd<Node>) {
    let (id, path) = (Some(node.instance_id()), address::from_root(&node));
    let part = ledger::with(|ledger| {
        let (part, taker) = ledger.loose.get_mut(&path)?;
        (std::mem::replace(taker, id) != id).then(|| part.clone())
    });
    part.inspect(|part| restore_part(node, part, false));
}

pub fn tick() {
    let stays = |id| {
        Gd::<Node>::try_from_instance_id(id).is_ok_and(|node| node.is_inside_tree() && !is_doomed(&node))
    };
    ledger::with(|ledger| ledger.loose.retain(|_, (_, taker)| !taker.take().is_some_and(stays)));
}

/// Frees a name that is held by a node which is on its way out.
fn make_way(parent: &Gd<Node>, name: &StringName) {
    if let Some(mut old) =
        parent.get_node_or_null(&NodePath::from(name)).filter(|old| old.is_queued_for_deletion())
    {
        old.set_name(&format!("{name}_gone"));
    }
}

fn revive() -> bool {
    let due: Vec<_> = ledger::with(|ledger| {
        let is_destroyed = |key: &String| ledger.absent.get(key).is_some_and(|record| record.destroyed);
        ledger.remains.extract_if(.., |key, remains| !is_destroyed(key) && remains.has_a_home()).collect()
    });
    for (key, remains) in &due {
        let Some((parent, node)) = remains.site.parent().and_then(|parent| Some((parent, remains.build()?)))
        else {
            continue;
        };
        make_way(&parent, &node.get_name());
        let id = node.instance_id();
        ledger::with(|ledger| ledger.expected.insert(id, (key.clone(), None)));
        remains.put_back(node, parent);
        ledger::with(|ledger| ledger.expected.remove(&id));
    }
    !due.is_empty()
}

fn respawn() -> bool {
    let homes: FxHashSet<Address> = ledger::with(|ledger| {
        ledger.absent.values().filter_map(|it| Some(it.spawn.as_ref()?.parent.clone())).collect()
    });
    let homes: FxHashSet<_> = homes.into_iter().filter(|address| find(address).is_some()).collect();
    let mut due: Vec<(u64, String)> = ledger::with(|ledger| {
        let spawns = ledger.absent.iter().filter_map(|(key, record)| Some((key, record.spawn.as_ref()?)));
        spawns
            .filter(|(_, it)| homes.contains(&it.parent))
            .map(|(key, it)| (it.number, key.clone()))
            .collect()
    });
    due.sort();
    due.iter().filter(|(_, key)| spawn(key).is_some()).count() > 0
}

fn spawn(key: &str) -> Option<()> {
    let record = ledger::with(|ledger| ledger.absent.get(key).cloned())?;
    let Spawn { scene, parent, name, id, number } = record.spawn.as_ref()?;
    let mut parent = find(parent)?;
    let mut node = ledger::with(|ledger| ledger.scenes.get(scene).cloned())?.instantiate()?;
    if !name.is_empty() {
        node.set_name(name);
    }
    prepare(&node, id, &record);
    make_way(&parent, &node.get_name());
    let instance = node.instance_id();
    ledger::with(|ledger| ledger.expected.insert(instance, (key.into(), Some(*number))));
    parent.add_child(&node);
    ledger::with(|ledger| ledger.expected.remove(&instance));
    if ledger::with(|ledger| ledger.absent.get(key) == Some(&record) && ledger.absent.remove(key).is_some()) {
        godot_error!(
            "LoamSave: the scene '{scene}' was spawned, but its root has no LoamPersistent to take its state."
        );
    }
    Some(())
}

/// Sets what a game would before it adds a new node, and what that node's `_ready` may therefore rely on.
fn prepare(node: &Gd<Node>, id: &str, record: &Record) {
    if let Some((mut node, motion)) = node.clone().try_cast::<Node3D>().ok().zip(record.motion) {
        node.set_transform(motion::transform_of(&motion));
    }
    let persistent =
        node.get_children().iter_shared().find_map(|child| child.try_cast::<LoamPersistent>().ok());
    let Some(mut persistent) = persistent else { return };
    persistent.bind_mut().id = id.into();
    let listed = persistent.bind().properties.clone();
    for (entry, value) in &record.properties {
        if listed.contains(entry) && properties::is_stored(node, entry) {
            properties::restore(node, entry, value);
        }
    }
}
