//! Real nodes that stand in for the agents that are near a player.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3Swizzles};
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::ai::PLAYERS;
use loam_core::gameplay::crowd::CrowdBody;
use loam_core::navigation::Tuning;
use loam_core::sim::Scene;

use super::{CLASS, LoamCrowd3D};
use crate::nodes::movement::{LoamCharacter3D, offset_to_feet};
use crate::nodes::navigation::LoamSteering;
use crate::support::convert::{ToCore, ToEngine, alive, node_of};
use crate::support::events::{self, emit};
use crate::support::packed_scene::instantiate;
use crate::support::teleport::put_at;
use crate::support::{GodotScene, runtime, transient};

/// A node stays until it is this many times `near_distance` from every player.
const SLACK: f32 = 1.25;

/// The most nodes that a crowd makes in a tick.
const MAX_NEW: usize = 2;

/// The metadata that holds the id of a node's agent.
const ID: &str = "crowd_agent";

#[derive(Default)]
pub(super) struct NearNodes {
    /// By the id of each one's agent. One whose agent has died stays for as long as a player is near.
    nodes: BTreeMap<i64, EntityId>,
    holder: Option<Gd<Node3D>>,
    /// Whether the scene has been found unfit.
    pub is_refused: bool,
}

impl NearNodes {
    pub fn node_of(&self, id: i64) -> Option<Gd<Node3D>> {
        node_of(*self.nodes.get(&id)?)
    }

    /// For agents that have been removed or replaced.
    pub fn free(&mut self, is_gone: impl Fn(i64) -> bool) {
        self.nodes
            .extract_if(.., |&id, _| is_gone(id))
            .filter_map(|it| node_of::<Node>(it.1))
            .for_each(|mut node| node.queue_free());
    }
}

/// It runs scripts, which may free the crowd.
pub(super) fn update(mut crowd: Gd<LoamCrowd3D>) -> Option<()> {
    let (entity, scene, distance, space, standing) = {
        let it = crowd.bind();
        let scene = it.near_scene.clone().filter(|_| !it.near_nodes.is_refused);
        (scene.is_some() || !it.near_nodes.nodes.is_empty()).then_some(())?;
        (
            it.component.entity(),
            scene,
            it.near_distance,
            it.component.with(|it| it.space())?,
            it.near_nodes.nodes.clone(),
        )
    };
    crowd.can_process().then_some(())?;
    let players = GodotScene.group(PLAYERS).into_iter().filter_map(|player| GodotScene.locate(player));
    let players: Vec<Vec3> =
        players.filter(|it| it.space == space && scene.is_some()).map(|it| it.origin()).collect();
    for (id, node) in standing {
        let is_near = |it: &Gd<Node3D>| {
            it.is_inside_tree()
                && players
                    .iter()
                    .any(|player| player.distance(it.get_global_position().to_core()) < SLACK * distance)
        };
        events::run(|sim, scene| sim.follow_stand_in(scene, (entity, id)));
        if !node_of(node).is_some_and(|it| is_near(&it)) {
            alive(&crowd)?.bind_mut().near_nodes.nodes.remove(&id);
            retire(entity, id, node);
        }
    }
    let room = {
        let it = alive(&crowd)?;
        (it.bind().max_near_nodes as usize).saturating_sub(it.bind().near_nodes.nodes.len())
    };
    for _ in 0..room.min(MAX_NEW) {
        let id = alive(&crowd)?.bind().component.with(|it| nearest(it, &players, distance))?;
        spawn(&mut crowd, id, scene.as_ref()?);
    }
    Some(())
}

/// The nearest agent to a player that has no node, and is not in the middle of a jump.
fn nearest(CrowdBody { crowd, .. }: &CrowdBody, players: &[Vec3], distance: f32) -> Option<i64> {
    let is_free = |index: usize| {
        crowd.traits()[index].stand_in.is_none() && crowd.agents()[index].steering.crossing().is_none()
    };
    let candidate = |&player: &Vec3| {
        let id = crowd.nearest(player, distance, is_free)?;
        Some((crowd.agent(id)?.body.feet.distance(player).to_bits(), id))
    };
    players.iter().filter_map(candidate).min().map(|it| it.1)
}

fn retire(crowd: EntityId, id: i64, node: EntityId) {
    let has_agent = runtime::simulation(|sim| {
        sim.set_stand_in((crowd, id), None);
        sim.entities.crowds.get(crowd).is_some_and(|it| it.crowd.agent(id).is_some())
    });
    node_of::<Node3D>(node)
        .filter(|_| has_agent)
        .into_iter()
        .for_each(|node| emit(crowd, "agent_node_removed", vslice![id, node]));
    // One that the game has put elsewhere is the game's.
    node_of::<Node3D>(node)
        .filter(|it| transient::is_held(it))
        .into_iter()
        .for_each(|mut node| node.queue_free());
}

fn spawn(crowd: &mut Gd<LoamCrowd3D>, id: i64, scene: &Gd<PackedScene>) -> Option<()> {
    let entity = crowd.instance_id().to_core();
    let made = instantiate(scene).ok().map(Gd::try_cast::<Node3D>);
    let Some(Ok(mut node)) = made else {
        made.and_then(Result::err).into_iter().for_each(Gd::free);
        godot_error!("{CLASS}: the root of near_scene must be a Node3D, such as a LoamCharacter3D.");
        alive(crowd)?.bind_mut().near_nodes.is_refused = true;
        return None;
    };
    let read = |it: &mut CrowdBody| {
        Some((it.crowd.agent(id)?.body.feet, it.crowd.agent(id)?.steering.heading(), it.crowd.params.tuning?))
    };
    let Some((feet, heading, tuning)) = alive(crowd).and_then(|it| it.bind().component.with(read)) else {
        node.free();
        return None;
    };
    let known = crowd.bind().near_nodes.holder.as_ref().and_then(alive);
    let holder = known.unwrap_or_else(|| transient::add_holder(crowd.upcast_mut(), "Agents"));
    dress(
        &mut node,
        id,
        Transform3D::new(Basis::looking_at(heading.extend(0.0).xzy().to_engine()), feet.to_engine()),
        tuning,
    );
    crowd.bind_mut().near_nodes.holder = Some(holder.clone());
    crowd.bind_mut().near_nodes.nodes.insert(id, node.instance_id().to_core());
    transient::add_child(holder.upcast(), &node.clone().upcast());
    let body = alive(&node)?.instance_id().to_core();
    if let Some(offset) = offset_to_feet(body).filter(|it| *it != Vec3::ZERO) {
        put_at(node.clone(), (feet - offset).to_engine());
    }
    events::run(|sim, _| sim.set_stand_in((entity, id), Some(body)))?;
    emit(entity, "agent_node_added", vslice![id, alive(&node)?]);
    Some(())
}

/// A character with no steering of its own takes the crowd's.
fn dress(node: &mut Gd<Node3D>, id: i64, place: Transform3D, tuning: Tuning) {
    node.set_name(&format!("Agent{id}"));
    node.set_meta(ID, &id.to_variant());
    let own = Transform3D::new(Basis::from_scale(node.get_scale()), Vector3::ZERO);
    node.set_transform(place * own);
    if node.clone().try_cast::<LoamCharacter3D>().is_ok() && node.get("steering").is_nil() {
        node.set("steering", &LoamSteering::of(tuning).to_variant());
    }
}
