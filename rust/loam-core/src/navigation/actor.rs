//! Characters, and the order in which they move. All ride their platforms. Then those that are near no other
//! go, all at once. The rest go in order, so that each sees those that moved before it.

use rayon::ThreadPool;

use super::{Agent, AgentParams};
use crate::base::pool::share;
use crate::collision::{CharacterColliderId, CollisionWorld};
use crate::movement::Outcome;

/// Characters that one thread takes at a time.
const BATCH: usize = 64;

/// A character.
#[derive(Debug, Default)]
pub struct Actor {
    pub params: AgentParams,
    pub agent: Agent,
    pub character_collider: Option<CharacterColliderId>,
    /// Lasts one tick.
    pub jump: bool,
    /// Leaves the move to someone else, and the velocity for it in the outcome.
    pub is_moved_elsewhere: bool,
    pub outcome: Outcome,
    /// How far its platform turned it about y on the last tick, in radians.
    pub turn: f32,
    has_company: bool,
}

/// One of a tick's steps.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub index: u32,
    /// In real seconds.
    pub delta: f32,
    pub max_rate: f32,
    /// Whether steering has left each a velocity.
    pub is_steered: bool,
}

pub(super) fn move_all(world: &mut CollisionWorld, actors: &mut [&mut Actor], step: Step, pool: &ThreadPool) {
    for actor in actors.iter_mut() {
        let turn = actor.agent.body.ride(world, &actor.params.body, step.delta * actor.params.rate);
        actor.turn = turn.unwrap_or(0.0) + if step.index > 0 { actor.turn } else { 0.0 };
        if turn.is_some() {
            actor.show(world);
        }
        world.prepare_ground(actor.agent.body.feet);
    }
    let move_if_alone = |actor: &mut &mut Actor| {
        let Actor { params, agent, character_collider, .. } = actor;
        if !step.is_steered {
            agent.velocity = agent.steering.free_velocity;
        }
        // Twice its own travel covers any two, whichever is faster.
        let margin = 2.0 * agent.body.travel(agent.velocity, step.delta * params.rate);
        actor.has_company = character_collider.as_ref().is_some_and(|own| {
            world.has_company(own, (&params.body.shape, params.body.mask), agent.body.feet, margin)
        });
        if !actor.has_company {
            actor.step(world, step);
        }
    };
    share(pool, actors.chunks_mut(BATCH), |(): &mut (), batch| batch.iter_mut().for_each(move_if_alone));
    actors.iter().filter(|actor| !actor.has_company).for_each(|actor| actor.show(world));
    for actor in actors.iter_mut().filter(|actor| actor.has_company) {
        actor.step(world, step);
        actor.show(world);
    }
}

impl Actor {
    /// Moves, and adds what happened to the tick's outcome.
    fn step(&mut self, world: &CollisionWorld, Step { index, delta, max_rate, .. }: Step) {
        let intent = self.params.intent(&self.agent, std::mem::take(&mut self.jump));
        let (body, settings, delta) =
            (&mut self.agent.body, &self.params.body, delta * self.params.rate_within(max_rate));
        let mut outcome = if self.is_moved_elsewhere {
            Outcome { velocity: body.plan_step(world, settings, intent, delta), ..Outcome::default() }
        } else {
            body.step(
                world,
                self.character_collider.as_ref().filter(|_| self.has_company),
                settings,
                intent,
                delta,
            )
        };
        if index > 0 {
            outcome.velocity = self.outcome.velocity.lerp(outcome.velocity, 1.0 / (index + 1) as f32);
            outcome.touched |= self.outcome.touched;
        }
        (self.agent.velocity, self.outcome) = (outcome.velocity, outcome);
    }

    /// Puts its collider where it is.
    pub(crate) fn show(&self, world: &mut CollisionWorld) {
        if let Some(character_collider) = &self.character_collider {
            world.place_character_collider(
                character_collider,
                &self.params.body.shape,
                self.agent.body.feet,
                self.params.layer,
            );
        }
    }
}
