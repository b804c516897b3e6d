//! What a mind needs of a character.

use glam::Vec3;
use godot::classes::PhysicsServer3D;
use godot::prelude::*;
use loam_core::ai::{Errand, Goal};

use super::LoamCharacter3D;
use crate::runtime::Live;

/// How the way to an errand's goal is going.
#[derive(Clone, Copy)]
pub struct Progress {
    pub has_arrived: bool,
    pub is_stranded: bool,
    pub route_left: Option<f32>,
}

impl LoamCharacter3D {
    /// With none, it goes back to what its script gave it.
    pub fn set_errand(&mut self, errand: Option<Errand>) {
        self.errand = errand;
        self.actor.agent.pilot.give(errand.map_or_else(|| self.order.clone(), |errand| errand.order()));
    }

    /// `None` unless this is its errand's goal.
    pub fn progress(&self, goal: Goal) -> Option<Progress> {
        let pilot = &self.actor.agent.pilot;
        self.errand.filter(|errand| errand.goal == goal).map(|_| Progress {
            has_arrived: pilot.has_arrived(),
            is_stranded: pilot.is_stranded(),
            route_left: pilot.route_left(),
        })
    }

    /// How far from its middle others must keep, in metres.
    pub fn girth(&self) -> f32 {
        self.actor.kit.radius()
    }

    /// From its origin. It is right before its first tick too.
    pub fn offset_to_feet(this: &mut Gd<Self>) -> Vec3 {
        let (live, mut this) = Live::bind_mut(this);
        if let Some(server) = this.seen.is_none().then(|| Live::new(&PhysicsServer3D::singleton())).flatten()
        {
            this.dress(&live, &server, live.get_global_transform().basis);
        }
        this.outfit.to_feet
    }
}
