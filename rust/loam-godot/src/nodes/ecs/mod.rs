//! Entities for scripts: the node that holds a set, its systems, and the node that draws it.

mod access;
mod arguments;
mod columns;
mod component;
mod drawing;
mod links;
mod node;
mod nodes;
mod observers;
mod presence;
mod queries;
mod report;
mod system;
mod variants;

use godot::prelude::*;
use loam_core::sim::{Stage, TICK_ORDER};

use self::drawing::LoamEntityMesh3D;
pub use self::node::LoamEntities;
pub use self::variants::is_readable;
use crate::support::NodeList;
use crate::support::convert::lineage;

const CLASS: &str = "LoamEntities";

/// The nearest set above a node.
fn set_above(node: &Node) -> Option<Gd<LoamEntities>> {
    lineage(node.get_parent()).find_map(|it| it.try_cast().ok())
}

/// After each stage of a tick. It runs scripts.
pub fn after(stage: Stage, delta: f64) {
    if stage == TICK_ORDER[0] {
        NodeList::<LoamEntityMesh3D>::all().for_each(|mut mesh| mesh.bind_mut().note_places());
        NodeList::<LoamEntities>::all().for_each(|mut set| {
            set.bind_mut().begin_tick();
            presence::sweep(&set);
        });
    }
    system::run_all(stage, delta);
    // Before movement, so that a rider is never a tick behind, and again for what later systems have done.
    if stage == Stage::Scripts || Some(&stage) == TICK_ORDER.last() {
        NodeList::<LoamEntities>::all().for_each(|set| nodes::move_all(&set));
    }
}

pub fn has_any() -> bool {
    !NodeList::<LoamEntities>::is_empty()
}

pub fn draw(delta: f32) {
    NodeList::<LoamEntityMesh3D>::all().for_each(|mut mesh| mesh.bind_mut().draw(delta));
}
