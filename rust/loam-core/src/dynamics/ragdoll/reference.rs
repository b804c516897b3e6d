//! The animated pose that a ragdoll follows. Frames bring it and ticks use it, each at their own rate.

use glam::{Affine3A, Quat, Vec3};

use super::turn_between;
use crate::geometry::unstretched;

/// A skeleton that moves this far in a tick has been teleported, in metres.
const MAX_TRAVEL: f32 = 2.5;

/// Limbs that have been this many metres from their pose for this many seconds are stuck.
const STUCK: [f32; 2] = [1.0, 2.0];

pub struct Reference {
    /// Each limb's bone in the skeleton's space, on the last two frames.
    frames: [Vec<Affine3A>; 2],
    /// The seconds between those, and since.
    interval: f32,
    age: f32,
    /// The skeleton's, on the last tick.
    place: Option<Affine3A>,
    has_leapt: bool,
    seconds_astray: f32,
}

impl Reference {
    pub fn new(poses: Vec<Affine3A>) -> Self {
        Self {
            frames: [poses.clone(), poses],
            interval: 1.0,
            age: 0.0,
            place: None,
            has_leapt: false,
            seconds_astray: 0.0,
        }
    }

    pub fn poses(&self) -> &[Affine3A] {
        &self.frames[1]
    }

    pub fn update(&mut self, poses: Vec<Affine3A>, seconds: f32) {
        if seconds > 0.0 {
            self.frames.swap(0, 1);
            (self.interval, self.age) = (seconds, 0.0);
        }
        self.frames[1] = poses;
    }

    /// For when the skeleton and the limbs have been put somewhere together.
    pub fn forget_place(&mut self) {
        (self.place, self.seconds_astray) = (None, 0.0);
    }

    /// Each limb's global pose a tick ago and now, with the skeleton at `place`. `None` if any is flat or not finite.
    pub fn goals(&mut self, place: Affine3A, delta: f32) -> Option<Vec<[Affine3A; 2]>> {
        let before = self.place.replace(place).unwrap_or(place);
        self.has_leapt = before.translation.distance(place.translation) > MAX_TRAVEL;
        let before = if self.has_leapt { place } else { before };
        let share = if self.age > 2.0 * self.interval + delta { 0.0 } else { delta / self.interval };
        self.age += delta;
        let goal = |(&old, &new): (&Affine3A, &Affine3A)| {
            let (old, still) = (unstretched(before * old)?, unstretched(before * new)?);
            let turn =
                Quat::from_scaled_axis(turn_between(still, old) * share) * Quat::from_mat3a(&still.matrix3);
            let origin = still.translation.lerp(old.translation, share);
            Some([Affine3A::from_rotation_translation(turn, origin.into()), unstretched(place * new)?])
        };
        self.frames[0].iter().zip(&self.frames[1]).map(goal).collect()
    }

    /// Whether limbs with these origins should be put at those goals at once. A limp body stays where it lies.
    pub fn has_lost(
        &mut self,
        origins: impl Iterator<Item = Vec3>,
        goals: &[[Affine3A; 2]],
        effort: f32,
        delta: f32,
    ) -> bool {
        let gaps = origins.zip(goals).map(|(origin, [_, goal])| origin.distance(goal.translation.into()));
        let gap = gaps.sum::<f32>() / goals.len() as f32;
        self.seconds_astray = if gap > STUCK[0] && effort == 1.0 { self.seconds_astray + delta } else { 0.0 };
        !gap.is_finite() || self.seconds_astray > STUCK[1] || self.has_leapt && effort > 0.5 && gap > STUCK[0]
    }
}
