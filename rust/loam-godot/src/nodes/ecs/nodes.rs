//! Entities that are bound to nodes and to agents. One goes when its node or its agent does, and one with a `transform` moves its node.

use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::ecs::{BOUND, Outcome, TRANSFORM, Target, Term};

use super::LoamEntities;
use super::arguments::Call;
use crate::support::convert::{ToCore, ToEngine, node_of};
use crate::support::state::Paths;
use crate::support::{GodotScene, labels, ptrcall, sharing};

/// A node that a save or a host has named is looked for once in this many ticks, until it is there.
const SEARCH_TICKS: i64 = 8;

#[derive(Default)]
pub struct Progress {
    ticks: i64,
    /// The version of the set whose transforms its nodes have.
    moved_at: u64,
}

#[godot_api(secondary)]
impl LoamEntities {
    /// Binds an entity to a node, such as a character, which gives it the component `bound`. The entity is despawned within a tick of
    /// the node being freed. If it has a `transform`, that moves the node, unless the node is a character or a rigid body.
    #[func(gd_self, rename = bind)]
    fn bind_node(this: Gd<Self>, id: i64, node: Option<Gd<Node>>) {
        Self::edit(&this, "bind", |call| bind(call, id, node, None));
    }

    /// Binds an entity to an agent of a `LoamCrowd3D`, which gives it the component `bound`. The entity is despawned within a tick of
    /// the agent's death or removal.
    #[func(gd_self)]
    fn bind_agent(this: Gd<Self>, id: i64, crowd: Option<Gd<Node>>, agent: i64) {
        Self::edit(&this, "bind_agent", |call| bind(call, id, crowd, Some(agent)));
    }

    /// Parts an entity from its node or its agent.
    #[func(gd_self)]
    fn unbind(this: Gd<Self>, id: i64) {
        Self::edit(&this, "unbind", |call| call.set().select(&[id]).map(|it| call.set_mut().unbind(&it)));
    }

    /// Returns the node or the crowd that an entity is bound to, or null.
    #[func]
    fn get_bound_node(&mut self, id: i64) -> Option<Gd<Node>> {
        node_of(
            self.read("get_bound_node", |call| call.set().select(&[id]).map(|_| call.set().target_of(id)))??
                .0,
        )
    }

    /// Returns the entity that is bound to a node, or to one of a crowd's agents, or -1.
    #[func]
    fn find_entity(&self, node: Option<Gd<Node>>, #[opt(default = -1)] agent: i64) -> i64 {
        let target = node.map(|it| (it.instance_id().to_core(), Some(agent).filter(|&it| it >= 0)));
        target.and_then(|target| self.component.with(|set| set.entity_of(target))).unwrap_or(-1)
    }
}

fn bind(call: &mut Call, id: i64, node: Option<Gd<Node>>, agent: Option<i64>) -> Outcome<()> {
    let node = node.ok_or("the node is null")?;
    let target = (node.instance_id().to_core(), agent);
    let state = call.sim.bound_state(&GodotScene, target);
    let state = state.ok_or_else(|| {
        format!("'{}' is no crowd with the agent {}", node.get_name(), agent.unwrap_or_default())
    })?;
    call.set_mut().bind(id, target, state)
}

pub fn is_gone(node: EntityId) -> bool {
    InstanceId::try_from_i64(node as i64).is_none_or(|it| !it.lookup_validity())
        || ptrcall::is_queued_for_deletion(node)
}

/// At the start of a tick. It runs scripts.
pub fn sweep(this: &Gd<LoamEntities>) {
    let (mut this, mut paths) = (this.clone(), Paths::new(this.clone().upcast()));
    this.bind_mut().nodes.ticks += 1;
    let (ticks, is_host) = (this.bind().nodes.ticks, sharing::role() == sharing::Role::Host);
    let has_news = LoamEntities::call_with(&this, |call| {
        if !is_host {
            call.set_mut().track_pages(false);
        }
        // A name of Godot's own making would lead to another node.
        let is_lasting = |path: &str| path.split('/').all(|it| !labels::is_unnamed(it) || it.contains('#'));
        call.set_mut().resolve(|id, path| (id + ticks) % SEARCH_TICKS == 0 && is_lasting(path), &mut paths);
        let crowds = &call.sim.entities.crowds;
        let has_gone = |(node, agent): Target| {
            agent.map_or_else(
                || is_gone(node),
                |agent| crowds.get(node).is_none_or(|it| it.crowd.index_of(agent).is_none()),
            )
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
    if has_news {
        super::observers::deliver(&this);
    }
}

/// It may run scripts.
pub fn move_all(this: &Gd<LoamEntities>) {
    let (mut this, mut moves) = (this.clone(), Vec::new());
    let moved_at = this.bind().nodes.moved_at;
    let version = this.bind().component.with(|set| {
        if set.versions().any != moved_at {
            let selection = set.query(&[Term::Has(BOUND), Term::Has(TRANSFORM)], &[]);
            let mut targets = set.ids(&selection).into_iter().map(|id| set.target_of(id));
            // A `transform` of a game's own that has no position moves nothing.
            _ = set.visit_poses(&selection, |pose| {
                moves.extend(targets.next().flatten().filter(|it| it.1.is_none()).map(|it| (it.0, pose)))
            });
        }
        set.versions().any
    });
    this.bind_mut().nodes.moved_at = version;
    for (node, pose) in moves.into_iter().filter(|it| it.1.is_finite()) {
        let moves_itself = |it: &Gd<Node3D>| {
            it.clone().try_cast::<CharacterBody3D>().is_ok() || it.clone().try_cast::<RigidBody3D>().is_ok()
        };
        let is_due = ptrcall::transform(node).is_some_and(|it| it != pose.to_engine());
        node_of::<Node3D>(node)
            .filter(|it| is_due && !moves_itself(it))
            .into_iter()
            .for_each(|mut it| it.set_global_transform(pose.to_engine()));
    }
}
