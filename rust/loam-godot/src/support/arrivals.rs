//! Every node of one class that is in the tree, and then each that enters it.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;

use super::Subscription;

pub struct Arrivals<T: GodotClass> {
    nodes: Rc<RefCell<Vec<Gd<T>>>>,
    _node_added: Subscription,
}

impl<T: Inherits<Node>> Arrivals<T> {
    pub fn watch(tree: &Gd<SceneTree>) -> Self {
        let nodes = Rc::<RefCell<Vec<_>>>::default();
        let shared = nodes.clone();
        let notice = move |node: Gd<Node>| shared.borrow_mut().extend(node.try_cast());
        let mut open: Vec<Gd<Node>> = tree.get_root().map(Gd::upcast).into_iter().collect();
        while let Some(node) = open.pop() {
            open.extend(node.get_children_ex().include_internal(true).done().iter_shared());
            notice(node);
        }
        Self {
            nodes,
            _node_added: Subscription::new(tree, "node_added", move |arguments| notice(arguments[0].to())),
        }
    }

    /// Those since it was last asked that are still in the tree.
    pub fn take(&self) -> impl Iterator<Item = Gd<T>> + use<T> {
        self.nodes
            .take()
            .into_iter()
            .filter(|node| node.is_instance_valid() && node.upcast_ref::<Node>().is_inside_tree())
    }
}
