//! A move at a velocity that a script owns, with the rules of Godot's `CharacterBody3D.move_and_slide()`. It also climbs steps.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::math::Pose;

use super::kinematic_controller::{KinematicController, MAX_RIDE};
use super::locomotion::Stepper;
use super::{Contact, Locomotion, Outcome, Surface};
use crate::base::EntityId;

/// The longest floor snap, in metres.
pub const MAX_SNAP: f32 = 16.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlatformOnLeave {
    #[default]
    AddVelocity,
    AddUpwardVelocity,
    DoNothing,
}

/// Each is the property of Godot's with that name.
#[derive(Clone, Copy, Debug)]
pub struct SlideSettings {
    pub floor_stop_on_slope: bool,
    pub floor_constant_speed: bool,
    pub floor_snap_length: f32,
    pub slide_on_ceiling: bool,
    pub wall_min_slide_angle: f32,
    pub platform_floor_layers: u32,
    pub platform_on_leave: PlatformOnLeave,
    /// 1 for each axis that it may move along, and 0 for one that is locked.
    pub free_axes: Vec3,
    /// The length of a tick, which a move made in a frame need not have.
    pub tick_seconds: f32,
}

impl Default for SlideSettings {
    fn default() -> Self {
        Self {
            floor_stop_on_slope: true,
            floor_constant_speed: false,
            floor_snap_length: 0.1,
            slide_on_ceiling: true,
            wall_min_slide_angle: 15.0_f32.to_radians(),
            platform_floor_layers: u32::MAX,
            platform_on_leave: PlatformOnLeave::default(),
            free_axes: Vec3::ONE,
            tick_seconds: 1.0 / 60.0,
        }
    }
}

/// What one scripted move leaves for the next.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScriptedMove {
    /// What the script's velocity has become.
    pub velocity: Vec3,
    pub platform_velocity: Vec3,
    pub platform_spin: Vec3,
    floor_normal: Option<Vec3>,
    /// The serial number of the collider that it stands on, and where that was.
    anchor: Option<(u64, Pose)>,
    /// The same for a character that it stands on.
    mount: Option<(EntityId, Vec3)>,
    /// The tick of its last move.
    moved_at: u64,
    /// Whether that move only kept to its floor, which is no collision.
    pub is_snapped: bool,
}

impl ScriptedMove {
    pub fn slide(
        &mut self,
        parts: &mut Stepper,
        locomotion: &mut Locomotion,
        velocity: Vec3,
        settings: &SlideSettings,
        delta: f32,
    ) -> Outcome {
        locomotion.crouch(parts);
        let floating = parts.settings.floating;
        let lift = if floating { 0.0 } else { std::mem::take(&mut parts.body.knock.y) };
        self.velocity = (velocity + Vec3::Y * lift) * settings.free_axes;
        self.ride(parts, settings, delta);
        let (was_grounded, fall_speed) = (parts.body.grounded && !floating, -self.velocity.y);
        let body = &mut *parts.body;
        (body.grounded, body.found_ground, body.carried) =
            (was_grounded && fall_speed >= 0.0, true, Vec2::ZERO);
        body.rise_speed = if floating { 0.0 } else { self.velocity.y };
        let (start, wanted) = (*body, (self.velocity + body.knock) * settings.free_axes);
        let wanted = match self.floor_normal.filter(|_| start.grounded) {
            Some(normal) => along_floor(wanted, normal, settings),
            None if floating => wanted,
            None => wanted.with_y(0.0),
        };

        let pressing = self.velocity;
        let share_before = |contact: &Contact| {
            let share = (contact.feet - start.feet).dot(wanted) / (wanted.length_squared() * delta);
            if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 }
        };

        let mut outcome = advance(parts, wanted, settings, delta);
        let is_head_on = |it: &&Contact| {
            let normal = if floating { it.normal } else { it.normal.with_y(0.0).normalize_or_zero() };
            (floating || (was_grounded && it.surface == Surface::Wall))
                && -normal.dot(wanted) > wanted.length() * libm::cosf(settings.wall_min_slide_angle)
        };
        let is_off_axis = ((parts.body.feet - start.feet) * (1.0 - settings.free_axes)).xz().length() > 1e-4;
        let contacts = outcome.contacts.all();
        let stop = contacts
            .iter()
            .find(is_head_on)
            .or(contacts.iter().find(|it| is_off_axis && it.surface == Surface::Wall));
        if let Some(&wall) = stop {
            // Again, only as far as that wall.
            *parts.body = start;
            let short = advance(parts, wanted * share_before(&wall), settings, delta);
            outcome = Outcome { collisions: outcome.collisions, touched: true, ..short };
            outcome.contacts.0.insert(0, wall);
            self.velocity *= if floating { Vec3::ONE } else { Vec3::Y };
        } else if let Some(wall) = contacts.first().filter(|_| floating) {
            // Again, since a floating body keeps its whole speed along the first thing that it meets.
            *parts.body = start;
            let slid = wanted.reject_from_normalized(wall.normal);
            let lost = (slid.normalize_or_zero() * wanted.length() - slid) * (1.0 - share_before(wall));
            outcome = advance(parts, (wanted + lost) * settings.free_axes, settings, delta);
        }
        parts.body.feet = Vec3::select(settings.free_axes.cmpgt(Vec3::ZERO), parts.body.feet, start.feet);
        parts.body.slow_knock(parts.body.grounded || floating, delta);
        parts.body.stop_knock(&outcome);
        if floating {
            outcome.contacts.0.iter_mut().for_each(|it| it.surface = Surface::Wall);
        } else {
            self.deflect_velocity(parts, &outcome, settings);
        }
        self.settle(parts, &outcome);
        self.is_snapped = was_grounded
            && self.floor_normal.is_some_and(|it| it.dot(pressing) > -1e-3 * pressing.length().max(1.0));
        locomotion.smooth(parts, &outcome, was_grounded.then_some(start.feet), delta);
        locomotion.note(
            parts.milestones,
            [parts.body.is_grounded(), outcome.contacts.has(Surface::Ceiling)],
            fall_speed,
        );
        outcome
    }

    /// Puts it on a floor within `length` metres below, and returns its contact with that.
    pub fn snap(&mut self, parts: &mut Stepper, locomotion: &mut Locomotion, length: f32) -> Option<Contact> {
        let mut controller = KinematicController::new(parts.world, parts.own, parts.settings);
        controller.records = true;
        controller.snap(parts.body, length)?;
        let outcome = Outcome { contacts: controller.finish().1, ..Outcome::default() };
        self.settle(parts, &outcome);
        locomotion.note(parts.milestones, [true, false], 0.0);
        outcome.contacts.last(Surface::Floor).copied()
    }

    /// Goes as far as its platform has since the last move, whenever in the tick that moved.
    fn ride(&mut self, parts: &mut Stepper, settings: &SlideSettings, delta: f32) -> Option<()> {
        (self.platform_velocity, self.platform_spin) = (Vec3::ZERO, Vec3::ZERO);
        let (index, mut motion, turn) = match self.mount {
            Some((owner, before)) => {
                let feet = parts.world.feet_of(owner, settings.platform_floor_layers)?;
                (u32::MAX, feet - before, Quat::IDENTITY)
            }
            None => {
                let (index, (serial, before)) = (parts.body.platform?, self.anchor?);
                let platform = parts
                    .world
                    .colliders
                    .get(index as usize)
                    .filter(|it| it.serial == serial && it.layer & settings.platform_floor_layers != 0)?;
                let (motion, turn) =
                    platform.carry((before != platform.pose).then_some(before), parts.body.feet, delta)?;
                (index, motion, turn)
            }
        };
        let mut spin = turn.to_scaled_axis();
        // A script that has skipped some moves is not carried for those.
        let since = parts.world.tick().saturating_sub(self.moved_at) as f32 * settings.tick_seconds;
        if since - settings.tick_seconds > 0.99 * delta {
            (motion, spin) = (motion * delta / since, spin * delta / since);
        }
        KinematicController::new(parts.world, None, parts.settings).ride(parts.body, index, motion);
        (motion.length() < MAX_RIDE)
            .then(|| (self.platform_velocity, self.platform_spin) = (motion / delta, spin / delta))
    }

    fn deflect_velocity(&mut self, parts: &Stepper, outcome: &Outcome, settings: &SlideSettings) {
        for &Contact { surface, normal, .. } in outcome.contacts.all() {
            let normal = match surface {
                Surface::Floor => continue,
                Surface::Ceiling if self.velocity.y > 0.0 => {
                    if settings.slide_on_ceiling {
                        normal
                    } else {
                        Vec3::NEG_Y
                    }
                }
                Surface::Ceiling | Surface::Wall => normal.with_y(0.0).normalize_or_zero(),
            };
            self.velocity -= normal * self.velocity.dot(normal).min(0.0);
        }
        if parts.body.is_grounded() {
            self.velocity.y = self.velocity.y.max(0.0);
        } else if !outcome.contacts.has(Surface::Wall) {
            self.velocity += match settings.platform_on_leave {
                PlatformOnLeave::AddVelocity => self.platform_velocity,
                PlatformOnLeave::AddUpwardVelocity => {
                    self.platform_velocity.with_y(self.platform_velocity.y.max(0.0))
                }
                PlatformOnLeave::DoNothing => Vec3::ZERO,
            };
        }
    }

    fn settle(&mut self, parts: &Stepper, outcome: &Outcome) {
        let platform = parts
            .body
            .platform
            .filter(|_| parts.body.grounded)
            .and_then(|index| parts.world.colliders.get(index as usize));
        self.anchor = platform.map(|it| (it.serial, it.pose));
        let floor = outcome.contacts.last(Surface::Floor);
        let mount = floor.filter(|_| parts.body.grounded && platform.is_none());
        self.mount = mount.and_then(|it| Some((it.owner, parts.world.feet_of(it.owner, u32::MAX)?)));
        (self.floor_normal, self.moved_at) = (floor.map(|it| it.normal), parts.world.tick());
        if !parts.body.grounded {
            (self.platform_velocity, self.platform_spin) = (Vec3::ZERO, Vec3::ZERO);
        }
    }
}

fn advance(parts: &mut Stepper, velocity: Vec3, settings: &SlideSettings, delta: f32) -> Outcome {
    let mut controller = KinematicController::new(parts.world, parts.own, parts.settings);
    (controller.records, controller.gravity, controller.snap_length) =
        (true, 0.0, Some(settings.floor_snap_length));
    parts.body.advance(controller, velocity, delta)
}

/// The velocity over the ground plane. A slope keeps its direction, and slows it uphill. At a constant speed it does so downhill too.
fn along_floor(velocity: Vec3, normal: Vec3, settings: &SlideSettings) -> Vec3 {
    let (level, slid) = (velocity.with_y(0.0), velocity.reject_from_normalized(normal));
    let Some(way) = level.try_normalize() else {
        return if settings.floor_stop_on_slope { Vec3::ZERO } else { slid.with_y(0.0) };
    };
    let gradient = way.dot(normal) / normal.y;
    let cosine = (1.0 + gradient * gradient).sqrt().recip();
    match (settings.floor_constant_speed, velocity.dot(normal) < 0.0) {
        (true, _) => level * cosine,
        (false, true) if slid.dot(way) <= 0.0 => Vec3::ZERO,
        (false, true) => way * slid.length() * cosine,
        (false, false) => level,
    }
}
