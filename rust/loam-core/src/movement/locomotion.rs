//! Turns what a character wants into one step, by its [`MotionProfile`]: it walks, jumps, crouches, swims or climbs.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::kinematic_controller::KinematicController;
use super::{Character, CharacterSettings, InputFlags, Intent, MotionProfile, Outcome, Surface};
use crate::collision::{CharacterColliderId, CharacterShape, CollisionWorld};

/// A swimmer floats this much deeper than where it starts to swim, and stands up this much shallower, in metres.
const SWIM_SLACK: f32 = 0.08;

/// How fast an idle swimmer comes up, in metres a second.
const FLOAT_SPEED: f32 = 0.8;

/// The time in which water takes most of a diver's speed, in seconds.
const DRAG_SECONDS: f32 = 0.3;

/// For this many seconds after leaving a ladder it does not take hold of one.
const REGRAB_SECONDS: f32 = 0.4;

/// How fast a jump takes it away from a ladder, in metres a second.
const PUSH_OFF_SPEED: f32 = 2.0;

/// What rounding needs, in seconds.
const MOMENT: f32 = 1e-4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// On foot, on the ground or in the air.
    #[default]
    Walking,
    Swimming,
    Climbing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ladder {
    /// The way that a climber faces.
    pub facing: Vec2,
    pub top: f32,
}

/// What a character is in on this tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Medium {
    /// The gravity that its jump's height is meant for, if that is not the gravity that it feels.
    pub jump_gravity: Option<f32>,
    /// Gravity along the ground plane.
    pub side_gravity: Vec2,
    /// The height of the water's surface.
    pub water: Option<f32>,
    /// That of the water along x and z, in metres a second.
    pub current: Vec2,
    pub ladder: Option<Ladder>,
}

/// What is asked of one step.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub intent: Intent,
    /// The velocity before it was turned aside from walls and neighbours.
    pub wish: Vec3,
    /// For a steered character, how far above its feet its goal is.
    pub goal_height: Option<f32>,
    pub medium: Medium,
}

/// What a host should hear of.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Milestones {
    pub has_left_floor: bool,
    pub has_hit_ceiling: bool,
    /// With the speed of its fall.
    pub has_landed: Option<f32>,
}

/// What carries over from one step to the next. Saves hold it, so its names are a promise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Locomotion {
    pub mode: Mode,
    pub wants_crouch: bool,
    pub is_crouched: bool,
    /// The velocity that it has accelerated to.
    pub drive: Vec3,
    /// How far a camera should be from the body to hide its steps, in metres.
    pub step_offset: f32,
    /// The seconds left in which it may jump as if from the ground, in which it wants to jump, and in which it takes no ladder.
    coyote: f32,
    buffer: f32,
    regrab: f32,
    air_jumps_used: u32,
    /// Whether it is rising from a jump that may be shortened, and whether its latest is to be.
    is_jumping: bool,
    is_cut: bool,
    was_airborne: bool,
    was_on_ceiling: bool,
}

/// A character's parts, as one step needs them.
pub struct Stepper<'a> {
    pub world: &'a CollisionWorld,
    pub own: Option<&'a CharacterColliderId>,
    pub body: &'a mut Character,
    pub settings: &'a mut CharacterSettings,
    /// Its full shape, while it crouches.
    pub standing: &'a mut Option<CharacterShape>,
    pub profile: &'a MotionProfile,
    pub milestones: &'a mut Milestones,
}

impl Stepper<'_> {
    pub(super) fn controller(&self) -> KinematicController<'_> {
        KinematicController::new(self.world, self.own, self.settings)
    }

    /// How deep its feet are when it starts to swim.
    fn swim_depth(&self) -> f32 {
        self.standing.as_ref().unwrap_or(&self.settings.shape).height() * self.profile.swim_depth
    }

    fn jump_speed(&self, medium: Medium, height: f32) -> f32 {
        (2.0 * medium.jump_gravity.unwrap_or(self.settings.gravity).max(0.0) * height).sqrt()
    }

    fn step(&mut self, intent: Intent, floats: bool, delta: f32) -> Outcome {
        let floating = self.settings.floating;
        self.settings.floating |= floats;
        let mut controller = KinematicController::new(self.world, self.own, self.settings);
        controller.records = true;
        let outcome = self.body.step_with(controller, self.settings, intent, delta);
        self.settings.floating = floating;
        outcome
    }
}

impl Locomotion {
    /// Whether a file's values can be used.
    pub fn is_sound(&self) -> bool {
        let times = [self.coyote, self.buffer, self.regrab];
        self.drive.length() < 1.0e6
            && self.step_offset.abs() < 1.0e3
            && times.iter().all(|it| (0.0..1.0e3).contains(it))
    }

    /// Without what makes no difference under this profile, so that most characters add nothing to a save.
    pub fn worth_saving(&self, profile: &MotionProfile) -> Self {
        let has_inertia = profile.ground_acceleration > 0.0
            || profile.air_acceleration > 0.0
            || self.mode == Mode::Climbing;
        Self {
            drive: self.drive * f32::from(has_inertia),
            step_offset: 0.0,
            was_airborne: false,
            was_on_ceiling: false,
            ..*self
        }
    }

    pub fn restore(&mut self, saved: Self) {
        *self = Self { was_airborne: self.was_airborne, ..saved };
    }

    /// Cuts short the jump that it is making, or is about to make.
    pub fn shorten_jump(&mut self) {
        self.is_cut = true;
    }

    /// For a jump that has just been asked for.
    pub fn lengthen_jump(&mut self) {
        self.is_cut = false;
    }

    /// The flags of an input that asks for what this was asked.
    pub(crate) fn wishes(&self) -> InputFlags {
        let mut flags = InputFlags::empty();
        flags.set(InputFlags::CROUCH, self.wants_crouch);
        flags.set(InputFlags::CUT_JUMP, self.is_cut);
        flags
    }

    pub(crate) fn set_wishes(&mut self, flags: InputFlags) {
        (self.wants_crouch, self.is_cut) =
            (flags.contains(InputFlags::CROUCH), flags.contains(InputFlags::CUT_JUMP));
    }

    /// For a teleport.
    pub fn forget_motion(&mut self) {
        let Self { wants_crouch, is_crouched, was_airborne, .. } = *self;
        *self = Self { wants_crouch, is_crouched, was_airborne, ..Self::default() };
    }

    pub fn step(&mut self, parts: &mut Stepper, demand: Demand, delta: f32) -> Outcome {
        self.choose_mode(parts, demand);
        self.crouch(parts);
        self.regrab = (self.regrab - delta).max(0.0);
        let (start, was_grounded) = (parts.body.feet, parts.body.grounded);
        let (outcome, fall_speed) = match (self.mode, demand.medium.water, demand.medium.ladder) {
            (Mode::Swimming, Some(surface), _) => (self.swim(parts, demand, surface, delta), 0.0),
            (Mode::Climbing, _, Some(ladder)) => (self.climb(parts, demand, ladder, delta), 0.0),
            _ => {
                let intent = self.plan_walk(parts, demand, delta);
                let fall_speed = -parts.body.rise_speed - parts.body.knock.y;
                let outcome = parts.step(intent, false, delta);
                // As much of the tick's gravity as the drop took.
                let gained = 2.0 * parts.settings.gravity * (start.y - parts.body.feet.y);
                (outcome, (fall_speed * fall_speed.abs() + gained).max(0.0).sqrt())
            }
        };
        for contact in outcome.contacts.all().iter().filter(|it| it.surface == Surface::Wall) {
            let normal = contact.normal.with_y(0.0).normalize_or_zero();
            self.drive -= normal * self.drive.dot(normal).min(0.0);
        }
        self.smooth(parts, &outcome, was_grounded.then_some(start), delta);
        self.note(
            parts.milestones,
            [parts.body.is_grounded(), outcome.contacts.has(Surface::Ceiling)],
            fall_speed,
        );
        outcome
    }

    /// The velocity for a step that the host's own controller makes, which can only walk and jump.
    pub fn plan_step(&mut self, parts: &mut Stepper, demand: Demand, delta: f32) -> Vec3 {
        self.mode = Mode::Walking;
        self.crouch(parts);
        let intent = self.plan_walk(parts, demand, delta);
        parts.body.plan_step(parts.world, parts.settings, intent, delta)
    }

    /// Takes whether it has ended a move on a floor, and at a ceiling.
    pub fn note(
        &mut self,
        milestones: &mut Milestones,
        [is_grounded, is_on_ceiling]: [bool; 2],
        fall_speed: f32,
    ) {
        match (std::mem::replace(&mut self.was_airborne, !is_grounded), is_grounded) {
            (true, true) => milestones.has_landed = Some(fall_speed.max(0.0)),
            (false, false) => milestones.has_left_floor = true,
            _ => {}
        }
        milestones.has_hit_ceiling |=
            !std::mem::replace(&mut self.was_on_ceiling, is_on_ceiling) && is_on_ceiling;
    }

    /// For one that is new, and so has no floor to leave.
    pub fn start_airborne(&mut self) {
        self.was_airborne = true;
    }

    fn choose_mode(&mut self, parts: &mut Stepper, Demand { wish, goal_height, medium, .. }: Demand) {
        let (body, before) = (*parts.body, self.mode);
        let immersion = medium
            .water
            .filter(|_| parts.profile.can_swim)
            .map(|surface| surface - body.feet.y - parts.swim_depth());
        let swims = immersion.is_some_and(|it| {
            if before == Mode::Swimming { it > -SWIM_SLACK } else { it > 0.0 && body.rise_speed <= 0.0 }
        });
        let holds = |ladder: &Ladder| {
            let is_asked = wish.xz().dot(ladder.facing) > 0.5 * wish.xz().length()
                && goal_height.is_none_or(|it| it > parts.settings.max_step_height);
            let is_asked = is_asked || (goal_height.is_none() && wish.y > wish.xz().length());
            let is_caught = before == Mode::Walking && !body.is_upheld() && body.rise_speed <= 0.0;
            body.feet.y < ladder.top
                && ((before == Mode::Climbing && !(swims && wish.xz().dot(ladder.facing) < 0.0))
                    || (self.regrab == 0.0 && (is_asked || is_caught)))
        };
        self.mode = match medium.ladder.filter(|_| parts.profile.climb_speed > 0.0).filter(holds) {
            _ if parts.settings.floating => Mode::Walking,
            Some(_) => Mode::Climbing,
            None if swims => Mode::Swimming,
            None => Mode::Walking,
        };
        if self.mode != Mode::Walking {
            (self.air_jumps_used, self.is_jumping, self.coyote) = (0, false, 0.0);
        }
        match (before, self.mode) {
            (Mode::Walking, Mode::Swimming) => {
                parts.body.knock_back(body.momentum()[0] * f32::from(!body.grounded))
            }
            (Mode::Walking | Mode::Swimming, Mode::Climbing) => parts.body.knock = Vec3::ZERO,
            // Over the top.
            (Mode::Climbing, Mode::Walking) if self.drive.y > 0.0 => {
                parts.body.launch(self.drive.y.min(PUSH_OFF_SPEED));
                self.regrab = REGRAB_SECONDS;
            }
            _ => {}
        }
    }

    pub(super) fn crouch(&mut self, parts: &mut Stepper) {
        let wants = self.wants_crouch && self.mode == Mode::Walking;
        if (wants || self.is_crouched) && parts.standing.is_none() {
            let short = parts.settings.shape.shortened(parts.profile.crouch_height_scale);
            *parts.standing = Some(std::mem::replace(&mut parts.settings.shape, short));
        }
        let Some(standing) = parts.standing.as_ref() else { return };
        self.is_crouched = wants
            || !parts
                .controller()
                .has_headroom(parts.body.feet, standing.height() - parts.settings.shape.height());
        if let Some(standing) = parts.standing.take_if(|_| !self.is_crouched) {
            parts.settings.shape = standing;
        }
    }

    /// Brings its drive towards a velocity, and returns the mean of that over the step.
    fn accelerate(&mut self, wanted: Vec3, acceleration: f32, delta: f32) -> Vec3 {
        let before = std::mem::replace(&mut self.drive, wanted);
        if acceleration <= 0.0 {
            return wanted;
        }
        self.drive = before.move_towards(wanted, acceleration * delta);
        before.midpoint(self.drive)
    }

    fn plan_walk(
        &mut self,
        parts: &mut Stepper,
        Demand { intent, medium, .. }: Demand,
        delta: f32,
    ) -> Intent {
        let (profile, floating, is_grounded) =
            (parts.profile, parts.settings.floating, parts.body.is_grounded());
        if is_grounded {
            (self.coyote, self.air_jumps_used) = (profile.coyote_time, 0);
        }
        let is_footed = is_grounded || self.coyote > MOMENT;
        let is_air_jump = !is_footed && intent.jump && self.air_jumps_used < profile.air_jumps;
        if !floating && (is_air_jump || (is_footed && (intent.jump || self.buffer > MOMENT))) {
            parts.body.launch(parts.jump_speed(medium, parts.settings.jump_height));
            (self.coyote, self.buffer, self.is_jumping) = (0.0, 0.0, true);
            self.air_jumps_used += u32::from(is_air_jump);
        } else {
            self.buffer = if intent.jump { profile.jump_buffer_time } else { (self.buffer - delta).max(0.0) };
            // Something else has thrown it.
            let is_thrown = parts.body.rise_speed > 0.0 || parts.body.knock.y > 0.0;
            self.coyote =
                if is_thrown { 0.0 } else { (self.coyote - delta * f32::from(!is_grounded)).max(0.0) };
        }
        self.is_jumping &= parts.body.rise_speed > 0.0;
        if self.is_jumping && self.is_cut {
            (parts.body.rise_speed, self.is_jumping) =
                (parts.body.rise_speed * profile.short_jump_scale, false);
        }
        self.is_cut &= self.buffer > MOMENT;
        if !parts.body.is_upheld() {
            parts.body.carried += medium.side_gravity * delta;
        }
        let wanted = if floating { intent.velocity } else { intent.velocity.with_y(0.0) };
        self.drive.y *= f32::from(floating);
        let acceleration = if parts.body.is_upheld() || floating {
            profile.ground_acceleration
        } else {
            profile.air_acceleration
        };
        let scale = if self.is_crouched && is_grounded { profile.crouch_speed_scale } else { 1.0 };
        Intent { velocity: self.accelerate(wanted * scale, acceleration, delta), jump: false, ..intent }
    }

    fn swim(&mut self, parts: &mut Stepper, demand: Demand, surface: f32, delta: f32) -> Outcome {
        let Demand { intent, wish, goal_height, medium } = demand;
        let (depth, scale) = (surface - parts.body.feet.y, parts.profile.swim_speed_scale);
        // How far it is below where it floats.
        let sunk = depth - parts.swim_depth() - SWIM_SLACK;
        if intent.jump && sunk < 2.0 * SWIM_SLACK {
            // At a bank it springs high enough to get out.
            let mut probe = *parts.body;
            let ahead = probe.advance(
                parts.controller(),
                wish.with_y(0.0).normalize_or_zero() * parts.settings.shape.girth(),
                1.0,
            );
            let height = parts.settings.jump_height
                + if ahead.collisions.is_empty() { 0.0 } else { depth - parts.settings.jump_height / 2.0 };
            parts.body.knock.y = 0.0;
            parts.body.launch(parts.jump_speed(medium, height.max(parts.settings.jump_height)));
            self.mode = Mode::Walking;
            return parts.step(Intent { jump: false, ..intent }, false, delta);
        }
        let rise = match goal_height {
            Some(height) => (2.0 * height).clamp(-2.0 * FLOAT_SPEED, 2.0 * FLOAT_SPEED),
            None if wish.y == 0.0 => FLOAT_SPEED,
            None => wish.y * scale,
        };
        let mut velocity =
            self.accelerate((intent.velocity * scale).with_y(rise), parts.profile.ground_acceleration, delta);
        let limit = (sunk / delta).max(-FLOAT_SPEED);
        (velocity.y, self.drive.y) = (velocity.y.min(limit), self.drive.y.min(limit));
        parts.body.knock *= libm::expf(-delta / DRAG_SECONDS);
        let velocity = velocity + medium.current.extend(0.0).xzy();
        parts.step(Intent { velocity, ..Intent::default() }, true, delta)
    }

    /// Pressing towards the ladder climbs it, and pulling away goes down.
    fn climb(
        &mut self,
        parts: &mut Stepper,
        Demand { intent, wish, medium, .. }: Demand,
        ladder: Ladder,
        delta: f32,
    ) -> Outcome {
        if intent.jump {
            parts.body.launch(parts.jump_speed(medium, parts.settings.jump_height));
            parts.body.knock_back((-ladder.facing * PUSH_OFF_SPEED).extend(0.0).xzy());
            (self.mode, self.regrab, self.drive) = (Mode::Walking, REGRAB_SECONDS, Vec3::ZERO);
            return parts.step(Intent::default(), false, delta);
        }
        let (speed, push) = (parts.profile.climb_speed, wish.xz().dot(ladder.facing));
        let across = (wish.xz() - ladder.facing * push) / 2.0 + ladder.facing * push.max(0.0);
        // One with nothing behind it is not walked through.
        let across = if parts.body.feet.y < ladder.top - parts.settings.max_step_height {
            across.reject_from_normalized(ladder.facing)
        } else {
            across
        };
        self.drive = across.clamp_length_max(speed).extend((push + wish.y).clamp(-speed, speed)).xzy();
        let outcome = parts.step(Intent { velocity: self.drive, ..Intent::default() }, true, delta);
        if self.drive.y < 0.0 && outcome.contacts.has(Surface::Floor) {
            (self.mode, self.regrab) = (Mode::Walking, REGRAB_SECONDS);
        }
        outcome
    }

    /// Takes up any change in height that the floor's slope does not explain. `start` is where it stood, if it did.
    pub(super) fn smooth(&mut self, parts: &Stepper, outcome: &Outcome, start: Option<Vec3>, delta: f32) {
        let (limit, seconds) = (2.0 * parts.settings.max_step_height, parts.profile.step_smoothing_time);
        if let Some((start, floor)) =
            start.zip(outcome.contacts.last(Surface::Floor)).filter(|_| parts.body.grounded)
        {
            let rise = (parts.body.feet - start).dot(floor.normal) / floor.normal.y;
            self.step_offset = (self.step_offset - rise).clamp(-limit, limit);
        }
        self.step_offset *= seconds / (seconds + delta);
        self.step_offset *= f32::from(self.step_offset.abs() > 1e-4);
    }
}
