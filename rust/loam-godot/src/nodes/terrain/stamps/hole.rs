use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::terrain::Hole;

use super::{MAX_METRES, follow, lacks_terrain, note_edit, rectangle};
use crate::support::convert::ToEngine;
use crate::support::report::{assign, warnings};

/// Cuts a rectangular hole in the terrain, including its collision, grass and scatter, for a stair or a shaft.
///
/// The edge follows the terrain's one-metre triangles, so cover it with a rim a metre wide. The node can be anywhere in
/// the terrain's world, and rotates and scales with its parents.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamTerrainHole3D {
    /// The hole's width along X and depth along Z, in metres.
    #[export]
    #[var(set, hint = RANGE, hint_string = "2.5,64,0.1,or_greater,suffix:m")]
    #[init(val = Hole::DEFAULT_SIZE.to_engine())]
    size: Vector2,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamTerrainHole3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        follow(what, || self.to_gd());
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([lacks_terrain(&self.base())])
    }
}

#[godot_api]
impl LoamTerrainHole3D {
    #[func]
    fn set_size(&mut self, size: Vector2) {
        assign("LoamTerrainHole3D.size.x", &mut self.size.x, size.x, Hole::MIN_SIZE..=MAX_METRES);
        assign("LoamTerrainHole3D.size.y", &mut self.size.y, size.y, Hole::MIN_SIZE..=MAX_METRES);
        note_edit();
    }
}

impl LoamTerrainHole3D {
    pub(super) fn to_hole(&self) -> Option<Hole> {
        rectangle(&self.base(), self.size, 0.0).map(Hole)
    }
}
