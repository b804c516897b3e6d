//! One tick of everything that moves by itself in a world: steering from a snapshot, then the crowds'
//! agents all at once, then characters.

mod actor;
mod crowd;
mod member;
mod share;

use glam::{Vec2, Vec3};
use rayon::ThreadPool;

pub use self::actor::Actor;
use self::actor::Step;
pub use self::crowd::{AgentHit, Crowd, CrowdFull, DEFAULT_AGENT, MAX_AGENTS, Targets};
use self::member::Member;
use self::share::share;
use crate::physics::{Character, CharacterSettings, Clearing, Intent, PhysicsWorld};
use crate::steering::avoidance::Scratch;
use crate::steering::routes::Routes;
use crate::steering::snapshot::{Bearing, Snapshot};
use crate::steering::{Marks, Order, Pilot, Roster, Tuning};

/// Steering takes steps of at most this many of a body's own seconds, and at most this many in a tick.
/// A faster clock than that leaves steered bodies behind.
const MAX_STEP: f32 = 1.0 / 29.0;
const MAX_STEPS: f32 = 8.0;

/// Bodies that one thread takes at a time.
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
    /// Its feet and heading when that tick began.
    before: (Vec3, Vec2),
    clearing: Clearing,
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

impl Kit {
    pub fn radius(&self) -> f32 {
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
        let kits = actors.iter().map(|actor| &actor.kit).chain(crowds.iter().map(|crowd| &crowd.kit));
        let fastest = kits.filter(|kit| kit.tuning.is_some()).map(|kit| kit.rate).reduce(f32::max);
        let steps = (fastest.unwrap_or(0.0) * delta / MAX_STEP).ceil().clamp(1.0, MAX_STEPS);
        let (delta, max_rate) = (delta / steps, MAX_STEP * steps / delta);
        for step in 0..steps as u32 {
            self.routes.begin_tick(world);
            if fastest.is_some() {
                let mut members = member::list(actors, crowds, max_rate);
                self.steer(world, &mut members, (delta, step == 0), pool);
            }
            actor::move_all(
                world,
                actors,
                Step { delta, max_rate, index: step, is_steered: fastest.is_some() },
                pool,
            );
            world.end_tick();
        }
    }

    /// Leaves each character's velocity for it to move at, and moves the crowds.
    fn steer(
        &mut self,
        world: &mut PhysicsWorld,
        members: &mut [Member],
        (delta, is_first): (f32, bool),
        pool: &ThreadPool,
    ) {
        if world.has_terrain() {
            members.iter().for_each(|member| world.prepare_ground(member.agent.body.feet));
        }
        self.plan_alone(world, members, (delta, is_first), pool);
        self.plan_in_turn(world, members, delta);
        self.routes.grow(world);
        self.snapshot.index();
        share(pool, members.chunks_mut(BATCH).enumerate(), |scratch: &mut Scratch, (batch, members)| {
            for (index, member) in (batch * BATCH..).zip(members) {
                member.advance(index, world, &self.snapshot, delta, scratch);
            }
        });
    }

    /// Most need nothing that is shared, and plan at once. The rest are left waiting.
    fn plan_alone(
        &mut self,
        world: &PhysicsWorld,
        members: &mut [Member],
        (delta, is_first): (f32, bool),
        pool: &ThreadPool,
    ) {
        let Self { marks, routes, roster, snapshot, .. } = self;
        snapshot.bearings.resize(members.len(), Bearing::default());
        let batches = members.chunks_mut(BATCH).zip(snapshot.bearings.chunks_mut(BATCH));
        share(pool, batches, |(): &mut (), (members, bearings)| {
            for (member, bearing) in members.iter_mut().zip(bearings) {
                if is_first {
                    member.agent.before = (member.agent.body.feet, member.agent.pilot.heading());
                }
                let recall = |settings: &_, body: &Character, route: &mut _, goal, _| {
                    routes.recall(world, settings, body.feet, route, goal)
                };
                let is_alone = member.agent.pilot.formation().is_none();
                member.is_waiting =
                    is_alone.then(|| member.plan(marks, roster, delta, recall)).flatten().is_none();
                *bearing = member.bearing();
            }
        });
    }

    fn plan_in_turn(&mut self, world: &mut PhysicsWorld, members: &mut [Member], delta: f32) {
        let Self { marks, routes, roster, snapshot, turn, .. } = self;
        roster.call(
            members
                .iter_mut()
                .filter(|member| member.is_waiting)
                .filter_map(|member| member.agent.pilot.formation()),
        );
        let first = members.len().min(*turn);
        for index in (first..members.len()).chain(0..first) {
            if !members[index].is_waiting {
                continue;
            }
            if routes.has_effort() {
                *turn = index + 1;
            }
            members[index].plan(marks, roster, delta, |settings, body, route, goal, may_detour| {
                let known = routes.recall(world, settings, body.feet, route, goal);
                Some(known.unwrap_or_else(|| routes.guide(world, (settings, body), route, goal, may_detour)))
            });
            snapshot.bearings[index] = members[index].bearing();
        }
    }
}
