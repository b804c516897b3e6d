//! The terrain, what is stamped on it and what grows on it, and their part of each tick and frame.

mod collision;
mod grass;
mod node;
mod pad;
mod surface;

use self::grass::LoamGrass3D;
use self::node::LoamTerrain3D;
use self::pad::LoamTerrainPad3D;
use crate::runtime::Roster;

thread_local! {
    static TERRAINS: Roster<LoamTerrain3D> = const { Roster::new() };
    static PADS: Roster<LoamTerrainPad3D> = const { Roster::new() };
    static GRASSES: Roster<LoamGrass3D> = const { Roster::new() };
}

pub fn update_collision() {
    TERRAINS.with(Roster::all).for_each(|mut terrain| terrain.bind_mut().update_collision(false));
}

pub fn stream() {
    TERRAINS.with(Roster::all).for_each(|mut terrain| terrain.bind_mut().update_surface(false));
}

pub fn place_grass() {
    GRASSES.with(Roster::all).for_each(|mut grass| grass.bind_mut().place());
}
