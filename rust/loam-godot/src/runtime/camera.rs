//! Finds the camera that streamed content follows.

use godot::classes::{Camera3D, EditorInterface, Engine};
use godot::prelude::*;

/// The camera of the node's viewport; in the editor, that of the first 3D view.
pub fn camera_for(node: &Node3D) -> Option<Gd<Camera3D>> {
    let camera = if Engine::singleton().is_editor_hint() {
        EditorInterface::singleton().get_editor_viewport_3d()?.get_camera_3d()
    } else {
        node.get_viewport()?.get_camera_3d()
    };
    camera.filter(|camera| camera.is_inside_tree() && camera.get_global_position().is_finite())
}
