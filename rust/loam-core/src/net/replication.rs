//! Keeps each client's copy of a whole simulation in step with the server's, through the state interface that saves use.
//!
//! Both sides set their game up alike, so their entities have the same ids. Any component in the one list is replicated.

use std::collections::{BTreeMap, BTreeSet};

use glam::Affine3A;

use super::protocol::{read, write};
use super::records::{Key, Ledger, Replica};
use crate::base::EntityId;
use crate::sim::{Event, Part, SameIds, Simulation};

/// An entity's first record is its transform, or nothing once it has been despawned. Each of the rest is a part, in a save's JSON.
const PLACE: u64 = 0;

#[derive(Default)]
pub(super) struct Replicator {
    pub ledger: Ledger,
    published: BTreeMap<EntityId, Vec<Part>>,
}

impl Replicator {
    /// Entities in `skipped` are not replicated.
    pub fn publish(&mut self, sim: &Simulation, skipped: &BTreeSet<EntityId>) {
        let place = |transform: Option<Affine3A>| write(&transform, Vec::new());
        for (entity, parts) in self.published.extract_if(.., |&entity, _| sim.graph.node(entity).is_none()) {
            // A newcomer's set-up still has it.
            self.ledger.set((entity, PLACE), Some(&place(None)));
            (1..=parts.len() as u64).for_each(|slot| self.ledger.set((entity, slot), None));
        }
        for (entity, node) in sim.graph.nodes().filter(|(entity, _)| !skipped.contains(entity)) {
            let (parts, known) =
                (sim.entities.save(entity, &mut SameIds), self.published.entry(entity).or_default());
            self.ledger.set((entity, PLACE), Some(&place(Some(node.transform))));
            for index in (0..parts.len().max(known.len())).filter(|&it| parts.get(it) != known.get(it)) {
                self.ledger.set((entity, 1 + index as u64), parts.get(index).map(Part::to_record).as_deref());
            }
            *known = parts;
        }
    }
}

impl Part {
    pub fn to_record(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a part is plain data")
    }

    /// `None` unless it is sound.
    pub fn from_record(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok().filter(|part: &Self| part.check().is_ok())
    }
}

/// Returns the events that tell of the changes. What the simulation lacks is passed over.
pub(super) fn apply(replica: &Replica, changed: &[Key], sim: &mut Simulation) -> Option<Vec<Event>> {
    for (&(entity, slot), bytes) in changed.iter().filter_map(|key| Some((key, replica.get(*key)?))) {
        match slot {
            PLACE => match read::<Option<Affine3A>>(bytes).ok()? {
                Some(transform) => transform.is_finite().then(|| sim.set_transform(entity, transform))?,
                None => sim.despawn(entity),
            },
            _ => _ = sim.restore_part(entity, &Part::from_record(bytes)?, &mut SameIds),
        }
    }
    Some(sim.take_events())
}
