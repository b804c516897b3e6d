//! Characters, the view of what they collide with, and the nodes' side of the movement stage.

mod backend;
mod character;
mod crouch;
mod debug_view;
mod drop_in;
mod engine_moves;
mod ladder;
mod links;
mod paths;
mod profile;
mod remote;
mod root_motion;
mod scripted;
mod shape_cache;
mod zones;

use godot::classes::Engine;
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::character::CharacterBody;

pub use self::backend::register_setting;
pub use self::character::LoamCharacter3D;
use self::debug_view::LoamDebugView3D;
use self::ladder::LoamLadder3D;
pub use self::links::{
    forget_scene, is_any_active, offset_to_feet, show_characters, show_new_characters, take_newcomers,
};
use self::profile::LoamMotionProfile;
use crate::nodes::collision::ActiveRegions;
use crate::nodes::navigation::LoamPathLink3D;
use crate::support::{NodeList, World, runtime};

/// Before the stage: reads the nodes, and adds the places where the collision worlds are needed.
pub fn read(tree: &Gd<SceneTree>, regions: &mut ActiveRegions, delta: f32) {
    if !Engine::singleton().is_editor_hint() {
        links::read_all(regions, delta);
        zones::publish(tree);
    }
    NodeList::<LoamDebugView3D>::all().for_each(|view| regions.extend(view.bind().centres()));
    for world in World::all() {
        let feet = |it: &CharacterBody| {
            (it.is_placed() && it.space() == Some(world.id())).then_some(it.actor.agent.body.feet)
        };
        world.set_characters(runtime::simulation(|sim| {
            sim.entities.characters.values().filter_map(feet).collect()
        }));
    }
}

/// After the stage: moves the nodes, which may run scripts.
pub fn write(delta: f32) {
    links::write_all(delta);
}

/// The characters that stand on rigid bodies.
pub fn find_riders() -> Vec<EntityId> {
    runtime::simulation(|sim| {
        let mut riders = Vec::new();
        for (entity, character) in sim.entities.characters.iter_mut() {
            let (space, body) =
                (character.space().and_then(|space| sim.spaces.get(space)), &character.actor.agent.body);
            match space.and_then(|space| body.footing(&space.collision)) {
                Some(_) => riders.extend(character.is_placed().then_some(entity)),
                None => character.rider.rise_speed = body.momentum()[0].y,
            }
        }
        riders
    })
}

pub fn draw() {
    NodeList::<LoamPathLink3D>::visit_all(LoamPathLink3D::draw);
    NodeList::<LoamDebugView3D>::all().for_each(|mut view| view.bind_mut().draw());
}
