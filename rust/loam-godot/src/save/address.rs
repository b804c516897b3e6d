//! Names for places in the tree that hold from one run to the next.

use godot::prelude::*;
use loam_core::save::Address;

use super::ledger::{self, is_doomed, keeper_of, root};
use crate::convert::lineage;

/// For a node in the tree that is not being freed, since that takes owners away.
fn path_from(anchor: Option<&Gd<Node>>, node: &Gd<Node>) -> String {
    let path = anchor.map_or_else(|| node.get_path(), |anchor| anchor.get_path_to(node));
    let instances =
        lineage(Some(node.clone())).take_while(|it| Some(it) != anchor).filter(|it| it.get_owner().is_none());
    let file = instances.map(|it| it.get_scene_file_path()).find(|file| !file.is_empty());
    file.map_or_else(|| path.to_string(), |file| format!("{path}:{file}"))
}

/// From the first of `start` and those above it that has a key.
fn address_from(start: Option<Gd<Node>>, node: &Gd<Node>) -> Address {
    let (key, anchor) = lineage(start).find_map(|anchor| Some((keeper_of(&anchor)?.key()?, anchor))).unzip();
    Address { key, path: path_from(anchor.as_ref(), node) }
}

pub fn of(node: &Gd<Node>) -> Address {
    address_from(Some(node.clone()), node)
}

/// For a node that is to be given a key itself.
pub fn from_above(node: &Gd<Node>) -> Address {
    address_from(node.get_parent(), node)
}

pub fn from_root(node: &Gd<Node>) -> String {
    path_from(None, node)
}

/// `None` unless it is in the tree, and is staying.
pub fn find(Address { key, path }: &Address) -> Option<Gd<Node>> {
    let anchor = match key {
        Some(key) => Some(ledger::with(|ledger| ledger.present.get(key).cloned())?.holder()?),
        None => None,
    };
    let node = anchor
        .clone()
        .or_else(root)
        .filter(|it| it.is_inside_tree())?
        .get_node_or_null(path.split(':').next()?)?;
    (node.is_node_ready() && !is_doomed(&node) && path_from(anchor.as_ref(), &node) == *path).then_some(node)
}
