//! Restores one component from a save, and takes and restores a whole simulation exactly.

use std::collections::BTreeSet;

use glam::Affine3A;
use serde::{Deserialize, Serialize};

use super::control::Controllers;
use super::{Part, Simulation};
use crate::base::hash::derive;
use crate::base::{EntityId, References, SpaceId};
use crate::clock::{ClockError, Micros, SavedClock};
use crate::collision::{CharacterTree, PendingChanges};
use crate::gameplay::ai::RayBudget;
use crate::gameplay::dialogue::Flags;
use crate::navigation::MovementSolver;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("the snapshot is corrupt: {0}")]
    Corrupt(String),
    #[error("the snapshot has the entity {0}, which this simulation lacks. Set it up as the other was")]
    Missing(EntityId),
}

impl From<postcard::Error> for SnapshotError {
    fn from(error: postcard::Error) -> Self {
        Self::Corrupt(error.to_string())
    }
}

impl From<ClockError> for SnapshotError {
    fn from(error: ClockError) -> Self {
        Self::Corrupt(error.to_string())
    }
}

/// A simulation between two ticks, for a replay or a rollback. It holds no settings and no level, and unlike a save it is for
/// the version of Loam that took it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Snapshot {
    game: Game,
    /// The working state of perception and pathfinding.
    working: Vec<u8>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Game {
    clock: SavedClock,
    elapsed: Micros,
    flags: Flags,
    seed: u64,
    draws: u64,
    issued: EntityId,
    transforms: Vec<(EntityId, Affine3A)>,
    /// Each with its working state.
    parts: Vec<(EntityId, Part, Vec<u8>)>,
}

type Working<Solver> =
    (RayBudget, Option<Micros>, Controllers, Vec<(SpaceId, Solver, u64, PendingChanges, CharacterTree)>);

/// Within a snapshot, and between a host and its clients, entities keep their ids.
pub struct SameIds;

impl References for SameIds {
    fn name_of(&mut self, entity: EntityId) -> Option<String> {
        Some(entity.to_string())
    }

    fn entity_named(&mut self, name: &str) -> Option<EntityId> {
        name.parse().ok()
    }
}

impl Snapshot {
    /// Two simulations that are in the same state have the same hash.
    pub fn hash(&self) -> u64 {
        serde_json::to_vec(&self.game)
            .expect("a game is plain data")
            .into_iter()
            .map(u64::from)
            .fold(0, derive)
    }
}

impl Simulation {
    /// Gives one of an entity's components its saved state, and leaves the events that tell of the change. `None` if the entity
    /// has no such component.
    pub fn restore_part(
        &mut self,
        entity: EntityId,
        part: &Part,
        references: &mut dyn References,
    ) -> Option<()> {
        let before = self.entities.save_like(entity, part, &mut SameIds)?;
        self.entities.restore(entity, part, references)?;
        match (part, &before) {
            (Part::Health(_), _) if *part != before => self.report_health(entity),
            (Part::Inventory(_), _) if *part != before => self.report_restored_bag(entity),
            (Part::Stats(now), Part::Stats(before)) if now != before => {
                self.report_restored_sheet(entity, before)
            }
            (Part::Brain(now), Part::Brain(before)) => {
                self.report_state(entity, now.brain.state(), before.brain.state())
            }
            (Part::Shots(_), _) => self.entities.projectiles.get_mut(entity)?.hold(self.clock.elapsed()),
            // A save from before its first tick has no home, and its body had yet to be placed.
            (Part::Routine(saved), _) => {
                self.entities.routines.get_mut(entity)?.placed = saved.home.map(|_| self.clock.times_set())
            }
            (Part::Door(door), Part::Door(before)) => {
                *self.entities.doors.get_mut(entity)? = *before;
                self.set_door(entity, door.is_open);
            }
            _ => {}
        }
        Some(())
    }

    pub fn snapshot(&self) -> Snapshot {
        let spaces = self
            .spaces
            .iter()
            .map(|(id, it)| {
                (id, &it.solver, it.seeded, it.collision.pending_changes(), it.collision.character_tree())
            })
            .collect();
        let working: Working<&MovementSolver> =
            (self.perception.budget.clone(), self.perception.last_time, self.controllers.clone(), spaces);
        let game = Game {
            clock: self.clock.save(),
            elapsed: self.clock.elapsed(),
            flags: self.flags.clone(),
            seed: self.seed,
            draws: self.draws,
            issued: self.graph.issued,
            transforms: self.graph.nodes().map(|(entity, node)| (entity, node.transform)).collect(),
            parts: self.entities.save_all(&mut SameIds).expect("working state is plain data"),
        };
        Snapshot { game, working: postcard::to_stdvec(&working).expect("working state is plain data") }
    }

    /// Carries on from a snapshot, in a simulation that was set up as the one that took it. Entities that it lacks are despawned.
    pub fn restore(&mut self, Snapshot { game, working }: &Snapshot) -> Result<(), SnapshotError> {
        let (budget, last_time, controllers, spaces): Working<MovementSolver> =
            postcard::from_bytes(working)?;
        let (clock, kept) = (
            self.clock.restored(game.clock)?,
            game.transforms.iter().map(|it| it.0).collect::<BTreeSet<_>>(),
        );
        game.parts.iter().try_for_each(|(_, part, _)| part.check()).map_err(SnapshotError::Corrupt)?;
        if let Some(&missing) = kept.iter().find(|&&entity| self.graph.node(entity).is_none()) {
            return Err(SnapshotError::Missing(missing));
        }
        self.begin_epoch();
        (self.clock, self.flags, self.seed, self.graph.issued) =
            (clock, game.flags.clone(), game.seed, game.issued);
        self.draws = game.draws;
        self.clock.set_elapsed(game.elapsed);
        let gone: Vec<_> =
            self.graph.nodes().map(|(entity, _)| entity).filter(|entity| !kept.contains(entity)).collect();
        gone.into_iter().for_each(|entity| self.despawn(entity));
        game.transforms.iter().for_each(|&(entity, transform)| self.set_transform(entity, transform));
        for (entity, part, working) in &game.parts {
            self.restore_part(*entity, part, &mut SameIds).ok_or(SnapshotError::Missing(*entity))?;
            self.entities.resume(*entity, part, working)?;
            self.show_character(*entity);
        }
        (self.perception.budget, self.perception.last_time, self.controllers) =
            (budget, last_time, controllers);
        for (id, solver, seeded, changes, tree) in spaces {
            let space = self.spaces.get_or_default(id);
            (space.solver, space.seeded) = (solver, seeded);
            space.collision.set_pending_changes(changes);
            for (entity, id) in space.collision.set_character_tree(tree) {
                self.entities
                    .characters
                    .get_mut(entity)
                    .ok_or(SnapshotError::Missing(entity))?
                    .actor
                    .character_collider = Some(id);
            }
        }
        self.events.clear();
        Ok(())
    }
}
