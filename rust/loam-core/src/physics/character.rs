//! The character mover: an upright capsule that walks, slides, steps, jumps and falls.
//!
//! Speed over the ground plane is exactly what the intent asks for until something blocks it; slopes
//! only add height. A long move is made as several short ones, so speed never changes the outcome.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::shape::Solid;
use super::surroundings::{SKIN, Support, Surroundings};
use super::world::{ColliderId, PhysicsWorld};

/// The farthest that a character moves in one tick, in metres, along the ground and up or down.
const MAX_TRAVEL: f32 = 16.0;
const MAX_STRIDES: f32 = 64.0;

/// In metres a second.
const MAX_FALL_SPEED: f32 = 120.0;

/// Surfaces that one move slides along before it gives up.
const MAX_SLIDES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    pub radius: f32,
    /// From bottom to top, caps included.
    pub height: f32,
}

impl Default for Capsule {
    fn default() -> Self {
        Self { radius: 0.4, height: 1.8 }
    }
}

impl Capsule {
    /// Between the centres of its two balls.
    pub(super) fn length(self) -> f32 {
        (self.height - 2.0 * self.radius).max(0.0)
    }

    pub fn solid(self) -> Solid {
        Solid::Capsule { radius: self.radius, height: self.height }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CharacterSettings {
    pub capsule: Capsule,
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
}

impl Default for CharacterSettings {
    fn default() -> Self {
        Self {
            capsule: Capsule::default(),
            max_step_height: 0.3,
            floor_max_angle: std::f32::consts::FRAC_PI_4,
            jump_height: 1.0,
            gravity: 9.8,
            mask: 1,
        }
    }
}

/// What a player or a mind asks of its body for one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    /// Only x and z count for a walker.
    pub velocity: Vec3,
    pub jump: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Character {
    /// The lowest point of the capsule.
    pub feet: Vec3,
    rise_speed: f32,
    grounded: bool,
}

impl Character {
    pub fn at(feet: Vec3) -> Self {
        Self { feet, ..Self::default() }
    }

    pub fn is_grounded(&self) -> bool {
        self.grounded
    }

    /// Moves through one tick of `delta` seconds, ignoring its `own` collider. Returns the velocity
    /// that it really had.
    pub fn step(
        &mut self,
        world: &PhysicsWorld,
        own: Option<&ColliderId>,
        settings: &CharacterSettings,
        intent: Intent,
        delta: f32,
    ) -> Vec3 {
        if delta <= 0.0 {
            return Vec3::ZERO;
        }
        if intent.jump && self.grounded && settings.jump_height > 0.0 {
            self.rise_speed = (2.0 * settings.gravity.max(0.0) * settings.jump_height).sqrt();
            self.grounded = false;
        }
        let walk = intent.velocity.xz() * delta;
        let walk = if walk.length().is_finite() { walk.clamp_length_max(MAX_TRAVEL) } else { Vec2::ZERO };
        let stride_length = (settings.capsule.radius / 2.0).max(0.05);
        let strides = (walk.length() / stride_length).ceil().clamp(1.0, MAX_STRIDES);
        let mover = Mover::new(world, own, settings);
        let mut travelled = Vec3::ZERO;
        for _ in 0..strides as u32 {
            travelled += mover.stride(self, walk / strides, delta / strides, MAX_TRAVEL / strides);
        }
        travelled / delta
    }
}

struct Mover<'a> {
    world: &'a PhysicsWorld,
    own: Option<&'a ColliderId>,
    settings: &'a CharacterSettings,
    floor_cos: f32,
    floor_tan: f32,
}

impl<'a> Mover<'a> {
    fn new(world: &'a PhysicsWorld, own: Option<&'a ColliderId>, settings: &'a CharacterSettings) -> Self {
        // A hair over the limit, so that a slope built at exactly that angle is ground.
        let (sin, cos) = libm::sincosf(settings.floor_max_angle.clamp(0.0, 1.48) + 0.002);
        Self { world, own, settings, floor_cos: cos, floor_tan: sin / cos }
    }

    /// One short move. Returns how far it went, less any push out of an overlap.
    fn stride(&self, character: &mut Character, walk: Vec2, delta: f32, max_fall: f32) -> Vec3 {
        let gravity = self.settings.gravity;
        let rise = ((character.rise_speed - gravity * delta / 2.0) * delta).clamp(-max_fall, max_fall);
        let slope = walk.length() * self.floor_tan;
        let snap = self.settings.max_step_height.max(slope) + 4.0 * SKIN;
        // Sliding turns a move but never lengthens it, and a fall can slide sideways.
        let sideways = walk.length() + rise.abs();
        let upright = Vec3::new(sideways, snap + slope + rise.abs(), sideways);
        let around = self.clear_surroundings(character, (-upright, upright));

        let footing = if character.grounded { self.support(&around, Vec3::ZERO) } else { None };
        let mut at = match footing {
            Some(footing) => self.walk(&around, footing, walk),
            None => self.slide(&around, Vec3::ZERO, walk).0,
        };
        let landing = match footing {
            Some(_) if walk == Vec2::ZERO => Some(at),
            Some(_) => self.land(&around, at, snap).map(|(landing, _)| landing),
            None => None,
        };
        if let Some(landing) = landing {
            at = landing;
        } else {
            let start = at;
            at = self.fall(&around, start, rise);
            character.rise_speed = (character.rise_speed - gravity * delta).max(-MAX_FALL_SPEED);
            character.grounded = rise <= 0.0 && self.support(&around, at).is_some();
            let stopped = (at.y - start.y).abs() < rise.abs() * 0.1;
            if character.grounded || stopped {
                character.rise_speed = 0.0;
            }
        }
        character.feet += at;
        at
    }

    /// Takes the character out of anything that it overlaps, and returns what is then around it.
    fn clear_surroundings(&self, character: &mut Character, reach: (Vec3, Vec3)) -> Surroundings<'a> {
        let CharacterSettings { capsule, mask, .. } = *self.settings;
        let mut pushes_left = 8;
        loop {
            let origin = character.feet + Vec3::Y * capsule.radius;
            let mut around = Surroundings::gather(self.world, origin, capsule, reach, mask, self.own);
            let mut push = None;
            if let Some(depth) = around.ground_above() {
                // Under the terrain there is either a cellar or nothing at all.
                if self.world.has_obstacle_below(origin, mask) {
                    around.forget_ground();
                } else {
                    push = Some(Vec3::Y * (depth + capsule.radius));
                }
            }
            match push.or_else(|| around.push_out(self.floor_cos)) {
                Some(push) if pushes_left > 0 => character.feet += push,
                _ => return around,
            }
            pushes_left -= 1;
        }
    }

    fn support(&self, around: &Surroundings, at: Vec3) -> Option<Support> {
        around.support(at, self.floor_cos, self.settings.max_step_height)
    }

    /// Where the capsule stands after dropping from `at`, if there is ground within `depth`.
    fn land(&self, around: &Surroundings, at: Vec3, depth: f32) -> Option<(Vec3, Support)> {
        let landing = around.travel(at, Vec3::NEG_Y * depth);
        Some((landing, self.support(around, landing)?))
    }

    /// A move on the ground: along it if that is free, otherwise over a step if that gets farther.
    fn walk(&self, around: &Surroundings, footing: Support, walk: Vec2) -> Vec3 {
        let (plain, blocked) = self.slide(around, Vec3::ZERO, walk);
        let step_height = self.settings.max_step_height;
        if !blocked || step_height <= 0.0 {
            return plain;
        }
        let raised = around.travel(Vec3::ZERO, Vec3::Y * step_height);
        let over = self.slide(around, raised, walk).0;
        if (over - plain).xz().dot(walk) <= walk.length_squared() * 0.01 {
            return plain;
        }
        // Measured between points of contact, since a round foot sits lower than the edge that it is on.
        let base = match self.support(around, plain) {
            Some(support) if support.is_level => support.height.max(footing.height),
            _ => footing.height,
        };
        match self.land(around, over, over.y + step_height) {
            Some((landing, support)) if support.height - base <= step_height + SKIN => landing,
            _ => plain,
        }
    }

    /// Moves by `walk` in x and z, up any floor and along any wall. Also says if a wall was met.
    fn slide(&self, around: &Surroundings, mut at: Vec3, walk: Vec2) -> (Vec3, bool) {
        let (mut left, mut gradient) = (walk, Vec2::ZERO);
        let mut last_wall: Option<Vec2> = None;
        for _ in 0..MAX_SLIDES {
            if left.dot(walk) <= 0.0 {
                break;
            }
            let motion = Vec3::new(left.x, left.dot(gradient), left.y);
            let Some(hit) = around.sweep(at, motion) else { return (at + motion, last_wall.is_some()) };
            at += motion * hit.fraction;
            left *= 1.0 - hit.fraction;
            if hit.normal.y >= self.floor_cos {
                gradient = -hit.normal.xz() / hit.normal.y;
                continue;
            }
            // The wall's line across the floor that is being followed.
            let wall = (hit.normal.xz() + gradient * hit.normal.y).normalize_or(-left.normalize_or_zero());
            left -= wall * left.dot(wall).min(0.0);
            let cornered = last_wall.replace(wall).is_some_and(|last| left.dot(last) < -1e-3 * left.length());
            if cornered {
                break;
            }
        }
        (at, last_wall.is_some())
    }

    /// Moves up or down by `rise`, sliding off whatever is too steep to stand on.
    fn fall(&self, around: &Surroundings, mut at: Vec3, rise: f32) -> Vec3 {
        let mut left = Vec3::Y * rise;
        let mut last_normal: Option<Vec3> = None;
        for _ in 0..MAX_SLIDES {
            let Some(hit) = around.sweep(at, left) else { return at + left };
            at += left * hit.fraction;
            let stops =
                if rise > 0.0 { -hit.normal.y >= self.floor_cos } else { self.support(around, at).is_some() };
            if stops {
                break;
            }
            left = (left * (1.0 - hit.fraction)).reject_from_normalized(hit.normal);
            if let Some(last) = last_normal.replace(hit.normal).filter(|last| left.dot(*last) < 0.0) {
                let crease = last.cross(hit.normal).normalize_or_zero();
                left = crease * left.dot(crease);
            }
            if left.y * rise <= 0.0 {
                break;
            }
        }
        at
    }
}
