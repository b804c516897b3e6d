//! Crowds: the node, how its agents are drawn, and the real nodes and areas that they meet.

mod agents;
mod animations;
mod areas;
mod drawing;
mod figures;
mod model;
mod near_nodes;
mod node;
mod surfaces;

use godot::classes::Engine;
use godot::prelude::*;

pub use self::node::LoamCrowd3D;
use crate::nodes::collision::ActiveRegions;
use crate::support::NodeList;

const CLASS: &str = "LoamCrowd3D";

/// Before the movement stage.
pub fn read(regions: &mut ActiveRegions) {
    if !Engine::singleton().is_editor_hint() {
        NodeList::<LoamCrowd3D>::visit_all(|crowd| crowd.read(regions));
    }
}

/// After the movement stage. It runs scripts.
pub fn update_nodes_and_areas(tree: &Gd<SceneTree>) {
    if !Engine::singleton().is_editor_hint() {
        NodeList::<LoamCrowd3D>::all()
            .filter(|_| !crate::support::sharing::is_client())
            .for_each(|crowd| _ = near_nodes::update(crowd));
        areas::update(tree);
    }
}

pub fn draw(delta: f32) {
    NodeList::<LoamCrowd3D>::all().for_each(|mut crowd| crowd.bind_mut().draw(delta));
}
