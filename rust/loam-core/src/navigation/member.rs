//! A character or an agent, as steering handles it for one step.

use glam::Vec3;

use super::avoidance::{Body, Scratch, WALL_SECONDS};
use super::formation::FormationSlots;
use super::routes::{Guidance, Route};
use super::snapshot::{AgentSnapshot, Snapshot, Spot};
use super::steering::Situation;
use super::{Actor, Agent, AgentParams, Crowd, TrackedTargets};
use crate::collision::CollisionWorld;
use crate::movement::{Character, CharacterSettings, Openness, WalkProbe};

pub(super) struct Member<'a> {
    pub agent: &'a mut Agent,
    /// For its turn at the routes or the formation slots.
    pub is_waiting: bool,
    params: &'a AgentParams,
    rate: f32,
    is_in_crowd: bool,
}

pub(super) fn list<'a>(
    actors: &'a mut [&mut Actor],
    crowds: &'a mut [&mut Crowd],
    max_rate: f32,
) -> Vec<Member<'a>> {
    let member = |params: &'a AgentParams, agent, is_in_crowd| Member {
        agent,
        is_waiting: false,
        params,
        rate: params.rate_within(max_rate),
        is_in_crowd,
    };
    let mut members: Vec<_> =
        actors.iter_mut().map(|actor| member(&actor.params, &mut actor.agent, false)).collect();
    for (params, agents) in crowds.iter_mut().map(|crowd| crowd.split()) {
        members.extend(agents.iter_mut().map(|agent| member(params, agent, true)));
    }
    members
}

impl Member<'_> {
    /// Gives nothing if `guide` does.
    pub fn plan(
        &mut self,
        targets: &TrackedTargets,
        slots: &FormationSlots,
        delta: f32,
        guide: impl FnOnce(&CharacterSettings, &Character, &mut Route, Vec3, bool) -> Option<Guidance>,
    ) -> Option<()> {
        let (params, rate, Agent { body, steering, .. }) = (self.params, self.rate, &mut *self.agent);
        let floating = params.body.floating;
        match &params.tuning {
            Some(tuning) if rate > 0.0 => {
                let feet = body.feet + Vec3::Y * params.origin_height * f32::from(floating);
                let now = Situation {
                    tuning,
                    targets,
                    slots,
                    feet,
                    radius: params.radius(),
                    floating,
                    rate,
                    delta: delta * rate,
                };
                return steering.plan(&now, |route, goal, may_detour| {
                    guide(&params.body, body, route, goal, may_detour)
                });
            }
            Some(_) => {}
            None => steering.plan_unsteered(floating),
        }
        Some(())
    }

    pub fn snapshot_entry(&self) -> AgentSnapshot {
        let half_height = self.params.body.shape.height() / 2.0;
        AgentSnapshot {
            spot: Spot {
                centre: self.agent.body.feet + Vec3::Y * half_height,
                radius: self.params.radius(),
                half_height,
            },
            flock: self.params.flock,
            layers: if self.is_in_crowd { self.params.layer } else { 0 },
            yields: self.rate > 0.0 && self.params.tuning.as_ref().is_some_and(|tuning| tuning.avoid),
            ..self.agent.steering.snapshot_entry(self.rate)
        }
    }

    /// Chooses its velocity, and moves it if it is in a crowd.
    pub fn advance(
        &mut self,
        index: usize,
        world: &CollisionWorld,
        snapshot: &Snapshot,
        delta: f32,
        scratch: &mut Scratch,
    ) {
        let Self { params, ref mut agent, rate, is_in_crowd, .. } = *self;
        let (tuning, settings) = (params.tuning.as_ref(), &params.body);
        let openness = tuning.map_or(Openness::NoWalls, |tuning| {
            agent.open_space.openness(world, settings, &agent.body, tuning.max_speed * WALL_SECONDS)
        });
        let velocity = std::mem::take(&mut agent.velocity);
        if rate > 0.0 {
            let body = Body {
                index,
                tuning,
                mask: settings.mask,
                floating: settings.floating,
                velocity,
                rate,
                delta,
            };
            let walls = (openness == Openness::Cluttered).then(|| WalkProbe::new(world, settings));
            agent.velocity = agent.steering.avoid(&body, snapshot, walls, scratch);
        }
        if is_in_crowd && openness == Openness::Level {
            agent.body.shift(agent.velocity * (delta * rate));
        } else if is_in_crowd {
            agent.body.ride(world, settings, delta * rate);
            agent.velocity =
                agent.body.step(world, None, settings, params.intent(agent, false), delta * rate).velocity;
        }
    }
}
