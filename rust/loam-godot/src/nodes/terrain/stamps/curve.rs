//! The curve of a `Path3D`, as points in the world.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use godot::classes::Path3D;
use godot::prelude::*;
use loam_core::terrain::{LINE_STEP, MAX_LINE_LENGTH};

use super::note_edit;
use crate::support::Subscription;
use crate::support::convert::ToCore;

pub(in crate::nodes::terrain) struct Line<S> {
    pub points: Vec<Vec3>,
    pub settings: S,
    transform: Transform3D,
}

pub(in crate::nodes::terrain) struct CurveCache<S> {
    /// Forgotten when the curve changes.
    line: Rc<RefCell<Option<Arc<Line<S>>>>>,
    curve_changed: Option<Subscription>,
}

impl<S> Default for CurveCache<S> {
    fn default() -> Self {
        Self { line: Rc::default(), curve_changed: None }
    }
}

impl<S: Copy + PartialEq + 'static> CurveCache<S> {
    /// For a node that enters a world.
    pub fn watch(&mut self, node: Gd<Path3D>) {
        let line = self.line.clone();
        line.take();
        self.curve_changed = Some(Subscription::new(&node.clone(), "curve_changed", move |_| {
            line.take();
            note_edit();
            node.clone().update_configuration_warnings();
        }));
    }

    /// It stays the same `Arc` until the curve, the transform or the settings change.
    pub fn line(&self, node: &Path3D, settings: S) -> Option<Arc<Line<S>>> {
        let transform = Some(node.get_global_transform()).filter(Transform3D::is_finite)?;
        let known = self.line.take().filter(|line| (line.transform, line.settings) == (transform, settings));
        let line = known
            .unwrap_or_else(|| Arc::new(Line { points: points_of(node, transform), settings, transform }));
        self.line.replace(Some(line.clone()));
        Some(line)
    }
}

fn points_of(node: &Path3D, transform: Transform3D) -> Vec<Vec3> {
    let Some(curve) = node.get_curve().filter(|curve| curve.get_baked_length() > 0.0) else {
        return Vec::new();
    };
    let length = curve.get_baked_length();
    let stretch = transform.basis.get_scale().to_core().abs().max_element();
    let steps = ((length * stretch).min(MAX_LINE_LENGTH) / LINE_STEP).ceil().max(1.0);
    let point = |step: u32| {
        (transform * curve.sample_baked_ex().offset(length * step as f32 / steps).done()).to_core()
    };
    (0..=steps as u32).map(point).collect()
}

/// For a configuration warning.
pub(in crate::nodes::terrain) fn has_fewer_points(node: &Path3D, than: i32) -> bool {
    node.get_curve().is_none_or(|curve| curve.get_point_count() < than)
}
