use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Blast {
    /// In metres. Nothing is felt beyond it.
    pub radius: f32,
    /// At the centre, in newton seconds.
    pub impulse: f32,
    /// At the centre, in metres a second. It keeps light things in the level.
    pub max_speed: f32,
}

impl Default for Blast {
    fn default() -> Self {
        Self { radius: 5.0, impulse: 1000.0, max_speed: 15.0 }
    }
}

impl Blast {
    /// From 1 at the centre to 0 at the radius.
    pub fn falloff(&self, distance: f32) -> f32 {
        (1.0 - distance / self.radius).max(0.0)
    }

    /// What it adds to the velocity of something that lies this way from it, and feels this share of it. It speeds nothing up
    /// past `max_speed`, so many at once are no worse than one.
    pub fn throw(&self, way: Vec3, (mass, velocity): (f32, Vec3), share: f32) -> Vec3 {
        let kick = way.normalize_or(Vec3::Y) * (self.impulse / mass.max(1e-6)).min(self.max_speed) * share;
        (velocity + kick).clamp_length_max(self.max_speed.max(velocity.length())) - velocity
    }
}

/// The box round something that a blast may reach. Its pose has no scale.
#[derive(Clone, Copy, Debug)]
pub struct OrientedBox {
    pub pose: Affine3A,
    pub half: Vec3,
}

impl OrientedBox {
    pub fn upright(middle: Vec3, half: Vec3) -> Self {
        Self { pose: Affine3A::from_translation(middle), half }
    }

    pub fn middle(&self) -> Vec3 {
        self.pose.translation.into()
    }

    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.pose.transform_point3(self.pose.inverse().transform_point3(point).clamp(-self.half, self.half))
    }

    /// Where cover is tested: along its length, or at its middle if it is small.
    pub fn spots(&self) -> impl ExactSizeIterator<Item = Vec3> {
        let axis = (self.half * Vec3::new(1.0, 1.01, 1.0)).max_position();
        let (reach, middle) =
            (self.pose.transform_vector3(Vec3::AXES[axis] * self.half * 0.7), self.middle());
        let count = if self.half[axis] > 0.2 { 3 } else { 1 };
        [middle, middle + reach, middle - reach].into_iter().take(count)
    }
}
