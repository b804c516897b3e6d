//! Gives lasting labels to the nodes that Godot has named.
//!
//! A scene that is added while its last copy is being freed takes that copy's name. Any other node is numbered among its
//! siblings of the same class, as `@Node3D#0`. A late actor gets no label, since nothing in a later run is the same one.

use godot::prelude::*;

use super::history::{is_actor, is_late, is_new};
use crate::support::convert::lineage;
use crate::support::labels::{Labels, is_unnamed, labelled, of};
use crate::support::runtime;

/// Whether a path has a name of Godot's in it, and so means nothing in another run.
pub fn has_generated_name(path: &str) -> bool {
    path.split([':', '/']).any(|name| is_unnamed(name) && !name.contains('#'))
}

/// Labels a node that has just entered the tree, and those above it.
pub fn give(node: &Gd<Node>) {
    for node in lineage(Some(node.clone())) {
        let name = of(&node);
        let Some(parent) = node.get_parent().filter(|_| has_generated_name(&name)) else { continue };
        let Some(label) = choose(&node, &parent) else { continue };
        runtime::with(|labels: &mut Labels| {
            if labels.of_nodes.len() == labels.of_nodes.capacity() {
                labels.forget_the_freed();
            }
            labels.nodes.insert((parent.instance_id(), label.clone()), node.instance_id());
            labels.of_nodes.insert(node.instance_id(), (name, parent.instance_id(), label));
        });
    }
}

fn choose(node: &Gd<Node>, parent: &Gd<Node>) -> Option<String> {
    let class = node.get_class().to_string();
    let label = |number: u32| format!("@{class}#{number}");
    let is_free = |label: &String| labelled(parent, label).is_none_or(|it| it.is_queued_for_deletion());
    let is_placed = is_new(node) && !is_late(node);
    if !is_placed && is_actor(node) {
        return None;
    } else if is_placed {
        // A number is never given twice, so what is freed does not shift the rest.
        let next = || {
            runtime::with(|labels: &mut Labels| {
                let count = labels.counts.entry((parent.instance_id(), class.clone())).or_default();
                Some(label(std::mem::replace(count, *count + 1)))
            })
        };
        return std::iter::from_fn(next).find(is_free);
    }
    let file = node.get_scene_file_path();
    let is_its_last = |it: &Gd<Node>| it.is_queued_for_deletion() && it.get_scene_file_path() == file;
    let last = (!file.is_empty()).then(|| parent.get_children().iter_shared().find(is_its_last)).flatten();
    last.map(|last| of(&last)).filter(is_free).or_else(|| (0..).map(label).find(is_free))
}
