//! From a scene to the world that a server loads: what is solid to the player and stays where it is, and the game.

mod components;
mod game;
mod omissions;
mod values;

use std::collections::BTreeMap;

use glam::Affine3A;
use godot::classes::{
    AnimatableBody3D, CsgShape3D, Engine, GridMap, PhysicsBody3D, ProjectSettings, Shape3D, StaticBody3D,
    SubViewport,
};
use godot::prelude::*;
use loam_core::geometry::Solid;
use loam_core::movement::CharacterSettings;
use loam_core::net::{Baked, Placed, Rules, Time, World};

pub use self::game::{Omission, game_of};
use super::client::LoamClient;
use crate::nodes::collision::shapes_of_item;
use crate::nodes::movement::LoamCharacter3D;
use crate::nodes::structures;
use crate::nodes::terrain::LoamTerrain3D;
use crate::support::convert::ToCore;
use crate::support::shapes::{shapes_of, to_solid};
use crate::support::{runtime, transient};

/// In the scene's order. What moves is left out with all that it carries, and so are other worlds.
fn still_nodes(client: &Gd<Node>) -> Vec<Gd<Node3D>> {
    let top = match Engine::singleton().is_editor_hint() {
        true => client.get_tree().get_edited_scene_root(),
        false => client.get_viewport().map(Gd::upcast),
    };
    let is_left_out = |node: &Gd<Node>| {
        node.is_queued_for_deletion()
            || transient::is_held(node)
            || match_class! { node.clone(),
                _ @ AnimatableBody3D => true,
                it @ StaticBody3D => game::is_prop(&it),
                _ @ PhysicsBody3D => true,
                _ @ LoamClient => true,
                it @ SubViewport => it.is_using_own_world_3d(),
                _ => false,
            }
    };
    let (mut open, mut found) = (Vec::from_iter(top), Vec::new());
    while let Some(node) = open.pop() {
        let children: Vec<_> = node
            .get_children_ex()
            .include_internal(true)
            .done()
            .iter_shared()
            .filter(|child| !is_left_out(child))
            .collect();
        open.extend(children.into_iter().rev());
        found.extend(node.try_cast().ok());
    }
    found
}

fn solids_of(shapes: Vec<(Transform3D, Gd<Shape3D>)>) -> Vec<Placed<Solid>> {
    let place = |(offset, shape): (Transform3D, _)| {
        to_solid(shape).map(|(inner, shape)| Placed { transform: offset.to_core() * inner, shape })
    };
    shapes.into_iter().filter_map(place).collect()
}

fn bake(shapes: Vec<(Transform3D, Gd<Shape3D>)>, transforms: Vec<Affine3A>) -> Option<Baked> {
    Some(Baked { solids: solids_of(shapes), transforms }).filter(|it| !it.solids.is_empty())
}

/// Those of the still geometry that is on a layer of `mask`.
fn level_layers(client: &Gd<Node>, mask: u32) -> u32 {
    let layer_of = |node: Gd<Node3D>| {
        (!node.is_class("Area3D")).then(|| node.get("collision_layer").try_to::<u32>().ok())?
    };
    still_nodes(client)
        .into_iter()
        .filter_map(layer_of)
        .filter(|it| it & mask != 0)
        .reduce(|a, b| a | b)
        .unwrap_or(1)
}

fn bake_grid(map: &Gd<GridMap>) -> Vec<Baked> {
    let mut cells: Vec<_> = map.get_used_cells().iter_shared().collect();
    cells.sort_by_key(|cell| (cell.x, cell.y, cell.z));
    let mut items = BTreeMap::<i32, Vec<_>>::new();
    for cell in cells {
        let place =
            Transform3D::new(map.get_cell_item_basis(cell) * map.get_cell_scale(), map.map_to_local(cell));
        items
            .entry(map.get_cell_item(cell))
            .or_default()
            .push((map.get_global_transform() * place).to_core());
    }
    items.into_iter().filter_map(|(item, places)| bake(shapes_of_item(map, item), places)).collect()
}

/// A scene with nothing solid gives bare terrain, as a server with no file has. It has no game.
pub fn world_of(client: &Gd<Node>, character: Option<Gd<LoamCharacter3D>>, max_speed: f32) -> World {
    let (nodes, described) = (still_nodes(client), character.and_then(LoamCharacter3D::describe));
    let spawn = described.as_ref().map(|(_, feet)| *feet);
    let gravity = ProjectSettings::singleton()
        .get_setting("physics/3d/default_gravity")
        .try_to_relaxed()
        .unwrap_or(0.0);
    let settings =
        CharacterSettings { gravity, ..described.map(|(settings, _)| settings).unwrap_or_default() };
    let clock = runtime::clock();
    let mut world = World {
        spawn,
        player: Rules::of(&settings, max_speed),
        clock: Time { start_seconds: clock.total_seconds(), time_scale: clock.time_scale() },
        ..World::default()
    };
    let mask = settings.mask;
    for node in &nodes {
        let place = vec![node.get_global_transform().to_core()];
        match_class! { node.clone(),
            it @ StaticBody3D => if it.get_collision_layer() & mask != 0 {
                world.colliders.extend(bake(shapes_of(&it.upcast()), place));
            },
            mut it @ CsgShape3D => if it.is_root_shape() && it.is_using_collision() && it.get_collision_layer() & mask != 0 {
                let shapes = it.bake_collision_shape().map(|shape| (Transform3D::IDENTITY, shape.upcast()));
                world.colliders.extend(bake(shapes.into_iter().collect(), place));
            },
            it @ GridMap => if it.get_collision_layer() & mask != 0 {
                world.colliders.extend(bake_grid(&it));
            },
            other => structures::add_to_world(other, mask, &mut world),
        }
    }
    let is_bare = world.colliders.is_empty()
        && world.plans.is_empty()
        && world.walls.is_empty()
        && world.floors.is_empty();
    match nodes.iter().find_map(|node| node.clone().try_cast().ok()) {
        Some(terrain) => (world.seed, world.terrain) = LoamTerrain3D::export(terrain, mask),
        None if !is_bare => world.terrain = None,
        None => {}
    }
    world
}
