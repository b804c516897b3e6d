//! One short move of a character: it walks, slides, steps, falls or floats.

use super::contact::{Contact, Contacts, Surface};
use crate::collision::piece::Gap;
use std::cell::{Cell, RefCell};
use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};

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

/// A step is tried at least this far in, in metres, or a slow walk would never get a foot over its edge.
const MIN_STEP_DEPTH: f32 = 0.015;

/// How far a drop is tried to find whether steep faces hold a character up, in metres.
const WEDGE_PROBE: f32 = 0.02;

pub(super) struct KinematicController<'a> {
    world: &'a CollisionWorld,
    own: Option<&'a CharacterColliderId>,
    settings: &'a CharacterSettings,
    pub filter: QueryFilter<'a>,
    pub careful: bool,
    pub floor_cos: f32,
    pub floor_tan: f32,
    pub gravity: f32,
    /// How far it follows a slope down, in metres. With `None` it follows any floor.
    pub snap_length: Option<f32>,
    /// Whether it keeps contacts. Crowds and pathfinding need none.
    pub records: bool,
    /// Those of an attempt that is given up are taken off again.
    contacts: RefCell<SmallVec<[Contact; 4]>>,
    floor: Cell<Option<Contact>>,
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
            gravity: settings.gravity,
            snap_length: None,
            records: false,
            contacts: RefCell::default(),
            floor: Cell::new(None),
            collisions: RefCell::default(),
            pushed: Cell::new(false),
        }
    }

    /// What it ran into, what it touched, and whether anything pushed it.
    pub fn finish(self) -> (SmallVec<[SlideCollision; 2]>, Contacts, bool) {
        let mut contacts = Contacts::default();
        self.contacts.into_inner().into_iter().chain(self.floor.get()).for_each(|it| contacts.add(it));
        (self.collisions.into_inner(), contacts, self.pushed.get())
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

    /// Goes with the platform, as far as other things allow.
    pub fn ride(&self, character: &mut Character, platform: u32, mut motion: Vec3) {
        if motion.length() < MAX_RIDE {
            let mut around = self.gather(character.feet, Vec3::splat(motion.length()));
            around.unfold_fields();
            around.forget(Some(platform));
            // Up or down first, so that a wall beside a lift takes nothing from its rise.
            let risen = around.travel(Vec3::ZERO, Vec3::Y * motion.y);
            motion = self.slide(&around, risen, motion.xz(), Vec2::ZERO).0;
        }
        character.shift(motion);
    }

    /// Whether it could rise this many metres.
    pub fn has_headroom(&self, feet: Vec3, height: f32) -> bool {
        let mut around = self.gather(feet, Vec3::Y * height);
        around.unfold_fields();
        around.sweep(Vec3::ZERO, Vec3::Y * height).is_none()
    }

    /// Whether faces that are too steep to be floors hold it up together, as in a crease or a pit.
    pub fn is_wedged(&self, feet: Vec3) -> bool {
        let mut around = self.gather(feet, Vec3::splat(WEDGE_PROBE));
        around.unfold_fields();
        let faces = RefCell::new(SmallVec::<[Vec3; MAX_SLIDES]>::new());
        let end = self.deflect(&around, Vec3::ZERO, Vec3::NEG_Y * WEDGE_PROBE, |hit, _| {
            faces.borrow_mut().push(hit.normal);
            false
        });
        let faces = faces.into_inner();
        end.y > -0.2 * WEDGE_PROBE
            && faces.iter().all(|it| it.y < self.floor_cos)
            && faces.iter().any(|it| it.dot(faces[0]) < 0.99)
    }

    /// Puts it on a floor that is within `depth` metres below, if there is one.
    pub fn snap(&self, character: &mut Character, depth: f32) -> Option<()> {
        let mut around = self.gather(character.feet, Vec3::Y * depth);
        around.unfold_fields();
        let (at, support) = self.land(&around, Vec3::ZERO, depth)?;
        (character.grounded, character.rise_speed) = (true, 0.0);
        self.stand(character, &around, at, Some(support));
        character.shift(at);
        Some(())
    }

    /// One short move. Returns how far it went, less any push out of an overlap.
    pub fn stride(&self, character: &mut Character, motion: Vec3, delta: f32, max_fall: f32) -> Vec3 {
        let CharacterSettings { max_step_height, floating, .. } = *self.settings;
        let mut airborne = *character;
        let rise = (airborne.fall(self.gravity, delta) * delta).clamp(-max_fall, max_fall);
        let snap =
            |walk: f32| max_step_height.max(self.snap_length.unwrap_or(walk * self.floor_tan)) + 4.0 * SKIN;
        let reach = |walk: f32| {
            // Sliding turns a move but never lengthens it, and a fall can slide sideways.
            let sideways = walk + rise.abs();
            Vec3::new(sideways, snap(walk) + walk * self.floor_tan + sideways, sideways)
        };
        let mut around = self.gather(character.feet, reach(motion.length()));
        let mark = self.mark();
        if let Some((at, support)) = character.grounded.then(|| self.glide(&around, motion.xz())).flatten() {
            character.shift(at);
            character.is_underground = false;
            self.stand(character, &around, at, Some(support));
            return at;
        }
        self.undo(mark..self.mark());
        // Others are left by walking, so that a crush never pushes anyone through a wall.
        let parting = around.parting().clamp_length_max(self.stride_length());
        let away = parting.normalize_or_zero();
        let motion = motion - away * motion.dot(away).min(0.0) + parting;
        if parting != Vec3::ZERO {
            self.note_push(&around);
            around = self.gather(character.feet, reach(motion.length()));
        }
        let way = if floating || character.grounded { motion } else { motion.with_y(rise) };
        self.clear(character, &mut around, way, reach(motion.length()));
        if parting != Vec3::ZERO {
            // Those round it must not hem it in.
            around.forget_characters();
        }

        let at = if floating {
            self.deflect(&around, Vec3::ZERO, motion, |hit, at| {
                self.collision(hit, -hit.normal);
                self.touch(&around, hit.index, at, hit.normal);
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
    fn glide(&self, around: &Surroundings, walk: Vec2) -> Option<(Vec3, Support)> {
        let rest = |to: Vec2| {
            let (height, support) = around.rest(to)?;
            let is_gentle = support.normal.y >= self.floor_cos
                && height.abs() <= to.length() * self.floor_tan + SKIN
                && self.snaps_by(-height);
            // Rounding must not make a standing character creep.
            let height = if to == Vec2::ZERO { 0.0 } else { height };
            is_gentle.then_some((Vec3::new(to.x, height, to.y), support))
        };
        let mut end = rest(walk)?;
        if around.is_bare() {
            return Some(end);
        }
        let gradient = walk * (end.0.y / walk.length_squared().max(1e-12));
        let (plain, blocked) = self.slide(around, Vec3::ZERO, walk, gradient);
        if blocked {
            let mark = self.mark();
            let over = self.slide(around, Vec3::Y * self.settings.max_step_height, walk, gradient).0;
            self.undo(mark..self.mark());
            end = rest(plain.xz()).filter(|_| !gains(over - plain, walk))?;
        }
        around.is_clear(end.0).then_some(end)
    }

    /// Takes the character out of the level wherever it overlaps, and keeps `around` up to date.
    fn clear(&self, character: &mut Character, around: &mut Surroundings<'a>, way: Vec3, reach: Vec3) {
        let radius = self.settings.shape.radius;
        for pushes_left in (0..=8).rev() {
            around.unfold_fields();
            around.forget_passed(way);
            let mut push = None;
            match around.ground_above() {
                Some(depth)
                    if character.is_underground
                        || (!character.is_on_terrain && self.is_in_cave(character.feet, depth)) =>
                {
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
            self.note_push(around);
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
                    self.stand(character, around, at, Some(support));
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
            let is_landing = rise <= 0.0 && self.support(around, at).is_some();
            if !is_landing {
                self.touch(around, hit.index, at, hit.normal);
            }
            is_landing || (rise > 0.0 && -hit.normal.y >= self.floor_cos)
        });
        let support = self.support(around, at).filter(|_| rise <= 0.0);
        let stopped = (at.y - start.y).abs() < rise.abs() * 0.1;
        character.grounded = support.is_some();
        self.stand(character, around, at, support);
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
            // A step down is followed at any snap length but 0.
            let is_step = |it: &Support| {
                self.snap_length != Some(0.0) && around.floor_normal(*it, self.floor_cos).y > 0.999
            };
            self.land(around, at, snap)
                .filter(|(end, support)| self.snaps_by(at.y - end.y) || is_step(support))
                .ok_or(at)
        };
        match attempt(walk) {
            Err(_) if self.careful => {
                let outward = footing.normal.xz().normalize_or(walk.normalize_or_zero());
                attempt(walk - outward * walk.dot(outward).max(0.0)).or(Ok((Vec3::ZERO, footing)))
            }
            other => other,
        }
    }

    fn snaps_by(&self, drop: f32) -> bool {
        self.snap_length.is_none_or(|length| drop <= length + SKIN)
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
        let before = self.mark();
        let (plain, blocked) = self.slide(around, Vec3::ZERO, walk, Vec2::ZERO);
        let (shape, step_height) = (&self.settings.shape, self.settings.max_step_height);
        // A shape with an upright side at the step's height cannot rise by creeping onto it, and may not even seem blocked.
        let is_crept_at = |gap: &Gap| {
            gap.distance < 2.0 * SKIN
                && gap.normal.y.abs() < self.floor_cos
                && (-MIN_STEP_DEPTH..-1e-6).contains(&gap.normal.xz().dot(walk))
        };
        let wall = (!shape.is_line() || shape.radius < step_height)
            .then(|| around.gaps(plain).find(is_crept_at))
            .flatten();
        let deeper = wall.map(|wall| plain.xz() - wall.normal.xz().normalize_or_zero() * MIN_STEP_DEPTH);
        if (!blocked && deeper.is_none()) || step_height <= 0.0 {
            return plain;
        }
        let mark = self.mark();
        let climb = |stride| {
            self.undo(mark..self.mark());
            self.climb(around, footing, (walk, plain), stride)
        };
        let rises = |landing: &Vec3| landing.y > plain.y + SKIN;
        let first = blocked.then(|| climb(walk)).flatten();
        let landing = match deeper.filter(|_| !first.as_ref().is_some_and(rises)) {
            Some(stride) => climb(stride).filter(rises).or(first),
            None => first,
        };
        self.undo(if landing.is_some() { before..mark } else { mark..self.mark() });
        landing.unwrap_or(plain)
    }

    /// Where a stride over a step lands, if that is farther along `walk` than the `plain` move went.
    fn climb(
        &self,
        around: &Surroundings,
        footing: Support,
        (walk, plain): (Vec2, Vec3),
        mut stride: Vec2,
    ) -> Option<Vec3> {
        let step_height = self.settings.max_step_height;
        let raised = around.travel(Vec3::ZERO, Vec3::Y * step_height);
        for _ in 0..2 {
            let over = Some(self.slide(around, raised, stride, Vec2::ZERO).0)
                .filter(|&over| gains(over - plain, walk))?;
            // Measured between points of contact, since a round foot sits lower than the edge that it is on.
            let base = match self.support(around, plain) {
                Some(support) if support.normal.y >= self.floor_cos => support.point.y.max(footing.point.y),
                _ => footing.point.y,
            };
            let drop = Vec3::NEG_Y * (over.y + step_height);
            let hit = around.sweep(over, drop)?;
            let landing = over + drop * hit.fraction;
            if self
                .support(around, landing)
                .is_some_and(|support| support.point.y - base <= step_height + SKIN)
            {
                return Some(landing);
            }
            // It came down on something too tall, so it tries the step beside that.
            let wall = hit.normal.xz().normalize_or_zero();
            stride -= wall * stride.dot(wall).min(0.0);
        }
        None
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
            self.touch(around, hit.index, at, hit.normal);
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

    fn mark(&self) -> usize {
        self.contacts.borrow().len()
    }

    fn undo(&self, contacts: Range<usize>) {
        if !contacts.is_empty() {
            self.contacts.borrow_mut().drain(contacts);
        }
    }

    fn feet_at(&self, around: &Surroundings, at: Vec3) -> Vec3 {
        around.origin + at - Vec3::Y * self.settings.shape.radius
    }

    fn touch(&self, around: &Surroundings, index: usize, at: Vec3, normal: Vec3) {
        if self.records {
            let surface = match normal.y {
                y if y >= self.floor_cos => Surface::Floor,
                y if -y >= self.floor_cos => Surface::Ceiling,
                _ => Surface::Wall,
            };
            let (owner, point) = around.touch(index, at, normal);
            self.contacts.borrow_mut().push(Contact {
                owner,
                surface,
                position: around.origin + point,
                normal,
                feet: self.feet_at(around, at),
            });
        }
    }

    fn note_push(&self, around: &Surroundings) {
        self.pushed.set(true);
        if self.records {
            around.overlaps().for_each(|(index, normal)| self.touch(around, index, Vec3::ZERO, normal));
        }
    }

    /// Notes what it ends a stride on.
    fn stand(&self, character: &mut Character, around: &Surroundings, at: Vec3, support: Option<Support>) {
        character.platform = support.and_then(|it| it.collider);
        character.is_on_terrain = support.is_some() && character.platform.is_none();
        self.floor.set(support.filter(|_| self.records).map(|support @ Support { point, owner, .. }| {
            Contact {
                owner,
                surface: Surface::Floor,
                position: around.origin + point,
                normal: around.floor_normal(support, self.floor_cos),
                feet: self.feet_at(around, at),
            }
        }));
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
