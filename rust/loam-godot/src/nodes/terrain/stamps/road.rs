use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{IPath3D, Path3D};
use godot::prelude::*;
use loam_core::terrain::{Road, RoadSettings};

use super::{follow, lacks_terrain, note_edit};
use crate::support::Subscription;
use crate::support::convert::ToCore;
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

    /// Forgotten when the curve changes.
    line: Rc<RefCell<Option<Arc<Line>>>>,
    curve_changed: Option<Subscription>,
    base: Base<Path3D>,
}

/// The curve in the world.
pub(super) struct Line {
    pub points: Vec<Vec3>,
    pub settings: RoadSettings,
    transform: Transform3D,
}

#[godot_api]
impl IPath3D for LoamTerrainRoad3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if follow(what, || self.to_gd()).is_some() {
            let (line, node) = (self.line.clone(), self.to_gd());
            self.curve_changed = Some(Subscription::new(&self.to_gd(), "curve_changed", move |_| {
                line.take();
                note_edit();
                node.clone().update_configuration_warnings();
            }));
        } else if what == Node3DNotification::EXIT_WORLD {
            self.curve_changed = None;
            self.line.take();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_short = self.base().get_curve().is_none_or(|curve| curve.get_point_count() < 2);
        warnings([
            lacks_terrain(&self.base()),
            (is_short, "Give the curve two points or more for the road to follow."),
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
    /// It stays the same `Arc` until the road changes.
    pub(super) fn line(&self) -> Option<Arc<Line>> {
        let transform = Some(self.base().get_global_transform()).filter(Transform3D::is_finite)?;
        let settings =
            RoadSettings { width: self.width, falloff: self.falloff, follow_ground: self.follow_ground };
        let known = self.line.take().filter(|line| (line.transform, line.settings) == (transform, settings));
        let line =
            known.unwrap_or_else(|| Arc::new(Line { points: self.points(transform), settings, transform }));
        self.line.replace(Some(line.clone()));
        Some(line)
    }

    fn points(&self, transform: Transform3D) -> Vec<Vec3> {
        let Some(curve) = self.base().get_curve().filter(|curve| curve.get_baked_length() > 0.0) else {
            return Vec::new();
        };
        let length = curve.get_baked_length();
        let stretch = transform.basis.get_scale().to_core().abs().max_element();
        let steps = ((length * stretch).min(Road::MAX_LENGTH) / Road::STEP).ceil().max(1.0);
        let point = |step: u32| {
            (transform * curve.sample_baked_ex().offset(length * step as f32 / steps).done()).to_core()
        };
        (0..=steps as u32).map(point).collect()
    }
}
