//! Finds the camera that streamed content follows.

use glam::Vec3;
use godot::builtin::ProjectionPlane::{BOTTOM, FAR, LEFT, NEAR, RIGHT, TOP};
use godot::classes::{Camera3D, EditorInterface, Engine, XrServer};
use godot::prelude::*;

use crate::convert::ToCore;

/// The camera of the node's viewport; in the editor, that of the first 3D view.
pub fn camera_for(node: &Node3D) -> Option<Gd<Camera3D>> {
    let camera = if Engine::singleton().is_editor_hint() {
        EditorInterface::singleton().get_editor_viewport_3d()?.get_camera_3d()
    } else {
        node.get_viewport()?.get_camera_3d()
    };
    camera.filter(|camera| camera.is_inside_tree() && camera.get_global_position().is_finite())
}

/// Where that camera is, or the origin if there is none.
pub fn viewer_for(node: &Node3D) -> Vec3 {
    camera_for(node).map_or(Vec3::ZERO, |camera| camera.get_global_position().to_core())
}

/// The six planes round what a camera shows, facing out. In a headset Godot's own are those of the left eye alone.
pub fn frustum_of(camera: &Camera3D) -> [Plane; 6] {
    let is_xr = camera.get_viewport().is_some_and(|viewport| viewport.is_using_xr());
    let Some(headset) = XrServer::singleton().get_primary_interface().filter(|_| is_xr) else {
        let planes = camera.get_frustum();
        return std::array::from_fn(|index| planes.get(index).unwrap_or(Plane::invalid()));
    };
    let aspect = headset.get_render_target_size().aspect().into();
    let (near, far) = (camera.get_near().into(), camera.get_far().into());
    let [left, right] = [0, headset.get_view_count().saturating_sub(1)]
        .map(|view| headset.get_projection_for_view(view, aspect, near, far));
    [(left, NEAR), (left, FAR), (left, LEFT), (left, TOP), (right, RIGHT), (left, BOTTOM)]
        .map(|(eye, side)| camera.get_camera_transform() * eye.get_projection_plane(side))
}
