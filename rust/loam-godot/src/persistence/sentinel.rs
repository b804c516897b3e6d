//! A node's hidden last child. Godot takes children out of the tree, and frees them, last first, so this hears of either
//! while the rest still have their state.

use std::rc::Rc;

use godot::classes::node::InternalMode;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum SentinelEvent {
    Leaving,
    BeingFreed,
}

#[derive(GodotClass)]
#[class(no_init, internal, base = Node)]
pub struct LoamSentinel {
    /// It is given the sentinel's own id.
    listener: Rc<dyn Fn(InstanceId, SentinelEvent)>,
    base: Base<Node>,
}

impl LoamSentinel {
    pub fn post(mut parent: Gd<Node>, listener: impl Fn(InstanceId, SentinelEvent) + 'static) -> InstanceId {
        let sentinel = Gd::from_init_fn(|base| Self { listener: Rc::new(listener), base });
        parent.add_child_ex(&sentinel).internal(InternalMode::BACK).done();
        sentinel.instance_id_unchecked()
    }

    pub fn guards(parent: &Gd<Node>) -> bool {
        parent
            .get_children_ex()
            .include_internal(true)
            .done()
            .back()
            .is_some_and(|last| last.try_cast::<Self>().is_ok())
    }
}

#[godot_api]
impl INode for LoamSentinel {
    fn on_notification(&mut self, what: NodeNotification) {
        let event = match what {
            NodeNotification::EXIT_TREE => SentinelEvent::Leaving,
            NodeNotification::PREDELETE => SentinelEvent::BeingFreed,
            _ => return,
        };
        let (listener, node) = (self.listener.clone(), self.base_mut());
        listener(node.instance_id_unchecked(), event);
    }
}
