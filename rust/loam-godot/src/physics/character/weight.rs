//! A character as something with mass, which presses on a rigid body and is pulled by a rope.

use glam::Vec3;
use godot::classes::RigidBody3D;
use loam_core::dynamics::Body;
use loam_core::sim::Actor;

use super::LoamCharacter3D;
use crate::convert::node_of;
use crate::dynamics::Bodies;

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
        let (deck, point) = self.actor.agent.body.footing(&self.world.as_ref()?.physics())?;
        let deck = bodies.get(&node_of::<RigidBody3D>(deck)?)?;
        self.rider.press(deck, point, self.mass, self.actor.kit.body.gravity, delta);
        Some(())
    }

    /// In real time. `None` while it is stopped, or has no mass.
    pub fn as_load(&self, point: Vec3, delta: f32) -> Option<Body> {
        let Actor { kit, agent, .. } = &self.actor;
        let velocity = agent.body.free_velocity(&kit.body, self.intent(), delta * kit.rate) * kit.rate;
        let gravity = Vec3::NEG_Y * kit.body.gravity * kit.rate * kit.rate * f32::from(!kit.body.floating);
        (kit.rate > 0.0 && self.mass > 0.0).then(|| Body::point(point, velocity, self.mass, gravity))
    }

    pub fn tug(&mut self, force: Vec3, delta: f32) {
        let (intent, Actor { kit, agent, .. }) = (self.intent(), &mut self.actor);
        agent.body.tug(&kit.body, intent, force * delta / (self.mass * kit.rate), delta * kit.rate);
    }

    fn intent(&self) -> Vec3 {
        let Actor { kit, agent, .. } = &self.actor;
        if kit.tuning.is_some() { agent.pilot.wish() } else { agent.pilot.free_velocity }
    }
}
