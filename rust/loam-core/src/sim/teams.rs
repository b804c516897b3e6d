//! Who is on whose side. A team covers the entity that it is attached to and everything below that.

use smallvec::SmallVec;

use super::{Damage, Scene, Simulation};
use crate::base::EntityId;
use crate::gameplay::combat::Team;

impl Simulation {
    /// The nearest team at or above an entity. A body that stands in for an agent has that agent's.
    pub fn team_of(&self, scene: &dyn Scene, entity: EntityId) -> Team {
        let (entities, mut below) = (&self.entities, SmallVec::<[_; 16]>::new());
        if entities.teams.is_empty() && entities.crowds.is_empty() {
            return Team::NONE;
        }
        let own = |it| {
            below.push(it);
            let attached =
                entities.team_links.first_of(it).and_then(|team| entities.teams.get(team)).copied();
            let of_crowd = entities.crowds.get(it).map(|body| {
                let is_below = |stand_in| below.contains(&stand_in);
                let index = (it != entity)
                    .then(|| body.crowd.traits().iter().position(|it| it.stand_in.is_some_and(is_below)))
                    .flatten();
                Team(index.map_or(body.team, |index| body.team_at(index)))
            });
            of_crowd.filter(|it| !it.is_none()).or(attached)
        };
        std::iter::successors(Some(entity), |&it| scene.parent(it)).find_map(own).unwrap_or_default()
    }

    pub(super) fn team_of_agent(&self, scene: &dyn Scene, crowd: EntityId, agent: i64) -> Team {
        let own =
            self.entities.crowds.get(crowd).and_then(|it| Some(Team(it.team_at(it.crowd.index_of(agent)?))));
        own.filter(|it| !it.is_none()).unwrap_or_else(|| self.team_of(scene, crowd))
    }

    /// The team whose members an attacker's blows do not hurt.
    pub(super) fn spared_by(&self, scene: &dyn Scene, attacker: EntityId) -> Team {
        if self.settings.friendly_fire { Team::NONE } else { self.team_of(scene, attacker) }
    }

    /// Whether a hit comes from a friend, and so does nothing. `agent` is the one that is hit, if the target is a crowd. Nobody
    /// is spared their own blows, or an effect that is already on them.
    pub(super) fn is_friendly(&self, scene: &dyn Scene, damage: &Damage, agent: Option<i64>) -> bool {
        let team = match damage.source {
            _ if self.settings.friendly_fire || damage.is_periodic => return false,
            Some(source) if damage.team.is_none() => self.team_of(scene, source),
            _ => damage.team,
        };
        let is_own = |source| {
            source == damage.target
                || (scene.kind(source).is_body() && scene.is_ancestor(source, damage.target))
        };
        match agent {
            _ if team.is_none() => false,
            Some(agent) => team == self.team_of_agent(scene, damage.target, agent),
            None => team == self.team_of(scene, damage.target) && !damage.source.is_some_and(is_own),
        }
    }
}
