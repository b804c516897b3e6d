//! The nodes and the objects of a running game, and what its rules can ask about them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::channel::Channel;
use super::publishing::Publisher;
use super::saving::{Origin, SavedNode, Unsaved};
use super::spec::{Component, GameSpec, NodeSpec, component};
use super::values::read_cooldown;
use super::{GameEvent, Terms};
use crate::base::Store;
use crate::clock::{Clock, ClockSettings, Cooldown, Micros};
use crate::gameplay::combat::Team;
use crate::net::poses::Body;
use crate::net::shared_world::SharedWorld;
use crate::net::{Id, World};
use crate::sim::{Part, Scene, Simulation};

/// Nodes' ids are from this up, and so above those of players and pets. It is that of the level's root.
pub const FIRST_NODE: Id = 1 << 25;

pub(super) struct Node {
    pub spec: Arc<NodeSpec>,
    /// The id of its object's top node. What is in no body or prop belongs to the level's root.
    pub object: Id,
    pub children: Vec<Id>,
    /// Those that the rules have set.
    pub values: Vec<(String, Value)>,
    pub timers: Vec<(Micros, String)>,
    /// Whether it is a door that has been unlocked, or a plate that is pressed.
    pub is_set: bool,
    /// As clients were last told of it.
    pub published: Option<Part>,
}

pub(super) struct Object {
    pub origin: Origin,
    /// The top one first.
    pub nodes: Vec<Id>,
    /// If it can move.
    pub body: Option<Body>,
    pub transform: Affine3A,
    /// For all who are near, and for the player that it is.
    pub public: Channel,
    pub private: Channel,
    /// The tick whose snapshot is the last that it is in.
    pub last_tick: Option<u64>,
    /// Whether it has changed since it was saved, in a way that can wait for its turn.
    pub has_drifted: bool,
    /// What was saved for nodes that the world no longer has, or does not have yet.
    pub unclaimed: BTreeMap<String, SavedNode>,
}

/// A running game, as its rules see it. A player is the top node of its own copy of the player's scene.
#[derive(Default)]
pub struct GameState {
    pub(in crate::net) world: SharedWorld,
    /// Without its nodes.
    pub(super) spec: GameSpec,
    /// The world file's, each with its path and the number of nodes in its subtree.
    pub(super) templates: Vec<(Arc<NodeSpec>, String, usize)>,
    pub(super) paths: FxHashMap<String, usize>,
    pub(super) nodes: FxHashMap<Id, Node>,
    pub(super) objects: Store<Object>,
    /// Each one's name, and its account.
    pub(super) players: BTreeMap<Id, (String, Option<String>)>,
    /// What was saved for each player, in a world that has no player's scene.
    pub(super) unclaimed: FxHashMap<Id, BTreeMap<String, SavedNode>>,
    /// The doors that each plate moves when it is released, and when it is pressed.
    pub(super) plates: FxHashMap<Id, [Vec<(Id, bool)>; 2]>,
    /// The lasers and the doors' sensors, which need something done on each tick.
    pub(super) ticking: Store<()>,
    /// The pickups that have been dropped.
    pub(super) drops: Store<()>,
    /// Each player's open offer, and whom it is for.
    pub(super) offers: FxHashMap<Id, (Id, Terms)>,
    pub(super) timers: BTreeSet<(Micros, Id)>,
    pub(super) publisher: Publisher,
    pub(super) unsaved: Unsaved,
    pub(super) tick: u64,
}

impl GameState {
    pub(super) fn new(mut shared_world: SharedWorld, mut spec: GameSpec, world: &World) -> Self {
        let sim = &mut shared_world.sim;
        let (start_seconds, time_scale) = (world.clock.start_seconds, world.clock.time_scale);
        // A world whose clock stands still has its game all the same.
        let settings =
            ClockSettings { start_seconds, time_scale: time_scale.max(0.001), ..Default::default() };
        sim.clock = Clock::new(settings).unwrap_or_default();
        sim.set_seed(world.seed as u64);
        (sim.flags, sim.settings.friendly_fire) = (spec.flags.clone(), spec.friendly_fire);
        sim.graph.issued = FIRST_NODE + spec.nodes.len() as Id;
        sim.launches = Some(Vec::new());
        let mut sizes = vec![1; spec.nodes.len()];
        (1..sizes.len()).rev().for_each(|index| sizes[spec.nodes[index].parent] += sizes[index]);
        let paths: Vec<_> = (0..sizes.len()).map(|index| spec.path_of(index)).collect();
        let templates = spec
            .nodes
            .drain(..)
            .zip(&paths)
            .zip(sizes)
            .map(|((it, path), size)| (it.into(), path.clone(), size));
        Self {
            world: shared_world,
            templates: templates.collect(),
            paths: paths.into_iter().zip(0..).collect(),
            spec,
            ..Self::default()
        }
    }

    /// Its clock, its flags, and every component by its node's id.
    pub fn simulation(&self) -> &Simulation {
        &self.world.sim
    }

    pub fn players(&self) -> impl Iterator<Item = Id> {
        self.players.keys().copied()
    }

    pub fn is_player(&self, node: Id) -> bool {
        self.players.contains_key(&node)
    }

    /// The player that a node is, or is below.
    pub fn player_above(&self, node: Id) -> Option<Id> {
        Some(self.nodes.get(&node).map_or(node, |it| it.object)).filter(|&it| self.is_player(it))
    }

    pub fn player_name(&self, player: Id) -> Option<&str> {
        Some(&self.players.get(&player)?.0)
    }

    /// Its token's subject. A guest has none.
    pub fn account(&self, player: Id) -> Option<&str> {
        self.players.get(&player)?.1.as_deref()
    }

    /// Where players' feet begin.
    pub fn spawn(&self) -> Vec3 {
        self.world.spawn.feet
    }

    /// One of the level's, by its path from the root, such as `Dungeon/Gate`.
    pub fn find(&self, path: &str) -> Option<Id> {
        Some(FIRST_NODE + *self.paths.get(path)? as Id).filter(|&it| self.is_there(it))
    }

    /// By its path from another.
    pub fn find_below(&self, node: Id, path: &str) -> Option<Id> {
        path.split('/')
            .try_fold(node, |node, name| self.children(node).find(|&it| self.name(it) == Some(name)))
    }

    pub fn is_there(&self, node: Id) -> bool {
        self.world.sim.graph.node(node).is_some()
    }

    pub fn name(&self, node: Id) -> Option<&str> {
        Some(&self.nodes.get(&node)?.spec.name)
    }

    pub fn parent(&self, node: Id) -> Option<Id> {
        self.world.sim.graph.parent(node)
    }

    pub fn children(&self, node: Id) -> impl Iterator<Item = Id> {
        self.nodes.get(&node).into_iter().flat_map(|it| &it.children).copied().filter(|&it| self.is_there(it))
    }

    pub fn group(&self, name: &str) -> Vec<Id> {
        self.world.sim.graph.group(name)
    }

    pub fn is_in_group(&self, node: Id, name: &str) -> bool {
        self.world.sim.graph.is_in_group(node, name)
    }

    /// A node that is not 3D is where its nearest 3D ancestor is.
    pub fn position(&self, node: Id) -> Option<Vec3> {
        Some(self.world.sim.graph.transform(self.holder(node)?)?.translation.into())
    }

    pub fn are_enemies(&self, first: Id, second: Id) -> bool {
        let [first, second]: [Team; 2] =
            [first, second].map(|it| self.world.sim.team_of(&self.world.sim.graph, it));
        first.is_enemy_of(second)
    }

    /// What the rules have set, or else an exported variable of its script. `kind/loot` is the variable `loot` of the resource `kind`.
    pub fn value<T: DeserializeOwned>(&self, node: Id, path: &str) -> Option<T> {
        let (node, (name, rest)) =
            (self.nodes.get(&node)?, path.split_at(path.find('/').unwrap_or(path.len())));
        let own = node.values.iter().find(|it| it.0 == name).map(|it| &it.1);
        T::deserialize(own.or_else(|| node.spec.values.get(name))?.pointer(rest)?).ok()
    }

    /// One that was set with [`cooldown_value`](super::cooldown_value). Any other is ready.
    pub fn cooldown(&self, node: Id, name: &str) -> Cooldown {
        self.value(node, name).as_ref().and_then(read_cooldown).unwrap_or_default()
    }

    /// The first inventory at or below a node. A player with none has the level's, if that is under no body.
    pub fn bag_of(&self, node: Id) -> Option<Id> {
        let (mut open, bags) = (vec![node], &self.world.sim.entities.bags);
        while let Some(next) = open.pop() {
            if bags.contains(next) {
                return Some(next);
            }
            open.extend(self.nodes.get(&next)?.children.iter().rev());
        }
        self.objects
            .get(FIRST_NODE)
            .filter(|_| self.is_player(node))?
            .nodes
            .iter()
            .copied()
            .find(|&it| bags.contains(it))
    }

    pub fn count(&self, bag: Id, item: &str) -> u64 {
        self.world.sim.entities.bags.get(bag).map_or(0, |it| it.inventory.count(item))
    }

    /// The `base_price` of an item in a bag's catalog, or a variable of its script.
    pub fn item_value<T: DeserializeOwned>(&self, bag: Id, item: &str, name: &str) -> Option<T> {
        T::deserialize(
            component!(self.nodes.get(&bag)?.spec, Component::Bag(it) => it)?.items.get(item)?.get(name)?,
        )
        .ok()
    }

    pub fn flag(&self, name: &str) -> i64 {
        self.world.sim.flags.get(name).copied().unwrap_or(0)
    }

    /// Whether the world has nodes, which its clients then leave to the server.
    pub(in crate::net) fn has_nodes(&self) -> bool {
        !self.templates.is_empty()
    }

    pub(super) fn lineage(&self, node: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(node), |&it| self.parent(it))
    }

    /// The nearest 3D node at or above one.
    pub(super) fn holder(&self, node: Id) -> Option<Id> {
        self.lineage(node).find(|it| self.nodes.get(it).is_some_and(|it| it.spec.transform.is_some()))
    }

    pub(super) fn spec_of(&self, node: Id) -> Option<Arc<NodeSpec>> {
        Some(self.nodes.get(&node)?.spec.clone())
    }

    /// For a change that clients are to hear of on this tick, and that can be saved later.
    pub(super) fn note_drift(&mut self, node: Id) -> Option<Id> {
        let object = self.nodes.get(&node)?.object;
        self.publisher.changed.insert(node);
        self.objects.get_mut(object).map(|it| it.has_drifted = true).and(Some(object))
    }

    /// For one that has to be saved together with this tick's others, as both sides of a trade have.
    pub(super) fn note_change(&mut self, node: Id) {
        let object = self.note_drift(node);
        self.unsaved.objects.extend(object);
    }

    pub(super) fn start_timer(&mut self, id: Id, due: Micros, name: String) -> Option<()> {
        let timers = &mut self.nodes.get_mut(&id).filter(|_| self.world.sim.graph.node(id).is_some())?.timers;
        timers.iter().for_each(|it| _ = self.timers.remove(&(it.0, id)));
        timers.retain(|it| it.1 != name);
        timers.push((due, name));
        self.timers.extend(timers.iter().map(|it| (it.0, id)));
        self.note_change(id);
        Some(())
    }

    pub(super) fn take_due_timers(&mut self) -> Vec<GameEvent> {
        let (now, mut events) = (self.world.sim.clock.now(), Vec::new());
        while let Some(&(_, node)) = self.timers.first().filter(|it| it.0 <= now) {
            self.timers.pop_first();
            let due = self
                .nodes
                .get_mut(&node)
                .into_iter()
                .flat_map(|it| it.timers.extract_if(.., |it| it.0 <= now));
            events.extend(due.map(|(_, name)| GameEvent::Timer { node, name }));
            self.note_change(node);
        }
        events
    }
}
