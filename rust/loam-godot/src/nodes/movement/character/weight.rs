//! A character as something with mass, which presses on a rigid body and is pulled by a rope.

use glam::Vec3;
use godot::classes::RigidBody3D;
use loam_core::dynamics::Body;
use loam_core::navigation::Actor;

use super::LoamCharacter3D;
use crate::nodes::dynamics::Bodies;
use crate::support::convert::node_of;

impl LoamCharacter3D {
    pub fn mass(&self) -> f32 {
        self.mass
    }

    pub fn reread_exceptions(&mut self) {
        self.actor.outcome.touched = true;
    }

    /// After its move. Says whether it stands on a rigid body.
    pub(super) fn find_footing(&mut self) -> bool {
        let body = &self.actor.agent.body;
        let is_riding = self.world.as_ref().is_some_and(|world| body.footing(&world.physics()).is_some());
        if !is_riding {
            self.rider.rise_speed = body.momentum()[0].y;
        }
        is_riding
    }

    pub fn press(&mut self, bodies: &mut Bodies, delta: f32) -> Option<()> {
        let (platform, point) = self.actor.agent.body.footing(&self.world.as_ref()?.physics())?;
        let platform = bodies.get(&node_of::<RigidBody3D>(platform)?)?;
        self.rider.press(platform, point, self.mass, self.actor.params.body.gravity, delta);
        Some(())
    }

    /// In real time. `None` while it is stopped, or has no mass.
    pub fn as_load(&self, point: Vec3, delta: f32) -> Option<Body> {
        let Actor { params, agent, .. } = &self.actor;
        let velocity =
            agent.body.free_velocity(&params.body, self.intent(), delta * params.rate) * params.rate;
        let gravity =
            Vec3::NEG_Y * params.body.gravity * params.rate * params.rate * f32::from(!params.body.floating);
        (params.rate > 0.0 && self.mass > 0.0).then(|| Body::point(point, velocity, self.mass, gravity))
    }

    pub fn tug(&mut self, force: Vec3, delta: f32) {
        let (intent, Actor { params, agent, .. }) = (self.intent(), &mut self.actor);
        agent.body.tug(&params.body, intent, force * delta / (self.mass * params.rate), delta * params.rate);
    }

    fn intent(&self) -> Vec3 {
        let Actor { params, agent, .. } = &self.actor;
        if params.tuning.is_some() { agent.steering.wish() } else { agent.steering.free_velocity }
    }
}
