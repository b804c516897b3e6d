//! Lasting labels for the nodes that Godot has named, such as `@Node3D@7`. Those names differ from run to run.
//!
//! A scene that is added while its last copy is being freed takes that copy's name. Any other node is numbered among its
//! siblings of the same class, as `@Node3D#0`. A late actor gets no label, since nothing in a later run is the same one.

use std::cell::RefCell;

use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::history::{is_actor, is_late, is_new};
use crate::support::convert::lineage;

thread_local! {
    static LABELS: RefCell<Labels> = RefCell::default();
}

#[derive(Default)]
struct Labels {
    /// Each with the name and the parent that it was given for.
    of_nodes: FxHashMap<InstanceId, (String, InstanceId, String)>,
    /// By parent.
    nodes: FxHashMap<(InstanceId, String), InstanceId>,
    /// How many numbers each parent has given to each class.
    counts: FxHashMap<(InstanceId, String), u32>,
}

pub fn is_unnamed(name: &str) -> bool {
    name.starts_with('@')
}

/// Whether a path has a name of Godot's in it, and so means nothing in another run.
pub fn is_fleeting(path: &str) -> bool {
    path.split([':', '/']).any(|name| is_unnamed(name) && !name.contains('#'))
}

/// Its label, or else its name.
pub fn of(node: &Gd<Node>) -> String {
    let name = node.get_name().to_string();
    let label = || {
        let parent = node.get_parent().map(|parent| parent.instance_id());
        LABELS.with_borrow(|labels| {
            let (named, under, label) = labels.of_nodes.get(&node.instance_id())?;
            (*named == name && parent.is_none_or(|parent| parent == *under)).then(|| label.clone())
        })
    };
    is_unnamed(&name).then(label).flatten().unwrap_or(name)
}

/// The child with this label, or else with this name.
pub fn find(parent: &Gd<Node>, label: &str) -> Option<Gd<Node>> {
    labelled(parent, label).or_else(|| parent.get_node_or_null(label))
}

fn labelled(parent: &Gd<Node>, label: &str) -> Option<Gd<Node>> {
    let id =
        LABELS.with_borrow(|labels| labels.nodes.get(&(parent.instance_id(), label.to_owned())).copied())?;
    Gd::<Node>::try_from_instance_id(id).ok().filter(|node| node.get_parent().as_ref() == Some(parent))
}

/// Labels a node that has just entered the tree, and those above it.
pub fn give(node: &Gd<Node>) {
    for node in lineage(Some(node.clone())) {
        let name = of(&node);
        let Some(parent) = node.get_parent().filter(|_| is_fleeting(&name)) else { continue };
        let Some(label) = choose(&node, &parent) else { continue };
        LABELS.with_borrow_mut(|labels| {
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
            LABELS.with_borrow_mut(|labels| {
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

impl Labels {
    fn forget_the_freed(&mut self) {
        self.of_nodes.retain(|id, _| id.lookup_validity());
        self.nodes.retain(|_, id| id.lookup_validity());
        self.counts.retain(|(parent, _), _| parent.lookup_validity());
        self.of_nodes.reserve(self.of_nodes.len());
    }
}
