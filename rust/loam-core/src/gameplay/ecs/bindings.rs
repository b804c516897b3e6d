//! Ties a set's entities to the simulation's others: nodes, and the agents of crowds. The component `bound` shows what those have.

use std::collections::BTreeMap;

use glam::Vec3;

use super::change::{Operand, Step};
use super::rows::Selection;
use super::schema::{ComponentId, Field};
use super::table::Table;
use super::values::{Given, Kind, Values};
use super::{EntitySet, Id, Outcome};
use crate::base::{EntityId, References};

pub const BOUND: ComponentId = 0;

/// A node, and one of its agents if it is a crowd.
pub type Target = (EntityId, Option<i64>);

/// What a binding has in place of a node that went before the game was saved.
pub(super) const GONE: EntityId = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BoundState {
    pub position: Vec3,
    pub health: f64,
    pub max_health: f64,
    pub team: u16,
}

#[derive(Default)]
pub(super) struct Bindings {
    pub targets: BTreeMap<Id, Target>,
    entities: BTreeMap<Target, Id>,
    /// Those from a save or a host whose nodes have not been found, with the names of those.
    pub waiting: BTreeMap<Id, (String, Option<i64>)>,
}

/// The first two of `bound`'s fields, and then the rest.
fn identity((node, agent): Target) -> [(&'static str, Given); 2] {
    [("instance_id", node as i64), ("agent", agent.unwrap_or(-1))]
        .map(|(name, it)| (name, Given::new(Kind::Int, Values::Ints(vec![it]))))
}

fn columns(states: &[BoundState]) -> [(&'static str, Given); 4] {
    let reals = |read: fn(&BoundState) -> f64| {
        Given::new(Kind::Float, Values::Reals(states.iter().map(read).collect()))
    };
    [
        (
            "position",
            Given::new(
                Kind::Vector3,
                Values::Floats(states.iter().flat_map(|it| it.position.to_array()).collect()),
            ),
        ),
        ("health", reals(|it| it.health)),
        ("max_health", reals(|it| it.max_health)),
        ("team", Given::new(Kind::Int, Values::Ints(states.iter().map(|it| it.team.into()).collect()))),
    ]
}

fn values_of(target: Target, state: BoundState) -> impl Iterator<Item = (&'static str, Given)> {
    identity(target).into_iter().chain(columns(&[state]))
}

pub(super) fn table() -> Table {
    let fields = values_of((GONE, None), BoundState::default())
        .map(|(name, default)| Field { name: name.into(), default });
    Table::new("bound", fields.collect(), true)
}

impl EntitySet {
    /// It replaces the entity's earlier binding.
    pub fn bind(&mut self, id: Id, target: Target, state: BoundState) -> Outcome<()> {
        let selection = self.select(&[id])?;
        match self.entity_of(target) {
            Some(other) if other != id => return Err(format!("the entity {other} is bound to that already")),
            Some(_) => return Ok(()),
            None => self.unbind(&selection),
        }
        self.bindings.targets.insert(id, target);
        self.bindings.entities.extend((target.0 != GONE).then_some((target, id)));
        let steps =
            values_of(target, state).enumerate().map(|(field, it)| Step::set(field, Operand::One(it.1)));
        self.carry_out(&selection, BOUND, &steps.collect::<Vec<_>>());
        Ok(())
    }

    pub fn unbind(&mut self, selection: &Selection) {
        self.forget_bindings(selection);
        self.touch(selection, false);
        self.strip(&selection.sorted(), BOUND);
    }

    pub(super) fn forget_bindings(&mut self, selection: &Selection) {
        let Bindings { targets, entities, waiting } = &mut self.bindings;
        let has_any = !targets.is_empty() || !waiting.is_empty();
        for id in selection.rows().take_while(|_| has_any).map(|row| self.rows.id(row)) {
            waiting.remove(&id);
            targets.remove(&id).and_then(|target| entities.remove(&target));
        }
    }

    pub fn entity_of(&self, target: Target) -> Option<Id> {
        self.bindings.entities.get(&target).copied()
    }

    pub fn target_of(&self, id: Id) -> Option<Target> {
        self.bindings.targets.get(&id).copied()
    }

    pub fn bindings(&self) -> impl Iterator<Item = (Id, Target)> {
        self.bindings.targets.iter().map(|(id, target)| (*id, *target))
    }

    /// Those of a selection whose targets give a state, with those states.
    pub fn read_bound(
        &self,
        selection: &Selection,
        state_of: impl Fn(Target) -> Option<BoundState>,
    ) -> (Selection, Vec<BoundState>) {
        let (table, mut found, mut states) = (&self.tables[BOUND], Selection::default(), Vec::new());
        if let [Values::Ints(nodes), Values::Ints(agents), ..] = &table.columns[..] {
            for row in selection.within(&table.mask).rows() {
                let slot = table.slot(row);
                states.extend(
                    state_of((nodes[slot] as EntityId, Some(agents[slot]).filter(|&it| it >= 0)))
                        .inspect(|_| found.push(row)),
                );
            }
        }
        (found, states)
    }

    /// It counts as no change.
    pub fn write_bound(&mut self, selection: &Selection, states: &[BoundState]) {
        columns(states)
            .iter()
            .zip(2..)
            .for_each(|(it, field)| self.tables[BOUND].write(selection, field, &it.1.values));
    }

    /// For a node that has gone for now. Its entities wait for one of this name.
    pub fn suspend(&mut self, node: EntityId, name: &str) {
        let its: Vec<_> = self
            .bindings
            .entities
            .range((node, None)..=(node, Some(i64::MAX)))
            .map(|(target, id)| (*id, target.1))
            .collect();
        for (id, agent) in its {
            self.unbind(&self.rows.find(id).into_iter().collect());
            self.bindings.waiting.insert(id, (name.into(), agent));
        }
    }

    /// Looks for the nodes of the bindings that wait, and are `due`.
    pub fn resolve(&mut self, is_due: impl Fn(Id, &str) -> bool, references: &mut dyn References) {
        let due = self.bindings.waiting.iter().filter(|(id, it)| is_due(**id, &it.0));
        let found: Vec<_> = due
            .filter_map(|(&id, (name, agent))| Some((id, (references.entity_named(name)?, *agent))))
            .collect();
        found.into_iter().for_each(|(id, target)| _ = self.bind(id, target, BoundState::default()));
    }
}
