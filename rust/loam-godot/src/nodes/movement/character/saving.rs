//! What a save holds of a character with no set-up: the order that `steer()` gave it, or its `desired_velocity`.

use godot::prelude::*;
use loam_core::navigation::{SavedOrder, SavedSteering, SteeringState};
use loam_core::save::Part;

use super::LoamCharacter3D;
use crate::persistence;
use crate::support::convert::{ToCore, ToEngine, node_of};

impl LoamCharacter3D {
    pub fn save(&self) -> Part {
        // While a mind has the body, the order waits at its start.
        let mut waiting = SteeringState::default();
        waiting.give(self.order.clone());
        let steering = if self.command.is_some() { &waiting } else { &self.actor.agent.steering };
        let order = steering.save(|key| persistence::path_between(&self.to_gd().upcast(), &node_of(key)?));
        let walk = || SavedSteering::walking(self.desired_velocity.to_core());
        Part::Steering(order.or_else(walk))
    }

    pub fn restore(&mut self, saved: Option<&SavedSteering>) {
        let (node, steering) = (self.to_gd().upcast(), &mut self.actor.agent.steering);
        steering.restore(saved, |path| Some(persistence::follow(&node, path)?.instance_id().to_core()));
        self.order = steering.order().clone();
        match saved.map(|it| &it.order) {
            Some(SavedOrder::Walk(velocity)) => self.desired_velocity = velocity.get().to_engine(),
            None => self.desired_velocity = Vector3::ZERO,
            Some(_) => {}
        }
        self.set_command(self.command);
    }
}
