//! Water, ropes and ragdolls, which push Godot's rigid bodies, and what an explosion does to all of those.

mod bodies;
mod ragdoll;
mod rope;
mod throwing;
mod water;

use std::cell::LazyCell;

use godot::classes::{Engine, PhysicsBody3D, RigidBody3D};
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::dynamics::RopeWorkspace;

use self::bodies::Bodies;
pub use self::ragdoll::LoamRagdoll3D;
use self::ragdoll::{Limbs, ragdoll_of};
pub use self::rope::LoamRope3D;
pub use self::throwing::{throw_body, throw_ropes_and_water};
use self::water::LoamWater3D;
pub use self::water::publish as publish_water;
use crate::nodes::collision::ActiveRegions;
use crate::support::convert::{lineage, node_of};
use crate::support::{NodeList, Tick, runtime, share_of_tick};

/// The nearest body at or above a node.
fn carrier_of(node: &Gd<impl Inherits<Node>>) -> Option<Gd<PhysicsBody3D>> {
    lineage(Some(node.clone().upcast())).find_map(|node| node.try_cast().ok())
}

/// Adds the places where ropes need the collision world.
pub fn locate(regions: &mut ActiveRegions) {
    NodeList::<LoamRope3D>::visit_all(|rope| rope.locate(regions));
}

/// `riders` are the characters that stand on rigid bodies. Each step sees the forces of those before it, so water comes last,
/// and bears them all.
pub fn tick(tree: &Gd<SceneTree>, riders: &[EntityId], tick: &Tick) {
    let mut bodies = Bodies::default();
    let is_running = !Engine::singleton().is_editor_hint();
    if is_running {
        NodeList::<LoamRagdoll3D>::all().for_each(LoamRagdoll3D::prepare);
    }
    // No script runs from here on.
    riders.iter().for_each(|&rider| _ = press(rider, &mut bodies, tick.delta));
    NodeList::<LoamRagdoll3D>::visit_all(|ragdoll| ragdoll.pull(&mut bodies, tick.delta));
    let (limbs, mut space) = (LazyCell::new(|| Limbs::of(NodeList::all())), RopeWorkspace::default());
    NodeList::<LoamRope3D>::visit_all(|rope| rope.step(&mut bodies, &limbs, &mut space, tick));
    if is_running {
        water::tick(tree, &mut bodies, tick);
    }
    bodies.apply();
}

/// Puts a character's weight on the rigid body that it stands on.
fn press(entity: EntityId, bodies: &mut Bodies, delta: f32) -> Option<()> {
    runtime::simulation(|sim| {
        let character = sim.entities.characters.get_mut(entity)?;
        let (platform, point) =
            character.actor.agent.body.footing(&sim.spaces.get(character.space()?)?.collision)?;
        let platform = bodies.get(&node_of::<RigidBody3D>(platform)?)?;
        character.rider.press(platform, point, character.mass, character.actor.params.body.gravity, delta);
        Some(())
    })
}

pub fn draw(delta: f32) {
    NodeList::<LoamRagdoll3D>::all().for_each(|mut ragdoll| ragdoll.bind_mut().draw());
    let mut scratch = LazyCell::new(rope::Scratch::default);
    NodeList::<LoamRope3D>::visit_all(|rope| rope.draw(&mut scratch));
    NodeList::<LoamWater3D>::visit_all(|water| water.draw(delta));
}
