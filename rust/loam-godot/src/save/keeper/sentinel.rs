//! A holder's hidden last child. Godot takes children out of the tree, and frees them, last first, so this hears of either
//! while the rest still have their state.

use std::rc::{Rc, Weak};

use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use super::Keeper;

#[derive(GodotClass)]
#[class(no_init, internal, base = Node)]
pub struct LoamSentinel {
    keeper: Weak<Keeper>,
    base: Base<Node>,
}

impl LoamSentinel {
    pub fn new(keeper: &Rc<Keeper>) -> Gd<Self> {
        Gd::from_init_fn(|base| Self { keeper: Rc::downgrade(keeper), base })
    }
}

#[godot_api]
impl INode for LoamSentinel {
    fn on_notification(&mut self, what: NodeNotification) {
        let is_its = |keeper: &Rc<Keeper>| keeper.sentinel.get() == Some(self.base().instance_id());
        let is_news = matches!(what, NodeNotification::EXIT_TREE | NodeNotification::PREDELETE);
        let Some(keeper) = self.keeper.upgrade().filter(|keeper| is_news && is_its(keeper)) else { return };
        let _released = self.base_mut();
        if what == NodeNotification::EXIT_TREE { keeper.depart() } else { keeper.note_death(true) }
    }
}
