//! Keeps each client's copy of a simulation in step with the host's, through the state interface that saves use.
//!
//! Both sides set their game up alike, so their entities have the same ids. Any component in the one list is replicated.

use std::collections::{BTreeMap, BTreeSet};

use glam::Affine3A;
use serde::{Deserialize, Serialize};

use crate::base::EntityId;
use crate::sim::{Event, Part, SameIds, Simulation};

/// What differs from the state that was last sent.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Changes {
    transforms: Vec<(EntityId, Affine3A)>,
    /// Each [`Part`] is in a save's JSON.
    parts: Vec<(EntityId, String)>,
    despawned: Vec<EntityId>,
}

/// The state that the clients have.
#[derive(Default)]
pub(super) struct Replicator {
    sent: BTreeMap<EntityId, (Affine3A, Vec<Part>)>,
    /// A newcomer's set-up still has these.
    despawned: Vec<EntityId>,
}

fn encode(entity: EntityId, part: &Part) -> (EntityId, String) {
    (entity, serde_json::to_string(part).expect("a part is plain data"))
}

impl Replicator {
    /// `None` if nothing has changed since the last call. Entities in `skipped` are not replicated.
    pub fn changes(&mut self, sim: &Simulation, skipped: &BTreeSet<EntityId>) -> Option<Changes> {
        let mut changes = Changes::default();
        changes
            .despawned
            .extend(self.sent.extract_if(.., |&entity, _| sim.graph.node(entity).is_none()).map(|it| it.0));
        self.despawned.extend(&changes.despawned);
        for (entity, node) in sim.graph.nodes().filter(|(entity, _)| !skipped.contains(entity)) {
            let parts = sim.entities.save(entity, &mut SameIds);
            let (transform, known) = self.sent.remove(&entity).unzip();
            let is_new = |part: &&Part| known.as_ref().is_none_or(|known| !known.contains(part));
            changes
                .transforms
                .extend((transform != Some(node.transform)).then_some((entity, node.transform)));
            changes.parts.extend(parts.iter().filter(is_new).map(|part| encode(entity, part)));
            self.sent.insert(entity, (node.transform, parts));
        }
        Some(changes).filter(|changes| *changes != Changes::default())
    }

    /// All that has been sent, for one who joins now.
    pub fn everything(&self) -> Option<Changes> {
        let parts =
            self.sent.iter().flat_map(|(&entity, (_, parts))| parts.iter().map(move |it| encode(entity, it)));
        let transforms = self.sent.iter().map(|(&entity, (transform, _))| (entity, *transform)).collect();
        let changes = Changes { transforms, parts: parts.collect(), despawned: self.despawned.clone() };
        Some(changes).filter(|changes| *changes != Changes::default())
    }
}

impl Changes {
    /// Returns the events that tell of them. What the simulation lacks is passed over. On failure nothing changes.
    pub fn apply(&self, sim: &mut Simulation) -> Result<Vec<Event>, String> {
        let decode = |(entity, text): &(EntityId, String)| {
            let part: Part = serde_json::from_str(text).map_err(|error| error.to_string())?;
            part.check().map(|()| (*entity, part))
        };
        let parts: Vec<_> = self.parts.iter().map(decode).collect::<Result<_, _>>()?;
        if !self.transforms.iter().all(|(_, transform)| transform.is_finite()) {
            return Err("a transform is not finite".into());
        }
        self.despawned.iter().for_each(|&entity| sim.despawn(entity));
        self.transforms.iter().for_each(|&(entity, transform)| sim.set_transform(entity, transform));
        parts.iter().for_each(|(entity, part)| _ = sim.restore_part(*entity, part, &mut SameIds));
        Ok(sim.take_events())
    }
}
