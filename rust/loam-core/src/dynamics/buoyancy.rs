//! Archimedes' principle, with drag.

use glam::{Mat3, Vec3};

use super::body::{Body, spring};
use crate::collision::{Displacement, Hull};

/// What resists motion, for each kilogram of liquid: that displaced, a second; and that under the waterline's area, in metres a second.
const VISCOUS_DRAG: f32 = 1.5;
const WAVE_DRAG: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Liquid {
    /// In kilograms a cubic metre.
    pub density: f32,
    /// Scales all drag.
    pub drag: f32,
    /// Scales the help that a blocky body gets to float flat.
    pub righting: f32,
    /// In metres a second.
    pub current: Vec3,
}

impl Default for Liquid {
    fn default() -> Self {
        Self { density: 1000.0, drag: 1.0, righting: 1.0, current: Vec3::ZERO }
    }
}

impl Liquid {
    /// Adds its forces to a body, and gives what that displaces under the height `surface`.
    pub fn float(
        &self,
        body: &mut Body,
        hull: &Hull,
        surface: f32,
        gravity: f32,
        delta: f32,
    ) -> Option<Displacement> {
        let wet = hull.under(body.pose, surface)?;
        let (lift, stiffness) = (self.density * gravity * wet.volume, self.density * gravity * wet.waterline);
        let resistance = |speed: f32| {
            self.density * self.drag * (VISCOUS_DRAG * wet.volume + 0.5 * wet.volume.cbrt().powi(2) * speed)
        };
        let velocity = body.velocity - self.current;
        let (drag, bobbing) =
            (resistance(velocity.length()), self.density * self.drag * WAVE_DRAG * wet.waterline);
        let load = body.gravity / body.inverse_mass + body.force;
        body.force += Vec3::from_array([0, 1, 2].map(|axis| {
            let (pull, tuning) =
                if axis == 1 { (lift, [stiffness, drag + bobbing]) } else { (0.0, [0.0, drag]) };
            spring(pull, load[axis], tuning, velocity[axis], body.inverse_mass, delta)
        }));

        let axes =
            Mat3::from(body.pose.matrix3).to_cols_array_2d().map(|axis| Vec3::from(axis).normalize_or_zero());
        let half = hull.half_size();
        let lever =
            if hull.is_blocky() && wet.waterline > 0.0 { self.righting * half.min_element() } else { 0.0 };
        let righting =
            (wet.centre - body.centre).cross(Vec3::Y * lift) + to_lie_flat(axes, half) * lift * lever;
        let load = body.torque;
        for (index, axis) in axes.into_iter().enumerate() {
            let (gyration, spin) =
                ((half.length_squared() - half[index] * half[index]) / 3.0, body.spin.dot(axis));
            let arm = (wet.centre - body.centre).length() + lever;
            let tuning = [
                stiffness * gyration + lift * arm,
                (resistance(spin.abs() * gyration.sqrt()) + bobbing) * gyration,
            ];
            let inverse = axis.dot(body.inverse_inertia * axis);
            body.torque += axis * spring(righting.dot(axis), load.dot(axis), tuning, spin, inverse, delta);
        }
        Some(wet)
    }
}

/// A real cube floats corner up, and nobody can stand on it. This turns a body that is nearly on one of its broadest faces
/// the rest of the way, and leaves any other alone.
fn to_lie_flat(axes: [Vec3; 3], half: Vec3) -> Vec3 {
    let upright = Vec3::from_array(axes.map(|axis| axis.y.abs())).max_position();
    let up = axes[upright] * axes[upright].y.signum();
    let is_broad = half[upright] <= 1.25 * half.min_element();
    if is_broad { up.cross(Vec3::Y) * up.y } else { Vec3::ZERO }
}
