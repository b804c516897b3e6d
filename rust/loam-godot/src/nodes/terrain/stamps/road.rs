use std::sync::Arc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{IPath3D, Path3D};
use godot::prelude::*;
use loam_core::terrain::{Road, RoadSettings};

use super::curve::{CurveCache, Line, has_fewer_points};
use super::{follow, lacks_terrain, note_edit};
use crate::support::report::{assign, warnings};

/// Lays a road on the terrain along a curve, and clears its grass and scatter.
///
/// Edit the curve as for any `Path3D`. The node can be anywhere in the terrain's world.
#[derive(GodotClass)]
#[class(init, tool, base = Path3D)]
pub struct LoamTerrainRoad3D {
    /// The road's width, in metres.
    #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
    #[var(set)]
    #[init(val = RoadSettings::default().width)]
    width: f32,
    /// The distance beyond each edge over which the ground blends back to its natural height, in metres.
    #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
    #[var(set)]
    #[init(val = RoadSettings::default().falloff)]
    falloff: f32,
    /// If true, the road follows a smoothed version of the ground, and stops at water. If false, it uses the curve's
    /// own heights, and cuts or raises the ground to match.
    #[export]
    #[var(set)]
    #[init(val = RoadSettings::default().follow_ground)]
    follow_ground: bool,

    curve: CurveCache<RoadSettings>,
    base: Base<Path3D>,
}

#[godot_api]
impl IPath3D for LoamTerrainRoad3D {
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
            (has_fewer_points(&self.base(), 2), "Give the curve two points or more for the road to follow."),
        ])
    }
}

#[godot_api]
impl LoamTerrainRoad3D {
    #[func]
    fn set_follow_ground(&mut self, follow_ground: bool) {
        self.follow_ground = follow_ground;
        note_edit();
    }

    #[func]
    fn set_width(&mut self, metres: f32) {
        assign("LoamTerrainRoad3D.width", &mut self.width, metres, 0.0..=Road::MAX_WIDTH);
        note_edit();
    }

    #[func]
    fn set_falloff(&mut self, metres: f32) {
        assign("LoamTerrainRoad3D.falloff", &mut self.falloff, metres, 0.0..=Road::MAX_WIDTH);
        note_edit();
    }
}

impl LoamTerrainRoad3D {
    pub(super) fn line(&self) -> Option<Arc<Line<RoadSettings>>> {
        let Self { width, falloff, follow_ground, .. } = *self;
        self.curve.line(&self.base(), RoadSettings { width, falloff, follow_ground })
    }
}
