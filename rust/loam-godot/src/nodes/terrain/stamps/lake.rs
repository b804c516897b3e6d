use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::terrain::Lake;

use super::{MAX_METRES, follow, lacks_terrain, note_edit, rectangle};
use crate::support::convert::ToEngine;
use crate::support::report::{assign, setters, warnings};

/// Makes a lake on the terrain, with its surface at this node's height. It digs the bed, and raises a bank where the
/// ground is too low to hold the water.
///
/// The node can be anywhere in the terrain's world, and rotates and scales with its parents.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamTerrainLake3D {
    /// The width along X and the length along Z of the oval that the lake lies in, in metres.
    #[export]
    #[var(set, hint = RANGE, hint_string = "1,512,0.1,or_greater,suffix:m")]
    #[init(val = Lake::default().area.size.to_engine())]
    size: Vector2,
    /// The depth in the middle, in metres. With 0 the ground is left alone, and the water fills whatever is lower within
    /// the oval, such as a basin that you have sculpted.
    #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Lake::default().depth)]
    depth: f32,
    /// The distance beyond the bank over which the ground blends back to its natural height, in metres.
    #[export(range = (0.0, 128.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Lake::default().area.falloff)]
    falloff: f32,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamTerrainLake3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        follow(what, || self.to_gd());
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([lacks_terrain(&self.base())])
    }
}

setters! {
    LoamTerrainLake3D,
    set_depth(depth: f32, 0.0..=Lake::MAX_DEPTH),
    set_falloff(falloff: f32, 0.0..=MAX_METRES);

    #[func]
    fn set_size(&mut self, size: Vector2) {
        assign("LoamTerrainLake3D.size.x", &mut self.size.x, size.x, 1.0..=MAX_METRES);
        assign("LoamTerrainLake3D.size.y", &mut self.size.y, size.y, 1.0..=MAX_METRES);
        self.changed();
    }
}

impl LoamTerrainLake3D {
    fn changed(&mut self) {
        note_edit();
    }

    pub(super) fn to_lake(&self) -> Option<Lake> {
        Some(Lake { area: rectangle(&self.base(), self.size, self.falloff)?, depth: self.depth })
    }
}
