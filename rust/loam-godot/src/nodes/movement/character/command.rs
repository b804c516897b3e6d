//! What a mind needs of a character.

use glam::Vec3;
use godot::classes::PhysicsServer3D;
use godot::prelude::*;
use loam_core::gameplay::ai::{Goal, MoveCommand};

use super::LoamCharacter3D;
use crate::support::Live;

/// How the way to a move command's goal is going.
#[derive(Clone, Copy)]
pub struct Progress {
    pub has_arrived: bool,
    pub is_stranded: bool,
    pub route_left: Option<f32>,
}

impl LoamCharacter3D {
    /// With none, it goes back to what its script gave it.
    pub fn set_command(&mut self, command: Option<MoveCommand>) {
        self.command = command;
        self.actor.agent.steering.give(command.map_or_else(|| self.order.clone(), |command| command.order()));
    }

    /// `None` unless this is its move command's goal.
    pub fn progress(&self, goal: Goal) -> Option<Progress> {
        let steering = &self.actor.agent.steering;
        self.command.filter(|command| command.goal == goal).map(|_| Progress {
            has_arrived: steering.has_arrived(),
            is_stranded: steering.is_stranded(),
            route_left: steering.route_left(),
        })
    }

    /// How far from its middle others must keep, in metres.
    pub fn girth(&self) -> f32 {
        self.actor.params.radius()
    }

    /// From its origin. It is right before its first tick too.
    pub fn offset_to_feet(this: &mut Gd<Self>) -> Vec3 {
        let (live, mut this) = Live::bind_mut(this);
        if let Some(server) = this.seen.is_none().then(|| Live::new(&PhysicsServer3D::singleton())).flatten()
        {
            this.refresh_shape(&live, &server, live.get_global_transform().basis);
        }
        this.shape_cache.to_feet
    }
}
