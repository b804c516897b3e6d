//! One tick of everything that moves by itself in a world: steering from a snapshot, then the crowds'
//! agents all at once, then characters in order, so that each sees those that moved before it.

mod crowd;

use glam::Vec3;
use rayon::ThreadPool;
use rayon::prelude::*;

pub use self::crowd::{AgentHit, Crowd, CrowdFull, DEFAULT_AGENT, MAX_AGENTS};
use crate::physics::{Character, CharacterSettings, Intent, Outcome, PhysicsWorld, PresenceId, Scout};
use crate::steering::avoidance::{Body, Scratch};
use crate::steering::routes::Routes;
use crate::steering::snapshot::{Bearing, Snapshot, Spot};
use crate::steering::{Marks, Order, Pilot, Roster, Situation, Tuning};

/// Steering takes steps of at most this many of a body's own seconds, and at most this many in a tick.
/// A faster clock than that leaves steered bodies behind.
const MAX_STEP: f32 = 1.0 / 29.0;
const MAX_STEPS: f32 = 8.0;

/// Bodies that one thread takes at a time. Fewer than two batches are not worth waking the pool for.
const BATCH: usize = 256;

/// What the bodies of one character or one crowd have in common.
#[derive(Clone, Debug)]
pub struct Kit {
    pub body: CharacterSettings,
    /// `None` for a character that goes just where it is told.
    pub tuning: Option<Tuning>,
    /// Bodies flock with those that have the same number here.
    pub flock: u64,
    pub layer: u32,
    /// Its own seconds in a real one.
    pub rate: f32,
    /// How far above its feet is the point that a flyer brings to its goal.
    pub origin_height: f32,
}

impl Default for Kit {
    fn default() -> Self {
        Self {
            body: CharacterSettings::default(),
            tuning: None,
            flock: 0,
            layer: 1,
            rate: 1.0,
            origin_height: 0.0,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Agent {
    pub body: Character,
    pub pilot: Pilot,
    /// What it had on the last tick, in metres a second of its own.
    pub velocity: Vec3,
}

/// A character.
#[derive(Debug, Default)]
pub struct Actor {
    pub kit: Kit,
    pub agent: Agent,
    pub presence: Option<PresenceId>,
    /// Lasts one tick.
    pub jump: bool,
    /// Leaves the move to someone else, and the velocity for it in the outcome.
    pub is_moved_elsewhere: bool,
    pub outcome: Outcome,
}

#[derive(Default)]
pub struct Simulation {
    pub marks: Marks,
    routes: Routes,
    roster: Roster,
    snapshot: Snapshot,
    /// The first body in line for a route.
    turn: usize,
    seeds: u64,
}

struct Member<'a> {
    kit: &'a Kit,
    agent: &'a mut Agent,
    rate: f32,
    is_in_crowd: bool,
}

impl Kit {
    fn radius(&self) -> f32 {
        self.body.figure.girth().max(self.tuning.as_ref().map_or(0.0, |tuning| tuning.body_diameter / 2.0))
    }

    fn rate_within(&self, limit: f32) -> f32 {
        if self.tuning.is_some() { self.rate.min(limit) } else { self.rate }
    }

    fn intent(&self, agent: &Agent, jump: bool) -> Intent {
        let careful = self.tuning.is_some() && *agent.pilot.order() != Order::Free && agent.pilot.has_way();
        Intent { velocity: agent.velocity, jump, careful }
    }
}

impl Simulation {
    /// For a character's pilot. They come in the same order in every run.
    pub fn new_seed(&mut self) -> u64 {
        self.seeds += 1;
        !self.seeds
    }

    /// `delta` is in real seconds.
    pub fn step(
        &mut self,
        world: &mut PhysicsWorld,
        actors: &mut [&mut Actor],
        crowds: &mut [&mut Crowd],
        delta: f32,
        pool: &ThreadPool,
    ) {
        crowds.iter_mut().for_each(|crowd| crowd.begin_tick());
        let kits = actors.iter().map(|actor| &actor.kit).chain(crowds.iter().map(|crowd| &crowd.kit));
        let fastest = kits.filter(|kit| kit.tuning.is_some()).map(|kit| kit.rate).reduce(f32::max);
        let steps = (fastest.unwrap_or(0.0) * delta / MAX_STEP).ceil().clamp(1.0, MAX_STEPS);
        let (delta, max_rate) = (delta / steps, MAX_STEP * steps / delta);
        for step in 0..steps as u32 {
            self.routes.begin_tick(world);
            if fastest.is_some() {
                self.steer(world, actors, crowds, (delta, max_rate), pool);
            }
            for actor in actors.iter_mut() {
                if fastest.is_none() {
                    actor.agent.velocity = actor.agent.pilot.free_velocity;
                }
                actor.step(world, delta * actor.kit.rate_within(max_rate), step);
            }
            world.end_tick();
        }
    }

    /// Leaves each character's velocity for it to move at, and moves the crowds.
    fn steer(
        &mut self,
        world: &mut PhysicsWorld,
        actors: &mut [&mut Actor],
        crowds: &mut [&mut Crowd],
        (delta, max_rate): (f32, f32),
        pool: &ThreadPool,
    ) {
        let mut members =
            Vec::with_capacity(actors.len() + crowds.iter().map(|crowd| crowd.agents().len()).sum::<usize>());
        for Actor { kit, agent, .. } in actors.iter_mut().map(|actor| &mut **actor) {
            members.push(Member { kit, agent, rate: kit.rate_within(max_rate), is_in_crowd: false });
        }
        for (kit, agents) in crowds.iter_mut().map(|crowd| crowd.split()) {
            let rate = kit.rate_within(max_rate);
            members.extend(agents.iter_mut().map(|agent| Member { kit, agent, rate, is_in_crowd: true }));
        }
        self.plan(world, &mut members, delta);
        self.snapshot.take(&members, Member::spot, Member::bearing);

        let (world, snapshot) = (&*world, &self.snapshot);
        let run = |scratch: &mut Scratch, (batch, members): (usize, &mut [Member])| {
            for (index, member) in (batch * BATCH..).zip(members) {
                member.advance(index, world, snapshot, delta, scratch);
            }
        };
        if members.len() < 2 * BATCH || pool.current_num_threads() == 1 {
            run(&mut Scratch::default(), (0, &mut members));
        } else {
            pool.install(|| members.par_chunks_mut(BATCH).enumerate().for_each_init(Scratch::default, run));
        }
    }

    fn plan(&mut self, world: &mut PhysicsWorld, members: &mut [Member], delta: f32) {
        self.roster.call(members.iter_mut().filter_map(|member| member.agent.pilot.formation()));
        let first = self.turn.min(members.len());
        for index in (first..members.len()).chain(0..first) {
            let Member { kit, agent: Agent { body, pilot, .. }, rate, .. } = &mut members[index];
            world.prepare_ground(body.feet);
            if self.routes.has_effort() {
                self.turn = index + 1;
            }
            let floating = kit.body.floating;
            match &kit.tuning {
                Some(tuning) if *rate > 0.0 => {
                    let (marks, roster, radius) = (&self.marks, &self.roster, kit.radius());
                    let now = Situation {
                        tuning,
                        marks,
                        roster,
                        feet: body.feet + Vec3::Y * kit.origin_height * f32::from(floating),
                        radius,
                        floating,
                        rate: *rate,
                        delta: delta * *rate,
                    };
                    pilot.plan(&now, |route, goal, may_detour| {
                        self.routes.guide(world, (&kit.body, body), route, goal, may_detour)
                    });
                }
                Some(_) => {}
                None => pilot.plan_unsteered(floating),
            }
        }
        self.routes.grow(world);
    }
}

impl Member<'_> {
    fn spot(&self) -> Spot {
        let half_height = self.kit.body.figure.height() / 2.0;
        Spot { centre: self.agent.body.feet + Vec3::Y * half_height, radius: self.kit.radius(), half_height }
    }

    fn bearing(&self) -> Bearing {
        Bearing {
            flock: self.kit.flock,
            layers: if self.is_in_crowd { self.kit.layer } else { 0 },
            yields: self.rate > 0.0 && self.kit.tuning.as_ref().is_some_and(|tuning| tuning.avoid),
            ..self.agent.pilot.bearing(self.rate)
        }
    }

    fn advance(
        &mut self,
        index: usize,
        world: &PhysicsWorld,
        snapshot: &Snapshot,
        delta: f32,
        scratch: &mut Scratch,
    ) {
        let Self { kit, ref mut agent, rate, is_in_crowd } = *self;
        let velocity = std::mem::take(&mut agent.velocity);
        if rate > 0.0 {
            let (tuning, mask, floating) = (kit.tuning.as_ref(), kit.body.mask, kit.body.floating);
            let walls = (tuning.is_some() && !world.is_empty()).then(|| Scout::new(world, &kit.body));
            agent.velocity = agent.pilot.avoid(
                &Body { place: snapshot.place_of(index), tuning, mask, floating, velocity, rate, delta },
                snapshot,
                walls,
                scratch,
            );
        }
        if is_in_crowd {
            agent.velocity =
                agent.body.step(world, None, &kit.body, kit.intent(agent, false), delta * rate).velocity;
        }
    }
}

impl Actor {
    /// Takes the tick's step with this index, and adds what happened to the outcome.
    fn step(&mut self, world: &mut PhysicsWorld, delta: f32, index: u32) {
        let intent = self.kit.intent(&self.agent, std::mem::take(&mut self.jump));
        let (body, settings) = (&mut self.agent.body, &self.kit.body);
        world.prepare_ground(body.feet);
        let mut outcome = if self.is_moved_elsewhere {
            Outcome { velocity: body.plan_step(world, settings, intent, delta), ..Outcome::default() }
        } else {
            body.step(world, self.presence.as_ref(), settings, intent, delta)
        };
        if index > 0 {
            outcome.velocity = self.outcome.velocity.lerp(outcome.velocity, 1.0 / (index + 1) as f32);
            outcome.turn += self.outcome.turn;
            outcome.touched |= self.outcome.touched;
        }
        (self.agent.velocity, self.outcome) = (outcome.velocity, outcome);
        if let Some(presence) = &self.presence {
            world.place_presence(presence, &settings.figure, body.feet, self.kit.layer);
        }
    }
}
