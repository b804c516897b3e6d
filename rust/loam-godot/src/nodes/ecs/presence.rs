//! Follows the nodes that entities are bound to, as those come and go. An entity ends with a node that is destroyed, and waits for one that
//! has only been unloaded.

use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use loam_core::base::{EntityId, References};
use loam_core::gameplay::ai::PLAYERS;
use loam_core::gameplay::ecs::Target;
use rustc_hash::FxHashSet;

use super::{LoamEntities, observers};
use crate::support::convert::{ToCore, lineage, node_of};
use crate::support::state::Paths;
use crate::support::{hooks, labels, ptrcall, sharing};

/// A node that is waited for is looked for once in this many ticks.
const SEARCH_TICKS: i64 = 8;

/// Begins a name that is a save's address. Any other is a path from the set.
const ADDRESS: char = '=';

#[derive(Default)]
pub struct Presence {
    ticks: i64,
    /// The nodes whose leaving it will hear of.
    watched: FxHashSet<EntityId>,
}

/// Names a node of the set's own scene by its path, since that scene may be anywhere. A player, or a node elsewhere, has an address.
pub struct NodeNames {
    home: Option<Gd<Node>>,
    paths: Paths,
}

impl NodeNames {
    pub fn new(set: &Gd<LoamEntities>) -> Self {
        Self {
            home: set.get_parent().filter(|it| it.get_parent().is_some()),
            paths: Paths::new(set.clone().upcast()),
        }
    }
}

impl References for NodeNames {
    fn name_of(&mut self, entity: EntityId) -> Option<String> {
        let node = node_of::<Node>(entity)?;
        let nearest =
            lineage(Some(node.clone())).find(|it| Some(it) == self.home.as_ref() || it.is_in_group(PLAYERS));
        match nearest.is_some() && nearest == self.home || !node.is_inside_tree() {
            true => self.paths.name_of(entity),
            false => {
                Some(format!("{ADDRESS}{}", serde_json::to_string(&(hooks::get().address_of)(&node)).ok()?))
            }
        }
    }

    fn entity_named(&mut self, name: &str) -> Option<EntityId> {
        match name.strip_prefix(ADDRESS) {
            Some(address) => {
                Some((hooks::get().node_at)(&serde_json::from_str(address).ok()?)?.instance_id().to_core())
            }
            None => self.paths.entity_named(name),
        }
    }
}

/// A player, or a node above the set, is never gone before it has left the tree.
pub fn is_gone(node: EntityId, set: &Gd<LoamEntities>) -> bool {
    let is_destroyed = |it: Gd<Node>| !it.is_in_group(PLAYERS) && !it.is_ancestor_of(set);
    InstanceId::try_from_i64(node as i64).is_none_or(|it| !it.lookup_validity())
        || ptrcall::is_queued_for_deletion(node) && node_of(node).is_some_and(is_destroyed)
}

/// Listens for the leaving of each bound node that is in the tree.
pub fn watch(this: &Gd<LoamEntities>) {
    let mut this = this.clone();
    let (set, mut names) = (this.instance_id(), NodeNames::new(&this));
    let mut this = this.bind_mut();
    let mut nodes: Vec<_> = this.component.with(|set| set.bindings().map(|it| it.1.0).collect());
    nodes.dedup();
    nodes.retain(|it| !this.presence.watched.contains(it));
    for (id, mut node) in
        nodes.into_iter().filter_map(|id| Some((id, node_of::<Node>(id).filter(|it| it.is_inside_tree())?)))
    {
        // By the time that it has left, nothing can name it.
        if let Some(name) = names.name_of(id).filter(|_| this.presence.watched.insert(id)) {
            let handler = Callable::from_fn("loam", move |_| _ = part(set, id, &name));
            node.call("connect", vslice!["tree_exited", handler, ConnectFlags::ONE_SHOT.ord() as i64]);
        }
    }
}

/// For a node that has just left the tree.
fn part(set: InstanceId, id: EntityId, name: &str) -> Option<()> {
    let mut set = Gd::<LoamEntities>::try_from_instance_id(set).ok()?;
    set.bind_mut().presence.watched.remove(&id);
    let top = lineage(node_of(id)).last()?;
    let is_unloaded =
        top.is_in_group(PLAYERS) || top.instance_id().to_core() != id && (hooks::get().is_level)(&top);
    let stays = set.is_inside_tree() && !top.is_ancestor_of(&set);
    (is_unloaded && stays).then(|| set.bind().component.with(|it| it.suspend(id, name)))
}

/// At the start of a tick. It runs scripts.
pub fn sweep(this: &Gd<LoamEntities>) {
    let (mut this, mut names) = (this.clone(), NodeNames::new(this));
    this.bind_mut().presence.ticks += 1;
    let (ticks, is_host) = (this.bind().presence.ticks, sharing::role() == sharing::Role::Host);
    let has_news = LoamEntities::call_with(&this, |call| {
        if !is_host {
            call.set_mut().track_pages(false);
        }
        // A name of Godot's own making would lead to another node.
        let is_lasting = |path: &str| path.split('/').all(|it| !labels::is_unnamed(it) || it.contains('#'));
        call.set_mut().resolve(|id, path| (id + ticks) % SEARCH_TICKS == 0 && is_lasting(path), &mut names);
        let has_gone = |(node, agent): Target| match agent {
            Some(agent) => {
                call.sim.entities.crowds.get(node).is_none_or(|it| it.crowd.index_of(agent).is_none())
            }
            None => is_gone(node, &this),
        };
        let gone: Vec<_> = call
            .set()
            .bindings()
            .take_while(|_| !call.set().is_replica)
            .filter(|it| has_gone(it.1))
            .map(|it| it.0)
            .collect();
        if let Some(gone) = call.set().select(&gone).ok().filter(|it| !it.is_empty()) {
            call.set_mut().despawn(&gone);
        }
        call.set_mut().begin_delivery()
    });
    watch(&this);
    if has_news {
        observers::deliver(&this);
    }
}
