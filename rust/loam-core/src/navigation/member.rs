//! A character or an agent, as steering handles it for one step.

use glam::{Vec3, Vec3Swizzles};

use super::avoidance::{Body, WALL_SECONDS};
use super::formation::FormationSlots;
use super::routes::{Routes, Traveller};
use super::snapshot::{AgentDetails, AgentSnapshot, Snapshot, Spot};
use super::steering::Situation;
use super::survey::Survey;
use super::{Actor, Agent, AgentParams, Crowd, TrackedTargets};
use crate::collision::CollisionWorld;
use crate::movement::{Openness, WalkProbe};

pub(super) struct Member<'a> {
    pub agent: &'a mut Agent,
    /// For its turn at the formation slots, and then at the routes.
    pub is_waiting: bool,
    pub params: &'a AgentParams,
    /// The fingerprint of its traveller.
    kind: u64,
    rate: f32,
    is_in_crowd: bool,
    openness: Openness,
}

pub(super) fn list<'a>(
    actors: &'a mut [&mut Actor],
    crowds: &'a mut [&mut Crowd],
    max_rate: f32,
) -> Vec<Member<'a>> {
    let kind_of =
        |params: &AgentParams| if params.tuning.is_some() { Traveller::of(params).fingerprint() } else { 0 };
    let member = |params: &'a AgentParams, agent, kind, is_in_crowd| Member {
        agent,
        is_waiting: false,
        params,
        kind,
        rate: params.rate_within(max_rate),
        is_in_crowd,
        openness: Openness::NoWalls,
    };
    let mut members =
        Vec::with_capacity(actors.len() + crowds.iter().map(|it| it.ids().len()).sum::<usize>());
    members.extend(
        actors.iter_mut().map(|actor| member(&actor.params, &mut actor.agent, kind_of(&actor.params), false)),
    );
    for (params, agents) in crowds.iter_mut().map(|crowd| crowd.split()) {
        let kind = kind_of(params);
        members.extend(agents.map(|agent| member(params, agent, kind, true)));
    }
    members
}

/// Chooses the velocities of up to sixteen, of whom the first has the index `first`, and moves those that are in crowds. Those after
/// them are only fetched.
pub(super) fn advance(
    [members, upcoming]: [&mut [Member]; 2],
    first: usize,
    world: &CollisionWorld,
    all: &Snapshot,
    delta: f32,
    survey: &mut Survey,
) {
    survey.begin(first);
    for (lane, member) in members.iter_mut().enumerate() {
        let (body, Member { agent, params, .. }) = (member.body(lane, delta), &mut *member);
        let openness = body.tuning.map_or(Openness::NoWalls, |tuning| {
            agent.open_space.openness(world, &params.body, &agent.body, tuning.max_speed * WALL_SECONDS)
        });
        if body.rate > 0.0 {
            let walls = (openness == Openness::Cluttered).then(|| WalkProbe::new(world, &params.body));
            agent.steering.enter(&body, all, walls, survey);
        }
        member.openness = openness;
    }
    survey.look(all, delta);
    for (lane, member) in members.iter_mut().enumerate() {
        upcoming.get(lane).into_iter().for_each(Member::prefetch);
        if survey.is_active(lane) {
            member.agent.steering.propose(&member.body(lane, delta), all, survey);
        }
    }
    survey.solve();
    for (lane, member) in members.iter_mut().enumerate() {
        let (body, last) = (member.body(lane, delta), member.agent.velocity);
        member.agent.velocity =
            if body.rate > 0.0 { member.agent.steering.accept(&body, all, survey, last) } else { Vec3::ZERO };
        if member.is_in_crowd {
            member.advance(world, delta * body.rate);
        }
    }
}

impl<'a> Member<'a> {
    /// A large crowd does not fit in the processor's cache, and waiting for each agent would take a fifth of a tick.
    #[inline]
    pub fn prefetch(&self) {
        let start = std::ptr::from_ref::<Agent>(self.agent).cast::<u8>();
        (0..size_of::<Agent>())
            .step_by(64)
            .for_each(|offset| branches::prefetch_read_data::<_, 0>(start.wrapping_add(offset)));
    }

    #[inline(never)]
    pub fn plan(&mut self, targets: &TrackedTargets, slots: &FormationSlots, routes: &Routes, delta: f32) {
        let (params, rate, Agent { body, steering, .. }) = (self.params, self.rate, &mut *self.agent);
        let floating = params.body.floating;
        let lift = params.origin_height * f32::from(floating);
        match &params.tuning {
            Some(tuning) if rate > 0.0 => steering.plan(&Situation {
                tuning,
                targets,
                slots,
                routes,
                kind: self.kind,
                feet: body.feet + Vec3::Y * lift,
                lift,
                is_upheld: body.is_upheld() || body.is_grounded(),
                gravity: params.body.gravity,
                jump_speed: params.abilities.jump_speed,
                radius: params.radius(),
                floating,
                rate,
                delta: delta * rate,
            }),
            Some(_) => {}
            None => steering.plan_unsteered(floating),
        }
        self.is_waiting = steering.route.is_asking();
    }

    #[inline]
    pub fn snapshot_entry(&self) -> (AgentSnapshot, AgentDetails) {
        let (half_height, own) =
            (self.params.body.shape.height() / 2.0, self.agent.steering.snapshot_entry(self.rate));
        let avoids = self.rate > 0.0 && self.params.tuning.as_ref().is_some_and(|tuning| tuning.avoid);
        let entry = AgentSnapshot {
            spot: Spot {
                centre: self.agent.body.feet + Vec3::Y * half_height,
                radius: self.params.radius(),
                half_height,
            },

            layers: if self.is_in_crowd { self.params.layer } else { 0 },
            yields: own.yields * f32::from(avoids),
            ..own
        };
        (
            entry,
            AgentDetails {
                stop_point: self.agent.steering.stop_point.map(Vec3Swizzles::xz),
                flock: self.params.flock,
            },
        )
    }

    #[inline]
    fn body(&self, lane: usize, delta: f32) -> Body<'a> {
        let (settings, tuning) = (&self.params.body, self.params.tuning.as_ref());
        Body { lane, tuning, mask: settings.mask, floating: settings.floating, rate: self.rate, delta }
    }

    /// For one in a crowd.
    #[inline]
    fn advance(&mut self, world: &CollisionWorld, seconds: f32) {
        let Self { params, agent, openness, .. } = self;
        let launch = agent.steering.take_launch().map(|(speed, _)| agent.body.launch(speed));
        if *openness == Openness::Level && launch.is_none() {
            agent.body.shift(agent.velocity * seconds);
        } else {
            agent.body.ride(world, &params.body, seconds);
            agent.velocity =
                agent.body.step(world, None, &params.body, params.intent(agent, false), seconds).velocity;
        }
    }
}
