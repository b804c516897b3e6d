//! The running trees, as the editor's debugger shows them.

use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::ai::tree::Status;

use super::LoamBehaviorTree;
use crate::support::convert::node_of;
use crate::support::runtime;

/// What keeps a report small enough to send many times a second.
const MAX_ROWS: usize = 500;
const MAX_VALUE_LETTERS: i64 = 200;

impl LoamBehaviorTree {
    /// Three lists: each tree's id and path, each of one tree's nodes with its depth and status, and that tree's entries.
    pub fn report(watched: i64) -> VarArray {
        let (watched, ids) =
            (watched as EntityId, runtime::simulation(|sim| sim.entities.trees.ids().collect::<Vec<_>>()));
        let listed = |id| {
            let tree = node_of::<Node>(id).filter(|it| it.is_inside_tree())?;
            Some(
                varray![id as i64, &tree.get_path().to_string().trim_start_matches("/root/").to_variant()]
                    .to_variant(),
            )
        };
        let node = |(id, depth, status): (_, usize, Option<Status>)| {
            let name = node_of::<Node>(id)?.get_name().to_string();
            Some(varray![name, depth as i64, status.map_or(0, |it| it as i64)].to_variant())
        };
        let entry = |(key, value): (Variant, Variant)| {
            varray![&key.stringify(), &value.stringify().left(MAX_VALUE_LETTERS)].to_variant()
        };
        let outline = runtime::simulation(|sim| sim.entities.trees.get(watched).map(|it| it.outline()))
            .unwrap_or_default();
        let blackboard = node_of::<Self>(watched).map(|it| it.bind().get_blackboard()).unwrap_or_default();
        varray![
            &ids.into_iter().filter_map(listed).take(MAX_ROWS).collect::<VarArray>(),
            &outline.into_iter().filter_map(node).take(MAX_ROWS).collect::<VarArray>(),
            &blackboard.iter_shared().take(MAX_ROWS).map(entry).collect::<VarArray>(),
        ]
    }
}
