//! Puts a kinematic body somewhere with no journey.

use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{CharacterBody3D, PhysicsServer3D};
use godot::prelude::*;

/// `place` sets the node's transform. Godot would move the body there over the next step, flinging whatever it touches, and
/// setting off the areas at the place that it has left.
pub fn teleport(mut node: Gd<CharacterBody3D>, place: impl FnOnce(&mut Gd<CharacterBody3D>)) {
    let (mut server, body) = (PhysicsServer3D::singleton(), node.get_rid());
    let mode = server.body_get_mode(body);
    server.body_set_mode(body, BodyMode::STATIC);
    place(&mut node);
    server.body_set_state(body, BodyState::TRANSFORM, &node.get_global_transform().to_variant());
    server.body_set_mode(body, mode);
    node.reset_physics_interpolation();
}
