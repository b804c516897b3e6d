//! The one way in which harm and healing reach a node. Any of it may run a script.

use std::cell::Cell;

use godot::prelude::*;

use super::LoamHealth;
use crate::ai::LoamBrain3D;
use crate::convert::OptionalNode;
use crate::report::call_script;

const TAKE_DAMAGE: &str = "take_damage";

thread_local! {
    /// Who deals the damage that is being taken. `take_damage(amount)` does not carry it.
    static SOURCE: Cell<OptionalNode> = const { Cell::new(OptionalNode::NULL) };
}

pub fn source() -> OptionalNode {
    SOURCE.get()
}

pub fn check(method: &str, amount: f64) -> bool {
    let is_valid = (0.0..f64::INFINITY).contains(&amount);
    if !is_valid {
        godot_error!("{method} needs a finite amount of 0 or more, not {amount}.");
    }
    is_valid
}

/// The node itself if it has this method, or else its health.
fn answering(node: &Gd<Node>, method: &str) -> Option<Gd<Node>> {
    let health = || node.get_children().iter_shared().find(|it| it.clone().try_cast::<LoamHealth>().is_ok());
    node.has_method(method).then(|| node.clone()).or_else(health)
}

pub fn is_taken_by(node: &Gd<Node>) -> bool {
    answering(node, TAKE_DAMAGE).is_some() || LoamBrain3D::of(node).is_some()
}

/// Whether anything took it.
pub fn deal(victim: &Gd<Node>, amount: f64, source: OptionalNode) -> bool {
    let Some(taker) = answering(victim, TAKE_DAMAGE) else {
        return LoamBrain3D::of(victim).inspect(|brain| brain.bind().hurt(narrow(amount), source)).is_some();
    };
    let outer = SOURCE.replace(source);
    call_script(taker, TAKE_DAMAGE, vslice![amount]);
    SOURCE.set(outer);
    true
}

pub fn heal(patient: &Gd<Node>, amount: f64) {
    answering(patient, "heal").map(|taker| call_script(taker, "heal", vslice![amount]));
}

/// For a brain, which counts in single precision.
pub(super) fn narrow(amount: f64) -> f32 {
    (amount as f32).min(f32::MAX)
}
