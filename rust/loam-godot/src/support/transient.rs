//! Nodes that Loam makes and frees again by itself, and that saves therefore leave out.

use godot::prelude::*;

use super::runtime;

#[derive(Default)]
struct IsAdding(bool);

/// `parent` must be an internal node, so that a save does not find them either.
pub fn add_child(mut parent: Gd<Node>, child: &Gd<Node>) {
    let before = runtime::replace(IsAdding(true));
    parent.add_child(child);
    runtime::replace(before);
}

/// Whether what is entering the tree now is such a node, or part of one.
pub fn is_adding() -> bool {
    runtime::read(|IsAdding(is_adding)| *is_adding)
}
