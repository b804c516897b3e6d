use godot::classes::notify::Node3DNotification;
use godot::classes::{Area3D, IArea3D};
use godot::prelude::*;
use loam_core::navigation::Tuning;

use crate::support::NodeList;
use crate::support::convert::ToCore;
use crate::support::report::assign;
use crate::support::scene::forget_area;

/// An area that pathfinding avoids, prefers or keeps out of, such as mud, a pavement or a flower bed.
///
/// Give it a `CollisionShape3D` that covers the ground. It counts for the characters and crowds on a layer of its
/// `collision_mask`. It blocks nothing, and changes nobody's speed.
#[derive(GodotClass)]
#[class(init, tool, base = Area3D)]
pub struct LoamPathArea3D {
    /// What a metre in the area costs a route, where a metre of plain ground costs 1. At 10, a walker goes up to 10 m round to
    /// save 1 m in it. Below 1 it draws walkers in. Set it to `INF` to keep all routes out.
    #[export(range = (0.1, 100.0, 0.1, or_greater))]
    #[var(set)]
    #[init(val = 10.0)]
    pub cost: f32,
    base: Base<Area3D>,
}

#[godot_api]
impl IArea3D for LoamPathArea3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        NodeList::follow(what, || self.to_gd());
        if what == Node3DNotification::EXIT_WORLD {
            forget_area(self.base().instance_id().to_core());
        }
    }
}

#[godot_api]
impl LoamPathArea3D {
    #[func]
    fn set_cost(&mut self, cost: f32) {
        assign("LoamPathArea3D.cost", &mut self.cost, cost, Tuning::COSTS);
    }
}
