//! A client's copy of the host's scene. It finds or makes the node for each record, gives it the host's state, and removes the
//! shared nodes that the host does not have.

use std::collections::{BTreeMap, BTreeSet};

use godot::prelude::*;
use loam_core::gameplay::character::Control;
use loam_core::net::{GAME, Id, News, NodeRecord, Replica, Source, Update, from_record, slot};

use super::puppet::Puppet;
use super::state::NodeState;
use super::{happenings, network, nodes, players};
use crate::persistence::is_the_games_own;
use crate::support::convert::{ToEngine, alive, exports_of, lineage};
use crate::support::packed_scene::instantiate;
use crate::support::scene::scene_tree;
use crate::support::state::PLACED;
use crate::support::{labels, runtime, sharing};

/// What a level makes for itself, such as a dungeon's furnishings, is given this many ticks to turn up on either side.
const PATIENCE: u32 = 120;

/// Each node is compared with the host's state once in this many ticks.
const REVIEW_TICKS: u64 = 30;

pub struct Bound {
    pub state: NodeState,
    pub puppet: Option<Puppet>,
    pub source: Source,
}

#[derive(Default)]
pub struct Mirror {
    pub is_dedicated: bool,
    pub replica: Replica,
    /// The root of a dedicated server's level. What is outside it is left alone.
    pub level: Option<InstanceId>,
    pub bound: BTreeMap<Id, Bound>,
    /// The host's nodes that have not been found, and the shared nodes that it may not have. Each has its ticks so far.
    missing: BTreeMap<Id, u32>,
    strangers: Vec<(InstanceId, u32)>,
    /// Whether the host had no more to send, and the last node that it had then.
    pub is_complete: bool,
    pub known: Id,
    newest: Id,
    ticks: u64,
}

fn is_property(slot: &u64) -> bool {
    (slot::PROPERTIES..slot::AGENTS).contains(slot)
}

impl Mirror {
    pub fn add(&mut self, arrivals: Vec<Gd<Node>>) {
        let level = self.level.and_then(|it| Gd::<Node>::try_from_instance_id(it).ok());
        let is_within = |it: &&Gd<Node>| {
            !self.is_dedicated || level.as_ref().is_some_and(|level| level.is_ancestor_of(*it))
        };
        self.strangers.extend(
            arrivals
                .iter()
                .filter(is_within)
                .filter(|it| nodes::is_shared(it))
                .map(|it| (it.instance_id(), 0)),
        );
    }

    /// It runs scripts. `None` for news that a sound host would not send.
    pub fn read(&mut self, news: &News) -> Option<()> {
        let update = self.replica.read(news)?;
        self.follow(update)
    }

    /// The same, for what its replica has just read.
    pub fn follow(&mut self, update: Update) -> Option<()> {
        let (mut changed, mut gone) = (BTreeMap::<Id, Vec<u64>>::new(), Vec::new());
        for (id, slot) in update.changed {
            match slot {
                slot::NODE if self.replica.get((id, slot)).is_none() => gone.push(id),
                slot::NODE => {
                    self.missing.insert(id, 0);
                    self.newest = self.newest.max(id);
                }
                _ => changed.entry(id).or_default().push(slot),
            }
        }
        self.is_complete = update.is_complete;
        self.known = if self.is_complete { self.newest } else { self.known };
        // First, since a new node may have the name of one that has gone.
        gone.iter().for_each(|&id| self.remove(id));
        self.find_missing()?.into_iter().for_each(|id| _ = changed.insert(id, self.slots_of(id)));
        self.take_flags()?;
        update.happenings.iter().for_each(happenings::prepare);
        self.apply(&changed, |slot| !is_property(slot))?;
        update.happenings.iter().for_each(|it| _ = happenings::repeat(it));
        // Last, since the handlers of those signals may count what the host's have counted already.
        self.apply(&changed, is_property)
    }

    fn slots_of(&self, id: Id) -> Vec<u64> {
        self.replica.records_of(id).map(|it| it.0).collect()
    }

    fn apply(&mut self, changed: &BTreeMap<Id, Vec<u64>>, is_due: impl Fn(&u64) -> bool) -> Option<()> {
        for (id, slots) in changed {
            let slots: Vec<_> = slots.iter().copied().filter(&is_due).collect();
            if let Some(bound) = self.bound.get_mut(id).filter(|_| !slots.is_empty()) {
                let is_in_view = !self.is_dedicated || self.replica.get((*id, slot::IN_VIEW)).is_some();
                bound.puppet.as_mut().map(|it| it.set_in_view(is_in_view));
                bound.state.apply(*id, &slots, &self.replica)?;
            }
        }
        Some(())
    }

    fn take_flags(&self) -> Option<()> {
        let Some(bytes) = self.replica.get((GAME, slot::FLAGS)) else { return Some(()) };
        from_record(bytes).map(|flags| runtime::simulation(|sim| sim.flags = flags))
    }

    /// On each tick. It undoes what the client's own scripts have done to shared nodes.
    pub fn review(&mut self) -> Option<()> {
        self.ticks += 1;
        self.missing.values_mut().for_each(|ticks| *ticks = ticks.saturating_add(1));
        let mut changed = BTreeMap::new();
        for id in self
            .bound
            .keys()
            .copied()
            .filter(|id| (id + self.ticks).is_multiple_of(REVIEW_TICKS))
            .collect::<Vec<_>>()
        {
            match nodes::node_of(id) {
                Some(node) => {
                    _ = changed.insert(id, self.bound[&id].state.departures(&node, sharing::is_own(&node)))
                }
                None => {
                    self.bound.remove(&id);
                    self.missing.insert(id, 0);
                    nodes::bind(id, None);
                }
            }
        }
        self.find_missing()?.into_iter().for_each(|id| _ = changed.insert(id, self.slots_of(id)));
        if self.ticks.is_multiple_of(REVIEW_TICKS) {
            self.take_flags()?;
        }
        self.apply(&changed, |_| true)?;
        self.add(super::take_arrivals());
        if self.is_complete {
            std::mem::take(&mut self.strangers)
                .into_iter()
                .for_each(|(node, ticks)| _ = self.judge(node, ticks));
        }
        Some(())
    }

    /// Returns those that it has found or made.
    fn find_missing(&mut self) -> Option<BTreeSet<Id>> {
        let mut found = BTreeSet::new();
        let is_due =
            |(id, ticks): &(Id, u32)| *ticks <= PATIENCE || (id + self.ticks).is_multiple_of(REVIEW_TICKS);
        for (id, ticks) in self.missing.iter().map(|it| (*it.0, *it.1)).filter(is_due).collect::<Vec<_>>() {
            let record: NodeRecord = from_record(self.replica.get((id, slot::NODE))?)?;
            let root = || Some(scene_tree()?.get_root()?.upcast());
            let is_top = record.parent == GAME || record.source == Source::Bound;
            let Some(parent) = (if is_top { root() } else { nodes::node_of(record.parent) }) else {
                self.missing.insert(id, 0);
                continue;
            };
            let Some(node) = (match record.source {
                Source::Bound => nodes::node_of(id),
                _ => move_known(id, &parent, &record).or_else(|| find(&parent, &record)).or_else(|| {
                    (!(self.is_dedicated && nodes::is_local(&parent)))
                        .then(|| make(parent, &record, ticks))?
                }),
            }) else {
                continue;
            };
            self.missing.remove(&id);
            nodes::bind(id, Some(node.instance_id()));
            let bound = self.bound.entry(id).or_insert_with(|| Bound {
                state: NodeState::default(),
                puppet: record.is_posed.then(|| Puppet::new(&node)).flatten(),
                source: record.source,
            });
            bound.state.refresh(&node);
            found.insert(id);
        }
        Some(found)
    }

    fn remove(&mut self, id: Id) {
        let node = nodes::node_of(id);
        self.missing.remove(&id);
        let source = self.bound.remove(&id).map(|it| it.source);
        nodes::bind(id, None);
        match node.as_ref().and_then(players::peer_of) {
            // A dedicated server's other players are shown apart from this.
            _ if self.is_dedicated
                && (source == Some(Source::Bound) || node.as_ref().is_some_and(nodes::is_local)) => {}
            _ if node.as_ref().is_some_and(|it| holds_the_game(it) || nodes::has_spawner(it)) => {}
            Some(peer) => _ = players::remove(peer),
            None => node.into_iter().for_each(|mut it| it.queue_free()),
        }
    }

    /// Removes a shared node that the host lacks. If that is in a scene that the client's code has instantiated, the whole goes.
    fn judge(&mut self, id: InstanceId, ticks: u32) -> Option<()> {
        let node = Gd::<Node>::try_from_instance_id(id).ok().filter(|it| it.is_inside_tree())?;
        let unknown: Vec<_> = lineage(Some(node.clone()))
            .take_while(|it| it.get_parent().is_some() && nodes::id_of(it.instance_id()).is_none())
            .collect();
        (!unknown.is_empty() && !unknown.iter().any(|it| it.is_queued_for_deletion())).then_some(())?;
        let is_elsewhere = |it: &Gd<Node>| {
            it.has_meta(PLACED)
                || nodes::has_spawner(it)
                || it.get_parent().is_some_and(|it| it.has_meta(PLACED))
        };
        if ticks < PATIENCE && unknown.iter().any(is_elsewhere) {
            self.strangers.push((id, ticks + 1));
            return None;
        }
        let is_the_levels = |it: &Gd<Node>| it.get_owner().is_some() || it.has_meta(PLACED);
        let mut doomed = match unknown.iter().rfind(|it| nodes::source_of(it) == Source::Spawned) {
            Some(instance) => instance.clone(),
            // What code has built by hand may be each machine's own, and so may all that is in it.
            None => unknown.iter().all(is_the_levels).then_some(node)?,
        };
        (!holds_the_game(&doomed)).then(|| doomed.queue_free())
    }
}

/// Whether the client could not go on without it.
fn holds_the_game(node: &Gd<Node>) -> bool {
    let holds = |inner: Gd<Node>| *node == inner || node.is_ancestor_of(&inner);
    players::local().is_some_and(|it| holds(it.upcast()))
        || node.get_tree().get_current_scene().is_some_and(holds)
}

/// For one that the host has given another parent.
fn move_known(id: Id, parent: &Gd<Node>, record: &NodeRecord) -> Option<Gd<Node>> {
    let mut node = nodes::node_of(id)?;
    if node.get_parent().as_ref() != Some(parent) && node != *parent && !node.is_ancestor_of(parent) {
        node.reparent(parent);
        place(&alive(&node)?, record);
    }
    alive(&node)
}

fn find(parent: &Gd<Node>, record: &NodeRecord) -> Option<Gd<Node>> {
    let node = match record.source {
        Source::Player(peer) => players::of(peer)?.upcast(),
        _ if record.name.is_empty() || record.name.contains(['/', ':', '.', '%', '\0']) => return None,
        _ => labels::find(parent, &record.name)?,
    };
    let is_alike = match record.source {
        Source::Spawned => {
            nodes::source_of(&node) == Source::Spawned && nodes::scene_of(&node) == record.scene
        }
        Source::Level => players::peer_of(&node).is_none(),
        Source::Player(_) | Source::Bound => true,
    };
    (is_alike && !node.is_queued_for_deletion() && nodes::id_of(node.instance_id()).is_none()).then_some(node)
}

fn place(node: &Gd<Node>, record: &NodeRecord) {
    node.clone().set_name(&StringName::from(&GString::from(&record.name).validate_node_name()));
    let transform = record.transform.filter(|it| it.is_finite());
    node.clone()
        .try_cast::<Node3D>()
        .ok()
        .zip(transform)
        .into_iter()
        .for_each(|(mut node, it)| node.set_transform(it.to_engine()));
}

fn make(mut parent: Gd<Node>, record: &NodeRecord, ticks: u32) -> Option<Gd<Node>> {
    match record.source {
        Source::Player(peer) => {
            let network = network::current().filter(|_| players::of(peer).is_none())?;
            return Some(
                players::spawn(&network, peer, Some(&format!("peer{peer}")), Control::Shown)?.upcast(),
            );
        }
        Source::Level if ticks < PATIENCE => return None,
        _ => (!record.name.is_empty() && is_the_games_own(&record.scene)).then_some(())?,
    }
    let mut node = instantiate(&try_load(&record.scene).ok()?).ok()?;
    let exports = exports_of(&node.clone().upcast());
    for (name, argument) in record.exports.iter().filter(|it| exports.contains(&it.0)) {
        nodes::to_variant(argument).inspect(|value| node.set(name, value));
    }
    // Its name may be that of one of the client's own making, or of one that the host is about to remove.
    let rival = parent.get_node_or_null(&NodePath::from(&GString::from(&record.name).validate_node_name()));
    rival.filter(|it| !holds_the_game(it)).into_iter().for_each(|mut it| it.set_name("Discarded"));
    place(&node, record);
    parent.add_child(&node);
    alive(&node)
}
