//! The character component: a body that the simulation moves, by its own velocity, a steering order or an AI's command.

mod control;

use glam::{Vec2, Vec3, Vec3Swizzles};

pub use self::control::{Control, InputRules, PlayerMotion, RemoteInputs};
use crate::base::{References, SpaceId, State, require};
use crate::collision::CharacterShape;
use crate::dynamics::{Body, Rider};
use crate::gameplay::ai::{Goal, MoveCommand, turn_to_face};
use crate::gameplay::zones::Zones;
use crate::movement::{
    Character, Contact, Contacts, DEFAULT_MASS, DEFAULT_PUSH_FORCE, Locomotion, Medium, Mode, ScriptedMove,
    Surface,
};
use crate::navigation::{
    Abilities, Actor, Agent, AgentParams, Order, SavedMotion, SavedOrder, SavedSteering, SteeringState,
    Tuning,
};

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
    /// Whether it moves. One that is paused still blocks others.
    pub is_active: bool,
    /// Whether the host's controller made its last move, and so knows best what it touched.
    pub was_moved_by_host: bool,
    /// What an animation asks for on this tick, in metres a real second, and a turn about y.
    pub root_motion: Option<(Vec3, f32)>,
    pub scripted: ScriptedMove,
    /// Its whole velocity over its last move, with any ride, in metres a real second.
    pub real_velocity: Vec3,
    /// How far that move took it.
    pub travel: Vec3,
    /// Its step offset before its last move.
    pub last_step_offset: f32,
    /// From its origin.
    pub to_feet: Vec3,
    /// It holds for one tick, in place of its own move.
    pub placement: Option<Placement>,
    pub rider: Rider,
    pub motion: CharacterMotion,
    pub control: Control,
    /// How far from its body it is shown, while a correction is eased out.
    pub easing: Vec3,
    /// Counts its teleports, and wraps.
    pub teleports: u8,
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
    /// Whether a script has moved it since the last movement stage, and whether one has asked the simulation to.
    has_slid: bool,
    is_asked_to_move: bool,
    was_ever_asked: bool,
    /// The velocity that the host shows, and what that was before a script changed it.
    shown_velocity: Vec3,
    overwritten: Option<Vec3>,
    /// Whether the last tick left a motion for the host to show.
    has_motion: bool,
    /// Whether it sits this tick out.
    is_waiting: bool,
    last_desired: Vec3,
}

impl Default for CharacterBody {
    fn default() -> Self {
        let mut actor = Actor::default();
        actor.locomotion.start_airborne();
        Self {
            actor,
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
            control: Control::Local,
            easing: Vec3::ZERO,
            teleports: 0,
            space: None,
            has_started: false,
            order: Order::Free,
            command: None,
            forward: None,
            start: Vec3::ZERO,
            was_moved_by_host: false,
            root_motion: None,
            scripted: ScriptedMove::default(),
            real_velocity: Vec3::ZERO,
            travel: Vec3::ZERO,
            last_step_offset: 0.0,
            has_slid: false,
            is_asked_to_move: false,
            was_ever_asked: false,
            shown_velocity: Vec3::ZERO,
            overwritten: None,
            is_waiting: false,
            has_motion: false,
            last_desired: Vec3::ZERO,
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

    /// Where the host shows it.
    pub fn origin(&self) -> Vec3 {
        self.actor.agent.body.feet - self.to_feet + self.easing
    }

    /// Takes on where the host has it, before a tick.
    pub fn observe(&mut self, origin: Vec3, forward: Vec3) {
        let (body, feet) = (&mut self.actor.agent.body, origin + self.to_feet - self.easing);
        // A turned parent rounds the position that was written, and that is no move.
        if self.forward.replace(forward).is_none() || feet.distance(body.feet) > 2e-4 + 1e-6 * feet.length() {
            body.displace(feet);
            (self.start, self.actor.outcome.touched) = (feet, true);
        }
    }

    /// Takes on the velocity that the host has for it, which a script may have written.
    pub fn observe_velocity(&mut self, velocity: Vec3) {
        if velocity != self.shown_velocity
            && velocity.is_finite()
            && !self.actor.is_scripted
            && self.heeds_velocity()
        {
            self.overwritten.get_or_insert(std::mem::replace(&mut self.shown_velocity, velocity));
            // Its script may be about to move it for the first time.
            self.is_waiting = !self.has_started && !self.is_asked_to_move && self.order == Order::Free;
        }
    }

    /// For a velocity that the host has set itself.
    pub fn show_velocity(&mut self, velocity: Vec3) {
        (self.shown_velocity, self.overwritten) = (velocity, None);
    }

    /// A character that a script moves stays the script's until it is asked for a velocity, a jump or an order.
    pub fn set_desired_velocity(&mut self, velocity: Vec3) {
        (self.desired_velocity, self.is_asked_to_move) = (velocity, true);
    }

    pub fn jump(&mut self) {
        (self.actor.jump, self.is_asked_to_move) = (true, true);
        self.actor.locomotion.lengthen_jump();
    }

    pub fn has_motion(&self) -> bool {
        self.has_motion
    }

    pub fn has_slid(&self) -> bool {
        self.has_slid
    }

    /// Hands it to its script, before a move of that.
    pub fn begin_slide(&mut self) {
        if !std::mem::replace(&mut self.has_slid, true) {
            (self.start, self.last_step_offset) =
                (self.actor.agent.body.feet, self.actor.locomotion.step_offset);
        }
        (self.actor.locomotion.mode, self.overwritten, self.was_moved_by_host) = (Mode::Walking, None, false);
        self.set_scripted(true);
    }

    /// For a script's move that the host makes by itself. One that the simulation has been asked to move is only nudged.
    pub fn begin_own_move(&mut self) {
        if !(self.was_ever_asked || self.is_asked_to_move) {
            self.begin_slide();
        }
    }

    /// What its last move ran into.
    pub fn collisions(&self) -> impl Iterator<Item = &Contact> {
        let is_snapped = self.actor.is_scripted && self.scripted.is_snapped;
        self.actor
            .outcome
            .contacts
            .all()
            .iter()
            .filter(move |it| !(is_snapped && it.surface == Surface::Floor))
    }

    fn set_scripted(&mut self, is_scripted: bool) {
        self.actor.is_scripted = is_scripted;
        std::iter::once(&mut self.actor.params.body.shape)
            .chain(&mut self.actor.standing)
            .for_each(|it| it.is_stackable = is_scripted);
    }

    /// Gives it another shape, with its origin where it was.
    pub fn reshape(&mut self, shape: CharacterShape, to_feet: Vec3) {
        self.actor.agent.body.feet += to_feet - self.to_feet;
        let Actor { params, standing, profile, .. } = &mut self.actor;
        params.body.shape = if standing.is_some() {
            standing.insert(shape).shortened(profile.crouch_height_scale)
        } else {
            shape
        };
        self.to_feet = to_feet;
        self.set_scripted(self.actor.is_scripted);
    }

    /// It sits out each tick until it is observed again.
    pub fn forget_place(&mut self) {
        self.forward = None;
    }

    /// For a teleport.
    pub fn forget_motion(&mut self) {
        (self.actor.agent.body, self.forward) = (Character::default(), None);
        self.actor.agent.steering.forget_motion();
        self.actor.locomotion.forget_motion();
        (self.scripted, self.last_step_offset) = (ScriptedMove::default(), 0.0);
        (self.easing, self.teleports) = (Vec3::ZERO, self.teleports.wrapping_add(1));
        self.show_velocity(Vec3::ZERO);
    }

    pub fn steer(&mut self, order: Order) {
        self.order = order;
        self.set_command(self.command);
    }

    /// Carries on with what an agent of a crowd was doing.
    pub(crate) fn take_over(&mut self, agent: &Agent) {
        if *agent.steering.order() != Order::Free {
            self.actor.agent.steering = agent.steering.clone();
            self.steer(agent.steering.order().clone());
        }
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
    pub(crate) fn prepare(&mut self, rate: f32, gravity: f32, zones: &Zones, is_dead: bool) {
        let has_slid = std::mem::take(&mut self.has_slid);
        let is_steered = self.is_own() && (self.command.is_some() || self.order != Order::Free);
        let is_asked = std::mem::take(&mut self.is_asked_to_move) || is_steered;
        self.was_ever_asked |= is_asked;
        if self.actor.is_scripted && is_asked && !has_slid {
            self.set_scripted(false);
        }
        if !has_slid {
            (self.start, self.last_step_offset) =
                (self.actor.agent.body.feet, self.actor.locomotion.step_offset);
        }
        let is_moving = self.is_active
            && self.placement.is_none()
            && !self.is_waiting
            && !matches!(self.control, Control::Shown);
        self.actor.is_predicted = matches!(self.control, Control::Predicted { .. });
        self.actor.is_moved_elsewhere &= matches!(self.control, Control::Local);
        self.actor.params.layer = self.layer;
        self.actor.params.rate =
            f32::from(is_moving) * if self.follow_clock && !self.actor.is_scripted { rate } else { 1.0 };
        self.feel(gravity, zones);
        if self.actor.is_scripted {
            self.actor.params.tuning = None;
            return self.actor.agent.steering.free_velocity = self.real_velocity * f32::from(has_slid);
        }
        self.take_velocities();
        self.actor.params.abilities = self.abilities(gravity);
        let is_own = self.is_own();
        let Actor { params, agent, jump, root_velocity, .. } = &mut self.actor;
        *root_velocity = self
            .root_motion
            .filter(|_| !is_dead && params.rate > 0.0)
            .map(|(velocity, _)| velocity / params.rate);
        params.origin_height = -self.to_feet.y;
        params.tuning =
            self.tuning.or_else(|| (*agent.steering.order() != Order::Free).then(Tuning::default));
        agent.steering.free_velocity = self.desired_velocity;
        if let Some(command) = &self.command {
            (params.tuning, agent.steering.free_velocity) =
                (Some(command.tune(params.tuning.unwrap_or_default())), Vec3::ZERO);
        }
        if !is_own {
            (params.tuning, agent.steering.free_velocity, *root_velocity) =
                (None, self.desired_velocity, None);
        }
        if is_dead {
            // It keeps its orders, in case it is revived.
            (params.tuning, agent.steering.free_velocity, *jump) = (None, Vec3::ZERO, false);
        }
        if let Some(forward) = self.forward.filter(|_| self.face_travel && params.tuning.is_some()) {
            agent.steering.face(forward.xz());
        }
    }

    fn abilities(&self, gravity: f32) -> Abilities {
        let Actor { params, profile, .. } = &self.actor;
        Abilities {
            jump_height: params.body.jump_height,
            gravity: gravity * profile.gravity_scale * profile.fall_gravity_scale.max(1.0),
            jump_speed: self.tuning.unwrap_or_default().max_speed,
            can_climb: profile.climb_speed > 0.0 && !self.actor.is_moved_elsewhere,
        }
    }

    /// What its routes are found for, whether or not it has an order now.
    pub(crate) fn route_params(&self, gravity: f32) -> AgentParams {
        let (tuning, abilities) = (Some(self.tuning.unwrap_or_default()), self.abilities(gravity));
        AgentParams { tuning, abilities, layer: self.layer, ..self.actor.params.clone() }
    }

    fn feel(&mut self, default: f32, zones: &Zones) {
        let Actor { params, agent, profile, medium, standing, .. } = &mut self.actor;
        let (body, shape) = (&agent.body, standing.as_ref().unwrap_or(&params.body.shape));
        let (gravity, ladder) = zones.around(body.feet, shape, self.layer, Vec3::NEG_Y * default);
        let water = profile.can_swim.then(|| zones.water_at(body.feet, shape.height(), self.layer)).flatten();
        let is_falling = !body.is_grounded() && body.momentum()[0].y <= 0.0;
        let gravity =
            gravity * profile.gravity_scale * if is_falling { profile.fall_gravity_scale } else { 1.0 };
        params.body.gravity = -gravity.y;
        *medium = Medium {
            jump_gravity: Some(default * profile.gravity_scale),
            side_gravity: gravity.xz(),
            water: water.map(|it| it.level),
            current: water.map_or(Vec2::ZERO, |it| it.flow),
            ladder,
        };
    }

    /// Takes on what scripts have done to its desired velocity, and to the velocity that the host shows.
    fn take_velocities(&mut self) {
        let Actor { params, agent: Agent { body, .. }, locomotion, profile, .. } = &mut self.actor;
        let is_afloat = params.body.floating || locomotion.mode != Mode::Walking;
        let axes = if is_afloat { Vec3::ONE } else { Vec3::new(1.0, 0.0, 1.0) };
        body.absorb_knock(
            (self.desired_velocity - std::mem::replace(&mut self.last_desired, self.desired_velocity)) * axes,
        );
        let Some(before) = self.overwritten.take_if(|_| params.rate > 0.0) else { return };
        let velocity = self.shown_velocity / params.rate;
        if !is_afloat && self.shown_velocity.y != before.y {
            body.launch(velocity.y);
        }
        if (self.shown_velocity - before) * axes != Vec3::ZERO {
            let acceleration = if body.is_grounded() || is_afloat {
                profile.ground_acceleration
            } else {
                profile.air_acceleration
            };
            // Its own drive takes as much as it can keep, and the rest dies away as a knock-back does.
            locomotion.drive = if acceleration > 0.0 {
                velocity
            } else if params.tuning.is_some() {
                locomotion.drive
            } else {
                self.desired_velocity
            } * axes;
            let [flight, knock] = body.momentum();
            body.set_momentum([flight, knock * (1.0 - axes)]);
            body.knock_back(velocity * axes - locomotion.drive);
        }
    }

    /// Takes on a move that the host's controller has made from a `wanted` velocity, and which has left it with `velocity`.
    pub fn report_host_move(
        &mut self,
        origin: Vec3,
        contacts: Contacts,
        is_grounded: bool,
        [wanted, velocity]: [Vec3; 2],
    ) {
        let (Actor { agent, locomotion, milestones, outcome, .. }, is_on_ceiling) =
            (&mut self.actor, contacts.has(Surface::Ceiling));
        agent.body.report_step(origin + self.to_feet, is_grounded, is_on_ceiling);
        locomotion.note(milestones, [is_grounded, is_on_ceiling], -wanted.y);
        (outcome.contacts, self.was_moved_by_host) = (contacts, true);
        self.show_velocity(velocity);
    }

    /// Works out its motion after a tick. Returns whether it has just arrived at its own order's goal.
    pub(crate) fn finish(&mut self, delta: f32) -> bool {
        self.has_motion = !self.actor.is_scripted || self.placement.is_some();
        if !self.has_motion {
            return false;
        }
        let is_own = self.is_own();
        let Actor {
            params, agent, outcome, turn, locomotion, milestones, is_moved_elsewhere, ridden, ..
        } = &mut self.actor;
        let platform_turn = *turn;
        let (mut velocity, mut turn, forward) =
            (outcome.velocity * params.rate, *turn, self.forward.unwrap_or(Vec3::NEG_Z));
        // A platform's speed is no more its own in the air than it was on the platform.
        velocity -= outcome.carried * params.rate;
        if std::mem::take(&mut self.is_waiting) || self.overwritten.is_some() {
            velocity = self.shown_velocity;
        }
        turn += self.root_motion.map_or(0.0, |(_, turn)| turn);
        if let Some(placement) = self.placement.take() {
            agent.body.set_momentum([Vec3::Y * placement.velocity.y, Vec3::ZERO]);
            agent.body.report_step(placement.feet, placement.is_grounded, false);
            locomotion.note(milestones, [placement.is_grounded, false], -self.shown_velocity.y);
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
        self.travel = agent.body.feet - self.start;
        (self.shown_velocity, self.real_velocity, self.was_moved_by_host) =
            (velocity, self.travel / delta, *is_moved_elsewhere);
        let has_platform = f32::from(agent.body.is_grounded());
        (self.scripted.platform_velocity, self.scripted.platform_spin) =
            (*ridden * has_platform / delta, Vec3::Y * platform_turn * has_platform / delta);
        let origin = (agent.body.feet != self.start).then(|| agent.body.feet - self.to_feet + self.easing);
        self.motion =
            CharacterMotion { velocity, origin, turn: if is_own && turn.abs() > 1e-5 { turn } else { 0.0 } };
        agent.steering.take_arrival() && self.command.is_none()
    }
}

/// A save holds its order, or else its desired velocity, and what it is in the middle of. Where it is belongs to the scene.
impl State for CharacterBody {
    type Saved = Option<SavedSteering>;
    type Working = (Agent, Option<MoveCommand>, Option<Vec3>, [Vec3; 2], [bool; 2], Locomotion);

    fn save(&self, references: &mut dyn References) -> Self::Saved {
        // While an AI has the body, the order waits at its start.
        let mut waiting = SteeringState::default();
        waiting.give(self.order.clone());
        let steering = if self.command.is_some() { &waiting } else { &self.actor.agent.steering };
        let locomotion = self.actor.locomotion.worth_saving(&self.actor.profile);
        let motion = Some(SavedMotion { locomotion, is_scripted: self.actor.is_scripted })
            .filter(|it| *it != SavedMotion::default());
        let is_still = self.desired_velocity == Vec3::ZERO && motion.is_none();
        let saved = steering
            .save(references)
            .or_else(|| (!is_still).then(|| SavedSteering::walking(self.desired_velocity)))?;
        Some(SavedSteering { motion, ..saved })
    }

    fn restore(&mut self, saved: &Self::Saved, references: &mut dyn References) {
        self.actor.agent.steering.restore(saved.as_ref(), references);
        match saved.as_ref().map(|it| &it.order) {
            Some(SavedOrder::Walk(velocity)) => self.desired_velocity = velocity.get(),
            None => self.desired_velocity = Vec3::ZERO,
            Some(_) => {}
        }
        self.steer(self.actor.agent.steering.order().clone());
        let SavedMotion { locomotion, is_scripted } =
            saved.as_ref().and_then(|it| it.motion).unwrap_or_default();
        self.actor.locomotion.restore(locomotion);
        (self.last_desired, self.is_asked_to_move) = (self.desired_velocity, false);
        self.set_scripted(is_scripted);
    }

    fn check(saved: &Self::Saved) -> Result<(), String> {
        require(
            saved.as_ref().and_then(|it| it.motion).is_none_or(|it| it.locomotion.is_sound()),
            "a character's motion is out of range",
        )
    }

    fn working(&self) -> Self::Working {
        (
            self.actor.agent.clone(),
            self.command,
            self.forward,
            [self.desired_velocity, self.last_desired],
            [self.has_started, self.actor.jump],
            self.actor.locomotion,
        )
    }

    fn resume(&mut self, working: Self::Working) {
        (
            self.actor.agent,
            self.command,
            self.forward,
            [self.desired_velocity, self.last_desired],
            [self.has_started, self.actor.jump],
            self.actor.locomotion,
        ) = working;
    }
}
