//! A character's state, and one tick of it: the ride on whatever it stands on, then its own move.
//!
//! Speed over the ground plane is exactly what the intent asks for until something blocks it; slopes
//! only add height. A long move is made as several short ones, so speed never changes the outcome.

use super::contact::Contacts;
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::kinematic_controller::{KinematicController, MAX_RIDE};
use crate::base::EntityId;
use crate::collision::world::{CollisionWorld, Role};
use crate::collision::{Capsule, CharacterColliderId, CharacterShape};

/// The farthest that a character moves in one tick, in metres, along the ground and up or down.
pub(crate) const MAX_TRAVEL: f32 = 16.0;
const MAX_STRIDES: f32 = 64.0;

/// In metres a second.
const MAX_FALL_SPEED: f32 = 120.0;

/// How fast a knock-back dies on the ground or afloat, in metres a second squared.
const KNOCK_FRICTION: f32 = 12.0;

/// An intent that gains this share of a knock-back on the next tick has taken it from the velocity.
const ECHO: f32 = 0.25;

/// A pull lifts it off the ground only if this much of it is upward, or a leash would make it hop.
const LEAST_LIFT: f32 = 0.55;

/// How far from the origin, along each axis, positions are fine enough for the character controller, in metres.
pub const PRECISE_RANGE: f32 = 16_000.0;

/// The most force that a character pushes a dynamic rigid body with, in newtons.
pub const DEFAULT_PUSH_FORCE: f32 = 600.0;

/// What a character weighs, in kilograms.
pub const DEFAULT_MASS: f32 = 80.0;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct CharacterSettings {
    pub shape: CharacterShape,
    /// Moves freely in three dimensions, with no gravity and no ground.
    pub floating: bool,
    /// Tallest ledge climbed without a jump, in metres.
    pub max_step_height: f32,
    /// Steepest slope that counts as ground, in radians.
    pub floor_max_angle: f32,
    /// How high a jump lifts the feet, in metres.
    pub jump_height: f32,
    /// Downward, in metres a second squared.
    pub gravity: f32,
    /// The layers that block it.
    pub mask: u32,
    /// The owners of colliders that it passes through.
    pub exceptions: Vec<EntityId>,
}

impl Default for CharacterSettings {
    fn default() -> Self {
        Self {
            shape: Capsule::default().into(),
            floating: false,
            max_step_height: 0.3,
            floor_max_angle: std::f32::consts::FRAC_PI_4,
            jump_height: 1.0,
            gravity: 9.8,
            mask: 1,
            exceptions: Vec::new(),
        }
    }
}

/// What a player or an AI asks of its body for one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    /// Only x and z count for a walker.
    pub velocity: Vec3,
    pub jump: bool,
    /// Follows a ledge as it would a wall, where it would otherwise walk off.
    pub careful: bool,
}

/// A collider that a character ran into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlideCollision {
    pub owner: EntityId,
    /// Into the collider.
    pub direction: Vec3,
    /// How fast the character was trying to go that way.
    pub speed: f32,
}

impl SlideCollision {
    /// The impulse that takes a body towards the character's speed, and never past it.
    pub fn impulse(&self, mass: f32, velocity: Vec3, force: f32, delta: f32) -> Vec3 {
        self.direction * (mass * (self.speed - velocity.dot(self.direction))).min(force * delta).max(0.0)
    }
}

/// What happened in one tick.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// Its own, apart from any ride.
    pub velocity: Vec3,
    /// The part of that which it has kept from a platform that it left.
    pub carried: Vec3,
    pub collisions: SmallVec<[SlideCollision; 2]>,
    /// Only [`Locomotion`](super::Locomotion) and scripted moves fill it.
    pub contacts: Contacts,
    /// Whether it met anything but the ground that it already stood on.
    pub touched: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Character {
    /// Under its centre, level with its lowest point.
    pub feet: Vec3,
    pub(super) rise_speed: f32,
    pub(super) grounded: bool,
    /// Whether steep faces hold it up. It can jump from there, but it does not walk.
    pub(super) is_wedged: bool,
    /// Whether it has left the ground on this tick, and so has had its ride already.
    has_ridden: bool,
    /// Until it has had something beneath it, it keeps its height.
    pub(super) found_ground: bool,
    /// Whether it is in a cave or a hole, where it may fall. Anything else under the terrain is buried, and is lifted out.
    pub(super) is_underground: bool,
    /// Whether it was last held up by the terrain, and so goes up with that even where a cave is below.
    pub(super) is_on_terrain: bool,
    /// The collider that it stands on.
    pub(super) platform: Option<u32>,
    /// The platform's velocity, which it keeps while it is in the air.
    pub(super) carried: Vec2,
    pub(super) knock: Vec3,
    /// What has been added to that since the last tick began, and in the tick before.
    recent_knocks: [Vec3; 2],
    /// The part of its intent that a rope is holding back.
    held: Vec3,
    /// What rounding has taken from its moves so far.
    remainder: Vec2,
}

/// All that a walker's next step depends on, where nothing else moves or pushes it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct CharacterSnapshot {
    pub feet: Vec3,
    rise_speed: f32,
    remainder: Vec2,
    grounded: bool,
    found_ground: bool,
}

impl CharacterSnapshot {
    /// Whether the character controller can take it.
    pub fn is_sound(&self) -> bool {
        self.feet.length() < 1.0e6 && self.rise_speed.abs() < 1000.0 && self.remainder.length() < 1.0
    }
}

impl From<CharacterSnapshot> for Character {
    fn from(
        CharacterSnapshot { feet, rise_speed, remainder, grounded, found_ground }: CharacterSnapshot,
    ) -> Self {
        let is_underground = found_ground && !grounded;
        Self { feet, rise_speed, remainder, grounded, found_ground, is_underground, ..Self::default() }
    }
}

impl Character {
    pub fn snapshot(&self) -> CharacterSnapshot {
        let Self { feet, rise_speed, remainder, grounded, found_ground, .. } = *self;
        CharacterSnapshot { feet, rise_speed, remainder, grounded, found_ground }
    }

    /// Whether the character controller can take one that has come from elsewhere.
    pub fn is_sound(&self) -> bool {
        let speeds =
            [self.carried.extend(0.0), self.knock, self.recent_knocks[0], self.recent_knocks[1], self.held];
        self.snapshot().is_sound() && speeds.iter().all(|it| it.length() < 1.0e6)
    }

    /// The same, on the collider that `other` stands on. A collider's number means nothing in another process.
    pub(crate) fn on_platform_of(self, other: &Self) -> Self {
        Self { platform: other.platform, ..self }
    }

    /// The owner of the collider that it stands on.
    pub fn ground(&self, world: &CollisionWorld) -> Option<EntityId> {
        Some(world.colliders.get(self.platform.filter(|_| self.grounded)? as usize)?.owner)
    }

    pub fn at(feet: Vec3) -> Self {
        Self { feet, ..Self::default() }
    }

    pub fn is_grounded(&self) -> bool {
        self.grounded || self.is_wedged
    }

    /// The owner of the dynamic rigid body that it stands on, and where on that its weight comes down. That is well
    /// inside the body, since a round foot may hang past an edge.
    pub fn footing(&self, world: &CollisionWorld) -> Option<(EntityId, Vec3)> {
        let platform =
            world.colliders.get(self.platform? as usize).filter(|platform| platform.role == Role::Dynamic)?;
        let bounds = platform.shape.bounds()?;
        let inner = bounds.half_extents() * 0.8;
        let offset =
            (platform.pose.inverse_transform_point(self.feet) - bounds.center()).clamp(-inner, inner);
        Some((platform.owner, platform.pose * (bounds.center() + offset)))
    }

    /// The velocity that it has whatever it intends: its fall and its platform's, and then its knock-back.
    pub fn momentum(&self) -> [Vec3; 2] {
        [Vec3::new(self.carried.x, self.rise_speed, self.carried.y), self.knock]
    }

    pub fn set_momentum(&mut self, [flight, knock]: [Vec3; 2]) {
        (self.carried, self.rise_speed, self.knock) = (flight.xz(), flight.y, knock);
        // A jump or a fall carries on wherever it is. Its next step finds out whether that is above ground.
        self.is_underground |= flight.y != 0.0;
    }

    pub(crate) fn has_found_ground(&self) -> bool {
        self.found_ground
    }

    /// On the ground, or waiting for there to be some.
    pub(crate) fn is_upheld(&self) -> bool {
        self.grounded || !self.found_ground
    }

    /// For when something else has moved it, such as a parent. The platform then adds nothing this tick.
    pub fn displace(&mut self, feet: Vec3) {
        self.is_underground &= !self.found_ground || feet.distance(self.feet) < MAX_RIDE;
        self.is_on_terrain &= feet == self.feet;
        (self.feet, self.platform) = (feet, None);
    }

    /// Moves it, and makes up for rounding on a later move, so that its speed holds far from the origin.
    pub(crate) fn shift(&mut self, motion: Vec3) {
        let (start, motion) = (self.feet, motion + self.remainder.extend(0.0).xzy());
        self.feet += motion;
        self.remainder = (motion - (self.feet - start)).xz();
    }

    /// Adds to its velocity. The ground's friction takes it away again.
    pub fn knock_back(&mut self, velocity: Vec3) {
        self.recent_knocks[0] += velocity;
        self.knock = (self.knock + velocity).clamp_length_max(MAX_FALL_SPEED);
    }

    /// Sets its upward speed, which takes it off the ground if it is above 0.
    pub fn launch(&mut self, speed: f32) {
        if speed > 0.0 || !self.grounded {
            self.has_ridden |= self.grounded;
            (self.rise_speed, self.grounded, self.is_wedged) =
                (speed.clamp(-MAX_FALL_SPEED, MAX_FALL_SPEED), false, false);
        }
    }

    /// Call it before each tick, with how the intent has changed. A script that eases its intent from the velocity takes up a
    /// knock-back as soon as that shows there. The knock-back then ends, or it would be added again on every tick.
    pub(crate) fn absorb_knock(&mut self, gain: Vec3) {
        let [new, shown] = self.recent_knocks;
        self.recent_knocks = [Vec3::ZERO, new];
        let (way, speed) = (if gain.y == 0.0 { shown.with_y(0.0) } else { shown }).normalize_and_length();
        if speed > 0.0 && gain.dot(way) > ECHO * speed {
            self.knock -= way * (self.knock - new).dot(way).clamp(0.0, speed);
        }
    }

    /// What it will have on its next tick if nothing stops it, before gravity acts on that.
    pub fn free_velocity(&self, settings: &CharacterSettings, intent: Vec3, delta: f32) -> Vec3 {
        let mut coming = *self;
        let velocity = coming.begin(settings, Intent { velocity: intent, ..Intent::default() }, delta);
        velocity
            + Vec3::Y
                * if settings.floating { 0.0 } else { coming.rise_speed + settings.gravity * delta / 2.0 }
    }

    /// Adds a rope's pull to that. On its feet it first gives up its intent, so that it does not spring back when it stops walking.
    pub fn tug(&mut self, settings: &CharacterSettings, intent: Vec3, mut pull: Vec3, delta: f32) {
        let is_lifted = pull.y > (LEAST_LIFT * pull.length()).max(1.05 * settings.gravity * delta);
        // One that hangs from a rope needs no ground beneath it.
        self.found_ground |= pull.y > 0.1 * settings.gravity * delta;
        if self.grounded && is_lifted {
            self.knock += std::mem::take(&mut self.held);
        } else if self.grounded || settings.floating {
            let free = if settings.floating { Vec3::ONE } else { Vec3::new(1.0, 0.0, 1.0) };
            let way = (pull * free).normalize_or_zero();
            let given_up = way * (-(intent + self.held).dot(way)).max(0.0).min(pull.dot(way));
            (self.held, pull) = (self.held + given_up, pull * free - given_up);
            // Friction acts after a move, so without this it would creep under a pull that its feet can hold.
            if self.grounded && self.knock == Vec3::ZERO && pull.length() < KNOCK_FRICTION * delta {
                return;
            }
        }
        self.knock_back(pull);
    }

    /// About the farthest that it can go in a tick, with this intent.
    pub(crate) fn travel(&self, velocity: Vec3, delta: f32) -> f32 {
        let speed = (velocity + self.knock).length() + self.carried.length() + self.rise_speed.abs();
        (speed * delta).min(MAX_TRAVEL) + 0.05
    }

    /// Goes with whatever it stands on, before [its own move](Self::step). It passes through other characters,
    /// who may be about to ride too. If the platform has moved, gives how far that turned about y, in radians.
    pub fn ride(&mut self, world: &CollisionWorld, settings: &CharacterSettings, delta: f32) -> Option<f32> {
        if !self.grounded {
            return None;
        }
        self.carried = Vec2::ZERO;
        let (platform, start) = (self.platform?, self.feet);
        let (motion, turn) = world.carry(platform, start, delta)?;
        KinematicController::new(world, None, settings).ride(self, platform, motion);
        let velocity = (self.feet - start).xz() / delta;
        // A faster platform has been teleported.
        self.carried = if velocity.length() < MAX_FALL_SPEED { velocity } else { Vec2::ZERO };
        let forward = turn * Vec3::Z;
        Some(libm::atan2f(forward.x, forward.z))
    }

    /// Moves through one tick of `delta` seconds, passing through its `own` character collider.
    pub fn step(
        &mut self,
        world: &CollisionWorld,
        own: Option<&CharacterColliderId>,
        settings: &CharacterSettings,
        intent: Intent,
        delta: f32,
    ) -> Outcome {
        self.step_with(KinematicController::new(world, own, settings), settings, intent, delta)
    }

    pub(super) fn step_with(
        &mut self,
        mut controller: KinematicController,
        settings: &CharacterSettings,
        intent: Intent,
        delta: f32,
    ) -> Outcome {
        controller.careful = intent.careful && self.knock == Vec3::ZERO;
        if delta <= 0.0 {
            return Outcome::default();
        }
        // A snapshot does not hold it.
        self.is_wedged = intent.jump && self.finds_wedge(&controller);
        let carried = self.carried_now(settings).extend(0.0).xzy();
        let velocity = self.begin(settings, intent, delta);
        let mut outcome = self.advance(controller, velocity, delta);
        outcome.carried = outcome
            .collisions
            .iter()
            .fold(carried, |left, it| left - it.direction * left.dot(it.direction).max(0.0));
        self.slow_knock(!self.found_ground && !settings.floating, delta);
        self.stop_knock(&outcome);
        outcome
    }

    fn finds_wedge(&self, controller: &KinematicController) -> bool {
        !self.grounded
            && self.found_ground
            && (-1.0..=0.0).contains(&self.rise_speed)
            && controller.is_wedged(self.feet)
    }

    pub(super) fn stop_knock(&mut self, outcome: &Outcome) {
        for collision in &outcome.collisions {
            self.knock -= collision.direction * self.knock.dot(collision.direction).max(0.0);
        }
    }

    /// Moves at a velocity, and rises or falls besides.
    pub(super) fn advance(&mut self, controller: KinematicController, velocity: Vec3, delta: f32) -> Outcome {
        let platform = self.platform;
        let motion = velocity * delta;
        let motion =
            if motion.length().is_finite() { motion.clamp_length_max(MAX_TRAVEL) } else { Vec3::ZERO };
        let strides = (motion.length() / controller.stride_length()).clamp(1.0, MAX_STRIDES);
        let strides = strides as u32 + u32::from(strides > strides as u32 as f32);
        let share = 1.0 / strides as f32;
        let mut travelled = Vec3::ZERO;
        for _ in 0..strides {
            travelled += controller.stride(self, motion * share, delta * share, MAX_TRAVEL * share);
        }
        self.is_wedged = self.finds_wedge(&controller);
        let (mut collisions, contacts, pushed) = controller.finish();
        collisions.iter_mut().for_each(|it| it.speed = velocity.dot(it.direction));
        let touched = pushed || !collisions.is_empty() || self.platform != platform;
        Outcome { velocity: travelled / delta, carried: Vec3::ZERO, collisions, contacts, touched }
    }

    /// The velocity for a tick in which another character controller, such as the engine's, moves it.
    pub fn plan_step(
        &mut self,
        world: &CollisionWorld,
        settings: &CharacterSettings,
        intent: Intent,
        delta: f32,
    ) -> Vec3 {
        let velocity = self.begin(settings, intent, delta);
        self.found_ground =
            self.found_ground || KinematicController::new(world, None, settings).has_ground_below(self.feet);
        self.slow_knock(!self.found_ground && !settings.floating, delta);
        if settings.floating || self.grounded || !self.found_ground {
            return velocity;
        }
        velocity.with_y(self.fall(settings.gravity, delta))
    }

    /// What that controller made of [the plan](Self::plan_step).
    pub fn report_step(&mut self, feet: Vec3, grounded: bool, hit_ceiling: bool) {
        self.displace(feet);
        (self.grounded, self.is_wedged, self.carried) = (grounded, false, Vec2::ZERO);
        if grounded || hit_ceiling {
            self.rise_speed = 0.0;
        }
    }

    fn carried_now(&self, settings: &CharacterSettings) -> Vec2 {
        if self.has_ridden || self.grounded || settings.floating { Vec2::ZERO } else { self.carried }
    }

    /// Starts a jump or a knock-back, and gives the velocity apart from rising and falling.
    fn begin(&mut self, settings: &CharacterSettings, intent: Intent, delta: f32) -> Vec3 {
        let carried = self.carried_now(settings);
        self.has_ridden = false;
        if settings.floating {
            let Self { feet, knock, recent_knocks, held, remainder, is_underground, .. } = *self;
            *self = Self { feet, knock, recent_knocks, held, remainder, is_underground, ..Self::default() };
        } else {
            let jumps = intent.jump && self.is_grounded();
            let jump =
                if jumps { (2.0 * settings.gravity.max(0.0) * settings.jump_height).sqrt() } else { 0.0 };
            let lift = jump + std::mem::take(&mut self.knock.y);
            self.grounded &= lift <= 0.0 && settings.gravity >= 0.0;
            if !self.grounded {
                self.rise_speed += lift;
            }
        }
        let mut velocity = intent.velocity + self.knock + carried.extend(0.0).xzy();
        if let Some(way) = self.held.try_normalize() {
            self.held = self.held.clamp_length_max((-intent.velocity.dot(way)).max(0.0));
            velocity += self.held;
            self.held = self.held.move_towards(Vec3::ZERO, KNOCK_FRICTION * delta);
        }
        self.slow_knock(self.grounded || settings.floating, delta);
        if settings.floating { velocity } else { velocity.with_y(0.0) }
    }

    pub(super) fn slow_knock(&mut self, has_friction: bool, delta: f32) {
        if has_friction {
            self.knock = self.knock.move_towards(Vec3::ZERO, KNOCK_FRICTION * delta);
        }
    }

    /// Lets gravity act for `delta` seconds, and gives the mean upward speed.
    pub(super) fn fall(&mut self, gravity: f32, delta: f32) -> f32 {
        let before = self.rise_speed;
        self.rise_speed = (before - gravity * delta).max(-MAX_FALL_SPEED);
        before.midpoint(self.rise_speed)
    }
}
