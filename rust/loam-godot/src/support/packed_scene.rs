//! Makes the nodes of a user's scene.

use godot::prelude::*;

/// Godot prints an error of its own for an empty scene, unless it is asked first.
pub fn instantiate(scene: &Gd<PackedScene>) -> Result<Gd<Node>, &'static str> {
    scene.can_instantiate().then(|| scene.instantiate()).flatten().ok_or("the scene cannot be instantiated")
}
