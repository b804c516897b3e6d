//! A simulation with one crowd and any number of characters, for tests to run and measure.

use glam::{Vec3, Vec3Swizzles};
use loam_core::collision::{Capsule, CollisionWorld};
use loam_core::movement::Character;
use loam_core::navigation::{
    Abilities, Actor, Crowd, FoundPath, MovementSolver, Order, SteeringState, Target, TrackedTarget, Tuning,
};
use rayon::ThreadPool;

use crate::support::pool;

pub struct Scene {
    pub world: CollisionWorld,
    pub sim: MovementSolver,
    pub actors: Vec<Actor>,
    pub crowd: Crowd,
    pub pool: ThreadPool,
    pub rate: f32,
}

impl Scene {
    pub fn new(world: CollisionWorld, rate: f32) -> Self {
        Self {
            world,
            sim: MovementSolver::default(),
            actors: Vec::new(),
            crowd: Crowd::default(),
            pool: pool(1),
            rate,
        }
    }

    /// Its index is also the key of its tracked target.
    pub fn add_actor(&mut self, feet: Vec3, tuning: Option<Tuning>) -> &mut Actor {
        let (mut actor, key) = (Actor::default(), self.actors.len() as u64);
        (actor.agent.body, actor.agent.steering, actor.params.tuning) =
            (Character::at(feet), SteeringState::new(key), tuning);
        actor.character_collider =
            Some(self.world.insert_character_collider(actor.params.body.shape.clone(), 0));
        self.sim.targets.insert(key, TrackedTarget::new(feet, Vec3::NEG_Z));
        self.actors.push(actor);
        self.actors.last_mut().unwrap()
    }

    /// A character of this radius that can jump as a default one does, and is sent to a goal.
    pub fn add_walker(&mut self, radius: f32, feet: Vec3, goal: Vec3) -> &mut Actor {
        let actor = self.add_actor(feet, Some(Tuning::default()));
        actor.params.body.shape = Capsule { radius, height: 4.5 * radius }.into();
        actor.params.abilities =
            Abilities { jump_height: 1.0, gravity: 9.8, jump_speed: 3.0, can_climb: true };
        actor.agent.steering.give(Order::Arrive(Target::Point(goal)));
        actor
    }

    /// For the first character.
    pub fn find_path(&mut self, goal: Vec3) -> FoundPath {
        self.sim.find_path(&self.world, &self.actors[0].params, &self.actors[0].agent.body, goal, &self.pool)
    }

    /// How long the first character takes to arrive. It is infinite if that is more than `limit` seconds.
    pub fn seconds_to_arrive(&mut self, limit: f32, mut after_each_tick: impl FnMut(&mut Self)) -> f32 {
        let ticks = (0..(limit * self.rate) as u32).position(|_| {
            self.tick();
            after_each_tick(self);
            self.actors[0].agent.steering.has_arrived()
        });
        ticks.map_or(f32::INFINITY, |it| it as f32 / self.rate)
    }

    pub fn add_agent(&mut self, feet: Vec3, goal: Vec3) {
        let id = self.crowd.add(&[feet]).unwrap().start;
        self.crowd.agent_mut(id).unwrap().steering.give(Order::Arrive(Target::Point(goal)));
    }

    pub fn tick(&mut self) {
        for (key, actor) in (0..).zip(&self.actors) {
            self.sim
                .targets
                .entry(key)
                .and_modify(|tracked| tracked.move_to(actor.agent.body.feet, 1.0 / self.rate));
        }
        let mut actors: Vec<_> = self.actors.iter_mut().collect();
        self.sim.step(&mut self.world, &mut actors, &mut [&mut self.crowd], 1.0 / self.rate, &self.pool);
    }

    pub fn run(&mut self, seconds: f32, mut after_each_tick: impl FnMut(&mut Self)) {
        for _ in 0..(seconds * self.rate).round() as u32 {
            self.tick();
            after_each_tick(self);
        }
    }

    /// The characters', then the agents'.
    pub fn feet(&self) -> Vec<Vec3> {
        self.actors
            .iter()
            .map(|actor| &actor.agent)
            .chain(self.crowd.agents())
            .map(|agent| agent.body.feet)
            .collect()
    }

    /// The least distance between two bodies, in x and z.
    pub fn closest(&self) -> f32 {
        let mut points: Vec<_> = self.feet().into_iter().map(Vec3Swizzles::xz).collect();
        points.sort_by(|a, b| a.y.total_cmp(&b.y));
        let mut closest = f32::MAX;
        for (i, a) in points.iter().enumerate() {
            for b in &points[i + 1..] {
                if b.y - a.y > closest {
                    break;
                }
                closest = closest.min(a.distance(*b));
            }
        }
        closest
    }

    pub fn arrived(&self) -> usize {
        self.crowd.agents().iter().filter(|agent| agent.steering.has_arrived()).count()
    }

    /// How far the farthest traveller goes in the next second.
    pub fn residual_motion(&mut self) -> f32 {
        let before = self.feet();
        let mut farthest = 0.0_f32;
        self.run(1.0, |scene| {
            farthest = scene.feet().iter().zip(&before).map(|(a, b)| a.distance(*b)).fold(farthest, f32::max);
        });
        farthest
    }
}
