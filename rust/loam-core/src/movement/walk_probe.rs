//! Tries walks through the level with the character controller, without taking them.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::query::Ray;

use super::character::{Character, CharacterSettings};
use super::kinematic_controller::KinematicController;
use crate::collision::ray::DEPTH;
use crate::collision::world::CollisionWorld;

/// How far above a buried point the ground is looked for, in metres.
const BURIAL_DEPTH: f32 = 500.0;

/// The seconds that a trial stride stands for, which only gravity sees.
const STRIDE_SECONDS: f32 = 0.05;

pub(crate) struct WalkProbe<'a> {
    world: &'a CollisionWorld,
    settings: &'a CharacterSettings,
    controller: KinematicController<'a>,
}

impl<'a> WalkProbe<'a> {
    pub fn new(world: &'a CollisionWorld, settings: &'a CharacterSettings) -> Self {
        let mut controller = KinematicController::new(world, None, settings);
        controller.filter.level_only = true;
        Self { world, settings, controller }
    }

    pub fn has_ground_below(&self, feet: Vec3) -> bool {
        self.controller.has_ground_below(feet)
    }

    /// The nearest place to stand to a point that may be in the air, underground or in a wall.
    pub fn stand(&self, point: Vec3) -> Character {
        let floor_under = |height: f32| {
            let ray = Ray::new(point + Vec3::Y * height, Vec3::NEG_Y);
            self.world.first_hit(ray, DEPTH, self.controller.filter).map(|hit| hit.point)
        };
        let floor = floor_under(self.settings.shape.height() / 2.0).or_else(|| floor_under(BURIAL_DEPTH));
        let mut character = Character::at(floor.unwrap_or(point));
        for _ in 0..16 {
            self.controller.stride(&mut character, Vec3::ZERO, STRIDE_SECONDS, 1.0);
            if character.is_upheld() {
                break;
            }
        }
        character
    }

    /// Where a walk of a body's width or so towards `to` ends, unless it ends in a fall.
    pub fn hop(&self, from: Character, to: Vec2) -> Option<Character> {
        let walk = (to - from.feet.xz()).extend(0.0).xzy();
        let in_strides = |count: u32| {
            let mut character = from;
            let all_upheld = (0..count).all(|_| {
                self.controller.stride(&mut character, walk / count as f32, STRIDE_SECONDS, 1.0);
                character.is_upheld()
            });
            all_upheld.then_some(character)
        };
        // Most ground is open, and one long stride crosses it.
        let is_plain = |end: &Character| {
            end.feet.xz().distance(to) < 0.01
                && (end.feet.y - from.feet.y).abs() <= self.settings.max_step_height
        };
        in_strides(1)
            .filter(is_plain)
            .or_else(|| in_strides((walk.length() / self.controller.stride_length()) as u32 + 1))
    }

    /// The unit normal and the distance of each wall within `range` of a body at `feet`. What it can
    /// step onto or walk up is no wall.
    pub fn walls(mut self, feet: Vec3, range: f32, mut found: impl FnMut(Vec2, f32)) {
        self.controller.filter.level_only = false;
        let lift = if self.settings.floating { 0.0 } else { self.settings.max_step_height };
        let mut around = self.controller.gather(feet + Vec3::Y * lift, Vec3::new(range, 0.0, range));
        around.unfold_fields_steeper_than(self.controller.floor_tan);
        // What is overhead is met at the body's true height.
        let gaps = around.gaps_lowered(lift);
        for gap in gaps.filter(|gap| gap.normal.y.abs() < self.controller.floor_cos) {
            let across = gap.normal.xz().length();
            if gap.distance < range * across {
                found(gap.normal.xz() / across, gap.distance / across);
            }
        }
    }
}
