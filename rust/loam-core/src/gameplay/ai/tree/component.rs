//! The behaviour tree component. A leaf's script may edit the tree, restart it or restore it in the middle of a tick, and what it
//! asks for waits until that script has returned.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Entry, Kind, Leaf, PlainBlackboard, Question, StateError, Status, Step, Tree};
use crate::base::{EntityId, References, State, Vector};
use crate::gameplay::ai::{Controller, MoveCommand, TargetInfo, TargetSearch};

/// A tree's nodes, in the order of a depth-first walk. Each has the id that its host knows it by.
#[derive(Default)]
pub struct TreeLayout {
    tree: Tree,
    slots: Vec<Slot>,
    is_random: bool,
}

pub(crate) struct Slot {
    pub node: EntityId,
    pub leaf: Option<Leaf>,
}

/// What cuts a tick short.
enum Break {
    Restart,
    /// To this state, which has been checked.
    Restore(String),
}

/// Where a tick has got to.
#[derive(Clone, Copy, Default)]
pub(crate) enum Phase {
    #[default]
    Idle,
    Walking(Step),
    /// The host is answering for the leaf with this index, about this target.
    Waiting(usize, Option<TargetInfo>),
    /// The host is answering for the scripted branch with this index.
    Asking(usize, Question),
}

#[derive(Default)]
pub struct TreeComponent {
    pub(crate) tree: Tree,
    pub(crate) slots: Vec<Slot>,
    pub(crate) phase: Phase,
    /// Whether it makes random choices.
    pub(crate) is_random: bool,
    pub(crate) is_enabled: bool,
    is_stopped: bool,
    request: Option<Break>,
    /// The actions that were running, and have yet to hear that they no longer are.
    interrupted: VecDeque<EntityId>,
    /// What this tick's leaves have asked of the body.
    pub(crate) command: Option<MoveCommand>,
    pub(crate) controller: Option<Box<Controller>>,
    /// Those of the leaves that have looked, by their indices.
    pub(crate) searches: BTreeMap<usize, TargetSearch>,
    /// Where the actor was on its first tick.
    pub home: Option<Vec3>,
    /// Its blackboard, in a host that keeps none.
    pub blackboard: Box<PlainBlackboard>,
}

impl TreeLayout {
    /// Returns the node's index. Only the first has no parent.
    pub fn branch(&mut self, node: EntityId, kind: Kind, parent: Option<usize>) -> usize {
        self.slots.push(Slot { node, leaf: None });
        self.is_random |= kind == Kind::RandomSelector;
        self.tree.push(kind, parent)
    }

    pub fn leaf(&mut self, node: EntityId, leaf: Leaf, parent: Option<usize>) -> usize {
        self.slots.push(Slot { node, leaf: Some(leaf) });
        self.tree.push(Kind::Leaf, parent)
    }

    pub fn set_weight(&mut self, index: usize, weight: f32) {
        self.tree.set_weight(index, weight);
    }
}

impl TreeComponent {
    /// The start and the size in bytes of what every tick reads, for a host to prefetch.
    pub fn footprint(&self) -> [(*const u8, usize); 2] {
        let (nodes, slots) = (self.tree.nodes.as_slice(), self.slots.as_slice());
        [(nodes.as_ptr().cast(), size_of_val(nodes)), (slots.as_ptr().cast(), size_of_val(slots))]
    }

    /// Takes on an edited tree, between ticks. What still runs, runs on.
    pub fn set_layout(&mut self, TreeLayout { mut tree, slots, is_random }: TreeLayout) {
        let indices: FxHashMap<_, _> = self.slots.iter().map(|slot| slot.node).zip(0..).collect();
        let sources: Vec<_> = slots.iter().map(|slot| indices.get(&slot.node).copied()).collect();
        tree.inherit(&mut self.tree, &sources);
        self.collect_interrupted();
        (self.tree, self.slots, self.searches, self.is_random) = (tree, slots, BTreeMap::new(), is_random);
    }

    pub fn is_ticking(&self) -> bool {
        !matches!(self.phase, Phase::Idle)
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Ticks then do nothing until a restart. Returns whether it was running.
    pub fn stop(&mut self) -> bool {
        !std::mem::replace(&mut self.is_stopped, true)
    }

    pub fn restart(&mut self) {
        self.is_stopped = false;
        self.ask(Break::Restart);
    }

    /// Abandons what runs, but a tree that has stopped stays so.
    pub(crate) fn halt(&mut self) {
        self.ask(Break::Restart);
    }

    /// In tree state format 1.
    pub fn running_state(&self) -> String {
        self.tree.save()
    }

    /// On failure nothing changes.
    pub fn set_running_state(&mut self, state: &str) -> Result<(), StateError> {
        self.tree.clone().restore(state)?;
        self.is_stopped = false;
        self.ask(Break::Restore(state.into()));
        Ok(())
    }

    /// For a leaf that is being removed.
    pub fn abandon(&mut self, node: EntityId) {
        let is_answering = |index| matches!(self.phase, Phase::Waiting(current, _) if current == index);
        if let Some(index) =
            self.index_of(node).filter(|&it| self.slots[it].leaf.is_some() && !is_answering(it))
        {
            self.tree.halt(index);
        }
    }

    /// What a node gave on the latest tick, if it was run.
    pub fn status_of(&self, node: EntityId) -> Option<Status> {
        self.tree.status_of(self.index_of(node)?)
    }

    /// Each node in order, with its depth and what it gave on the latest tick.
    pub fn outline(&self) -> Vec<(EntityId, usize, Option<Status>)> {
        let mut rows: Vec<(_, usize, _)> = Vec::new();
        for (index, (slot, node)) in self.slots.iter().zip(&self.tree.nodes).enumerate() {
            let depth = rows.get(node.parent as usize).map_or(0, |parent| parent.1 + 1);
            rows.push((slot.node, depth, self.tree.status_of(index)));
        }
        rows
    }

    /// The next action that the host has to interrupt.
    pub fn take_interrupted(&mut self) -> Option<EntityId> {
        self.collect_interrupted();
        self.interrupted.pop_front()
    }

    pub(crate) fn is_broken_off(&self) -> bool {
        self.is_stopped || self.request.is_some()
    }

    /// Does what was asked for, between ticks.
    pub(crate) fn settle(&mut self) {
        match self.request.take() {
            Some(Break::Restore(state)) => drop(self.tree.restore(&state)),
            None if !self.is_stopped => {}
            _ => self.tree.halt_all(),
        }
    }

    fn ask(&mut self, request: Break) {
        self.request = Some(request);
        if !self.is_ticking() {
            self.settle();
        }
    }

    fn index_of(&self, node: EntityId) -> Option<usize> {
        self.slots.iter().position(|slot| slot.node == node)
    }

    fn collect_interrupted(&mut self) {
        while let Some(slot) = self.tree.take_abandoned().map(|index| &self.slots[index]) {
            self.interrupted.extend(matches!(slot.leaf, Some(Leaf::Action)).then_some(slot.node));
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedTree {
    nodes: String,
    home: Option<Vector>,
    /// The entries that hold entities, and those that hold points.
    entities: BTreeMap<String, String>,
    points: BTreeMap<String, Vector>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    values: BTreeMap<String, serde_json::Value>,
}

impl State for TreeComponent {
    type Saved = SavedTree;
    type Working = (Option<Box<Controller>>, BTreeMap<usize, TargetSearch>, bool);

    fn save(&self, references: &mut dyn References) -> SavedTree {
        let (entities, points) = Default::default();
        let mut saved = SavedTree {
            nodes: self.running_state(),
            home: self.home.map(Vector::new),
            entities,
            points,
            values: self.blackboard.values.clone(),
        };
        for (key, entry) in &self.blackboard.targets {
            match *entry {
                Entry::Entity(entity) => {
                    saved.entities.extend(references.name_of(entity).map(|it| (key.clone(), it)))
                }
                Entry::Point(point) => _ = saved.points.insert(key.clone(), Vector::new(point)),
                Entry::Other => {}
            }
        }
        saved
    }

    /// A tree of another shape starts again.
    fn restore(&mut self, saved: &SavedTree, references: &mut dyn References) {
        self.set_running_state(&saved.nodes).unwrap_or_else(|_| self.restart());
        self.home = saved.home.map(Vector::get);
        let entities = saved
            .entities
            .iter()
            .filter_map(|(key, name)| Some((key.clone(), Entry::Entity(references.entity_named(name)?))));
        self.blackboard.values.clone_from(&saved.values);
        self.blackboard.targets = entities
            .chain(saved.points.iter().map(|(key, point)| (key.clone(), Entry::Point(point.get()))))
            .collect();
    }

    fn working(&self) -> Self::Working {
        (self.controller.clone(), self.searches.clone(), self.is_stopped)
    }

    fn resume(&mut self, working: Self::Working) {
        (self.controller, self.searches, self.is_stopped) = working;
    }
}
