//! Copies the scene's own colliders into the collision world, so that nobody describes a level twice.
//!
//! Collision nodes have no change signal, so they are polled: where each one is on every tick, and what
//! it is made of when something that moves is near. A game with nothing that moves pays nothing.

mod body;
mod grid_map;
mod regions;
mod shapes;
mod solids;

use std::cell::RefCell;
use std::collections::BTreeMap;

use godot::prelude::*;

use self::body::SyncedBody;
use self::grid_map::SyncedGridMap;
pub use self::grid_map::shapes_of_item;
pub use self::regions::ActiveRegions;
pub use self::shapes::{BodyShapes, shapes_of, to_solid};
use self::solids::SolidCache;
use crate::support::{Arrivals, Live, Server};

/// A node that is far from everything is checked once in this many ticks, in case it has grown.
const FAR_INTERVAL: usize = 30;

thread_local! {
    static SYNC: RefCell<Option<ColliderSync>> = const { RefCell::new(None) };
}

struct ColliderSync {
    synced_nodes: BTreeMap<InstanceId, (Gd<Node3D>, Box<dyn SyncedNode>)>,
    ticks: usize,
    arrivals: Arrivals<Node3D>,
    cache: SolidCache,
}

/// One node's colliders.
trait SyncedNode {
    /// `is_due` asks for a full check, near or not.
    fn update(
        &mut self,
        node: &Live<Node3D>,
        regions: &ActiveRegions,
        is_due: bool,
        server: &Server,
        cache: &mut SolidCache,
    );
}

pub fn clear() {
    SYNC.take();
}

pub fn sync(tree: &Gd<SceneTree>, regions: &ActiveRegions, server: &Server) {
    if regions.is_empty() {
        return clear();
    }
    SYNC.with_borrow_mut(|sync| {
        let sync = sync.get_or_insert_with(|| ColliderSync {
            synced_nodes: BTreeMap::new(),
            ticks: 0,
            arrivals: Arrivals::watch(tree),
            cache: SolidCache::default(),
        });
        for node in sync.arrivals.take() {
            let synced = SyncedBody::of(&node).or_else(|| SyncedGridMap::of(&node));
            sync.synced_nodes.extend(synced.map(|synced| (node.instance_id(), (node, synced))));
        }
        sync.ticks += 1;
        let mut turn = sync.ticks;
        sync.synced_nodes.retain(|_, (node, synced)| {
            turn += 1;
            let Some(node) = Live::new(node).filter(Live::is_inside_tree) else { return false };
            synced.update(&node, regions, turn.is_multiple_of(FAR_INTERVAL), server, &mut sync.cache);
            true
        });
    });
}
