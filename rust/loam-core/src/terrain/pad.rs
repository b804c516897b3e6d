//! Rectangular stamps: a pad levels the ground, and a hole removes it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::landscape::MAX_CLEARANCE;
use crate::base::curves::smoothstep;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pad {
    /// The middle of the level part; its y is the ground's height there.
    pub centre: Vec3,
    /// The pad's own x axis on the ground plane, of unit length.
    pub axis: Vec2,
    /// Width and depth of the level part, in metres.
    pub size: Vec2,
    /// Metres over which the ground returns to its own shape.
    pub falloff: f32,
}

impl Default for Pad {
    fn default() -> Self {
        Self { centre: Vec3::ZERO, axis: Vec2::X, size: Vec2::splat(16.0), falloff: 16.0 }
    }
}

impl Pad {
    /// Metres from the level part's edge; negative inside it.
    pub(super) fn distance(&self, point: Vec2) -> f32 {
        let offset = point - self.centre.xz();
        let outside = Vec2::new(offset.dot(self.axis), offset.dot(self.axis.perp())).abs() - self.size / 2.0;
        outside.max(Vec2::ZERO).length() + outside.max_element().min(0.0)
    }

    pub(super) fn apply(&self, point: Vec2, height: f32) -> f32 {
        let distance = self.distance(point);
        if distance <= 0.0 {
            return self.centre.y;
        }
        if distance >= self.falloff {
            return height;
        }
        self.centre.y + (height - self.centre.y) * smoothstep(0.0, self.falloff, distance)
    }

    /// The low and high corners of all that it may change.
    pub(super) fn bounds(&self) -> [Vec2; 2] {
        let (axis, half) = (self.axis.abs(), self.size / 2.0);
        let reach = axis * half.x + Vec2::new(axis.y, axis.x) * half.y + self.falloff + MAX_CLEARANCE;
        [self.centre.xz() - reach, self.centre.xz() + reach]
    }

    /// Whether it may change anything in the rectangle from `low` to `high`.
    pub(super) fn touches(&self, low: Vec2, high: Vec2) -> bool {
        let [first, last] = self.bounds();
        last.cmpge(low).all() && first.cmple(high).all()
    }

    pub(super) fn numbers(&self) -> [f32; 8] {
        let Self { centre, axis, size, falloff } = *self;
        [centre.x, centre.y, centre.z, axis.x, axis.y, size.x, size.y, falloff]
    }
}

/// The rectangle of a pad, with no ground in it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Hole(pub Pad);

impl Hole {
    /// In metres. A narrower hole could fall between vertices.
    pub const MIN_SIZE: f32 = 2.5;
    pub const DEFAULT_SIZE: Vec2 = Vec2::splat(4.0);

    /// Every triangle at a missing vertex goes, which widens the hole by up to a metre.
    pub(super) fn removes(&self, vertex: Vec2) -> bool {
        self.0.distance(vertex) <= -0.5
    }
}
