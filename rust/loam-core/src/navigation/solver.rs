//! One tick of everything that moves by itself in a world: steering from a snapshot, then the crowds'
//! agents all at once, then characters.

use rayon::ThreadPool;
use serde::{Deserialize, Serialize};

use super::actor::{self, Step};
use super::avoidance::Scratch;
use super::formation::FormationSlots;
use super::member::{self, Member};
use super::routes::Routes;
use super::snapshot::{AgentSnapshot, Snapshot};
use super::{Actor, Crowd, TrackedTargets};
use crate::base::pool::share;
use crate::collision::CollisionWorld;
use crate::movement::Character;

/// Steering takes steps of at most this many of a body's own seconds, and at most this many in a tick.
/// A faster clock than that leaves steered bodies behind.
const MAX_STEP: f32 = 1.0 / 29.0;
const MAX_STEPS: f32 = 8.0;

/// Bodies that one thread takes at a time.
const BATCH: usize = 256;

#[derive(Default, Deserialize, Serialize)]
pub struct MovementSolver {
    pub targets: TrackedTargets,
    routes: Routes,
    slots: FormationSlots,
    #[serde(skip)]
    snapshot: Snapshot,
    /// The first body in line for a route.
    turn: usize,
}

impl MovementSolver {
    /// `delta` is in real seconds.
    pub fn step(
        &mut self,
        world: &mut CollisionWorld,
        actors: &mut [&mut Actor],
        crowds: &mut [&mut Crowd],
        delta: f32,
        pool: &ThreadPool,
    ) {
        let params = actors.iter().map(|actor| &actor.params).chain(crowds.iter().map(|crowd| &crowd.params));
        let fastest =
            params.filter(|params| params.tuning.is_some()).map(|params| params.rate).reduce(f32::max);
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
        world: &mut CollisionWorld,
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
        world: &CollisionWorld,
        members: &mut [Member],
        (delta, is_first): (f32, bool),
        pool: &ThreadPool,
    ) {
        let Self { targets, routes, slots, snapshot, .. } = self;
        snapshot.agents.resize(members.len(), AgentSnapshot::default());
        let batches = members.chunks_mut(BATCH).zip(snapshot.agents.chunks_mut(BATCH));
        share(pool, batches, |(): &mut (), (members, agents)| {
            for (member, snapshot_entry) in members.iter_mut().zip(agents) {
                if is_first {
                    member.agent.before = (member.agent.body.feet, member.agent.steering.heading());
                }
                let recall = |settings: &_, body: &Character, route: &mut _, goal, _| {
                    routes.recall(world, settings, body.feet, route, goal)
                };
                let is_alone = member.agent.steering.formation().is_none();
                member.is_waiting =
                    is_alone.then(|| member.plan(targets, slots, delta, recall)).flatten().is_none();
                *snapshot_entry = member.snapshot_entry();
            }
        });
    }

    fn plan_in_turn(&mut self, world: &mut CollisionWorld, members: &mut [Member], delta: f32) {
        let Self { targets, routes, slots, snapshot, turn, .. } = self;
        slots.call(
            members
                .iter_mut()
                .filter(|member| member.is_waiting)
                .filter_map(|member| member.agent.steering.formation()),
        );
        let first = members.len().min(*turn);
        for index in (first..members.len()).chain(0..first) {
            if !members[index].is_waiting {
                continue;
            }
            if routes.has_effort() {
                *turn = index + 1;
            }
            members[index].plan(targets, slots, delta, |settings, body, route, goal, may_detour| {
                let known = routes.recall(world, settings, body.feet, route, goal);
                Some(known.unwrap_or_else(|| routes.guide(world, (settings, body), route, goal, may_detour)))
            });
            snapshot.agents[index] = members[index].snapshot_entry();
        }
    }
}
