//! What happens to a crowd's agents besides walking: they are hurt and die, areas find them, and bodies stand in for them.

use glam::{Affine3A, Vec3, Vec3Swizzles};

use super::{Area, Command, Damage, Event, Scene, Simulation};
use crate::base::EntityId;
use crate::navigation::Order;

/// A crowd, and the id of one of its agents.
pub type AgentId = (EntityId, i64);

impl Simulation {
    /// The damage's target is the crowd.
    pub(super) fn damage_agent(&mut self, scene: &dyn Scene, agent: i64, damage: Damage) -> Option<()> {
        let (id @ (crowd, _), amount) = ((damage.target, agent), damage.amount);
        (!self.is_friendly(scene, &damage, Some(agent))).then_some(())?;
        let body = self.entities.crowds.get_mut(crowd)?;
        let (max, traits) = (body.max_health, body.crowd.traits_mut(agent)?);
        if let Some(target) = traits.stand_in.filter(|&it| self.entities.health_links.first_of(it).is_some())
        {
            self.events.push(Command::Damage(Damage { target, ..damage }).into());
            return Some(());
        }
        traits.wounds = (traits.wounds + amount).min(max);
        self.events
            .extend([Event::AgentHit { agent, damage }, Command::ConfirmAgentDeath { agent: id }.into()]);
        Some(())
    }

    /// Unless a handler has healed or removed it meanwhile.
    pub(super) fn confirm_agent_death(&mut self, (crowd, agent): AgentId) -> Option<()> {
        let body = self
            .entities
            .crowds
            .get_mut(crowd)
            .filter(|it| it.max_health > 0.0 && it.health_of(agent) == Some(0.0))?;
        self.events.push(Event::AgentDied { crowd, agent, feet: body.bury(agent)? });
        Some(())
    }

    pub(super) fn set_agent_health(&mut self, id @ (crowd, agent): AgentId, points: f64) -> Option<()> {
        let body = self.entities.crowds.get_mut(crowd)?;
        let (max, traits) = (body.max_health, body.crowd.traits_mut(agent)?);
        traits.wounds = max - points.clamp(0.0, max);
        self.lend_health(id);
        self.confirm_agent_death(id)
    }

    /// The agents on a layer of an area's mask that one of its shapes touches, with that shape in a pose.
    pub(super) fn agents_at(&self, area: &Area, shape: usize, pose: Affine3A, margin: f32) -> Vec<AgentId> {
        let crowds = self
            .entities
            .crowds
            .iter()
            .filter(|(_, it)| it.space == Some(area.space) && it.crowd.params.layer & area.mask != 0);
        crowds
            .flat_map(|(crowd, it)| {
                it.crowd.overlap(&area.shapes[shape].1, pose, margin).map(move |agent| (crowd, agent))
            })
            .collect()
    }

    /// Those that are in an area, each once, in order.
    pub fn agents_in(&self, area: &Area) -> Vec<AgentId> {
        let shapes = area.shapes.iter().enumerate();
        let mut agents: Vec<_> = shapes
            .flat_map(|(index, (offset, _))| self.agents_at(area, index, area.transform * *offset, 0.0))
            .collect();
        agents.sort_by_key(|it| it.1);
        agents.dedup();
        agents
    }

    /// Gives an agent an order, and so too a character that stands in for it.
    pub fn steer_agent(&mut self, (crowd, agent): AgentId, order: Order) -> Option<()> {
        let body = self.entities.crowds.get_mut(crowd)?;
        body.targets.extend(order.tracked());
        let stand_in =
            body.crowd.traits_of(agent)?.stand_in.and_then(|it| self.entities.characters.get_mut(it));
        stand_in.into_iter().for_each(|it| it.steer(order.clone()));
        body.crowd.steering_mut(agent)?.give(order);
        Some(())
    }

    /// Lets a body stand in for an agent, with its order and its share of health. With `None` the agent carries on by itself.
    pub fn set_stand_in(&mut self, id @ (crowd, agent): AgentId, body: Option<EntityId>) -> Option<()> {
        let crowd = &mut self.entities.crowds.get_mut(crowd)?.crowd;
        crowd.traits_mut(agent)?.stand_in = body;
        let own = crowd.agent(agent)?;
        if let Some(character) = self.entities.characters.get_mut(body?) {
            character.take_over(own);
        }
        self.lend_health(id)
    }

    fn lend_health(&mut self, (crowd, agent): AgentId) -> Option<()> {
        let body = self.entities.crowds.get(crowd).filter(|it| it.max_health > 0.0)?;
        let health = self.entities.health_links.first_of(body.crowd.traits_of(agent)?.stand_in?)?;
        let share = body.health_of(agent)? / body.max_health;
        self.edit_health(health, |it| it.set_points(share * it.max()));
        Some(())
    }

    /// Brings an agent up to date with the body that stands in for it. It dies if that has died or gone.
    pub fn follow_stand_in(&mut self, scene: &dyn Scene, (crowd, agent): AgentId) -> Option<()> {
        let entity = self.entities.crowds.get(crowd)?.crowd.traits_of(agent)?.stand_in?;
        let transform = scene.transform(entity).filter(|_| !self.entities.is_dead(entity));
        let body = self.entities.crowds.get_mut(crowd)?;
        let Some(transform) = transform else {
            self.events.push(Event::AgentDied { crowd, agent, feet: body.bury(agent)? });
            return Some(());
        };
        let character = self.entities.characters.get(entity).filter(|it| it.is_placed());
        let feet = Vec3::from(transform.translation) + character.map_or(Vec3::ZERO, |it| it.to_feet);
        let velocity = character.map_or(Vec3::ZERO, |it| it.actor.agent.velocity);
        body.crowd.place(agent, feet, -transform.z_axis.xz(), velocity);
        let steering = body.crowd.steering_mut(agent)?;
        steering.set_arrived(
            character
                .is_some_and(|it| it.has_arrived() && it.actor.agent.steering.order() == steering.order()),
        );
        let health = self.entities.healths.get(self.entities.health_links.first_of(entity)?)?;
        body.crowd.traits_mut(agent)?.wounds = body.max_health * health.missing() / health.max();
        Some(())
    }
}
