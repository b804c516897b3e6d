//! A stamp that levels a rectangle of ground and keeps grass off it.

use glam::{Vec2, Vec3, Vec3Swizzles};

#[derive(Clone, Copy, Debug, PartialEq)]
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
        let t = distance / self.falloff;
        self.centre.y + (height - self.centre.y) * (t * t * (3.0 - 2.0 * t))
    }

    /// Whether it may change anything in the rectangle from `low` to `high`.
    pub(super) fn touches(&self, low: Vec2, high: Vec2) -> bool {
        let (axis, half) = (self.axis.abs(), self.size / 2.0);
        // The extra metre covers rounding, and the cell across which grass thins out.
        let reach = axis * half.x + Vec2::new(axis.y, axis.x) * half.y + self.falloff + 1.0;
        (self.centre.xz() + reach).cmpge(low).all() && (self.centre.xz() - reach).cmple(high).all()
    }

    pub(super) fn bits(&self) -> [u32; 8] {
        let Self { centre, axis, size, falloff } = *self;
        [centre.x, centre.y, centre.z, axis.x, axis.y, size.x, size.y, falloff].map(f32::to_bits)
    }
}
