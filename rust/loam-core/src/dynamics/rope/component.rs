//! The rope component: a rope, its length, its winch and what its end is tied to.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{End, MAX_ROPE_LENGTH, MIN_ROPE_LENGTH, Rope, RopeSettings, RopeWorkspace, SavedRope};
use crate::base::{EntityId, References, State, Vector};
use crate::collision::CollisionWorld;
use crate::dynamics::SavedTie;

/// In metres a second.
pub const MAX_REEL_SPEED: f32 = 100.0;

pub struct RopeComponent {
    pub rope: Rope,
    /// The entity that its end is tied to, and the place on that.
    pub end: Option<EntityId>,
    pub end_offset: Vec3,
    /// The length that it is going to, and how fast.
    reel: Option<[f32; 2]>,
    length: f32,
    /// The length that `rope` has.
    laid: f32,
    /// Its points on the last tick, and on this one.
    shown: [Vec<Vec3>; 2],
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedRopeComponent {
    rope: SavedRope,
    pub length: f32,
    pub reel: Option<[f32; 2]>,
    pub end: Option<SavedTie>,
}

impl Default for RopeComponent {
    fn default() -> Self {
        let (rope, end, end_offset, reel, laid, shown) = Default::default();
        Self { length: 4.0, rope, end, end_offset, reel, laid, shown }
    }
}

impl RopeComponent {
    pub fn length(&self) -> f32 {
        self.length
    }

    /// It stops the winch.
    pub fn set_length(&mut self, metres: f32) {
        (self.length, self.reel) = (metres.clamp(MIN_ROPE_LENGTH, MAX_ROPE_LENGTH), None);
    }

    pub fn reel(&mut self, to_length: f32, speed: f32) {
        self.reel =
            Some([to_length.clamp(MIN_ROPE_LENGTH, MAX_ROPE_LENGTH), speed.clamp(0.0, MAX_REEL_SPEED)]);
    }

    pub fn shown(&self) -> &[Vec<Vec3>; 2] {
        &self.shown
    }

    /// Has it laid straight on the next step.
    pub fn lay_afresh(&mut self) {
        self.rope.clear();
        self.shown = Default::default();
    }

    /// Returns the force on each end. `exceptions` are the owners that it passes through, besides its ends'.
    pub fn step(
        &mut self,
        (world, space): (&mut CollisionWorld, &mut RopeWorkspace),
        settings: &RopeSettings,
        (start, end): (&End, Option<&End>),
        exceptions: impl Iterator<Item = EntityId>,
        (gravity, delta): (Vec3, f32),
    ) -> [Vec3; 2] {
        self.laid = self.rope.settle(world, settings, [self.laid, self.length], start, end);
        self.rope.pass_through(exceptions);
        self.shown.swap(0, 1);
        self.shown[1].clear();
        self.shown[1].extend(self.rope.points());
        if let Some([goal, speed]) = self.reel {
            self.length = self.rope.reel(settings, self.length, [goal, speed], end.is_some(), delta);
            self.reel.take_if(|_| self.length == goal);
        }
        let lengths = [std::mem::replace(&mut self.laid, self.length), self.length];
        self.rope.step((world, space), settings, lengths, [Some(start), end], (gravity, delta))
    }
}

impl State for RopeComponent {
    type Saved = SavedRopeComponent;
    type Working = ();

    fn save(&self, references: &mut dyn References) -> SavedRopeComponent {
        let tie = |node| SavedTie { node, bone: None, offset: Vector::new(self.end_offset) };
        let end = self.end.and_then(|end| references.name_of(end)).map(tie);
        SavedRopeComponent { rope: self.rope.save(), length: self.length, reel: self.reel, end }
    }

    fn restore(&mut self, saved: &SavedRopeComponent, references: &mut dyn References) {
        self.end = saved.end.as_ref().and_then(|end| references.entity_named(&end.node));
        self.end_offset = saved.end.as_ref().map_or(self.end_offset, |end| end.offset.get());
        // Numbers that are out of range are passed over.
        self.set_length(
            Some(saved.length)
                .filter(|it| (MIN_ROPE_LENGTH..=MAX_ROPE_LENGTH).contains(it))
                .unwrap_or(self.length),
        );
        let is_sound = |[goal, speed]: &[f32; 2]| {
            (0.0..=MAX_ROPE_LENGTH).contains(goal) && (0.0..=MAX_REEL_SPEED).contains(speed)
        };
        saved.reel.filter(is_sound).inspect(|&[goal, speed]| self.reel(goal, speed));
        self.rope.restore(&saved.rope);
        (self.laid, self.shown) = (self.length, [Vec::new(), self.rope.points().collect()]);
    }

    fn working(&self) {}

    fn resume(&mut self, (): ()) {}
}
