//! A symmetric 3 by 3 matrix, which takes two thirds of the work of a full one.

use std::ops::{AddAssign, Mul, SubAssign};

use glam::{DMat3, DVec3, Vec3Swizzles};

#[derive(Clone, Copy)]
pub struct Block {
    diagonal: DVec3,
    /// yz, zx and xy.
    mixed: DVec3,
}

impl Block {
    pub fn uniform(value: f64) -> Self {
        Self { diagonal: DVec3::splat(value), mixed: DVec3::ZERO }
    }

    /// `along` in the direction `way`, and `across` in the other two.
    pub fn directed(way: DVec3, along: f64, across: f64) -> Self {
        let scaled = way * (along - across);
        Self { diagonal: scaled * way + across, mixed: scaled.yzx() * way.zxy() }
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        let Self { diagonal, mixed } = self;
        let cofactors = Self {
            diagonal: diagonal.yzx() * diagonal.zxy() - mixed * mixed,
            mixed: mixed.yzx() * mixed.zxy() - diagonal * mixed,
        };
        cofactors * self.columns()[0].dot(cofactors.columns()[0]).recip()
    }

    /// `outer * self * outer`
    #[inline(always)]
    pub fn between(self, outer: Self) -> Self {
        let [x, y, z] = outer.columns();
        let (u, v, w) = (self * x, self * y, self * z);
        Self {
            diagonal: DVec3::new(x.dot(u), y.dot(v), z.dot(w)),
            mixed: DVec3::new(y.dot(w), z.dot(u), x.dot(v)),
        }
    }

    #[inline(always)]
    fn columns(self) -> [DVec3; 3] {
        let Self { diagonal, mixed } = self;
        [
            DVec3::new(diagonal.x, mixed.z, mixed.y),
            DVec3::new(mixed.z, diagonal.y, mixed.x),
            DVec3::new(mixed.y, mixed.x, diagonal.z),
        ]
    }
}

impl From<DMat3> for Block {
    fn from(DMat3 { x_axis, y_axis, z_axis }: DMat3) -> Self {
        Self {
            diagonal: DVec3::new(x_axis.x, y_axis.y, z_axis.z),
            mixed: DVec3::new(y_axis.z, z_axis.x, x_axis.y)
                .midpoint(DVec3::new(z_axis.y, x_axis.z, y_axis.x)),
        }
    }
}

impl Mul<DVec3> for Block {
    type Output = DVec3;

    #[inline(always)]
    fn mul(self, vector: DVec3) -> DVec3 {
        let [x, y, z] = self.columns();
        x * vector.x + y * vector.y + z * vector.z
    }
}

impl Mul<f64> for Block {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { diagonal: self.diagonal * factor, mixed: self.mixed * factor }
    }
}

impl AddAssign for Block {
    fn add_assign(&mut self, other: Self) {
        self.diagonal += other.diagonal;
        self.mixed += other.mixed;
    }
}

impl SubAssign for Block {
    fn sub_assign(&mut self, other: Self) {
        self.diagonal -= other.diagonal;
        self.mixed -= other.mixed;
    }
}
