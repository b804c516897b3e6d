//! The character component: a body that the simulation moves, by its own velocity, a steering order or an AI's command.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::base::{References, SpaceId, State};
use crate::collision::CharacterShape;
use crate::dynamics::{Body, Rider};
use crate::gameplay::ai::{Goal, MoveCommand, turn_to_face};
use crate::movement::{Character, DEFAULT_MASS, DEFAULT_PUSH_FORCE};
use crate::navigation::{Actor, Agent, Order, SavedOrder, SavedSteering, SteeringState, Tuning};

/// How the way to a move command's goal is going.
#[derive(Clone, Copy)]
pub struct Progress {
    pub has_arrived: bool,
    pub is_stranded: bool,
    pub route_left: Option<f32>,
}

/// Where a server has a character.
#[derive(Clone, Copy)]
pub struct Placement {
    pub feet: Vec3,
    pub velocity: Vec3,
    pub is_grounded: bool,
}

/// What a tick did to a character, for the host to show.
#[derive(Clone, Copy, Default)]
pub struct CharacterMotion {
    /// In metres a real second.
    pub velocity: Vec3,
    /// Its new origin, if it moved.
    pub origin: Option<Vec3>,
    /// About y, in radians.
    pub turn: f32,
}

pub struct CharacterBody {
    pub actor: Actor,
    pub desired_velocity: Vec3,
    /// `None` for one that steers only while it has an order.
    pub tuning: Option<Tuning>,
    pub follow_clock: bool,
    pub face_travel: bool,
    /// In kilograms.
    pub mass: f32,
    /// In newtons.
    pub push_force: f32,
    /// Whether the host's own controller moves it. `None` leaves that to the host's default.
    pub uses_host_controller: Option<bool>,
    pub layer: u32,
    pub is_active: bool,
    /// From its origin.
    pub to_feet: Vec3,
    /// It holds for one tick, in place of its own move.
    pub placement: Option<Placement>,
    pub rider: Rider,
    pub motion: CharacterMotion,
    pub(crate) space: Option<SpaceId>,
    /// Whether it has had a tick in this space, and so has a seed.
    pub(crate) has_started: bool,
    /// Its own order. A move command comes first.
    order: Order,
    command: Option<MoveCommand>,
    /// The way that it faces. `None` until it has been [observed](Self::observe).
    forward: Option<Vec3>,
    /// Its feet when the last tick began.
    start: Vec3,
}

impl Default for CharacterBody {
    fn default() -> Self {
        Self {
            actor: Actor::default(),
            desired_velocity: Vec3::ZERO,
            tuning: None,
            follow_clock: true,
            face_travel: true,
            mass: DEFAULT_MASS,
            push_force: DEFAULT_PUSH_FORCE,
            uses_host_controller: None,
            layer: 1,
            is_active: true,
            to_feet: Vec3::ZERO,
            placement: None,
            rider: Rider::default(),
            motion: CharacterMotion::default(),
            space: None,
            has_started: false,
            order: Order::Free,
            command: None,
            forward: None,
            start: Vec3::ZERO,
        }
    }
}

impl CharacterBody {
    pub fn space(&self) -> Option<SpaceId> {
        self.space
    }

    /// Whether it is in a space, at a known place.
    pub fn is_placed(&self) -> bool {
        self.space.is_some() && self.forward.is_some()
    }

    /// Its feet before and after its last move.
    pub fn path(&self) -> [Vec3; 2] {
        [self.start, self.actor.agent.body.feet]
    }

    /// Takes on where the host has it, before a tick.
    pub fn observe(&mut self, origin: Vec3, forward: Vec3) {
        let (body, feet) = (&mut self.actor.agent.body, origin + self.to_feet);
        // A turned parent rounds the position that was written, and that is no move.
        if self.forward.replace(forward).is_none() || feet.distance(body.feet) > 2e-4 + 1e-6 * feet.length() {
            body.displace(feet);
            (self.start, self.actor.outcome.touched) = (feet, true);
        }
    }

    /// Gives it another shape, with its origin where it was.
    pub fn reshape(&mut self, shape: CharacterShape, to_feet: Vec3) {
        self.actor.agent.body.feet += to_feet - self.to_feet;
        (self.actor.params.body.shape, self.to_feet) = (shape, to_feet);
    }

    /// It sits out each tick until it is observed again.
    pub fn forget_place(&mut self) {
        self.forward = None;
    }

    /// For a teleport.
    pub fn forget_motion(&mut self) {
        (self.actor.agent.body, self.forward) = (Character::default(), None);
        self.actor.agent.steering.forget_motion();
    }

    pub fn steer(&mut self, order: Order) {
        self.order = order;
        self.set_command(self.command);
    }

    /// With `None` it goes back to its own order.
    pub fn set_command(&mut self, command: Option<MoveCommand>) {
        self.command = command;
        self.actor.agent.steering.give(command.map_or_else(|| self.order.clone(), |command| command.order()));
    }

    /// Whether it stands at the goal of its own order.
    pub fn has_arrived(&self) -> bool {
        self.command.is_none() && self.actor.agent.steering.has_arrived()
    }

    /// `None` unless this is its move command's goal.
    pub fn progress(&self, goal: Goal) -> Option<Progress> {
        let steering = &self.actor.agent.steering;
        self.command.filter(|command| command.goal == goal).map(|_| Progress {
            has_arrived: steering.has_arrived(),
            is_stranded: steering.is_stranded(),
            route_left: steering.route_left(),
        })
    }

    /// The velocity that it is trying for.
    fn intent(&self) -> Vec3 {
        let Actor { params, agent, .. } = &self.actor;
        if params.tuning.is_some() { agent.steering.wish() } else { agent.steering.free_velocity }
    }

    /// As a weight on a rope, in real time. `None` while it is stopped, or has no mass.
    pub fn as_load(&self, point: Vec3, delta: f32) -> Option<Body> {
        let Actor { params, agent, .. } = &self.actor;
        let velocity =
            agent.body.free_velocity(&params.body, self.intent(), delta * params.rate) * params.rate;
        let gravity =
            Vec3::NEG_Y * params.body.gravity * params.rate * params.rate * f32::from(!params.body.floating);
        (params.rate > 0.0 && self.mass > 0.0).then(|| Body::point(point, velocity, self.mass, gravity))
    }

    /// Applies a rope's force for `delta` real seconds.
    pub fn tug(&mut self, force: Vec3, delta: f32) {
        let (intent, Actor { params, agent, .. }) = (self.intent(), &mut self.actor);
        agent.body.tug(&params.body, intent, force * delta / (self.mass * params.rate), delta * params.rate);
    }

    /// Sets its actor up for a tick. `rate` is the clock's.
    pub(crate) fn prepare(&mut self, rate: f32, gravity: f32, is_dead: bool) {
        let Actor { params, agent, jump, .. } = &mut self.actor;
        (self.start, params.body.gravity) = (agent.body.feet, gravity);
        params.layer = if self.is_active { self.layer } else { 0 };
        params.rate = f32::from(self.is_active && self.placement.is_none())
            * if self.follow_clock { rate } else { 1.0 };
        params.origin_height = -self.to_feet.y;
        params.tuning =
            self.tuning.or_else(|| (*agent.steering.order() != Order::Free).then(Tuning::default));
        agent.steering.free_velocity = self.desired_velocity;
        if let Some(command) = &self.command {
            (params.tuning, agent.steering.free_velocity) =
                (Some(command.tune(params.tuning.unwrap_or_default())), Vec3::ZERO);
        }
        if is_dead {
            // It keeps its orders, in case it is revived.
            (params.tuning, agent.steering.free_velocity, *jump) = (None, Vec3::ZERO, false);
        }
        if let Some(forward) = self.forward.filter(|_| self.face_travel && params.tuning.is_some()) {
            agent.steering.face(forward.xz());
        }
    }

    /// Works out its motion after a tick. Returns whether it has just arrived at its own order's goal.
    pub(crate) fn finish(&mut self, delta: f32) -> bool {
        let Actor { params, agent, outcome, turn, .. } = &mut self.actor;
        let (mut velocity, mut turn, forward) =
            (outcome.velocity * params.rate, *turn, self.forward.unwrap_or(Vec3::NEG_Z));
        if let Some(placement) = self.placement.take() {
            agent.body.set_momentum([Vec3::Y * placement.velocity.y, Vec3::ZERO]);
            agent.body.report_step(placement.feet, placement.is_grounded, false);
            velocity = placement.velocity;
        }
        if let Some(point) = self.command.and_then(|command| command.face) {
            let speed = self.tuning.map_or(0.0, |tuning| tuning.turn_speed);
            turn += turn_to_face(forward, point - agent.body.feet, speed, delta * params.rate);
        } else if self.face_travel && params.tuning.is_some() {
            let (facing, heading) = (forward.xz().normalize_or(Vec2::NEG_Y), agent.steering.heading());
            // `Vec2::angle_to` is too rough near zero.
            turn += libm::atan2f(heading.perp_dot(facing), heading.dot(facing));
        }
        let origin = (agent.body.feet != self.start).then(|| agent.body.feet - self.to_feet);
        self.motion = CharacterMotion { velocity, origin, turn: if turn.abs() > 1e-5 { turn } else { 0.0 } };
        agent.steering.take_arrival() && self.command.is_none()
    }
}

/// A save holds its order, or else its desired velocity. Where it is belongs to the scene.
impl State for CharacterBody {
    type Saved = Option<SavedSteering>;
    type Working = (Agent, Option<MoveCommand>, Option<Vec3>, Vec3, [bool; 2]);

    fn save(&self, references: &mut dyn References) -> Self::Saved {
        // While an AI has the body, the order waits at its start.
        let mut waiting = SteeringState::default();
        waiting.give(self.order.clone());
        let steering = if self.command.is_some() { &waiting } else { &self.actor.agent.steering };
        steering.save(references).or_else(|| SavedSteering::walking(self.desired_velocity))
    }

    fn restore(&mut self, saved: &Self::Saved, references: &mut dyn References) {
        self.actor.agent.steering.restore(saved.as_ref(), references);
        match saved.as_ref().map(|it| &it.order) {
            Some(SavedOrder::Walk(velocity)) => self.desired_velocity = velocity.get(),
            None => self.desired_velocity = Vec3::ZERO,
            Some(_) => {}
        }
        self.steer(self.actor.agent.steering.order().clone());
    }

    fn working(&self) -> Self::Working {
        (
            self.actor.agent.clone(),
            self.command,
            self.forward,
            self.desired_velocity,
            [self.has_started, self.actor.jump],
        )
    }

    fn resume(&mut self, working: Self::Working) {
        (
            self.actor.agent,
            self.command,
            self.forward,
            self.desired_velocity,
            [self.has_started, self.actor.jump],
        ) = working;
    }
}
