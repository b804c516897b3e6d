//! What nodes need of the layers above them. The library sets it once, as it starts.

use std::sync::OnceLock;

use godot::prelude::*;
use loam_core::save::Address;
use loam_core::sim::{Command, Damage, Event};

use super::state::StatefulClass;

pub struct Hooks {
    /// Does what an event calls for, which may run scripts, and returns any command that answers it.
    pub handle_event: fn(Event) -> Option<Command>,
    /// Every class that has state to save.
    pub stateful_classes: Vec<StatefulClass>,
    /// Gives a node any state that a load has left for it, at once.
    pub claim_state: fn(Gd<Node>),
    /// Forgets all that is kept of a node and what is under it, and keeps nothing more of them.
    pub discard_state: fn(Gd<Node>),
    /// Whether a `_ready` is running, or a level has only just come.
    pub is_setting_up: fn() -> bool,
    /// How a save names a node, and the node that has such a name now.
    pub address_of: fn(&Gd<Node>) -> Address,
    pub node_at: fn(&Address) -> Option<Gd<Node>>,
    /// Whether it is the root of a level or a zone, whose going ends nothing for good.
    pub is_level: fn(&Gd<Node>) -> bool,
    /// The hit that is being dealt.
    pub current_damage: fn() -> Option<Damage>,
    /// The node that a host knows by this id.
    pub shared_node: fn(u64) -> Option<Gd<Node>>,
    /// Shows the simulation where the water is now.
    pub publish_water: fn(),
}

static HOOKS: OnceLock<Hooks> = OnceLock::new();

pub fn set(hooks: Hooks) {
    HOOKS.get_or_init(|| hooks);
}

pub fn get() -> &'static Hooks {
    HOOKS.get().expect("the hooks are set before any class can be made")
}
