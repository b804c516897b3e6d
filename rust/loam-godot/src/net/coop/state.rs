//! One node's state as records: read on the host, and taken on by a client.

use std::collections::BTreeMap;

use godot::prelude::*;
use loam_core::gameplay::props::Pickup;
use loam_core::navigation::Traits;
use loam_core::net::{Id, Ledger, Replica, from_record, slot, to_record};
use loam_core::sim::Part;
use loam_core::terrain::Edits;
use serde_json::Value;

use super::entities;
use super::nodes::{id_of, node_of};
use super::players::LEVEL;
use crate::nodes::dialogue::LoamDialogue;
use crate::nodes::inventory::data;
use crate::persistence::{LoamPersistent, parts, persistent_of, properties};
use crate::support::convert::{ToCore, alive};
use crate::support::values::encode;
use crate::support::{Operation, runtime};

/// A crowd's agents go in records of this many, so that one's wound does not send the rest again.
const AGENTS_A_RECORD: i64 = 32;

/// What is known of one node's state: as the host last published it, or as a client's node was left by the host's.
#[derive(Default)]
pub struct NodeState {
    has_part: bool,
    persistent: Option<Gd<LoamPersistent>>,
    part: Option<Part>,
    edits: Edits,
    properties: BTreeMap<String, Value>,
    /// On the host: the slots that the agents are in.
    runs: Vec<u64>,
    /// On a client: the agents that the host has.
    pub agents: BTreeMap<i64, Traits>,
}

impl NodeState {
    /// For a node that is new, or may have been given a persistent node.
    pub fn refresh(&mut self, node: &Gd<Node>) {
        // These move by poses, happenings and pages, or run only on the host.
        let is_left_out = [
            "LoamCharacter3D",
            "LoamCrowd3D",
            "LoamEntities",
            "LoamProjectiles3D",
            "LoamHitbox3D",
            "LoamBehaviorTree",
        ]
        .iter()
        .any(|it| node.is_class(*it));
        (self.has_part, self.persistent) = (parts::has_part(node) && !is_left_out, persistent_of(node));
    }

    fn listed(&self) -> Vec<String> {
        let names = self
            .persistent
            .as_ref()
            .and_then(alive)
            .map(|it| it.bind().properties.clone())
            .unwrap_or_default();
        names.as_slice().iter().map(GString::to_string).filter(|it| it != LEVEL).collect()
    }

    /// Without a terrain's edits, which come apart.
    fn capture(&self, node: &Gd<Node>) -> Option<(Part, Edits)> {
        let mut part = self.has_part.then(|| parts::capture(node).ok())???;
        let edits = if let Part::Terrain { edits, .. } = &mut part { edits.take() } else { None };
        Some((part, edits.map(|it| *it).unwrap_or_default()))
    }

    /// `is_thorough` also sends what has only drifted.
    pub fn publish(&mut self, id: Id, node: &Gd<Node>, ledger: &mut Ledger, is_thorough: bool) {
        if let Some((part, edits)) = self.capture(node) {
            let has_changed = |known: &Part| {
                part.differs_visibly(known)
                    || (is_thorough && matches!(part, Part::Brain(_) | Part::Weather(_)))
            };
            if self.part.as_ref().is_none_or(has_changed) {
                ledger.set((id, slot::PART), Some(&self.part.insert(part).to_record()));
            }
            if !edits.is_copy_of(&self.edits) {
                edits
                    .changed_tiles(&self.edits)
                    .for_each(|(name, values)| ledger.set((id, slot::TILES + name), values.as_deref()));
                self.edits = edits;
            }
        }
        if let Some(Part::Dialogue { .. }) = self.part {
            let talker = node
                .clone()
                .cast::<LoamDialogue>()
                .bind()
                .get_talker()
                .and_then(|it| id_of(it.instance_id()));
            ledger.set((id, slot::TALKER), Some(&to_record(&talker)));
        }
        for (name, index) in self.listed().into_iter().zip(0..).take_while(|_| node.is_instance_valid()) {
            if let Some(value) =
                properties::capture(node, &name).ok().filter(|it| self.properties.get(&name) != Some(it))
            {
                ledger.set(
                    (id, slot::PROPERTIES + index),
                    Some(serde_json::json!([name, value]).to_string().as_bytes()),
                );
                self.properties.insert(name, value);
            }
        }
        self.publish_components(id, node.instance_id_unchecked(), ledger);
    }

    fn publish_components(&mut self, id: Id, node: InstanceId, ledger: &mut Ledger) {
        runtime::simulation(|sim| {
            if let Some(trigger) = sim.entities.triggers.get(node.to_core()) {
                let bodies: Vec<_> = trigger
                    .touching()
                    .iter()
                    .filter_map(|&it| id_of(InstanceId::try_from_i64(it as i64)?))
                    .collect();
                ledger.set((id, slot::TOUCHING), Some(&to_record(&bodies)));
            }
            let Some(body) = sim.entities.crowds.get(node.to_core()) else { return };
            let mut agents: Vec<_> = body.crowd.ids().iter().copied().zip(body.crowd.traits()).collect();
            agents.sort_unstable_by_key(|it| it.0);
            let before = std::mem::take(&mut self.runs);
            for run in agents.chunk_by(|a, b| a.0 / AGENTS_A_RECORD == b.0 / AGENTS_A_RECORD) {
                self.runs.push(slot::AGENTS + (run[0].0 / AGENTS_A_RECORD) as u64);
                ledger.set((id, self.runs[self.runs.len() - 1]), Some(&to_record(&run)));
            }
            before
                .into_iter()
                .filter(|it| self.runs.binary_search(it).is_err())
                .for_each(|it| ledger.set((id, it), None));
        });
    }

    /// Takes on these of its records, which are in order. It may run any script. `None` if one is unsound.
    pub fn apply(&mut self, id: Id, slots: &[u64], replica: &Replica) -> Option<()> {
        let (_restoring, mut has_part) = (Operation::begin_restoring(), false);
        for &slot in slots.iter().filter(|it| (slot::TILES..).contains(*it)) {
            self.edits.set_tile(slot - slot::TILES, replica.get((id, slot))).ok()?;
            has_part = true;
        }
        if slots.iter().any(|it| (slot::AGENTS..slot::ENTITIES).contains(it)) {
            let runs = replica.records_of(id).filter(|it| (slot::AGENTS..slot::ENTITIES).contains(&it.0));
            let runs: Vec<Vec<(i64, Traits)>> = runs.map(|it| from_record(it.1)).collect::<Option<_>>()?;
            self.agents = runs.into_iter().flatten().filter(|it| it.1.is_sound()).collect();
        }
        entities::follow(id, slots, replica)?;
        let (has_part, record) =
            (has_part && !slots.contains(&slot::PART), |slot| Some((slot, replica.get((id, slot))?)));
        for (slot, bytes) in
            has_part.then_some(slot::PART).into_iter().chain(slots.iter().copied()).filter_map(record)
        {
            let Some(mut node) = node_of(id) else { break };
            match slot {
                slot::PART => self.restore(node, Part::from_record(bytes).filter(parts::is_readable)?),
                slot::TALKER => {
                    let talker =
                        from_record::<Option<Id>>(bytes)?.and_then(node_of).map(|it| it.instance_id());
                    node.try_cast::<LoamDialogue>()
                        .into_iter()
                        .for_each(|mut it| it.bind_mut().set_talker(talker));
                }
                slot::TOUCHING if node.has_method("_loam_touched") => {
                    let bodies = from_record::<Vec<Id>>(bytes)?
                        .into_iter()
                        .filter_map(node_of)
                        .map(|it| it.instance_id().to_i64());
                    node.call("_loam_touched", vslice![bodies.collect::<PackedInt64Array>()]);
                }
                slot::PROPERTIES..slot::AGENTS => {
                    let (name, value): (String, Value) = serde_json::from_slice(bytes).ok()?;
                    if self.listed().contains(&name) {
                        properties::restore(&node, &name, &value);
                        self.properties.extend(
                            alive(&node)
                                .and_then(|it| properties::capture(&it, &name).ok())
                                .map(|it| (name, it)),
                        );
                    }
                }
                _ => {}
            }
        }
        Some(())
    }

    fn restore(&mut self, node: Gd<Node>, mut part: Part) {
        if let Part::Pickup(Pickup { item, count, healing, data }) = &part {
            let values = vslice![
                StringName::from(item),
                (*count).min(i64::MAX as u64) as i64,
                *healing,
                data::to_engine(data)
            ];
            let encoded = ["item", "count", "healing", "data"]
                .into_iter()
                .zip(values)
                .filter_map(|(name, it)| Some((name.into(), encode(it).ok()?)));
            part = Part::Properties(encoded.collect());
        }
        if let Part::Terrain { edits, .. } = &mut part {
            *edits = Some(self.edits.clone().into());
        }
        if self.has_part {
            parts::restore(node.clone(), &part, true);
            self.part = alive(&node).and_then(|it| self.capture(&it)).map(|it| it.0);
        }
    }

    /// The slots of the records that a client's own scripts have departed from.
    pub fn departures(&self, node: &Gd<Node>, has_own_properties: bool) -> Vec<u64> {
        let is_changed = |(known, (part, edits)): (&Part, (Part, Edits))| {
            part.differs_visibly(known) || !edits.is_copy_of(&self.edits)
        };
        let has_part =
            self.part.as_ref().and_then(|it| Some((it, self.capture(node)?))).is_some_and(is_changed);
        let is_set = |name: &String| {
            self.properties
                .get(name)
                .is_some_and(|known| properties::capture(node, name).is_ok_and(|it| it != *known))
        };
        let listed = self
            .listed()
            .into_iter()
            .zip(slot::PROPERTIES..)
            .filter(|it| !has_own_properties && is_set(&it.0));
        has_part.then_some(slot::PART).into_iter().chain(listed.map(|it| it.1)).collect()
    }
}
