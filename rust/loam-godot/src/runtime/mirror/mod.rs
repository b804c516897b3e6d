//! Copies the scene's own colliders into the collision world, so that nobody describes a level twice.
//!
//! Collision nodes have no change signal, so they are polled: where each one is on every tick, and what
//! it is made of when something that moves is near. A game with nothing that moves pays nothing.

mod body;
mod grid_map;
mod shapes;
mod solids;
mod vicinity;

use std::cell::RefCell;
use std::collections::BTreeMap;

use godot::prelude::*;

use self::body::BodyReflection;
use self::grid_map::GridReflection;
pub use self::grid_map::shapes_of_item;
pub use self::shapes::{BodyShapes, shapes_of, to_solid};
use self::solids::SolidCache;
pub use self::vicinity::Vicinity;
use super::{Arrivals, Live, Server};

/// A node that is far from everything is checked once in this many ticks, in case it has grown.
const FAR_INTERVAL: usize = 30;

thread_local! {
    static MIRROR: RefCell<Option<Mirror>> = const { RefCell::new(None) };
}

struct Mirror {
    reflections: BTreeMap<InstanceId, (Gd<Node3D>, Box<dyn Reflection>)>,
    ticks: usize,
    arrivals: Arrivals<Node3D>,
    cache: SolidCache,
}

/// One node's colliders.
trait Reflection {
    /// `is_due` asks for a full check, near or not.
    fn update(
        &mut self,
        node: &Live<Node3D>,
        vicinity: &Vicinity,
        is_due: bool,
        server: &Server,
        cache: &mut SolidCache,
    );
}

pub fn clear() {
    MIRROR.take();
}

pub fn sync(tree: &Gd<SceneTree>, vicinity: &Vicinity, server: &Server) {
    if vicinity.is_empty() {
        return clear();
    }
    MIRROR.with_borrow_mut(|mirror| {
        let mirror = mirror.get_or_insert_with(|| Mirror {
            reflections: BTreeMap::new(),
            ticks: 0,
            arrivals: Arrivals::watch(tree),
            cache: SolidCache::default(),
        });
        for node in mirror.arrivals.take() {
            let reflection = BodyReflection::of(&node).or_else(|| GridReflection::of(&node));
            mirror.reflections.extend(reflection.map(|reflection| (node.instance_id(), (node, reflection))));
        }
        mirror.ticks += 1;
        let mut turn = mirror.ticks;
        mirror.reflections.retain(|_, (node, reflection)| {
            turn += 1;
            let Some(node) = Live::new(node).filter(Live::is_inside_tree) else { return false };
            reflection.update(&node, vicinity, turn.is_multiple_of(FAR_INTERVAL), server, &mut mirror.cache);
            true
        });
    });
}
