use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::terrain::Pad;

use super::{MAX_METRES, follow, lacks_terrain, note_edit, rectangle};
use crate::support::convert::ToEngine;
use crate::support::report::{assign, warnings};

/// Flattens a rectangle of terrain to this node's height and clears its grass and scatter, for building on.
///
/// The node can be anywhere in the terrain's world, and rotates and scales with its parents.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamTerrainPad3D {
    /// The flat area's width along X and depth along Z, in metres.
    #[export]
    #[var(set, hint = RANGE, hint_string = "0,256,0.1,or_greater,suffix:m")]
    #[init(val = Pad::default().size.to_engine())]
    size: Vector2,
    /// The distance beyond the edge over which the ground blends back to its natural height, in metres.
    #[export(range = (0.0, 128.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Pad::default().falloff)]
    falloff: f32,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamTerrainPad3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        follow(what, || self.to_gd());
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([lacks_terrain(&self.base())])
    }
}

#[godot_api]
impl LoamTerrainPad3D {
    #[func]
    fn set_size(&mut self, size: Vector2) {
        assign("LoamTerrainPad3D.size.x", &mut self.size.x, size.x, 0.0..=MAX_METRES);
        assign("LoamTerrainPad3D.size.y", &mut self.size.y, size.y, 0.0..=MAX_METRES);
        note_edit();
    }

    #[func]
    fn set_falloff(&mut self, metres: f32) {
        assign("LoamTerrainPad3D.falloff", &mut self.falloff, metres, 0.0..=MAX_METRES);
        note_edit();
    }
}

impl LoamTerrainPad3D {
    pub(super) fn to_pad(&self) -> Option<Pad> {
        rectangle(&self.base(), self.size, self.falloff)
    }
}
