//! The terrain, what is stamped on it and what lives on it, and their part of each tick and frame.

mod bodies;
mod brushes;
mod collision;
mod cover;
mod edits;
mod fish;
mod grass;
mod navigation;
mod node;
mod played;
mod queries;
mod scatter;
mod settings;
mod stamps;
mod streamed;
mod surface;

use std::sync::Arc;
use std::time::Instant;

use godot::classes::World3D;
use godot::prelude::*;
use loam_core::collision::Land;
use loam_core::terrain::{Landscape, Request};

pub use self::bodies::{Phase, hold as hold_bodies};
use self::collision::Demand;
use self::fish::LoamFish3D;
use self::grass::LoamGrass3D;
pub use self::navigation::add_to_navigation;
pub use self::node::LoamTerrain3D;
pub use self::scatter::LoamScatter3D;
use crate::nodes::sky;
use crate::support::convert::{ToCore, lineage};
use crate::support::{Cameras, NodeList, World};
use loam_core::sky::Wind;

fn terrain_above(node: &Node3D) -> Option<Gd<LoamTerrain3D>> {
    lineage(node.get_parent()).find_map(|node| node.try_cast().ok())
}

/// That of the world's first terrain.
pub fn landscape_in(world: &World) -> Option<Arc<Landscape>> {
    Some(terrain_in(world)?.bind_mut().landscape())
}

/// The same, with the density of its water, if things float in that.
pub fn lakes_in(world: &World) -> Option<(Arc<Landscape>, f32)> {
    let mut terrain = terrain_in(world)?;
    let density = terrain.bind().water_density;
    (density > 0.0).then(|| (terrain.bind_mut().landscape(), density))
}

/// All of a world's terrain and solid scatter, as it is now.
fn land_in(world: &World) -> Land {
    let terrain = |node: &Gd<LoamTerrain3D>| {
        let (owner, mut node) = (node.instance_id().to_core(), node.clone());
        let mut terrain = node.bind_mut();
        Some((owner, terrain.collision_layer, terrain.landscape()))
    };
    let scatter = |node: &Gd<LoamScatter3D>| {
        let (layer, solid) = node.clone().bind_mut().solid()?;
        Some((node.instance_id().to_core(), layer, solid))
    };
    Land {
        terrains: NodeList::<LoamTerrain3D>::read(world, terrain),
        scatters: NodeList::<LoamScatter3D>::read(world, scatter),
    }
}

/// Shows each world's land to the simulation's rays, as it is now.
pub fn publish_land() {
    for world in (!NodeList::<LoamTerrain3D>::is_empty()).then(World::all).into_iter().flatten() {
        let Land { terrains, scatters } = land_in(&world);
        world.collision(|it| {
            terrains
                .iter()
                .for_each(|(owner, layer, landscape)| it.set_terrain(*owner, Some((landscape, *layer))));
            scatters.iter().for_each(|(owner, layer, solid)| it.set_scatter(*owner, Some((solid, *layer))));
        });
    }
}

/// Makes these places solid to Godot's physics at once, for the next few ticks.
pub fn solidify(world: &World, requests: &[Request]) {
    if !requests.is_empty() {
        let demand = Demand::Requests(requests);
        NodeList::<LoamTerrain3D>::visit(world, |terrain| terrain.update_collision(demand));
        NodeList::<LoamScatter3D>::visit(world, |scatter| scatter.update_collision(demand));
    }
}

/// Gives a world's first terrain a seed.
pub fn set_seed_in(world: &Gd<World3D>, seed: i64) {
    let mut terrains =
        NodeList::<LoamTerrain3D>::all().filter(|terrain| terrain.get_world_3d().as_ref() == Some(world));
    if let Some(mut terrain) = terrains.next() {
        terrain.bind_mut().use_seed(seed);
    }
}

fn terrain_in(world: &World) -> Option<Gd<LoamTerrain3D>> {
    NodeList::<LoamTerrain3D>::read(world, |terrain| Some(terrain.clone())).into_iter().next()
}

pub fn update_collision() {
    let (start, cameras) = (Instant::now(), Cameras::default());
    for mut terrain in NodeList::<LoamTerrain3D>::all() {
        let viewers = cameras.viewers_of(&terrain);
        terrain.bind_mut().update_collision(Demand::Tick(&viewers));
    }
    for mut scatter in NodeList::<LoamScatter3D>::all() {
        let viewers = cameras.viewers_of(&scatter);
        scatter.bind_mut().update_collision(Demand::Tick(&viewers));
    }
    streamed::charge(start);
}

/// That of a world's first grass that has a wind of its own.
pub fn grass_wind_in(world: &World) -> Option<Wind> {
    NodeList::<LoamGrass3D>::read(world, |grass| grass.bind().own_wind()).first().copied()
}

fn wind_in(world: &World) -> Wind {
    sky::wind_in(world).or_else(|| grass_wind_in(world)).unwrap_or_default()
}

pub fn draw(delta: f32) {
    // First, since it runs scripts.
    NodeList::<LoamScatter3D>::all().for_each(LoamScatter3D::update_near_nodes);
    let cameras = Cameras::default();
    NodeList::<LoamTerrain3D>::all()
        .for_each(|mut terrain| terrain.bind_mut().update_surface(&cameras, false));
    NodeList::<LoamScatter3D>::all().for_each(|mut scatter| scatter.bind_mut().draw(&cameras, false));
    streamed::end_frame();
    NodeList::<LoamFish3D>::all().for_each(|mut fish| fish.bind_mut().swim(&cameras, delta));
}

pub fn place_grass() {
    let cameras = Cameras::default();
    for mut grass in NodeList::<LoamGrass3D>::all() {
        let wind = World::of(&grass).map(|world| wind_in(&world)).unwrap_or_default();
        grass.bind_mut().place(&cameras, wind);
    }
}
