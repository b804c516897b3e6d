use godot::classes::notify::Node3DNotification;
use godot::classes::{Area3D, IArea3D};
use godot::prelude::*;

use crate::support::NodeList;
use crate::support::convert::ToCore;
use crate::support::report::warnings;
use crate::support::scene::forget_area;

/// A ladder, or any other surface that a `LoamCharacter3D` can climb.
///
/// Give it a `CollisionShape3D` that covers the ladder up to the floor at its top, and point its -Z at the wall. A character on a
/// layer of its `collision_mask` climbs up by moving towards the wall, climbs down by moving away, and lets go with `jump()`.
#[derive(GodotClass)]
#[class(init, tool, base = Area3D)]
pub struct LoamLadder3D {
    base: Base<Area3D>,
}

#[godot_api]
impl IArea3D for LoamLadder3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        NodeList::follow(what, || self.to_gd());
        if what == Node3DNotification::EXIT_WORLD {
            forget_area(self.base().instance_id().to_core());
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_flat = self.base().is_inside_tree()
            && self.base().get_global_basis().col_c().normalized_or_zero().y.abs() > 0.99;
        warnings([(
            is_flat,
            "Its -Z points up or down, so nothing can climb it. Turn its -Z towards the wall.",
        )])
    }
}
