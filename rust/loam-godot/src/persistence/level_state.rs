//! The state of Loam's nodes that no persistent node covers. It belongs to one run of a level: a save holds it even when the
//! level has gone, but a level that starts again gets it back only after a load.

use crate::support::state::StatefulClass;
use std::collections::BTreeMap;

use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use loam_core::gameplay::ai::PLAYERS;
use loam_core::sim::Part;
use loam_core::structures::dungeon::SavedDungeon;
use rustc_hash::FxHashMap;

use super::sentinel::{LoamSentinel, SentinelEvent};
use super::store::{self, is_being_freed, root, tracker_of};
use super::{address, history, labelling, parts, waiting};
use crate::support::convert::lineage;
use crate::support::{labels, runtime};

#[derive(Default)]
struct LevelState {
    /// Every node in the tree that has a part, covered or not.
    tracked: FxHashMap<InstanceId, Tracked>,
    /// Those of them that have not yet been offered what waits.
    added: Vec<InstanceId>,
    /// From the last load, by path.
    waiting: BTreeMap<String, Waiting>,
    /// What has left the tree since.
    departed: BTreeMap<String, Part>,
}

struct Tracked {
    /// Its level's, which cannot be found once that is being freed.
    file: String,
    is_in_late_actor: bool,
    /// The epoch that its state is of.
    epoch: u64,
    /// What it had when its level was ready, for a new game.
    start: Option<Part>,
}

struct Waiting {
    part: Part,
    /// The node that has it, and whether that was there at the load. Such a level is often about to be replaced, behind a fade
    /// or a loading screen, so the part goes on waiting for a time.
    taker: Option<(InstanceId, bool)>,
}

fn with<T>(use_it: impl FnOnce(&mut LevelState) -> T) -> T {
    runtime::with(use_it)
}

fn node_of(id: InstanceId) -> Option<Gd<Node>> {
    Gd::<Node>::try_from_instance_id(id).ok().filter(|node| node.is_inside_tree())
}

fn connect_once(mut node: Gd<Node>, signal: &str, mut action: impl FnMut() + 'static) {
    let handler = Callable::from_fn("loam", move |_| action());
    node.call("connect", vslice![signal, handler, ConnectFlags::ONE_SHOT.ord() as i64]);
}

/// For each node that enters the tree.
pub fn notice(node: &Gd<Node>) {
    if !parts::has_part(node) {
        return;
    }
    let id = node.instance_id();
    labelling::give(node);
    let tracked = Tracked {
        file: address::file_of(None, node),
        is_in_late_actor: history::is_in_late_actor(node),
        epoch: runtime::epoch(),
        start: None,
    };
    with(|state| {
        state.tracked.insert(id, tracked);
        state.added.push(id);
    });
    connect_once(node.clone(), "tree_exiting", move || depart(id));
    // Its running nodes are interrupted as they leave, which is before it does.
    if StatefulClass::of(node).is_some_and(|it| it.needs_children) && !LoamSentinel::guards(node) {
        LoamSentinel::post(node.clone(), move |_, event| {
            if event == SentinelEvent::Leaving {
                depart(id);
            }
        });
    }
    waiting::serve_soon();
}

pub fn is_in_late_actor(node: &Gd<Node>) -> bool {
    with(|state| state.tracked.get(&node.instance_id()).is_some_and(|it| it.is_in_late_actor))
}

/// Whether what goes with this node is over, and not just unloaded.
fn ends_for_good(top: &Gd<Node>) -> bool {
    let is_level =
        || !top.get_scene_file_path().is_empty() || StatefulClass::of(top).is_some_and(|it| it.is_level);
    history::is_actor(top) || (parts::has_part(top) && !top.is_in_group(PLAYERS) && !is_level())
}

fn depart(id: InstanceId) {
    let Some((tracked, node)) = with(|state| state.tracked.remove(&id)).zip(node_of(id)) else { return };
    if tracked.epoch != runtime::epoch() || lineage(Some(node.clone())).any(|it| tracker_of(&it).is_some()) {
        return;
    }
    let path = address::path_in(&tracked.file, None, &node, labels::of);
    let part = parts::capture(&node).ok().flatten();
    let part = part
        .filter(|part| !(labelling::has_generated_name(&path) || tracked.is_in_late_actor && part.is_dead()));
    with(|state| state.departed.extend(part.map(|part| (path.clone(), part))));
    // Only then is it known which node was taken out.
    connect_once(node, "tree_exited", move || {
        let top = lineage(Gd::try_from_instance_id(id).ok()).last();
        if let Some(top) = top.filter(ends_for_good) {
            let is_actor = history::is_actor(&top);
            with(|state| {
                state.departed.remove(&path);
                let is_its =
                    state.waiting.get(&path).and_then(|it| it.taker).is_some_and(|(taker, _)| taker == id);
                (is_its && is_actor).then(|| state.waiting.remove(&path));
            });
        }
    });
}

pub fn capture(faults: &mut Vec<String>) -> BTreeMap<String, Part> {
    let is_left_out = |node: &Gd<Node>| {
        tracker_of(node).is_some() || (node.is_queued_for_deletion() && ends_for_good(node))
    };
    let mut found = root()
        .filter(|root| root.is_inside_tree())
        .map(|root| parts::gather(&root, is_left_out, faults))
        .unwrap_or_default();
    // A level that is on its way out gives way to its next copy, and has no place in a game that was loaded since.
    found.retain(|(node, _)| {
        let epoch = with(|state| state.tracked.get(&node.instance_id()).map(|it| it.epoch));
        node.is_inside_tree() && epoch.is_some_and(|epoch| epoch == runtime::epoch() || !is_being_freed(node))
    });
    found.sort_by_cached_key(|(node, _)| !is_being_freed(node));
    let found: Vec<_> = found
        .into_iter()
        .map(|(node, part)| (node.instance_id(), address::from_root(&node, labels::of), part))
        .collect();
    with(|state| {
        let waiting = state
            .waiting
            .iter()
            .filter(|(path, it)| it.taker.is_none() && !labelling::has_generated_name(path));
        let mut all: BTreeMap<_, _> = waiting.map(|(path, it)| (path.clone(), it.part.clone())).collect();
        all.extend(state.departed.clone());
        for (id, path, part) in found {
            let coming = state.waiting.get(&path).filter(|it| it.taker.is_none_or(|(taker, _)| taker != id));
            all.insert(path, coming.map_or(part, |it| it.part.clone()));
        }
        all
    })
}

/// With no save, the nodes in the tree carry on as they are.
pub fn begin_epoch(saved: Option<BTreeMap<String, Part>>) {
    let staying: Vec<_> = with(|state| state.tracked.keys().copied().collect());
    let staying: Vec<_> = staying
        .into_iter()
        .filter(|id| saved.is_none() && node_of(*id).is_some_and(|it| !is_being_freed(&it)))
        .collect();
    let epoch = runtime::epoch();
    with(|state| {
        staying.iter().for_each(|id| _ = state.tracked.get_mut(id).map(|it| it.epoch = epoch));
        state.waiting =
            saved.into_iter().flatten().map(|(path, part)| (path, Waiting { part, taker: None })).collect();
        state.departed.clear();
    });
}

/// Notes how a node begins, unless a persistent node does.
fn note_start(node: &Gd<Node>) {
    let id = node.instance_id();
    let is_due =
        with(|state| state.tracked.get(&id).is_some_and(|it| it.start.is_none() && !it.is_in_late_actor));
    if is_due && node.is_node_ready() && lineage(Some(node.clone())).all(|it| tracker_of(&it).is_none()) {
        let start = parts::capture(node).ok().flatten();
        with(|state| state.tracked.get_mut(&id).map(|it| it.start = start));
    }
}

/// Puts every node in the tree back as it began.
pub fn restart() {
    let mut all: Vec<_> =
        with(|state| state.tracked.iter().filter_map(|(id, it)| Some((*id, it.start.clone()?))).collect());
    all.sort_by_key(|(id, _)| *id);
    for (id, part) in all {
        if let Some(node) = node_of(id).filter(|node| !is_being_freed(node)) {
            // A terrain's seed and a dungeon's plan are the game's to choose.
            let now = matches!(part, Part::Terrain { .. } | Part::Dungeon(_))
                .then(|| parts::capture(&node).ok()?)
                .flatten();
            let part = match now {
                Some(Part::Terrain { seed, generator_version, .. }) => {
                    Part::Terrain { seed, generator_version, edits: None }
                }
                Some(Part::Dungeon(dungeon)) => {
                    Part::Dungeon(SavedDungeon { explored: Vec::new(), ..dungeon })
                }
                _ => part,
            };
            waiting::restore_part(node, &part, false);
        }
    }
}

/// Gives every node in the tree its part of a save that has just been loaded.
pub fn serve_all() {
    let mut all: Vec<_> = with(|state| state.tracked.keys().copied().collect());
    all.sort();
    all.into_iter().filter_map(node_of).for_each(|node| give(node, true));
}

/// At the end of a frame, so that a level's `_ready` has set its starting values.
pub fn restore_added_nodes() {
    for node in with(|state| std::mem::take(&mut state.added)).into_iter().filter_map(node_of) {
        claim(node.clone());
        let tracker = crate::support::convert::alive(&node)
            .and_then(|node| lineage(Some(node)).find_map(|it| tracker_of(&it)));
        tracker.and_then(|tracker| tracker.offer_unclaimed(&node));
    }
}

/// Gives a node that has just entered the tree whatever waits at its path.
pub fn claim(node: Gd<Node>) {
    give(node, false);
}

fn give(node: Gd<Node>, is_in_place: bool) {
    note_start(&node);
    if with(|state| state.waiting.is_empty() && state.departed.is_empty())
        || !node.is_node_ready()
        || is_being_freed(&node)
    {
        return;
    }
    let (id, path, epoch) = (node.instance_id(), address::from_root(&node, labels::of), runtime::epoch());
    let old_path =
        store::with(|store| store.is_of_format_1).then(|| address::from_root(&node, address::name_of));
    let is_newly_spawned = !is_in_place && is_in_late_actor(&node);
    let part = with(|state| {
        state.departed.remove(&path);
        let waiting = state.waiting.remove(&path).or_else(|| state.waiting.remove(old_path.as_ref()?))?;
        let is_news = waiting.taker.is_none_or(|(taker, _)| taker != id);
        let (part, taker) = (waiting.part, if is_news { Some((id, is_in_place)) } else { waiting.taker });
        (!(is_newly_spawned && part.is_dead())).then_some(())?;
        state.waiting.insert(path, Waiting { part: part.clone(), taker });
        state.tracked.get_mut(&id)?.epoch = epoch;
        is_news.then_some(part)
    });
    part.inspect(|part| waiting::restore_part(node, part, false));
}

/// A part stops waiting once its node has had a tick, or with `is_settled` if that node was there at the load.
pub fn tick(is_settled: bool) {
    let stays = |id| node_of(id).is_some_and(|node| !is_being_freed(&node));
    let epoch = runtime::epoch();
    with(|state| {
        state.waiting.retain(|_, it| {
            !it.taker.take_if(|(_, is_in_place)| is_settled || !*is_in_place).is_some_and(|it| stays(it.0))
        });
        if is_settled {
            state.tracked.values_mut().for_each(|it| it.epoch = epoch);
        }
    });
}

/// The paths of the parts that no node has taken.
pub fn unclaimed() -> Vec<String> {
    with(|state| {
        state
            .waiting
            .iter()
            .filter(|(_, it)| it.taker.is_none() && !it.part.is_blank())
            .map(|it| it.0.clone())
            .collect()
    })
}

pub fn discard(path: &str) {
    with(|state| state.waiting.remove(path));
}
