//! The terrain, what is stamped on it and what lives on it, and their part of each tick and frame.

mod collision;
mod fish;
mod grass;
mod navigation;
mod node;
mod scatter;
mod settings;
mod stamps;
mod streamed;
mod surface;

use std::sync::Arc;
use std::time::Instant;

use godot::classes::World3D;
use godot::prelude::*;
use loam_core::terrain::Landscape;

use self::fish::LoamFish3D;
use self::grass::LoamGrass3D;
pub use self::navigation::add_to_navigation;
pub use self::node::LoamTerrain3D;
pub use self::scatter::LoamScatter3D;
use crate::convert::{ToCore, lineage};
use crate::runtime::{Roster, World};

thread_local! {
    static TERRAINS: Roster<LoamTerrain3D> = const { Roster::new() };
    static GRASSES: Roster<LoamGrass3D> = const { Roster::new() };
    static SCATTERS: Roster<LoamScatter3D> = const { Roster::new() };
    static SHOALS: Roster<LoamFish3D> = const { Roster::new() };
}

fn terrain_above(node: &Node3D) -> Option<Gd<LoamTerrain3D>> {
    lineage(node.get_parent()).find_map(|node| node.try_cast().ok())
}

/// That of the world's first terrain.
pub fn landscape_in(world: &World) -> Option<Arc<Landscape>> {
    Some(terrain_in(world)?.bind_mut().landscape())
}

/// The same, with the terrain's instance id, if it is on one of these layers.
pub fn ground_in(world: &World, mask: u32) -> Option<(u64, Arc<Landscape>)> {
    let mut terrain = terrain_in(world).filter(|terrain| terrain.bind().collision_layer & mask != 0)?;
    Some((terrain.instance_id().to_core(), terrain.bind_mut().landscape()))
}

/// The same, with the density of its water, if things float in that.
pub fn lakes_in(world: &World) -> Option<(Arc<Landscape>, f32)> {
    let mut terrain = terrain_in(world)?;
    let density = terrain.bind().water_density;
    (density > 0.0).then(|| (terrain.bind_mut().landscape(), density))
}

/// Gives that terrain a seed.
pub fn sow(world: &Gd<World3D>, seed: i64) {
    let mut terrains =
        TERRAINS.with(Roster::all).filter(|terrain| terrain.get_world_3d().as_ref() == Some(world));
    if let Some(mut terrain) = terrains.next() {
        terrain.bind_mut().sow(seed);
    }
}

fn terrain_in(world: &World) -> Option<Gd<LoamTerrain3D>> {
    TERRAINS.with(|terrains| terrains.read(world, |terrain| Some(terrain.clone()))).into_iter().next()
}

pub fn update_collision() {
    let start = Instant::now();
    TERRAINS.with(Roster::all).for_each(|mut terrain| terrain.bind_mut().update_collision(false));
    SCATTERS.with(Roster::all).for_each(|mut scatter| scatter.bind_mut().update_collision(false));
    streamed::charge(start);
}

pub fn draw(delta: f32) {
    TERRAINS.with(Roster::all).for_each(|mut terrain| terrain.bind_mut().update_surface(false));
    SCATTERS.with(Roster::all).for_each(|mut scatter| scatter.bind_mut().draw(false));
    streamed::end_frame();
    SHOALS.with(Roster::all).for_each(|mut fish| fish.bind_mut().swim(delta));
}

pub fn place_grass() {
    GRASSES.with(Roster::all).for_each(|mut grass| grass.bind_mut().place());
}
