//! The host's list of shared nodes. It gives them ids, and keeps their records and their poses up to date.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use godot::prelude::*;
use loam_core::net::{
    Body, FAR_TICKS, GAME, Id, Ledger, NodeRecord, Pose, PoseFlags, Source, agent_body, slot, to_record,
};
use loam_core::sim::{Part, Scene, Simulation, Target};
use rustc_hash::FxHashMap;

use super::entities::SetPublishers;
use super::nodes;
use super::state::NodeState;
use crate::support::convert::{ToCore, exports_of, lineage};
use crate::support::sharing::Held;
use crate::support::{GodotScene, labels, runtime};

/// What has only drifted is sent once in this many snapshots.
const THOROUGH_TICKS: u64 = 10 * FAR_TICKS;

struct Entry {
    node: InstanceId,
    state: NodeState,
    /// The nearest node at or above it that has a pose.
    anchor: Option<Id>,
    body: Option<Body>,
    agents: BTreeMap<i64, Body>,
    /// Whether reading it costs too much to do on every snapshot.
    is_slow: bool,
    flags: PoseFlags,
}

#[derive(Default)]
pub struct Registry {
    pub ledger: Ledger,
    pub sets: SetPublishers,
    entries: BTreeMap<Id, Entry>,
    issued: Id,
}

impl Registry {
    /// Takes in the nodes that have entered the tree.
    pub fn add(&mut self, arrivals: Vec<Gd<Node>>) {
        let mut added = Vec::new();
        for node in arrivals {
            // A component may be added to a node that had none.
            let parent = node.get_parent().filter(|_| node.is_class("LoamPersistent"));
            for node in parent.into_iter().chain([node]) {
                match nodes::id_of(node.instance_id()).filter(|it| self.entries.contains_key(it)) {
                    Some(id) => {
                        self.enter(node.get_parent(), &mut added);
                        added.push((id, node));
                    }
                    None if nodes::is_shared(&node) => self.enter(Some(node), &mut added),
                    None => {}
                }
            }
        }
        added.sort_by_key(|it| it.0);
        added.dedup_by_key(|it| it.0);
        for (id, node) in &added {
            self.describe(*id, node.clone());
        }
        added.iter().for_each(|(id, _)| self.publish(*id, false));
    }

    /// Gives ids to a node and to those above it.
    fn enter(&mut self, node: Option<Gd<Node>>, added: &mut Vec<(Id, Gd<Node>)>) {
        let is_new = |it: &Gd<Node>| {
            it.get_parent().is_some()
                && nodes::id_of(it.instance_id()).is_none_or(|id| !self.entries.contains_key(&id))
        };
        for node in lineage(node).take_while(is_new).collect::<Vec<_>>().into_iter().rev() {
            self.issued += 1;
            nodes::bind(self.issued, Some(node.instance_id()));
            let (state, anchor, body, agents) = Default::default();
            self.entries.insert(
                self.issued,
                Entry {
                    node: node.instance_id(),
                    state,
                    anchor,
                    body,
                    agents,
                    is_slow: node.is_class("LoamDungeon3D"),
                    flags: if node.is_class("AnimatableBody3D") {
                        PoseFlags::FINE
                    } else {
                        PoseFlags::empty()
                    },
                },
            );
            added.push((self.issued, node));
        }
    }

    fn describe(&mut self, id: Id, mut node: Gd<Node>) -> Option<()> {
        let (source, scene) = (nodes::source_of(&node), nodes::scene_of(&node));
        let (label, parent) =
            (labels::of(&node), nodes::id_of(node.get_parent()?.instance_id()).unwrap_or(GAME));
        // The game's own RPCs need the same path on every peer, and no client can give a node one of Godot's own names.
        if source == Source::Spawned && labels::is_unnamed(&label) && !label.contains('#') {
            node.set_name(&format!(
                "{}_{id}",
                GString::from(&scene).get_file().get_basename().to_pascal_case()
            ));
        }
        let export = |name: String| nodes::to_argument(&Held::of(&node.get(&name))).ok().map(|it| (name, it));
        let exports = if source == Source::Spawned {
            exports_of(&node.clone().upcast()).into_iter().filter_map(export).collect()
        } else {
            Vec::new()
        };
        let transform = node
            .clone()
            .try_cast::<Node3D>()
            .ok()
            .filter(|_| !scene.is_empty())
            .map(|it| it.get_transform().to_core());
        let is_posed = nodes::is_posed(&node);
        let record =
            NodeRecord { parent, name: labels::of(&node), source, scene, transform, exports, is_posed };
        self.ledger.set((id, slot::NODE), Some(&to_record(&record)));
        let above = self.entries.get(&parent).and_then(|it| it.anchor);
        let entry = self.entries.get_mut(&id)?;
        entry.body = is_posed.then(|| entry.body.unwrap_or(Body::new(id)));
        entry.anchor =
            if is_posed && !node.is_ancestor_of(&super::network::current()?) { Some(id) } else { above };
        entry.state.refresh(&node);
        Some(())
    }

    /// For a node whose state must not wait for the next snapshot.
    pub fn publish(&mut self, id: Id, is_thorough: bool) {
        if let Some((entry, node)) = self.entries.get_mut(&id).zip(nodes::node_of(id)) {
            entry.state.publish(id, &node, &mut self.ledger, is_thorough);
        }
    }

    /// For a node that may have been freed since it had this state.
    pub fn publish_last(&mut self, id: Id, part: &Part) {
        if self.entries.contains_key(&id) && nodes::node_of(id).is_none() {
            self.ledger.set((id, slot::PART), Some(&part.to_record()));
        }
    }

    pub fn is_posed(&self, id: Id) -> bool {
        self.entries.get(&id).is_some_and(|it| it.body.is_some())
    }

    /// `None` for one that is everywhere.
    pub fn place_of(&self, id: Id) -> Option<Vec3> {
        Some(self.entries.get(&self.entries.get(&id)?.anchor?)?.body?.pose.position())
    }

    /// Before each snapshot. What `is_near` nobody is read only now and then.
    pub fn publish_all(&mut self, tick: u64, is_near: impl Fn(Vec3) -> bool) {
        for id in self.entries.keys().copied().collect::<Vec<_>>() {
            let is_due = (tick + id).is_multiple_of(FAR_TICKS)
                || (!self.entries[&id].is_slow && self.place_of(id).is_none_or(&is_near));
            if nodes::node_of(id).is_none() {
                self.entries.remove(&id);
                self.ledger.remove_node(id);
                nodes::bind(id, None);
            } else if is_due {
                self.publish(id, (tick + id).is_multiple_of(THOROUGH_TICKS));
            }
        }
    }

    /// Every body, in the order of their ids. The simulation is told where those that take damage are, for lag compensation.
    pub fn bodies(&mut self, tick: u64, max_rewind: f64) -> Vec<Body> {
        runtime::simulation(|sim| {
            let (mut bodies, mut agents, mut targets) = (Vec::new(), Vec::new(), FxHashMap::default());
            for (&id, entry) in &mut self.entries {
                bodies.extend(entry.pose(sim, tick, &mut targets));
                entry.pose_agents(sim, (id, tick), &mut targets);
                agents.extend(entry.agents.values());
            }
            sim.rewind.record(targets, max_rewind);
            bodies.append(&mut agents);
            bodies
        })
    }
}

impl Entry {
    fn pose(&mut self, sim: &Simulation, tick: u64, targets: &mut FxHashMap<Target, Vec3>) -> Option<Body> {
        let (body, entity) = (self.body.as_mut()?, self.node.to_core());
        let (_, rotation, origin) = GodotScene.transform(entity)?.to_scale_rotation_translation();
        let rotation = if rotation.is_finite() { rotation.normalize() } else { Quat::IDENTITY };
        body.update(
            Pose::new(
                origin,
                rotation,
                sim.entities.characters.get(entity).map_or(self.flags, PoseFlags::of),
            ),
            tick,
        );
        targets.extend(
            (GodotScene.kind(entity).is_mobile() && sim.takes_damage(&GodotScene, entity))
                .then_some(((entity, None), origin)),
        );
        Some(*body)
    }

    fn pose_agents(
        &mut self,
        sim: &Simulation,
        (id, tick): (Id, u64),
        targets: &mut FxHashMap<Target, Vec3>,
    ) -> Option<()> {
        let crowd = &sim.entities.crowds.get(self.node.to_core())?.crowd;
        self.agents.retain(|&agent, _| crowd.index_of(agent).is_some());
        for (&number, agent) in crowd.ids().iter().zip(crowd.agents()) {
            let (feet, heading) = (agent.body.feet, agent.steering.heading());
            let pose =
                Pose::new(feet, Quat::from_rotation_y((-heading.x).atan2(-heading.y)), PoseFlags::empty());
            self.agents.entry(number).or_insert_with(|| Body::new(agent_body(id, number))).update(pose, tick);
            targets.insert((self.node.to_core(), Some(number)), feet);
        }
        Some(())
    }
}
