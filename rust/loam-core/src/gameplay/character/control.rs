//! A character in a shared game: who decides where it goes, and how far another machine's inputs are believed.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{CharacterBody, CharacterMotion};
use crate::movement::{Character, Input, InputFlags, Locomotion, Mode, SlideSettings};

#[derive(Default)]
pub enum Control {
    /// This machine's scripts and AI.
    #[default]
    Local,
    /// The same, ahead of a host that has the last word. `slide` is the input of a script's move, until that is taken.
    Predicted { rules: InputRules, slide: Option<Input> },
    /// Another machine's inputs.
    Driven(Box<RemoteInputs>),
    /// A host. It is only shown here.
    Shown,
}

/// What a player's inputs may ask for, in metres a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InputRules {
    /// Along the ground, or in any direction for one that floats.
    pub max_speed: f32,
    /// For a script that does its own jumping. It stays below a ball that left the ground with it at this speed.
    pub max_rise_speed: f32,
}

#[derive(Default)]
pub struct RemoteInputs {
    pub rules: InputRules,
    pub settings: SlideSettings,
    /// Those for the coming movement stage.
    pub due: Vec<Input>,
    /// The height and the upward speed of that ball, while it is in the air.
    ceiling: Option<[f32; 2]>,
    /// The sum of its upward knock-backs, which a script has to add to its own velocity.
    lift: f32,
    teleports: u8,
}

/// All that a player's next step depends on.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct PlayerMotion {
    pub body: Character,
    locomotion: Locomotion,
    last_desired: Vec3,
    pub teleports: u8,
    pub lift: f32,
}

impl Default for InputRules {
    fn default() -> Self {
        Self { max_speed: 15.0, max_rise_speed: 12.0 }
    }
}

impl InputRules {
    pub fn limit(self, velocity: Vec3, is_floating: bool) -> Vec3 {
        if is_floating {
            return velocity.clamp_length_max(self.max_speed);
        }
        velocity.xz().clamp_length_max(self.max_speed).extend(velocity.y).xzy()
    }
}

impl PlayerMotion {
    pub fn is_sound(&self) -> bool {
        self.body.is_sound()
            && self.locomotion.is_sound()
            && self.last_desired.length() < 1.0e7
            && self.lift.is_finite()
    }
}

impl CharacterBody {
    /// Whether this machine's scripts and AI move it.
    pub fn is_own(&self) -> bool {
        matches!(self.control, Control::Local | Control::Predicted { .. })
    }

    /// The host's own writes to a driven one's velocity count, as for a jump pad, once its inputs show that no script owns that.
    pub(super) fn heeds_velocity(&self) -> bool {
        self.is_own() || (matches!(self.control, Control::Driven(_)) && self.was_ever_asked)
    }

    /// For the host's copy of a driven one's script, whose move is refused. The velocity that the script wrote for that move must
    /// not count as the host's, so this returns the one to put back.
    pub fn refuse_slide(&mut self) -> Option<Vec3> {
        matches!(self.control, Control::Driven(_)).then(|| {
            self.show_velocity(self.overwritten.unwrap_or(self.shown_velocity));
            self.shown_velocity
        })
    }

    /// The velocity for a script's move. A predicted one's is rounded and limited as its host will have it.
    pub fn note_slide(&mut self, velocity: Vec3) -> Vec3 {
        let Control::Predicted { rules, slide } = &mut self.control else { return velocity };
        let limited = rules.limit(velocity, self.actor.params.body.floating);
        slide.insert(Input::new(limited, self.actor.locomotion.wishes() | InputFlags::SLIDE)).velocity()
    }

    /// What a predicted one has done on this tick.
    pub fn take_input(&mut self) -> Option<Input> {
        let Control::Predicted { slide, .. } = &mut self.control else { return None };
        let has_stepped = self.is_active && !self.actor.is_scripted && self.actor.params.rate > 0.0;
        slide.take().or_else(|| self.actor.last_input().filter(|_| has_stepped))
    }

    /// Asks for an input's step. For a script's move it returns the velocity to slide at.
    pub(crate) fn obey(&mut self, input: Input, gravity: f32, delta: f32) -> Option<Vec3> {
        let (actor, mut velocity) = (&mut self.actor, input.velocity());
        let (body, is_floating) = (&mut actor.agent.body, actor.params.body.floating);
        actor.locomotion.set_wishes(input.flags);
        if let Control::Driven(remote) = &mut self.control {
            velocity = remote.rules.limit(velocity, is_floating);
            velocity.y = match input.has(InputFlags::SLIDE) && !is_floating {
                true => velocity.y.min(remote.headroom(body, self.teleports, gravity, delta)),
                false => velocity.y.clamp(-remote.rules.max_speed, remote.rules.max_speed),
            };
        }
        self.is_waiting = false;
        self.is_asked_to_move = !input.has(InputFlags::SLIDE);
        if self.is_asked_to_move {
            (self.desired_velocity, actor.jump, self.has_slid) =
                (velocity, input.has(InputFlags::JUMP), false);
        }
        (!self.is_asked_to_move).then_some(velocity)
    }

    /// It makes no move of its own in the coming stage, whatever this machine's scripts have asked.
    pub(crate) fn sit_out(&mut self) {
        (self.is_waiting, self.is_asked_to_move, self.actor.jump) = (true, false, false);
        self.desired_velocity = self.last_desired;
    }

    /// For moves since `start` that the movement stage does not know of.
    pub(crate) fn show_moves(&mut self, start: Vec3) {
        (self.start, self.has_motion, self.is_waiting) = (start, true, false);
        self.motion =
            CharacterMotion { velocity: self.shown_velocity, origin: Some(self.origin()), turn: 0.0 };
    }

    /// Puts one that is only shown into the posture that its host has it in.
    pub fn show_posture(&mut self, mode: Mode, is_crouched: bool) {
        (self.actor.locomotion.mode, self.actor.locomotion.is_crouched) = (mode, is_crouched);
        let (scale, actor) = (self.actor.profile.crouch_height_scale, &mut self.actor);
        let shape = &mut actor.params.body.shape;
        match actor.standing.take() {
            Some(standing) if !is_crouched => *shape = standing,
            None if is_crouched => actor.standing = Some(std::mem::replace(shape, shape.shortened(scale))),
            same => actor.standing = same,
        }
    }

    pub fn player_motion(&self) -> PlayerMotion {
        let lift = if let Control::Driven(remote) = &self.control { remote.lift } else { 0.0 };
        PlayerMotion {
            body: self.actor.agent.body.on_platform_of(&Character::default()),
            locomotion: self.actor.locomotion,
            last_desired: self.last_desired,
            teleports: self.teleports,
            lift,
        }
    }

    /// Takes on the host's state, for a replay. The result ends that, and puts back what this machine's scripts have asked for.
    pub(crate) fn rewind(&mut self, motion: &PlayerMotion) -> impl FnOnce(&mut Self) + use<> {
        let asked = (self.desired_velocity, self.actor.jump, self.is_asked_to_move, self.overwritten.take());
        let (wishes, shown, was_scripted) =
            (self.actor.locomotion.wishes(), self.shown_velocity, self.actor.is_scripted);
        self.actor.agent.body = motion.body.on_platform_of(&self.actor.agent.body);
        (self.actor.locomotion, self.last_desired) = (motion.locomotion, motion.last_desired);
        move |this: &mut Self| {
            (this.desired_velocity, this.actor.jump, this.is_asked_to_move, this.overwritten) = asked;
            this.actor.locomotion.set_wishes(wishes);
            (this.shown_velocity, this.has_slid, this.actor.milestones) = (shown, false, Default::default());
            this.set_scripted(was_scripted);
        }
    }
}

impl RemoteInputs {
    /// The fastest that a script's move may rise on this step.
    fn headroom(&mut self, body: &mut Character, teleports: u8, gravity: f32, delta: f32) -> f32 {
        let [flight, knock] = body.momentum();
        if knock.y != 0.0 {
            body.set_momentum([flight, knock.with_y(0.0)]);
            self.lift += knock.y;
        }
        if std::mem::replace(&mut self.teleports, teleports) != teleports || body.is_upheld() {
            // The owner hears of a knock-back late, so one that it is still owed outlasts the ground.
            self.ceiling =
                self.ceiling.filter(|it| it[1] > self.rules.max_rise_speed).map(|it| [body.feet.y, it[1]]);
        }
        let [height, speed] = self.ceiling.get_or_insert([body.feet.y, self.rules.max_rise_speed]);
        if knock.y > 0.0 {
            (*height, *speed) = (height.max(body.feet.y), 2.0 * knock.y + self.rules.max_rise_speed);
        }
        let fastest = speed.max(self.rules.max_rise_speed);
        (*height, *speed) = (*height + *speed * delta, *speed - gravity * delta);
        ((*height - body.feet.y) / delta).min(fastest)
    }
}
