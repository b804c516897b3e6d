//! Nodes that Loam makes and frees again by itself, and that saves therefore leave out.

use godot::classes::node::InternalMode;
use godot::prelude::*;

use super::runtime;

/// The metadata that marks their parent.
const HOLDER: &str = "_loam_transient";

#[derive(Default)]
struct IsAdding(bool);

/// A parent for such nodes. It is internal, so that a save does not find them either.
pub fn add_holder(parent: &mut Node, name: &str) -> Gd<Node3D> {
    let mut holder = Node3D::new_alloc();
    holder.set_name(name);
    holder.set_meta(HOLDER, &true.to_variant());
    holder.set_as_top_level(true);
    parent.add_child_ex(&holder).internal(InternalMode::BACK).done();
    holder
}

pub fn add_child(mut holder: Gd<Node>, child: &Gd<Node>) {
    let before = runtime::replace(IsAdding(true));
    holder.add_child(child);
    runtime::replace(before);
}

/// Whether a node is such a one, or part of one, and is entering the tree now. It is quicker than [`is_held`].
pub fn is_being_added(node: &Gd<Node>) -> bool {
    runtime::read(|IsAdding(is_adding)| *is_adding) && is_held(node)
}

pub fn is_held(node: &Node) -> bool {
    std::iter::successors(node.get_parent(), |it| it.get_parent()).any(|it| it.has_meta(HOLDER))
}
