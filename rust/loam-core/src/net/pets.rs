//! Robots that keep at their owners' heels, steered by the simulation that moves any character.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::ThreadPool;

use super::protocol::{FIRST_PET, Id, TICK};
use super::shared_world::SharedWorld;
use crate::base::curves::heading;
use crate::collision::Capsule;
use crate::movement::{Character, CharacterSettings};
use crate::navigation::{Actor, AgentParams, MovementSolver, Order, TrackedTarget, Tuning};

const BODY: Capsule = Capsule { radius: 0.25, height: 0.6 };

/// One that is left this many metres behind is put down by its owner again. It is tried once in this many ticks.
const LEASH: f32 = 30.0;
const LEASH_TICKS: u64 = 20;

/// The ways in which a place to land is looked for.
const BEARINGS: u32 = 8;

pub(super) struct Pet {
    pub id: Id,
    pub owner: Id,
    actor: Actor,
}

#[derive(Default)]
pub(super) struct Pets {
    pub all: Vec<Pet>,
    solver: MovementSolver,
    seeded: u64,
    issued: Id,
}

impl Pet {
    pub fn feet(&self) -> Vec3 {
        self.actor.agent.body.feet
    }
}

/// The nearest way to straight behind that it could walk to, so never past a wall or over a drop.
fn landing(
    shared_world: &SharedWorld,
    params: &AgentParams,
    owner: &TrackedTarget,
    slot: u32,
    is_taken: impl Fn(Vec3) -> bool,
) -> Option<Character> {
    let local = Tuning::pet().spawn_offset(slot).xz();
    let behind = owner.heading.perp() * local.x - owner.heading * local.y;
    let offset = behind + behind.normalize_or_zero() * owner.girth;
    let turns = (0..BEARINGS).map(|it| it.div_ceil(2) as f32 * if it % 2 == 0 { 1.0 } else { -1.0 });
    turns
        .filter_map(|turn| {
            shared_world.walk(
                &params.body,
                owner.position,
                heading(turn * TAU / BEARINGS as f32).rotate(offset),
            )
        })
        .find(|body| !is_taken(body.feet))
}

impl Pets {
    pub fn count_of(&self, owner: Id) -> usize {
        self.all.iter().filter(|pet| pet.owner == owner).count()
    }

    /// `None` if there is no room for it.
    pub fn deploy(
        &mut self,
        shared_world: &mut SharedWorld,
        owner: Id,
        feet: Vec3,
        facing: Vec2,
    ) -> Option<Id> {
        let body = CharacterSettings { shape: BODY.into(), ..shared_world.settings.clone() };
        let params = AgentParams { body, tuning: Some(Tuning::pet()), ..AgentParams::default() };
        let tracked = TrackedTarget {
            girth: shared_world.rules.radius,
            ..TrackedTarget::new(feet, facing.extend(0.0).xzy())
        };
        let is_taken = |spot: Vec3| {
            self.all.iter().any(|it| it.owner == owner && it.feet().distance(spot) < 2.0 * BODY.radius)
        };
        shared_world.prepare(feet);
        let body = landing(shared_world, &params, &tracked, self.count_of(owner) as u32, is_taken)?;
        let mut actor = Actor::default();
        (actor.params, actor.agent.body) = (params, body);
        self.seeded += 1;
        actor.agent.steering.reseed(!self.seeded);
        actor.agent.steering.give(Order::Formation(owner.into()));
        self.solver.targets.entry(owner.into()).or_insert(tracked);
        let ids = std::iter::repeat_with(|| {
            self.issued = (self.issued + 1) % FIRST_PET;
            FIRST_PET + self.issued
        });
        let id = { ids }.find(|&id| self.all.iter().all(|pet| pet.id != id))?;
        self.all.push(Pet { id, owner, actor });
        Some(id)
    }

    /// Gives their ids.
    pub fn recall(&mut self, owner: Id) -> impl Iterator<Item = Id> {
        self.solver.targets.remove(&owner.into());
        self.all.extract_if(.., move |pet| pet.owner == owner).map(|pet| pet.id)
    }

    /// Ends the tick of the collision world too.
    pub fn step(
        &mut self,
        shared_world: &mut SharedWorld,
        feet_of: impl Fn(Id) -> Vec3,
        tick: u64,
        pool: &ThreadPool,
    ) {
        let targets = &mut self.solver.targets;
        targets.iter_mut().for_each(|(&owner, tracked)| tracked.move_to(feet_of(owner as Id), TICK as f32));
        for Pet { id, owner, actor } in &mut self.all {
            let tracked = &targets[&u64::from(*owner)];
            let is_due = (tick + u64::from(*id)).is_multiple_of(LEASH_TICKS);
            if is_due
                && actor.agent.body.feet.distance(tracked.position) > LEASH
                && let Some(body) = landing(shared_world, &actor.params, tracked, *id % 3, |_| false)
            {
                actor.agent.body = body;
                actor.agent.steering.forget_motion();
            }
            shared_world.prepare(actor.agent.body.feet);
        }
        let mut actors: Vec<_> = self.all.iter_mut().map(|pet| &mut pet.actor).collect();
        self.solver.step(&mut shared_world.physics, &mut actors, &mut [], TICK as f32, pool);
    }
}
