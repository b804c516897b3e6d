//! Puts a body somewhere with no journey.

use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{CharacterBody3D, PhysicsServer3D};
use godot::prelude::*;

use super::convert::{ToCore, alive};
use super::runtime;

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

/// Puts any node at a global position at once, with nothing drawn in between. One of Loam's characters also loses its motion.
pub fn put_at(mut node: Gd<Node3D>, position: Vector3) {
    let entity = node.instance_id().to_core();
    let is_character = runtime::simulation(|sim| {
        sim.entities.characters.get_mut(entity).map(|it| it.forget_motion()).is_some()
    });
    let mut character = node.clone().try_cast::<CharacterBody3D>().ok().filter(|_| is_character);
    character.iter_mut().for_each(|character| character.set_velocity(Vector3::ZERO));
    if !node.is_inside_tree() {
        node.set_position(position);
    } else if let Some(character) = character {
        teleport(character, |node| node.set_global_position(position));
    } else {
        node.set_global_position(position);
        alive(&node).iter_mut().for_each(|node| node.reset_physics_interpolation());
    }
}
