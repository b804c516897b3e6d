use std::sync::Arc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{IPath3D, Path3D};
use godot::prelude::*;
use loam_core::terrain::{River, RiverSettings, Road};

use super::curve::{CurveCache, Line, has_fewer_points};
use super::{follow, lacks_terrain, note_edit};
use crate::support::report::{setters, warnings};

/// Digs a river into the terrain along a curve. Its current carries floating bodies and swimmers.
///
/// Edit the curve as for any `Path3D`. The node can be anywhere in the terrain's world.
#[derive(GodotClass)]
#[class(init, tool, base = Path3D)]
pub struct LoamTerrainRiver3D {
    /// The width of the water, in metres.
    #[export(range = (1.0, 100.0, 0.1, suffix = "m"))]
    #[var(set)]
    #[init(val = RiverSettings::default().width)]
    width: f32,
    /// The depth in the middle, in metres.
    #[export(range = (0.1, 20.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = RiverSettings::default().depth)]
    depth: f32,
    /// The distance beyond each bank over which the ground blends back to its natural height, in metres.
    #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
    #[var(set)]
    #[init(val = RiverSettings::default().falloff)]
    falloff: f32,
    /// The speed of the current in the middle, in metres per second.
    #[export(range = (0.0, 20.0, 0.1, suffix = "m/s"))]
    #[var(set)]
    #[init(val = RiverSettings::default().speed)]
    speed: f32,
    /// If true, the river runs down from the end where the ground is higher, and cuts through any rise. If false, the
    /// curve's heights are the water's surface, and it flows from the first point to the last.
    #[export]
    #[var(set)]
    #[init(val = RiverSettings::default().follow_ground)]
    follow_ground: bool,

    curve: CurveCache<RiverSettings>,
    base: Base<Path3D>,
}

#[godot_api]
impl IPath3D for LoamTerrainRiver3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if follow(what, || self.to_gd()).is_some() {
            let node = self.to_gd().upcast();
            self.curve.watch(node);
        } else if what == Node3DNotification::EXIT_WORLD {
            self.curve = CurveCache::default();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([
            lacks_terrain(&self.base()),
            (has_fewer_points(&self.base(), 2), "Give the curve two points or more for the river to follow."),
        ])
    }
}

setters! {
    LoamTerrainRiver3D,
    set_width(width: f32, 1.0..=Road::MAX_WIDTH),
    set_depth(depth: f32, 0.1..=Road::MAX_WIDTH),
    set_falloff(falloff: f32, 0.0..=Road::MAX_WIDTH),
    set_speed(speed: f32, 0.0..=River::MAX_SPEED),
    set_follow_ground(follow_ground: bool);
}

impl LoamTerrainRiver3D {
    fn changed(&mut self) {
        note_edit();
    }

    pub(super) fn line(&self) -> Option<Arc<Line<RiverSettings>>> {
        let Self { width, depth, falloff, speed, follow_ground, .. } = *self;
        self.curve.line(&self.base(), RiverSettings { width, depth, falloff, speed, follow_ground })
    }
}
