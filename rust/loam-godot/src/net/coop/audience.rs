//! Holds the game's own synchronizers back from a peer that does not have their nodes yet. Godot would give up on them for good.

use std::collections::BTreeMap;

use godot::classes::MultiplayerSynchronizer;
use godot::classes::multiplayer_synchronizer::VisibilityUpdateMode;
use godot::prelude::*;
use loam_core::net::Id;

use super::{network, nodes};
use crate::support::convert::lineage;
use crate::support::runtime;

const FILTERED: &str = "_loam_filtered";

#[derive(Default)]
struct Audience {
    /// Each peer that is in the game has every shared node up to this one.
    known: BTreeMap<i32, Id>,
    /// The synchronizers whose nodes have yet to be given ids.
    newcomers: Vec<InstanceId>,
}

pub fn set(known: BTreeMap<i32, Id>) {
    runtime::with(|it: &mut Audience| it.known = known);
}

/// Once the nodes that have come have their ids.
pub fn admit_newcomers() {
    runtime::with(|it: &mut Audience| it.newcomers.clear());
}

/// For each node that enters the tree.
pub fn notice(node: &Gd<Node>) {
    let Ok(mut synchronizer) = node.clone().try_cast::<MultiplayerSynchronizer>() else { return };
    let own = node.instance_id();
    runtime::with(|it: &mut Audience| it.newcomers.push(own));
    if !synchronizer.has_meta(FILTERED) {
        synchronizer.set_meta(FILTERED, &true.to_variant());
        synchronizer.add_visibility_filter(&Callable::from_fn("loam", move |arguments| {
            is_visible(own, arguments[0].to())
        }));
        // By its own turn in a tick, a peer that has closed has been replaced. Godot would log an error for that.
        if synchronizer.get_visibility_update_mode() == VisibilityUpdateMode::IDLE {
            synchronizer.set_visibility_update_mode(VisibilityUpdateMode::PHYSICS);
        }
    }
    synchronizer.update_visibility();
}

fn is_visible(synchronizer: InstanceId, peer: i32) -> bool {
    let id =
        lineage(Gd::try_from_instance_id(synchronizer).ok()).find_map(|it| nodes::id_of(it.instance_id()));
    runtime::read(|it: &Audience| {
        let has_it = || {
            network::current().is_none() || it.known.get(&peer).is_some_and(|&known| known >= id.unwrap_or(1))
        };
        !it.newcomers.contains(&synchronizer) && has_it()
    })
}
