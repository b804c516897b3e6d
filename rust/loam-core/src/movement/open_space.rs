//! What a body remembers of the open ground round it, so that it need not ask the world on every tick.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::character::{Character, CharacterSettings};
use super::kinematic_controller::KinematicController;
use crate::collision::change_map::MAX_REACH;
use crate::collision::surroundings::SKIN;
use crate::collision::world::CollisionWorld;

/// How far a body goes before it looks round again, along the ground and up or down, in metres.
const RANGE: Vec2 = Vec2::new(1.5, 0.25);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) enum Openness {
    #[default]
    Cluttered,
    /// There is nothing but ground.
    NoWalls,
    /// The ground is one flat surface, or has not come yet, so a move is a sum.
    Level,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(crate) struct OpenSpaceCache {
    centre: Vec3,
    seen: u64,
    /// The reach, height and mask that it was seen for.
    body: (f32, f32, u32),
    openness: Openness,
}

impl OpenSpaceCache {
    /// How open the world is for `margin` metres round a body.
    #[inline]
    pub fn openness(
        &mut self,
        world: &CollisionWorld,
        settings: &CharacterSettings,
        body: &Character,
        margin: f32,
    ) -> Openness {
        let reach = RANGE.x + margin;
        let kind = (reach + settings.shape.girth(), settings.shape.height(), settings.mask);
        if kind.0 >= MAX_REACH || !body.is_upheld() || settings.floating {
            return Openness::Cluttered;
        }
        let moved = (body.feet - self.centre).abs();
        let is_inside = moved.xz().max_element() < RANGE.x && moved.y < RANGE.y;
        if !is_inside
            || kind != self.body
            || (world.changes.latest > self.seen && world.changes.near(self.centre) > self.seen)
        {
            self.look(world, settings, body, reach, kind);
        }
        self.openness
    }

    #[inline(never)]
    fn look(
        &mut self,
        world: &CollisionWorld,
        settings: &CharacterSettings,
        body: &Character,
        reach: f32,
        kind: (f32, f32, u32),
    ) {
        let controller = KinematicController::new(world, None, settings);
        let around = controller.gather(body.feet, Vec3::new(reach, RANGE.y, reach));
        let is_still = body.platform.is_none_or(|platform| world.carry(platform, body.feet, 0.0).is_none());
        let is_level = if body.grounded {
            is_still && around.is_one_floor() && around.gaps(Vec3::ZERO).all(|gap| gap.distance < 2.0 * SKIN)
        } else {
            around.is_empty() && !controller.has_ground_below(body.feet)
        };
        let openness = match (around.is_all_ground(controller.floor_tan), is_level) {
            (false, _) => Openness::Cluttered,
            (true, false) => Openness::NoWalls,
            (true, true) => Openness::Level,
        };
        *self = Self { centre: body.feet, seen: world.changes.latest, body: kind, openness };
    }
}
