//! Who is dead: each node in the scene tree whose first `LoamHealth` child has no health. Every system asks here.

use std::cell::RefCell;

use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::LoamHealth;

thread_local! {
    /// Each with that health.
    static DEAD: RefCell<FxHashMap<InstanceId, InstanceId>> = RefCell::default();
}

pub fn is_dead(node: InstanceId) -> bool {
    DEAD.with_borrow(|dead| !dead.is_empty() && dead.contains_key(&node))
}

/// For a health that has changed, entered the tree or left it.
pub(super) fn record(health: &Gd<LoamHealth>, is_dead: bool) {
    let Some(parent) = health.get_parent() else { return };
    let (body, own) = (parent.instance_id(), health.instance_id());
    let first =
        || parent.get_children().iter_shared().find(|child| child.clone().try_cast::<LoamHealth>().is_ok());
    let counts =
        is_dead && health.is_inside_tree() && first().is_some_and(|first| first.instance_id() == own);
    DEAD.with_borrow_mut(|dead| match counts {
        true => drop(dead.insert(body, own)),
        false => drop((dead.get(&body) == Some(&own)).then(|| dead.remove(&body))),
    });
}
