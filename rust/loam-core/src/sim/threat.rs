//! What draws a brain's attention besides sight: damage, taunts, noises and its allies' alarms.

use glam::Vec3;

use super::{Event, Scene, Simulation};
use crate::base::{EntityId, SpaceId};
use crate::gameplay::ai::{BrainComponent, Controller};
use crate::gameplay::combat::Team;

/// A brain that can hear, with where it is and its team.
struct Listener {
    id: EntityId,
    body: EntityId,
    team: Team,
}

impl Simulation {
    /// Whether a brain on `team` would target an entity that it saw.
    fn is_enemy(&self, scene: &dyn Scene, brain: &BrainComponent, team: Team, entity: EntityId) -> bool {
        let theirs = if team.is_none() { team } else { self.team_of(scene, entity) };
        !team.is_friend_of(theirs)
            && (scene.is_in_group(entity, &brain.group)
                || (team.is_enemy_of(theirs) && self.is_combatant(entity)))
    }

    /// Whether an entity is one that the brains of other teams attack.
    fn is_combatant(&self, entity: EntityId) -> bool {
        self.entities.health_links.first_of(entity).or(self.entities.team_links.first_of(entity)).is_some()
    }

    /// The brain's enemy that `source` is, or is a part of, as a sword is.
    fn enemy_behind(&self, scene: &dyn Scene, brain: EntityId, source: EntityId) -> Option<EntityId> {
        let (component, team) = (self.entities.brains.get(brain)?, self.team_of(scene, brain));
        let own = self.entities.brain_links.body_of(brain);
        std::iter::successors(Some(source), |&it| scene.parent(it))
            .take_while(|&it| Some(it) != own)
            .find(|&it| self.is_enemy(scene, component, team, it))
    }

    /// Does nothing unless `source` is an enemy.
    pub fn add_threat(&mut self, scene: &dyn Scene, brain: EntityId, source: EntityId, amount: f32) {
        if let Some(enemy) = self.enemy_behind(scene, brain, source) {
            self.entities.brains.get_or_default(brain).threat.add(enemy, amount, self.clock.normal_seconds());
        }
    }

    /// Makes a brain fight `source` for some seconds. It need not be an enemy, and so may be a decoy.
    pub fn taunt(
        &mut self,
        scene: &dyn Scene,
        brain: EntityId,
        source: EntityId,
        seconds: f32,
    ) -> Option<()> {
        let source = self.enemy_behind(scene, brain, source).unwrap_or(source);
        let (point, brain) =
            (scene.transform(source)?.translation.into(), self.entities.brains.get_mut(brain)?);
        brain.threat.taunt(source, seconds, self.clock.normal_seconds());
        brain.notice(point);
        Some(())
    }

    /// The living brains in a space, or in all, that are no farther from a point than `reach` says.
    fn listeners(
        &self,
        scene: &dyn Scene,
        space: Option<SpaceId>,
        point: Vec3,
        reach: impl Fn(&BrainComponent) -> f32,
    ) -> Vec<Listener> {
        let listener = |(id, brain): (EntityId, &BrainComponent)| {
            let reach = Some(reach(brain)).filter(|&it| it > 0.0 && brain.is_enabled())?;
            (point.distance(scene.active_transform(id)?.translation.into()) <= reach).then_some(())?;
            let body = self.entities.brain_links.body_of(id).unwrap_or(id);
            let is_here = space.is_none_or(|space| scene.locate(id).is_some_and(|it| it.space == space));
            (is_here && !self.entities.is_dead(body)).then(|| Listener {
                id,
                body,
                team: self.team_of(scene, id),
            })
        };
        self.entities.brains.iter().filter_map(listener).collect()
    }

    /// Brains within `radius` search where a noise was, unless they or their friends made it. Walls do not muffle it.
    pub fn make_noise(
        &mut self,
        scene: &dyn Scene,
        space: Option<SpaceId>,
        point: Vec3,
        radius: f32,
        source: Option<EntityId>,
    ) {
        let makers = source.map_or(Team::NONE, |it| self.team_of(scene, it));
        for Listener { id, body, team } in self.listeners(scene, space, point, |brain| radius * brain.hearing)
        {
            let is_own = source
                .is_some_and(|it| it == body || (scene.kind(body).is_body() && scene.is_ancestor(body, it)));
            if !is_own && !team.is_friend_of(makers) {
                self.entities.brains.get_or_default(id).notice(point);
                self.events.push(Event::Heard { brain: id, point, source });
            }
        }
    }

    /// Allies within `radius` of a brain, who are not fighting yet, search at a point.
    pub(super) fn alert_allies(
        &mut self,
        scene: &dyn Scene,
        caller: EntityId,
        radius: f32,
        point: Vec3,
    ) -> Option<()> {
        let (place, own_team) = (scene.locate(caller)?, self.team_of(scene, caller));
        let ally = self.entities.brain_links.body_of(caller).unwrap_or(caller);
        let reach = |brain: &BrainComponent| if brain.brain.is_fighting() { 0.0 } else { radius };
        for Listener { id, team, .. } in self.listeners(scene, Some(place.space), place.origin(), reach) {
            let [own, other] = [caller, id].map(|it| self.entities.brains.get(it));
            if id != caller && are_allies((own?, own_team), (other?, team)) {
                self.entities.brains.get_or_default(id).notice(point);
                self.events.push(Event::Alerted { brain: id, point, ally });
            }
        }
        Some(())
    }

    /// Whom a brain should look for on this look, in place of the target that it has.
    pub(super) fn rival_for(
        &mut self,
        scene: &dyn Scene,
        brain: &BrainComponent,
        controller: &Controller,
        eye: Vec3,
    ) -> Option<EntityId> {
        let now = self.clock.normal_seconds();
        let taunter = brain.threat.taunter(now);
        brain.threat.rival(brain.search.seen, now, |it| {
            (Some(it) == taunter || (brain.follows_threat && brain.target.is_none()))
                && !self.entities.is_dead(it)
                && self
                    .find_target(scene, it)
                    .is_some_and(|it| it.space == controller.space && brain.cone.reaches(it.middle - eye))
        })
    }
}

/// Brains with no team are allies if they hunt the same group.
pub(super) fn are_allies(
    (own, own_team): (&BrainComponent, Team),
    (other, team): (&BrainComponent, Team),
) -> bool {
    own_team == team && (!team.is_none() || own.group == other.group)
}
