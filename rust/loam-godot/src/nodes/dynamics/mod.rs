//! Water, ropes, ragdolls and blasts, and their part of each tick and frame.

mod blast;
mod bodies;
mod preview;
mod ragdoll;
mod rope;
mod water;

use std::cell::LazyCell;

use godot::classes::{Engine, PhysicsBody3D};
use godot::prelude::*;
use loam_core::dynamics::RopeWorkspace;

pub use self::blast::LoamBlast3D;
pub use self::bodies::Bodies;
use self::ragdoll::Limbs;
pub use self::ragdoll::{LoamRagdoll3D, ragdoll_of};
pub use self::rope::LoamRope3D;
use self::water::LoamWater3D;
pub use self::water::stop;
use crate::nodes::collision::collider_sync::ActiveRegions;
use crate::nodes::movement::{LoamCharacter3D, Tick};
use crate::support::NodeList;
use crate::support::convert::lineage;

thread_local! {
    static BLASTS: NodeList<LoamBlast3D> = const { NodeList::new() };
    static RAGDOLLS: NodeList<LoamRagdoll3D> = const { NodeList::new() };
    static ROPES: NodeList<LoamRope3D> = const { NodeList::new() };
    static WATERS: NodeList<LoamWater3D> = const { NodeList::new() };
}

/// The nearest body at or above a node.
fn carrier_of(node: &Gd<impl Inherits<Node>>) -> Option<Gd<PhysicsBody3D>> {
    lineage(Some(node.clone().upcast())).find_map(|node| node.try_cast().ok())
}

/// How far to draw things from the last tick to this one.
fn share_of_tick(node: &Node) -> f32 {
    let is_gliding = node.is_physics_interpolated_and_enabled() && node.can_process();
    if is_gliding { Engine::singleton().get_physics_interpolation_fraction() as f32 } else { 1.0 }
}

/// `visit` must not run scripts.
fn each_rope(mut visit: impl FnMut(&mut LoamRope3D)) {
    let mut ropes = ROPES.with(NodeList::lend);
    ropes.iter_mut().for_each(|rope| visit(&mut rope.bind_mut()));
    ROPES.with(|list| list.give_back(ropes));
}

/// Adds the places where ropes need the collision world.
pub fn locate(regions: &mut ActiveRegions) {
    each_rope(|rope| rope.locate(regions));
}

/// `riders` stand on rigid bodies, and are drawn only after the scripts have run. Each stage sees the forces of those before it, so water comes last, and bears them all.
pub fn tick(tree: &Gd<SceneTree>, riders: impl Iterator<Item = Gd<LoamCharacter3D>>, tick: &Tick) {
    let mut bodies = Bodies::default();
    let is_running = !Engine::singleton().is_editor_hint();
    if is_running {
        BLASTS.with(NodeList::all).for_each(|blast| LoamBlast3D::burn(blast, tick));
        RAGDOLLS.with(NodeList::all).for_each(LoamRagdoll3D::prepare);
    }
    // No script runs from here on.
    riders.for_each(|mut rider| _ = rider.bind_mut().press(&mut bodies, tick.delta));
    RAGDOLLS.with(NodeList::all).for_each(|mut ragdoll| ragdoll.bind_mut().pull(&mut bodies, tick.delta));
    let limbs = LazyCell::new(|| Limbs::of(RAGDOLLS.with(NodeList::all)));
    let mut space = RopeWorkspace::default();
    each_rope(|rope| rope.step(&mut bodies, &limbs, &mut space, tick));
    if is_running {
        water::tick(tree, &mut bodies, tick);
    }
    bodies.apply();
}

pub fn draw(delta: f32) {
    BLASTS.with(NodeList::all).for_each(|mut blast| blast.bind_mut().draw());
    RAGDOLLS.with(NodeList::all).for_each(|mut ragdoll| ragdoll.bind_mut().draw());
    let mut scratch = LazyCell::new(rope::Scratch::default);
    each_rope(|rope| rope.draw(&mut scratch));
    WATERS.with(NodeList::all).for_each(|mut water| water.bind_mut().draw(delta));
}
