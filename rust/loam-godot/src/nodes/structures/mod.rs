//! Nodes that build from descriptions rather than models.

mod baking;
mod building;
mod drawing;
mod dungeon;
mod floor;
mod lighting;
mod materials;
mod plan;
mod solids;
mod standing;
mod wall;

use godot::prelude::*;
use loam_core::net::{Placed, World};

pub use self::dungeon::{LoamDungeon3D, furnish, track_bodies, update};
use self::floor::LoamFloor3D;
pub use self::lighting::{keep_light_limit_unsaved, raise_light_limit};
use self::wall::LoamWall3D;
use crate::support::convert::ToCore;
use crate::support::navigation::Bake;
use crate::support::{Cameras, NodeList};

/// Rebuilds each dungeon whose plan or materials have been edited.
pub fn refresh() {
    let cameras = Cameras::default();
    for mut dungeon in NodeList::<LoamDungeon3D>::all() {
        let mut dungeon = dungeon.bind_mut();
        dungeon.refresh();
        dungeon.follow_occlusion(&cameras);
    }
}

pub fn add_to_navigation(bake: &Bake) {
    match_class! { bake.node.clone(),
        mut dungeon @ LoamDungeon3D => dungeon.bind_mut().building().add_to_navigation(bake),
        wall @ LoamWall3D => wall.bind().building.add_to_navigation(bake),
        floor @ LoamFloor3D => floor.bind().building.add_to_navigation(bake),
    }
}

/// If the node is one of these, and on `mask`.
pub fn add_to_world(node: Gd<Node3D>, mask: u32, world: &mut World) {
    let transform = node.get_global_transform().to_core();
    match_class! { node,
        mut it @ LoamDungeon3D => if it.bind_mut().building().layer() & mask != 0 {
            world.plans.extend(it.bind().tried_plan().map(|shape| Placed { transform, shape }));
        },
        it @ LoamWall3D => if it.bind().building.layer() & mask != 0 {
            world.walls.push(Placed { transform, shape: it.bind().to_core() });
        },
        it @ LoamFloor3D => if it.bind().building.layer() & mask != 0 {
            world.floors.push(Placed { transform, shape: it.bind().to_core() });
        },
    }
}
