//! How hard a moving hitbox strikes, and where on its way to look for what it struck.

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

/// A shape that moves farther than this many metres in a tick was put there.
const TELEPORT: f32 = 5.0;

const MAX_POSES: f32 = 32.0;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Impact {
    pub damage: f64,
    /// For each metre a second.
    pub damage_per_speed: f64,
    pub min_speed: f32,
}

impl Default for Impact {
    fn default() -> Self {
        Self { damage: 10.0, damage_per_speed: 0.0, min_speed: 4.0 }
    }
}

impl Impact {
    pub fn is_harmless(&self) -> bool {
        self.damage == 0.0 && self.damage_per_speed == 0.0
    }

    pub fn at(&self, speed: f32) -> Option<f64> {
        (speed >= self.min_speed).then(|| self.damage + self.damage_per_speed * f64::from(speed))
    }
}

/// One shape's move in one tick.
pub struct Swing {
    from: Affine3A,
    to: Affine3A,
    /// That of the corner which went farthest, in metres.
    pub travel: f32,
    thickness: f32,
}

impl Swing {
    /// `size` is that of the box round the shape's origin.
    pub fn new(from: Affine3A, to: Affine3A, size: Vec3) -> Self {
        let sign = |corner: u8, bit: u8| if corner & bit == 0 { -0.5 } else { 0.5 };
        let corners = (0..8).map(|it| size * Vec3::new(sign(it, 1), sign(it, 2), sign(it, 4)));
        let travel =
            corners.map(|it| from.transform_point3(it).distance(to.transform_point3(it))).fold(0.0, f32::max);
        let (from, travel) = if travel <= TELEPORT { (from, travel) } else { (to, 0.0) };
        Self { from, to, travel, thickness: size.min_element() }
    }

    /// The move that carries on straight from its end, for this many metres.
    pub fn onward(&self, distance: f32) -> Self {
        let way = Vec3::from(self.to.translation - self.from.translation).normalize_or_zero();
        let to = Affine3A::from_translation(way * distance) * self.to;
        Self { from: self.to, to, travel: way.length() * distance, thickness: self.thickness }
    }

    /// Poses along the way that leave no gap for anything to slip through. The last is where it ended.
    pub fn poses(&self) -> impl Iterator<Item = Affine3A> + use<> {
        let count = (self.travel / self.thickness.max(0.01)).ceil().clamp(1.0, MAX_POSES);
        let ((_, turn, place), (scale, last_turn, last_place)) =
            (self.from.to_scale_rotation_translation(), self.to.to_scale_rotation_translation());
        let between = (1..count as u32).map(move |step| {
            let share = step as f32 / count;
            Affine3A::from_scale_rotation_translation(
                scale,
                turn.slerp(last_turn, share),
                place.lerp(last_place, share),
            )
        });
        between.chain([self.to])
    }
}
