//! Tells a crowd when its agents enter and leave the scene's areas. Only a crowd that is listened to costs anything.

use std::collections::BTreeSet;

use godot::classes::Area3D;
use godot::prelude::*;
use loam_core::base::{EntityId, Store};
use loam_core::sim::{AgentId, Scene};

use super::LoamCrowd3D;
use crate::support::convert::{ToCore, node_of};
use crate::support::events::{argument, emit};
use crate::support::scene::forget_area;
use crate::support::{Arrivals, GodotScene, NodeList, runtime};

const SIGNALS: [&str; 2] = ["agent_exited_area", "agent_entered_area"];

struct Watch {
    arrivals: Arrivals<Area3D>,
    /// Each with those that are in it.
    areas: Store<BTreeSet<AgentId>>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.areas.ids().for_each(forget_area);
    }
}

pub(super) fn update(tree: &Gd<SceneTree>) {
    let is_heard = |it: &Gd<LoamCrowd3D>| SIGNALS.iter().any(|&signal| it.has_connections(signal));
    let crowds: Vec<EntityId> =
        NodeList::<LoamCrowd3D>::all().filter(is_heard).map(|it| it.instance_id().to_core()).collect();
    let known = runtime::take::<Option<Watch>>();
    if crowds.is_empty() {
        return;
    }
    let mut watch =
        known.unwrap_or_else(|| Watch { arrivals: Arrivals::watch(tree), areas: Store::default() });
    watch.arrivals.take().for_each(|area| _ = watch.areas.get_or_default(area.instance_id().to_core()));
    let mut changes = [Vec::new(), Vec::new()];
    for entity in watch.areas.ids().collect::<Vec<_>>() {
        let is_there = node_of::<Node>(entity).is_some_and(|it| it.is_inside_tree());
        let found = is_there
            .then(|| GodotScene.area(entity))
            .flatten()
            .map(|area| runtime::simulation(|sim| sim.agents_in(&area)));
        let now: BTreeSet<_> = found.into_iter().flatten().filter(|it| crowds.contains(&it.0)).collect();
        let before = watch.areas.get_or_default(entity);
        changes[0].extend(before.difference(&now).map(|&agent| (agent, entity)));
        changes[1].extend(now.difference(before).map(|&agent| (agent, entity)));
        *before = now;
        if !is_there {
            watch.areas.remove(entity);
            forget_area(entity);
        }
    }
    runtime::replace(Some(watch));
    let epoch = runtime::epoch();
    for (signal, changes) in SIGNALS.into_iter().zip(changes) {
        for ((crowd, id), area) in changes.into_iter().take_while(|_| runtime::epoch() == epoch) {
            // An earlier handler may have removed it.
            let is_there = runtime::simulation(|sim| {
                sim.entities.crowds.get(crowd).is_some_and(|it| it.crowd.agent(id).is_some())
            });
            is_there.then(|| emit(crowd, signal, vslice![id, argument(area)]));
        }
    }
}
