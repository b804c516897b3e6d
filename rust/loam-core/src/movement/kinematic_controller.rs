//! One short move of a character: it walks, slides, steps, falls or floats.

use std::cell::{Cell, RefCell};

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::math::Pose;
use smallvec::SmallVec;

use super::character::{Character, CharacterSettings, SlideCollision};
use crate::collision::surroundings::{SKIN, Support, Surroundings, SweepHit};
use crate::collision::world::{CollisionWorld, Role};
use crate::collision::{CharacterColliderId, QueryFilter};

/// Surfaces that one move slides along before it gives up.
const MAX_SLIDES: usize = 5;

/// A platform that moves farther than this in a tick has been teleported, and takes its riders through walls.
pub(super) const MAX_RIDE: f32 = 2.0;

/// What stands on the terrain may reach this many metres into it, and is no cave's roof.
const MAX_FOUNDATION: f32 = 4.0;

pub(super) struct KinematicController<'a> {
    world: &'a CollisionWorld,
    own: Option<&'a CharacterColliderId>,
    settings: &'a CharacterSettings,
    pub filter: QueryFilter<'a>,
    pub careful: bool,
    pub floor_cos: f32,
    pub floor_tan: f32,
    collisions: RefCell<SmallVec<[SlideCollision; 2]>>,
    pushed: Cell<bool>,
}

impl<'a> KinematicController<'a> {
    pub fn new(
        world: &'a CollisionWorld,
        own: Option<&'a CharacterColliderId>,
        settings: &'a CharacterSettings,
    ) -> Self {
        // A hair over the limit, so that a slope built at exactly that angle is ground.
        let (sin, cos) = libm::sincosf(settings.floor_max_angle.clamp(0.0, 1.48) + 0.002);
        Self {
            world,
            own,
            settings,
            filter: QueryFilter::solid(settings.mask, &settings.exceptions),
            careful: false,
            floor_cos: cos,
            floor_tan: sin / cos,
            collisions: RefCell::default(),
            pushed: Cell::new(false),
        }
    }

    /// What it ran into, and whether anything pushed it.
    pub fn finish(self) -> (SmallVec<[SlideCollision; 2]>, bool) {
        (self.collisions.into_inner(), self.pushed.get())
    }

    /// The longest move that never has to climb two steps.
    pub fn stride_length(&self) -> f32 {
        (self.settings.shape.reach / 2.0).clamp(0.05, 0.25)
    }

    /// On any layer: ground that it would fall through is not worth waiting for.
    pub fn has_ground_below(&self, feet: Vec3) -> bool {
        let head = feet + Vec3::Y * self.settings.shape.height();
        !self.world.grounds.is_empty()
            || self.world.has_collider_below(head, QueryFilter { mask: !0, ..self.filter })
    }

    pub fn gather(&self, feet: Vec3, reach: Vec3) -> Surroundings<'a> {
        Surroundings::gather(self.world, feet, &self.settings.shape, reach, self.filter, self.own)
    }

    /// Goes with the platform, as far as other things allow. Returns how far the platform turned about y.
    pub fn ride(&self, character: &mut Character, platform: u32, (before, now): (Pose, Pose)) -> f32 {
        let turn = now.rotation * before.rotation.inverse();
        let arm = character.feet - before.translation;
        let mut motion = (now.translation - before.translation) + (turn * arm - arm);
        if motion.length() < MAX_RIDE {
            let mut around = self.gather(character.feet, Vec3::splat(motion.length()));
            around.unfold_fields();
            around.forget(Some(platform));
            // Up or down first, so that a wall beside a lift takes nothing from its rise.
            let risen = around.travel(Vec3::ZERO, Vec3::Y * motion.y);
            motion = self.slide(&around, risen, motion.xz(), Vec2::ZERO).0;
        }
        character.shift(motion);
        let forward = turn * Vec3::Z;
        libm::atan2f(forward.x, forward.z)
    }

    /// One short move. Returns how far it went, less any push out of an overlap.
    pub fn stride(&self, character: &mut Character, motion: Vec3, delta: f32, max_fall: f32) -> Vec3 {
        let CharacterSettings { gravity, max_step_height, floating, .. } = *self.settings;
        let mut airborne = *character;
        let rise = (airborne.fall(gravity, delta) * delta).clamp(-max_fall, max_fall);
        let snap = |walk: f32| max_step_height.max(walk * self.floor_tan) + 4.0 * SKIN;
        let reach = |walk: f32| {
            // Sliding turns a move but never lengthens it, and a fall can slide sideways.
            let sideways = walk + rise.abs();
            Vec3::new(sideways, snap(walk) + walk * self.floor_tan + sideways, sideways)
        };
        let mut around = self.gather(character.feet, reach(motion.length()));
        if let Some((at, platform)) = character.grounded.then(|| self.glide(&around, motion.xz())).flatten() {
            character.shift(at);
            (character.platform, character.is_underground) = (platform, false);
            return at;
        }
        // Others are left by walking, so that a crush never pushes anyone through a wall.
        let parting = around.parting().clamp_length_max(self.stride_length());
        let away = parting.normalize_or_zero();
        let motion = motion - away * motion.dot(away).min(0.0) + parting;
        if parting != Vec3::ZERO {
            self.pushed.set(true);
            around = self.gather(character.feet, reach(motion.length()));
        }
        self.clear(character, &mut around, reach(motion.length()));
        if parting != Vec3::ZERO {
            // Those round it must not hem it in.
            around.forget_characters();
        }

        let at = if floating {
            self.deflect(&around, Vec3::ZERO, motion, |hit, _| {
                self.collision(hit, -hit.normal);
                false
            })
        } else {
            self.on_foot(character, &around, motion.xz(), snap(motion.length()), (rise, airborne.rise_speed))
        };
        character.shift(at);
        at
    }

    /// The whole of the commonest move: over a height field that is nowhere too steep, past or along
    /// things too tall to step on. It gives `None` for anything else.
    fn glide(&self, around: &Surroundings, walk: Vec2) -> Option<(Vec3, Option<u32>)> {
        let rest = |to: Vec2| {
            let (rest, platform) = around.rest(to)?;
            let is_gentle =
                rest.levelness >= self.floor_cos && rest.height.abs() <= to.length() * self.floor_tan + SKIN;
            // Rounding must not make a standing character creep.
            let height = if to == Vec2::ZERO { 0.0 } else { rest.height };
            is_gentle.then_some((Vec3::new(to.x, height, to.y), platform))
        };
        let mut end = rest(walk)?;
        if around.is_bare() {
            return Some(end);
        }
        let gradient = walk * (end.0.y / walk.length_squared().max(1e-12));
        let (plain, blocked) = self.slide(around, Vec3::ZERO, walk, gradient);
        if blocked {
            let over = self.slide(around, Vec3::Y * self.settings.max_step_height, walk, gradient).0;
            end = rest(plain.xz()).filter(|_| !gains(over - plain, walk))?;
        }
        around.is_clear(end.0).then_some(end)
    }

    /// Takes the character out of the level wherever it overlaps, and keeps `around` up to date.
    fn clear(&self, character: &mut Character, around: &mut Surroundings<'a>, reach: Vec3) {
        let radius = self.settings.shape.radius;
        for pushes_left in (0..=8).rev() {
            around.unfold_fields();
            let mut push = None;
            match around.ground_above() {
                Some(depth) if character.is_underground || self.is_in_cave(character.feet, depth) => {
                    character.is_underground = true;
                    around.forget(None);
                }
                Some(depth) => push = Some(Vec3::Y * (depth + radius)),
                None => {
                    character.is_underground =
                        self.world.grounds.iter().any(|it| it.has_hole_at(character.feet.xz()))
                }
            }
            let pushes = |collider: u32| self.world.colliders[collider as usize].role != Role::Dynamic;
            let push =
                push.or_else(|| Some(self.squeeze(character.feet, around.push_out(self.floor_cos, pushes)?)));
            let Some(push) = push.filter(|push| pushes_left > 0 && push.length_squared() > 1e-8) else {
                return;
            };
            self.pushed.set(true);
            character.feet += push;
            *around = self.gather(character.feet, reach);
        }
    }

    /// For feet that are `depth` metres under the terrain: whether they have a floor, or a roof well below the surface.
    fn is_in_cave(&self, feet: Vec3, depth: f32) -> bool {
        let from = feet + Vec3::Y * self.settings.shape.radius;
        self.world.has_collider_below(from, self.filter)
            || self.world.has_collider_above(from, depth - MAX_FOUNDATION, self.filter)
    }

    /// As much of a push as goes through nothing else. Whoever is crushed stays inside the crusher.
    fn squeeze(&self, feet: Vec3, push: Vec3) -> Vec3 {
        let mut around = self.gather(feet, Vec3::splat(push.length()));
        around.unfold_fields();
        around.forget_characters();
        around.forget_overlapped();
        self.deflect(&around, Vec3::ZERO, push, |_, _| false)
    }

    /// A walker's move. If it is not held up it goes `rise` upward, and ends at `rise_speed`.
    fn on_foot(
        &self,
        character: &mut Character,
        around: &Surroundings,
        walk: Vec2,
        snap: f32,
        (rise, rise_speed): (f32, f32),
    ) -> Vec3 {
        let start = match character.grounded.then(|| self.support(around, Vec3::ZERO)).flatten() {
            Some(footing) => match self.keep_footing(around, footing, walk, snap) {
                Ok((at, support)) => {
                    character.platform = support.collider;
                    return at;
                }
                Err(at) => at,
            },
            None => self.slide(around, Vec3::ZERO, walk, Vec2::ZERO).0,
        };
        character.found_ground = character.found_ground
            || self.support(around, start).is_some()
            || self.has_ground_below(character.feet + start);
        if !character.found_ground {
            character.rise_speed = 0.0;
            return start;
        }
        let at = self.deflect(around, start, Vec3::Y * rise, |hit, at| {
            if rise > 0.0 { -hit.normal.y >= self.floor_cos } else { self.support(around, at).is_some() }
        });
        let support = self.support(around, at).filter(|_| rise <= 0.0);
        let stopped = (at.y - start.y).abs() < rise.abs() * 0.1;
        (character.grounded, character.platform) =
            (support.is_some(), support.and_then(|support| support.collider));
        character.rise_speed = if character.grounded || stopped { 0.0 } else { rise_speed };
        at
    }

    /// Where a walk ends on the ground, or else where it leaves it.
    fn keep_footing(
        &self,
        around: &Surroundings,
        footing: Support,
        walk: Vec2,
        snap: f32,
    ) -> Result<(Vec3, Support), Vec3> {
        if walk == Vec2::ZERO {
            return Ok((Vec3::ZERO, footing));
        }
        let attempt = |walk| {
            let at = self.walk(around, footing, walk);
            self.land(around, at, snap).ok_or(at)
        };
        match attempt(walk) {
            Err(_) if self.careful => {
                let outward = footing.normal.xz().normalize_or(walk.normalize_or_zero());
                attempt(walk - outward * walk.dot(outward).max(0.0)).or(Ok((Vec3::ZERO, footing)))
            }
            other => other,
        }
    }

    fn support(&self, around: &Surroundings, at: Vec3) -> Option<Support> {
        around.support(at, self.floor_cos, self.settings.max_step_height)
    }

    /// Where it stands after dropping from `at`, if there is ground within `depth`.
    fn land(&self, around: &Surroundings, at: Vec3, depth: f32) -> Option<(Vec3, Support)> {
        let landing = around.travel(at, Vec3::NEG_Y * depth);
        Some((landing, self.support(around, landing)?))
    }

    /// A move on the ground: along it if that is free, otherwise over a step if that gets farther.
    fn walk(&self, around: &Surroundings, footing: Support, walk: Vec2) -> Vec3 {
        let (plain, blocked) = self.slide(around, Vec3::ZERO, walk, Vec2::ZERO);
        let step_height = self.settings.max_step_height;
        if !blocked || step_height <= 0.0 {
            return plain;
        }
        let raised = around.travel(Vec3::ZERO, Vec3::Y * step_height);
        let mut stride = walk;
        for _ in 0..2 {
            let over = self.slide(around, raised, stride, Vec2::ZERO).0;
            if !gains(over - plain, walk) {
                break;
            }
            // Measured between points of contact, since a round foot sits lower than the edge that it is on.
            let base = match self.support(around, plain) {
                Some(support) if support.normal.y >= self.floor_cos => support.height.max(footing.height),
                _ => footing.height,
            };
            let drop = Vec3::NEG_Y * (over.y + step_height);
            let Some(hit) = around.sweep(over, drop) else { break };
            let landing = over + drop * hit.fraction;
            if self
                .support(around, landing)
                .is_some_and(|support| support.height - base <= step_height + SKIN)
            {
                return landing;
            }
            // It came down on something too tall, so it tries the step beside that.
            let wall = hit.normal.xz().normalize_or_zero();
            stride -= wall * stride.dot(wall).min(0.0);
        }
        plain
    }

    /// Moves by `walk` in x and z, up any floor and along any wall. Also says if a wall was met.
    fn slide(&self, around: &Surroundings, mut at: Vec3, walk: Vec2, mut gradient: Vec2) -> (Vec3, bool) {
        let mut left = walk;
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
            self.collision(&hit, -wall.extend(0.0).xzy());
            left -= wall * left.dot(wall).min(0.0);
            let cornered = last_wall.replace(wall).is_some_and(|last| left.dot(last) < -1e-3 * left.length());
            if cornered {
                break;
            }
        }
        (at, last_wall.is_some())
    }

    /// Moves through the air, sliding along whatever it meets until a hit `stops` it.
    fn deflect(
        &self,
        around: &Surroundings,
        mut at: Vec3,
        motion: Vec3,
        stops: impl Fn(&SweepHit, Vec3) -> bool,
    ) -> Vec3 {
        let mut left = motion;
        let mut last_normal: Option<Vec3> = None;
        for _ in 0..MAX_SLIDES {
            let Some(hit) = around.sweep(at, left) else { return at + left };
            at += left * hit.fraction;
            if stops(&hit, at) {
                break;
            }
            left = (left * (1.0 - hit.fraction)).reject_from_normalized(hit.normal);
            if let Some(last) = last_normal.replace(hit.normal).filter(|last| left.dot(*last) < 0.0) {
                let crease = last.cross(hit.normal).normalize_or_zero();
                left = crease * left.dot(crease);
            }
            if left.dot(motion) <= 0.0 {
                break;
            }
        }
        at
    }

    fn collision(&self, hit: &SweepHit, direction: Vec3) {
        let owner = hit.collider.map_or(0, |index| self.world.colliders[index as usize].owner);
        let mut collisions = self.collisions.borrow_mut();
        if collisions.iter().all(|collision| collision.owner != owner) {
            collisions.push(SlideCollision { owner, direction, speed: 0.0 });
        }
    }
}

/// Whether going by `extra` more gets noticeably farther along `walk`.
fn gains(extra: Vec3, walk: Vec2) -> bool {
    extra.xz().dot(walk) > walk.length_squared() * 0.01
}
