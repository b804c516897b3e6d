//! The state interface for nodes. Saves know this, and no node's class.

use godot::prelude::*;
use loam_core::base::{EntityId, References};
use loam_core::sim::Part;
use rustc_hash::FxHashMap;

use super::convert::{ToCore, node_of};
use super::labels::{follow, path_between};
use super::{events, hooks, runtime};

/// The metadata of a node that Loam has added as a part of its level. Saves hold what becomes of it, as if its maker had put it
/// there with a `LoamPersistent`.
pub const PLACED: &str = "_loam_placed";

/// The name that a node was placed under, which is the value of its mark.
pub fn given_name(node: &Gd<Node>) -> Option<String> {
    node.has_meta(PLACED).then(|| node.get_meta(PLACED).to_string())
}

/// A class whose state is saved with no set-up. The defaults serve a node that keeps its state in a component.
pub trait Stateful: Inherits<Node> {
    /// Whether it is a level's ground, so that its going never ends anything for good.
    const IS_LEVEL: bool = false;
    /// Whether it loses state as its children leave the tree, which is before it does.
    const NEEDS_CHILDREN: bool = false;

    /// The error says what it holds that cannot be saved.
    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        Ok(save_component(this.clone().upcast()))
    }

    /// `None` if the part is of another kind. `is_placed` says that the node's body is where it was when saved.
    fn restore(this: Gd<Self>, part: &Part, _is_placed: bool) -> Option<()> {
        restore_component(this.upcast(), part)
    }

    /// The paths of the other nodes that a part of its own names.
    fn references(part: &Part) -> Vec<String> {
        part.references().into_iter().cloned().collect()
    }
}

pub fn save_component(node: Gd<Node>) -> Option<Part> {
    let entity = node.instance_id().to_core();
    runtime::simulation(|sim| sim.entities.save(entity, &mut Paths::new(node)).pop())
}

/// `None` if the node has no component of the part's kind.
pub fn restore_component(node: Gd<Node>, part: &Part) -> Option<()> {
    let entity = node.instance_id().to_core();
    events::run(|sim, _| sim.restore_part(entity, part, &mut Paths::new(node)))
}

/// One [`Stateful`] class, for a node whose class is not known.
pub struct StatefulClass {
    name: String,
    pub is_level: bool,
    pub needs_children: bool,
    pub save: fn(&Gd<Node>) -> Result<Option<Part>, String>,
    pub restore: fn(Gd<Node>, &Part, bool) -> Option<()>,
    pub references: fn(&Part) -> Vec<String>,
}

impl StatefulClass {
    pub fn new<T: Stateful>() -> Self {
        Self {
            name: T::class_id().to_string(),
            is_level: T::IS_LEVEL,
            needs_children: T::NEEDS_CHILDREN,
            save: |node| T::save(&node.clone().cast()),
            restore: |node, part, is_placed| T::restore(node.cast(), part, is_placed),
            references: T::references,
        }
    }

    /// By name, since every node that enters the tree comes here, and a cast costs several times as much.
    pub fn of(node: &Gd<Node>) -> Option<&'static Self> {
        let class = node.get_class();
        hooks::get().stateful_classes.iter().find(|it| class == it.name.as_str())
    }
}

/// Names other nodes by their paths from one.
pub struct Paths {
    from: Gd<Node>,
    /// A crowd's agents may all name one node.
    known: FxHashMap<EntityId, Option<String>>,
}

impl Paths {
    pub fn new(from: Gd<Node>) -> Self {
        Self { from, known: FxHashMap::default() }
    }
}

impl References for Paths {
    fn name_of(&mut self, entity: EntityId) -> Option<String> {
        self.known.entry(entity).or_insert_with(|| path_between(&self.from, &node_of(entity)?)).clone()
    }

    fn entity_named(&mut self, path: &str) -> Option<EntityId> {
        // A dedicated server names a node by its id.
        let node = path
            .strip_prefix(':')
            .map_or_else(|| follow(&self.from, path), |id| (hooks::get().shared_node)(id.parse().ok()?));
        Some(node?.instance_id().to_core())
    }
}
