//! A rigid body as a tick found it, with the forces that have been put on it since.

use glam::{Affine3A, Mat3, Vec3};

/// All in global space.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    pub pose: Affine3A,
    /// Of mass.
    pub centre: Vec3,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub inverse_mass: f32,
    pub inverse_inertia: Mat3,
    pub gravity: Vec3,
    pub force: Vec3,
    pub torque: Vec3,
}

impl Body {
    /// One that cannot turn.
    pub fn point(centre: Vec3, velocity: Vec3, mass: f32, gravity: Vec3) -> Self {
        let (pose, inverse_mass) = (Affine3A::from_translation(centre), mass.recip());
        Self { pose, centre, velocity, inverse_mass, inverse_inertia: Mat3::ZERO, gravity, ..Self::default() }
    }

    pub fn push(&mut self, force: Vec3, point: Vec3) {
        self.force += force;
        self.torque += (point - self.centre).cross(force);
    }

    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(point - self.centre)
    }

    /// What that will be after this tick, if nothing else acts.
    pub fn coming_velocity_at(&self, point: Vec3, delta: f32) -> Vec3 {
        let turning = (self.inverse_inertia * self.torque).cross(point - self.centre);
        self.velocity_at(point) + (self.gravity + self.force * self.inverse_mass + turning) * delta
    }

    /// From an impulse at a point to that point's change of velocity.
    pub fn mobility_at(&self, point: Vec3) -> Mat3 {
        let arm = point - self.centre;
        let [x, y, z] = Vec3::AXES
            .map(|axis| axis * self.inverse_mass + (self.inverse_inertia * arm.cross(axis)).cross(arm));
        Mat3::from_cols(x, y, z)
    }
}

/// The force of a damped spring, along one axis or round one. `pull` is its stiffness times its displacement, and `load` is
/// the other forces that are known. Where one step would overshoot, it gives what just stops the motion.
pub(super) fn spring(
    pull: f32,
    load: f32,
    [stiffness, damping]: [f32; 2],
    speed: f32,
    inverse_mass: f32,
    delta: f32,
) -> f32 {
    let resistance = damping + stiffness * delta;
    (pull + load - resistance * speed) / (resistance * delta * inverse_mass).max(1.0) - load
}

/// A character's weight on a dynamic rigid body. It has momentum of its own, so it lands heavily and never presses
/// faster than it falls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rider {
    pub rise_speed: f32,
}

impl Rider {
    pub fn press(&mut self, platform: &mut Body, point: Vec3, mass: f32, gravity: f32, delta: f32) {
        self.rise_speed -= gravity * delta;
        let closing = platform.velocity_at(point).y - self.rise_speed;
        let impulse = closing.max(0.0) / (mass.recip() + platform.mobility_at(point).y_axis.y);
        self.rise_speed += impulse / mass;
        platform.push(Vec3::NEG_Y * impulse / delta, point);
    }
}
