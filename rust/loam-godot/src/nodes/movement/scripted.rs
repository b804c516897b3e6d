//! A move that a script asks for, which is made at once.

use super::engine_moves;
use crate::nodes::terrain;
use crate::support::{GodotScene, events};
use glam::Vec3;
use godot::classes::CharacterBody3D;
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::character::Control;
use loam_core::movement::MAX_SNAP;

use super::backend::Backend;
use crate::nodes::collision::collider_sync;
use crate::support::convert::{ToCore, ToEngine, node_of};
use crate::support::{ptrcall, runtime};

use super::links::{Links, show_new_characters, with};

/// Brings the collision worlds up to date for a script's move. Returns whether Godot is the default backend, and the move's seconds.
pub(super) fn begin_scripted(entity: EntityId) -> Option<(bool, f32)> {
    let (known, has_newcomers) = runtime::read(|links: &Links| (links.scripted, links.has_newcomers));
    if known.is_none() {
        let seconds =
            engine_moves::frame_seconds(&*node_of::<Node>(entity).filter(|it| it.is_inside_tree())?);
        runtime::with(|links: &mut Links| links.scripted = Some((Backend::is_godot_by_default(), seconds)));
        terrain::publish_land();
        show_new_characters();
    }
    collider_sync::for_scripted_move(known.is_none(), has_newcomers);
    known.or_else(|| runtime::read(|links: &Links| links.scripted))
}

/// Returns whether it collided. It may run any script.
pub(super) fn move_and_slide(entity: EntityId) -> Option<bool> {
    if !is_in_play(entity) {
        return Some(node_of::<CharacterBody3D>(entity)?.move_and_slide());
    }
    // Another machine moves it, or has had this tick's input from it already.
    let (is_predicted, is_refused) = runtime::simulation(|sim| {
        let character = sim.entities.characters.get(entity)?;
        let is_predicted = matches!(character.control, Control::Predicted { .. });
        Some((is_predicted, !character.is_own() || (is_predicted && character.has_slid())))
    })?;
    if is_refused {
        let velocity = runtime::simulation(|sim| sim.entities.characters.get_mut(entity)?.refuse_slide())?;
        ptrcall::move_character(entity, velocity.to_engine(), None, 0.0);
        return None;
    }
    let ((is_godot, delta), settings) =
        (begin_scripted(entity).filter(|it| it.1 > 0.0)?, ptrcall::poll_slide_settings(entity));
    let own = with(|links, sim| {
        let (link, character) = (links.all.get_mut(entity)?, sim.entities.characters.get_mut(entity)?);
        let velocity = link.read(entity, character)?.to_core();
        character.begin_slide();
        // With all its shapes switched off, a stock body passes through everything.
        if link.shape_cache.shapes.enabled().is_empty() && !link.node.get_shape_owners().is_empty() {
            character.actor.params.body.mask = 0;
        }
        let is_for_godot =
            character.uses_host_controller.unwrap_or(is_godot) || link.shape_cache.has_odd_shape;
        let settings = settings.filter(|_| (is_predicted || !is_for_godot) && velocity.is_finite())?;
        let (velocity, delta) =
            (character.note_slide(velocity), if is_predicted { settings.tick_seconds } else { delta });
        sim.move_and_slide(&GodotScene, entity, velocity, &settings, delta)?;
        let character = sim.entities.characters.get(entity)?;
        link.show_crouch(&character.actor);
        let origin = (character.travel != Vec3::ZERO).then(|| character.origin().to_engine());
        let has_collided = character.collisions().next().is_some();
        Some((character.scripted.velocity, origin, has_collided, sim.take_events()))
    });
    let Some((velocity, origin, has_collided, milestones)) = own else {
        let has_collided = engine_moves::move_and_slide(entity, delta);
        return events::run(|_, _| has_collided);
    };
    ptrcall::move_character(entity, velocity.to_engine(), origin, 0.0);
    events::dispatch(milestones);
    Some(has_collided)
}

/// False outside the tree, in the editor and on another thread.
fn is_in_play(entity: EntityId) -> bool {
    runtime::read(|links: &Links| links.all.get(entity).is_some_and(|it| it.is_in_play))
}

pub(super) fn apply_floor_snap(entity: EntityId) -> Option<()> {
    let mut node = node_of::<CharacterBody3D>(entity)?;
    if !is_in_play(entity)
        || runtime::simulation(|sim| {
            sim.entities.characters.get(entity).is_some_and(|it| it.was_moved_by_host)
        })
    {
        node.apply_floor_snap();
        return Some(());
    }
    begin_scripted(entity)?;
    let origin = with(|links, sim| {
        links.show(sim, entity)?;
        sim.snap_to_floor(entity, node.get_floor_snap_length().min(MAX_SNAP))?;
        sim.entities.characters.get(entity).map(|it| it.origin())
    })?;
    ptrcall::move_node(entity, Some(origin.to_engine()), 0.0);
    events::run(|_, _| Some(()))
}
