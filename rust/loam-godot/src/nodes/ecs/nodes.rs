//! Entities that are bound to nodes and to agents. One with a `transform` moves its node.

use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;
use loam_core::gameplay::ecs::{BOUND, Outcome, TRANSFORM, Term};

use super::LoamEntities;
use super::arguments::Call;
use crate::support::convert::{ToCore, ToEngine, node_of};
use crate::support::{GodotScene, ptrcall};

#[godot_api(secondary)]
impl LoamEntities {
    /// Binds an entity to a node, such as a character, which gives it the component `bound`. The entity is despawned within a tick of
    /// the node being freed, but waits for a player, and for a node that has gone with its level. If it has a `transform`, that moves the node, unless the node is a character or a rigid body.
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

/// It may run scripts.
pub fn move_all(this: &Gd<LoamEntities>) {
    let (mut this, mut moves) = (this.clone(), Vec::new());
    let moved_at = this.bind().moved_at;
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
    this.bind_mut().moved_at = version;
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
