//! Shares the entities of each `LoamEntities`.

use std::collections::BTreeMap;

use godot::prelude::*;
use loam_core::base::{EntityId, References};
use loam_core::net::{Id, Ledger, PagePublisher, Replica, read_pages};

use super::nodes::{id_of, node_of};
use crate::nodes::ecs::LoamEntities;
use crate::support::runtime;
use crate::support::state::Paths;

/// Names a shared node by its id, which holds wherever it is moved, and any other by its path.
struct Names(Paths);

impl References for Names {
    fn name_of(&mut self, entity: EntityId) -> Option<String> {
        id_of(InstanceId::try_from_i64(entity as i64)?)
            .map(|id| format!(":{id}"))
            .or_else(|| self.0.name_of(entity))
    }

    fn entity_named(&mut self, name: &str) -> Option<EntityId> {
        self.0.entity_named(name)
    }
}

#[derive(Default)]
pub struct SetPublishers(BTreeMap<Id, PagePublisher>);

impl SetPublishers {
    /// Before each snapshot. Together the sets take half of a client's `budget`.
    pub fn publish(&mut self, ledger: &mut Ledger, budget: usize) {
        runtime::simulation(|sim| {
            let shared = |entity: EntityId| {
                id_of(InstanceId::try_from_i64(entity as i64)?)
                    .and_then(|id| Some((entity, id, node_of(id)?)))
            };
            let sets: Vec<_> = sim.entities.sets.ids().filter_map(shared).collect();
            self.0.retain(|id, _| sets.iter().any(|it| it.1 == *id));
            let busy = sets
                .iter()
                .filter(|it| sim.entities.sets.get(it.0).is_some_and(|it| it.has_dirty_pages()))
                .count();
            for (entity, id, node) in sets {
                let (set, share) =
                    (sim.entities.sets.get_or_default(entity), (budget / 2 / busy.max(1)).max(1));
                self.0.entry(id).or_default().publish(set, (ledger, id), share, &mut Names(Paths::new(node)));
            }
        });
    }
}

/// Takes on any pages among a node's slots. It runs scripts. `None` if one is unsound.
pub fn follow(id: Id, slots: &[u64], replica: &Replica) -> Option<()> {
    let (pages, is_first) = read_pages(replica, id, slots)?;
    let set = (is_first || !pages.is_empty()).then(|| node_of(id)?.try_cast::<LoamEntities>().ok()).flatten();
    set.map_or(Some(()), |set| LoamEntities::follow(set, &pages, is_first))
}
