//! What a script's entities show of the nodes and the agents that they are bound to.

use super::{Scene, Simulation};
use crate::base::EntityId;
use crate::gameplay::ecs::{BoundState, Selection, Target};

impl Simulation {
    /// `None` for an agent that has gone. A node with no health has 0 of 0.
    pub fn bound_state(&self, scene: &dyn Scene, (node, agent): Target) -> Option<BoundState> {
        if let Some(agent) = agent {
            let body = self.entities.crowds.get(node)?;
            let index = body.crowd.index_of(agent)?;
            let (position, health) = (body.crowd.agents()[index].body.feet, body.health_of(agent)?);
            return Some(BoundState {
                position,
                health,
                max_health: body.max_health,
                team: body.team_at(index),
            });
        }
        let health = self.entities.health_links.first_of(node).and_then(|it| self.entities.healths.get(it));
        Some(BoundState {
            position: scene.transform(node).map(|it| it.translation.into()).unwrap_or_default(),
            health: health.map_or(0.0, |it| it.points()),
            max_health: health.map_or(0.0, |it| it.max()),
            team: self.team_of(scene, node).0,
        })
    }

    /// Brings `bound` up to date for some of a set's entities. One whose agent has gone keeps its last values.
    pub fn refresh_bound(&mut self, scene: &dyn Scene, owner: EntityId, selection: &Selection) -> Option<()> {
        let (found, states) =
            self.entities.sets.get(owner)?.read_bound(selection, |target| self.bound_state(scene, target));
        self.entities.sets.get_mut(owner).map(|set| set.write_bound(&found, &states))
    }
}
