//! What a save holds of a character with no set-up: the order that `steer()` gave it, or its `desired_velocity`.

use godot::prelude::*;
use loam_core::save::{Part, SavedOrder, SavedPilot};
use loam_core::steering::Pilot;

use super::LoamCharacter3D;
use crate::convert::{ToCore, ToEngine, node_of};
use crate::save;

impl LoamCharacter3D {
    pub fn save(&self) -> Part {
        // While a mind has the body, the order waits at its start.
        let mut waiting = Pilot::default();
        waiting.give(self.order.clone());
        let pilot = if self.errand.is_some() { &waiting } else { &self.actor.agent.pilot };
        let order = pilot.save(|key| save::path_between(&self.to_gd().upcast(), &node_of(key)?));
        let walk = || SavedPilot::walking(self.desired_velocity.to_core());
        Part::Steering(order.or_else(walk))
    }

    pub fn restore(&mut self, saved: Option<&SavedPilot>) {
        let (node, pilot) = (self.to_gd().upcast(), &mut self.actor.agent.pilot);
        pilot.restore(saved, |path| Some(save::follow(&node, path)?.instance_id().to_core()));
        self.order = pilot.order().clone();
        match saved.map(|it| &it.order) {
            Some(SavedOrder::Walk(velocity)) => self.desired_velocity = velocity.get().to_engine(),
            None => self.desired_velocity = Vector3::ZERO,
            Some(_) => {}
        }
        self.set_errand(self.errand);
    }
}
