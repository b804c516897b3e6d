//! Moves that Godot's own `move_and_slide()` makes for one of Loam's characters.

use godot::classes::{CharacterBody3D, Engine};
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::movement::{Contact, Contacts, SlideCollision, Surface};

use super::links::push;
use crate::support::convert::{ToCore, node_of};
use crate::support::runtime;

/// The seconds that a move made now stands for.
pub(super) fn frame_seconds(node: &Node) -> f32 {
    let is_tick = Engine::singleton().is_in_physics_frame();
    (if is_tick { node.get_physics_process_delta_time() } else { node.get_process_delta_time() }) as f32
}

/// Moves by the node's velocity for `delta` seconds, and returns whether it collided. Its events are left to be taken.
pub(super) fn move_and_slide(entity: EntityId, delta: f32) -> Option<bool> {
    let find = || node_of::<CharacterBody3D>(entity).filter(|node| node.is_inside_tree());
    let wanted = find()?.get_velocity();
    // Godot moves by the length of its own frame, which a step by hand need not have.
    let scale = Some(delta / frame_seconds(&*find()?)).filter(|it| it.is_normal())?;
    find()?.set_velocity(wanted * scale);
    let has_collided = find()?.move_and_slide();
    let mut node = find()?;
    let (velocity, origin) = (node.get_velocity() / scale, node.get_global_position().to_core());
    node.set_velocity(velocity);
    let (up, floor_cos) = (node.get_up_direction(), (node.get_floor_max_angle() + 0.01).cos());
    runtime::simulation(|sim| {
        let (character, mut contacts) = (sim.entities.characters.get_mut(entity)?, Contacts::default());
        for hit in
            (0..node.get_slide_collision_count()).filter_map(|index| node.clone().get_slide_collision(index))
        {
            let (owner, normal) = (hit.get_collider_id(), hit.get_normal().to_core());
            let direction = -normal.with_y(0.0).normalize_or_zero();
            if !character.actor.is_scripted {
                push(
                    SlideCollision { owner, direction, speed: wanted.to_core().dot(direction) },
                    character.push_force,
                    delta,
                );
            }
            let surface = match hit.get_normal().dot(up) {
                y if y >= floor_cos => Surface::Floor,
                y if -y >= floor_cos => Surface::Ceiling,
                _ => Surface::Wall,
            };
            contacts.add(Contact {
                owner,
                surface,
                position: hit.get_position().to_core(),
                normal,
                feet: origin + character.to_feet,
            });
        }
        character.report_host_move(
            origin,
            contacts,
            node.is_on_floor(),
            [wanted, velocity].map(|it| it.to_core()),
        );
        sim.report_milestones(entity);
        sim.show_character(entity)
    })?;
    Some(has_collided)
}
