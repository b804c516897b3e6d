//! Characters, and the order in which they move. All ride their platforms. Then those that are near no other
//! go, all at once. The rest go in order, so that each sees those that moved before it.

use rayon::ThreadPool;

use super::{Agent, AgentParams, Order};
use crate::base::pool::share;
use crate::collision::{CharacterColliderId, CharacterShape, CollisionWorld};
use crate::movement::{
    Character, Demand, Input, InputFlags, Intent, Locomotion, Medium, Milestones, Mode, MotionProfile,
    Outcome, Stepper,
};
use glam::Vec3;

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
    /// How far that carried it.
    pub ridden: Vec3,
    pub profile: MotionProfile,
    pub locomotion: Locomotion,
    pub medium: Medium,
    /// Its full shape, while it crouches.
    pub standing: Option<CharacterShape>,
    /// An animation's velocity, which takes the place of its own.
    pub root_velocity: Option<Vec3>,
    /// Those since they were last taken.
    pub milestones: Milestones,
    /// Whether a script moves it. The others still steer round it.
    pub is_scripted: bool,
    /// Whether another machine repeats its steps, from their inputs.
    pub is_predicted: bool,
    has_company: bool,
    /// How its last tick began, with what was asked of it and for how long.
    replay: Option<(Character, Locomotion, Demand, f32)>,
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
        let start = actor.agent.body.feet;
        let ride = || actor.agent.body.ride(world, &actor.params.body, step.delta * actor.params.rate);
        let turn = (!actor.is_scripted).then(ride).flatten();
        actor.turn = turn.unwrap_or(0.0) + if step.index > 0 { actor.turn } else { 0.0 };
        actor.ridden = actor.agent.body.feet - start + actor.ridden * f32::from(step.index > 0);
        if turn.is_some() {
            actor.show(world);
        }
        world.prepare_ground(actor.agent.body.feet);
    }
    let move_if_alone = |actor: &mut &mut Actor| {
        if actor.is_scripted {
            return actor.has_company = false;
        }
        let Actor { params, agent, character_collider, locomotion, root_velocity, .. } = actor;
        if !step.is_steered {
            agent.velocity = agent.steering.free_velocity;
        }
        let lead = (locomotion.drive.length() - agent.velocity.length())
            .max(root_velocity.map_or(0.0, Vec3::length));
        // Twice its own travel covers any two, whichever is faster.
        let margin = 2.0 * agent.body.travel(agent.velocity, step.delta * params.rate)
            + 2.0 * step.delta * params.rate * lead;
        actor.has_company = character_collider.as_ref().is_some_and(|own| {
            world.has_company(own, (&params.body.shape, params.body.mask), agent.body.feet, margin)
        });
        actor.has_company |= actor.standing.is_some();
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
    /// Its parts, for one step, and what carries over between steps.
    pub(crate) fn stepper<'a>(
        &'a mut self,
        world: &'a CollisionWorld,
        has_company: bool,
    ) -> (Stepper<'a>, &'a mut Locomotion) {
        let Self { params, agent, character_collider, standing, profile, milestones, locomotion, .. } = self;
        let own = character_collider.as_ref().filter(|_| has_company);
        (
            Stepper {
                world,
                own,
                body: &mut agent.body,
                settings: &mut params.body,
                standing,
                profile,
                milestones,
            },
            locomotion,
        )
    }

    /// Moves, and adds what happened to the tick's outcome.
    fn step(&mut self, world: &CollisionWorld, Step { index, delta, max_rate, .. }: Step) {
        if let Some((speed, velocity)) = self.agent.steering.take_launch() {
            self.agent.body.launch(speed);
            self.locomotion.drive = velocity;
        }
        let (mut intent, steering) =
            (self.params.intent(&self.agent, std::mem::take(&mut self.jump)), &self.agent.steering);
        let is_steered = self.params.tuning.is_some() && *steering.order() != Order::Free;
        let wish = if is_steered { steering.wish() } else { steering.free_velocity };
        intent.velocity = self.root_velocity.unwrap_or(intent.velocity);
        let mut demand = Demand {
            intent,
            wish,
            goal_height: steering.goal_height.filter(|_| is_steered),
            medium: self.medium,
        };
        if self.is_predicted {
            let velocity = Input::round(intent.velocity);
            (demand.intent, demand.wish, demand.goal_height) =
                (Intent { velocity, careful: false, ..intent }, velocity, None);
        }
        let delta = delta * self.params.rate_within(max_rate);
        match self.replay.as_mut().filter(|_| index > 0) {
            Some((.., seconds)) => *seconds += delta,
            None => self.replay = Some((self.agent.body, self.locomotion, demand, delta)),
        }
        let mut outcome = self.advance(world, demand, delta);
        if index > 0 {
            outcome.velocity = self.outcome.velocity.lerp(outcome.velocity, 1.0 / (index + 1) as f32);
            outcome.touched |= self.outcome.touched;
        }
        (self.agent.velocity, self.outcome) = (outcome.velocity, outcome);
        // Its slowness is no sign that it is stuck.
        if self.locomotion.mode != Mode::Walking || self.locomotion.is_crouched {
            self.agent.steering.avoidance.reset_progress();
        }
    }

    fn advance(&mut self, world: &CollisionWorld, demand: Demand, delta: f32) -> Outcome {
        if delta <= 0.0 {
            return Outcome { contacts: std::mem::take(&mut self.outcome.contacts), ..Outcome::default() };
        }
        let is_moved_elsewhere = self.is_moved_elsewhere;
        let (mut parts, locomotion) = self.stepper(world, self.has_company);
        if is_moved_elsewhere {
            Outcome { velocity: locomotion.plan_step(&mut parts, demand, delta), ..Outcome::default() }
        } else {
            locomotion.step(&mut parts, demand, delta)
        }
    }

    /// Takes one step at its free velocity, outside the tick and with no ride.
    pub(crate) fn step_alone(&mut self, world: &mut CollisionWorld, delta: f32) {
        world.prepare_ground(self.agent.body.feet);
        (self.agent.velocity, self.has_company, self.turn) = (self.agent.steering.free_velocity, true, 0.0);
        self.step(world, Step { index: 0, delta, max_rate: f32::MAX, is_steered: false });
        self.show(world);
    }

    /// What was asked of its last step.
    pub(crate) fn last_input(&self) -> Option<Input> {
        let (_, locomotion, Demand { intent, .. }, _) = self.replay?;
        let jump = if intent.jump { InputFlags::JUMP } else { InputFlags::empty() };
        Some(Input::new(intent.velocity, locomotion.wishes() | jump))
    }

    /// Makes its last tick's move again, after a change to its settings.
    pub(crate) fn retry(&mut self, world: &mut CollisionWorld) {
        if let Some((body, locomotion, demand, delta)) = self.replay {
            (self.agent.body, self.locomotion, self.milestones, self.has_company) =
                (body, locomotion, Milestones::default(), true);
            self.outcome = self.advance(world, demand, delta);
            self.agent.velocity = self.outcome.velocity;
            self.show(world);
        }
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
