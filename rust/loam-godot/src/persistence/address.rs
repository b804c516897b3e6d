//! Names for places in the tree that hold from one run to the next.

use godot::prelude::*;
use loam_core::save::Address;

use super::store::{self, is_being_freed, root, tracker_of};
use crate::support::convert::lineage;
use crate::support::labels::{self, Spelling, follow, steps_down};

/// As format 1 spells a step.
pub fn name_of(node: &Gd<Node>) -> String {
    node.get_name().to_string()
}

/// That of the nearest scene that code has instantiated, at or above a node and below `anchor`. For a node that is not being
/// freed, since that takes owners away.
pub fn file_of(anchor: Option<&Gd<Node>>, node: &Gd<Node>) -> String {
    let instances =
        lineage(Some(node.clone())).take_while(|it| Some(it) != anchor).filter(|it| it.get_owner().is_none());
    instances
        .map(|it| it.get_scene_file_path())
        .find(|file| !file.is_empty())
        .map(String::from)
        .unwrap_or_default()
}

pub fn path_in(file: &str, anchor: Option<&Gd<Node>>, node: &Gd<Node>, spell: Spelling) -> String {
    let steps = steps_down(anchor, node, spell).join("/");
    let path = if anchor.is_none() {
        format!("/{steps}")
    } else if steps.is_empty() {
        ".".into()
    } else {
        steps
    };
    if file.is_empty() { path } else { format!("{path}:{file}") }
}

fn path_from(anchor: Option<&Gd<Node>>, node: &Gd<Node>, spell: Spelling) -> String {
    path_in(&file_of(anchor, node), anchor, node, spell)
}

/// The first of `start` and those above it that has a key.
pub fn anchor_from(start: Option<Gd<Node>>) -> Option<(String, Gd<Node>)> {
    lineage(start).find_map(|anchor| Some((tracker_of(&anchor)?.key()?, anchor)))
}

pub fn of(node: &Gd<Node>) -> Address {
    let (key, anchor) = anchor_from(Some(node.clone())).unzip();
    Address { key, path: path_from(anchor.as_ref(), node, labels::of) }
}

/// For a node that is to be given a key itself: the key of the nearest above it that has one, and the path from there.
pub fn from_above(node: &Gd<Node>, spell: Spelling) -> Address {
    let (key, anchor) = anchor_from(node.get_parent()).unzip();
    Address { key, path: path_from(anchor.as_ref(), node, spell) }
}

pub fn from_root(node: &Gd<Node>, spell: Spelling) -> String {
    path_from(None, node, spell)
}

/// `None` unless it is in the tree, and is staying.
pub fn find(Address { key, path }: &Address) -> Option<Gd<Node>> {
    let (steps, file) = path.split_once(':').unwrap_or((path, ""));
    let (anchor, node) = match key {
        Some(key) => {
            let anchor = store::with(|store| store.present.get(key).cloned())?.holder()?;
            (Some(anchor.clone()), follow(&anchor, steps)?)
        }
        None => (None, steps.splitn(3, '/').nth(2).map_or_else(root, |steps| follow(&root()?, steps))?),
    };
    let is_there = node.is_inside_tree() && node.is_node_ready() && !is_being_freed(&node);
    (is_there && file_of(anchor.as_ref(), &node) == file).then_some(node)
}
