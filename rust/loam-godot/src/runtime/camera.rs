//! Finds the camera that streamed content follows.

use glam::Vec3;
use godot::classes::{Camera3D, EditorInterface, Engine};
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
