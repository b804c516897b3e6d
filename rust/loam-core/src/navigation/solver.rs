//! One tick of everything that moves by itself in a world: steering from a snapshot, then the crowds'
//! agents all at once, then characters.

use fearless_simd::Level;
use glam::Vec3;
use rayon::ThreadPool;
use serde::{Deserialize, Serialize};

use super::actor::{self, Step};
use super::formation::FormationSlots;
use super::lanes::LANES;
use super::member::{self, Member};
use super::routes::Routes;
use super::snapshot::Snapshot;
use super::survey::Survey;
use super::{Actor, AgentParams, Crowd, FoundPath, PathMarkup, RouteStatistics, TrackedTargets};
use crate::base::pool::share;
use crate::collision::CollisionWorld;
use crate::movement::Character;

/// Steering takes steps of at most this many of a body's own seconds, and at most this many in a tick.
/// A faster clock than that leaves steered bodies behind.
const MAX_STEP: f32 = 1.0 / 29.0;
const MAX_STEPS: f32 = 8.0;

/// Bodies that one thread takes at a time.
const BATCH: usize = 256;

/// How many bodies ahead of its turn one is fetched from memory.
const FETCH_AHEAD: usize = 8;

#[derive(Default, Deserialize, Serialize)]
pub struct MovementSolver {
    pub targets: TrackedTargets,
    /// The vector instructions that it uses, if not the best that the machine has. The result is the same.
    #[serde(skip)]
    pub simd: Option<Level>,
    routes: Routes,
    slots: FormationSlots,
    #[serde(skip)]
    snapshot: Snapshot,
    /// The first body in line for a route.
    turn: usize,
}

impl MovementSolver {
    pub fn set_markup(&mut self, markup: PathMarkup) {
        self.routes.markup = markup;
    }

    pub fn route_statistics(&self) -> RouteStatistics {
        self.routes.statistics()
    }

    /// The route that a body would take to a goal for its feet. It is found at once, however much work that is.
    pub fn find_path(
        &mut self,
        world: &CollisionWorld,
        params: &AgentParams,
        body: &Character,
        goal: Vec3,
        pool: &ThreadPool,
    ) -> FoundPath {
        self.routes.find(world, params, body, goal, pool)
    }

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
            self.routes.begin_tick(world, step == 0);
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
            self.routes.end_tick();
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
        self.plan_alone(members, (delta, is_first), pool);
        let waiting: Vec<usize> = (0..members.len()).filter(|&index| members[index].is_waiting).collect();
        self.plan_formations(members, &waiting, delta);
        self.answer(world, members, &waiting, false);
        if self.routes.work(world, pool) {
            self.answer(world, members, &waiting, true);
        }
        self.snapshot.index();
        let simd = self.simd.unwrap_or_else(Level::new);
        share(
            pool,
            members.chunks_mut(BATCH).enumerate(),
            |survey: &mut Option<Box<Survey>>, (batch, members)| {
                let survey = survey.get_or_insert_with(|| Box::new(Survey::new(simd)));
                for start in (0..members.len()).step_by(LANES) {
                    let rest = &mut members[start..];
                    let (members, upcoming) = rest.split_at_mut(LANES.min(rest.len()));
                    member::advance(
                        [members, upcoming],
                        batch * BATCH + start,
                        world,
                        &self.snapshot,
                        delta,
                        survey,
                    );
                }
            },
        );
    }

    /// All but those in formation plan at once.
    fn plan_alone(&mut self, members: &mut [Member], (delta, is_first): (f32, bool), pool: &ThreadPool) {
        let Self { targets, routes, slots, snapshot, .. } = self;
        snapshot.agents.resize(members.len(), Default::default());
        snapshot.details.resize(members.len(), Default::default());
        let entries = snapshot.agents.chunks_mut(BATCH).zip(snapshot.details.chunks_mut(BATCH));
        share(pool, members.chunks_mut(BATCH).zip(entries), |(): &mut (), (members, (agents, details))| {
            for (index, (entry, details)) in agents.iter_mut().zip(details).enumerate() {
                members.get(index + FETCH_AHEAD).into_iter().for_each(Member::prefetch);
                let member = &mut members[index];
                if is_first {
                    member.agent.before = (member.agent.body.feet, member.agent.steering.heading());
                }
                member.is_waiting = member.agent.steering.formation().is_some();
                if !member.is_waiting {
                    member.plan(targets, slots, routes, delta);
                }
                (*entry, *details) = member.snapshot_entry();
            }
        });
    }

    fn plan_formations(&mut self, members: &mut [Member], waiting: &[usize], delta: f32) {
        let Self { targets, routes, slots, snapshot, .. } = self;
        slots.call(
            members.iter_mut().filter(|it| it.is_waiting).filter_map(|it| it.agent.steering.formation()),
        );
        for &index in waiting {
            if members[index].agent.steering.formation().is_some() {
                members[index].plan(targets, slots, routes, delta);
                (snapshot.agents[index], snapshot.details[index]) = members[index].snapshot_entry();
            }
        }
    }

    /// Answers those who have asked for a route, from where the last turn ended. They follow it from the next step.
    fn answer(
        &mut self,
        world: &CollisionWorld,
        members: &mut [Member],
        waiting: &[usize],
        has_worked: bool,
    ) {
        let (served, rest) = waiting.split_at(waiting.partition_point(|&index| index < self.turn));
        for &index in rest.iter().chain(served) {
            if !self.routes.can_answer(has_worked) {
                break;
            }
            let Member { params, agent, .. } = &mut members[index];
            self.routes.answer(world, params, &agent.body, &mut agent.steering.route);
            self.turn = index + 1;
        }
    }
}
