//! A character or an agent, as steering handles it for one step.

use glam::Vec3;

use super::{Actor, Agent, Crowd, Kit};
use crate::physics::{Character, CharacterSettings, Openness, PhysicsWorld, Scout};
use crate::steering::avoidance::{Body, Scratch, WALL_SECONDS};
use crate::steering::routes::{Guidance, Route};
use crate::steering::snapshot::{Bearing, Snapshot, Spot};
use crate::steering::{Marks, Roster, Situation};

pub(super) struct Member<'a> {
    pub agent: &'a mut Agent,
    /// For its turn at the routes or the roster.
    pub is_waiting: bool,
    kit: &'a Kit,
    rate: f32,
    is_in_crowd: bool,
}

pub(super) fn list<'a>(
    actors: &'a mut [&mut Actor],
    crowds: &'a mut [&mut Crowd],
    max_rate: f32,
) -> Vec<Member<'a>> {
    let member = |kit: &'a Kit, agent, is_in_crowd| Member {
        agent,
        is_waiting: false,
        kit,
        rate: kit.rate_within(max_rate),
        is_in_crowd,
    };
    let mut members: Vec<_> =
        actors.iter_mut().map(|actor| member(&actor.kit, &mut actor.agent, false)).collect();
    for (kit, agents) in crowds.iter_mut().map(|crowd| crowd.split()) {
        members.extend(agents.iter_mut().map(|agent| member(kit, agent, true)));
    }
    members
}

impl Member<'_> {
    /// Gives nothing if `guide` does.
    pub fn plan(
        &mut self,
        marks: &Marks,
        roster: &Roster,
        delta: f32,
        guide: impl FnOnce(&CharacterSettings, &Character, &mut Route, Vec3, bool) -> Option<Guidance>,
    ) -> Option<()> {
        let (kit, rate, Agent { body, pilot, .. }) = (self.kit, self.rate, &mut *self.agent);
        let floating = kit.body.floating;
        match &kit.tuning {
            Some(tuning) if rate > 0.0 => {
                let feet = body.feet + Vec3::Y * kit.origin_height * f32::from(floating);
                let now = Situation {
                    tuning,
                    marks,
                    roster,
                    feet,
                    radius: kit.radius(),
                    floating,
                    rate,
                    delta: delta * rate,
                };
                return pilot
                    .plan(&now, |route, goal, may_detour| guide(&kit.body, body, route, goal, may_detour));
            }
            Some(_) => {}
            None => pilot.plan_unsteered(floating),
        }
        Some(())
    }

    pub fn bearing(&self) -> Bearing {
        let half_height = self.kit.body.figure.height() / 2.0;
        Bearing {
            spot: Spot {
                centre: self.agent.body.feet + Vec3::Y * half_height,
                radius: self.kit.radius(),
                half_height,
            },
            flock: self.kit.flock,
            layers: if self.is_in_crowd { self.kit.layer } else { 0 },
            yields: self.rate > 0.0 && self.kit.tuning.as_ref().is_some_and(|tuning| tuning.avoid),
            ..self.agent.pilot.bearing(self.rate)
        }
    }

    /// Chooses its velocity, and moves it if it is in a crowd.
    pub fn advance(
        &mut self,
        index: usize,
        world: &PhysicsWorld,
        snapshot: &Snapshot,
        delta: f32,
        scratch: &mut Scratch,
    ) {
        let Self { kit, ref mut agent, rate, is_in_crowd, .. } = *self;
        let (tuning, settings) = (kit.tuning.as_ref(), &kit.body);
        let openness = tuning.map_or(Openness::NoWalls, |tuning| {
            agent.clearing.openness(world, settings, &agent.body, tuning.max_speed * WALL_SECONDS)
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
            let walls = (openness == Openness::Cluttered).then(|| Scout::new(world, settings));
            agent.velocity = agent.pilot.avoid(&body, snapshot, walls, scratch);
        }
        if is_in_crowd && openness == Openness::Level {
            agent.body.shift(agent.velocity * (delta * rate));
        } else if is_in_crowd {
            agent.body.ride(world, settings, delta * rate);
            agent.velocity =
                agent.body.step(world, None, settings, kit.intent(agent, false), delta * rate).velocity;
        }
    }
}
