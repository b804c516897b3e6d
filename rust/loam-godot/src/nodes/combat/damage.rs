//! The one way in which harm and healing reach a node. Any of it may run a script.

use std::cell::Cell;

use godot::prelude::*;

use super::hitbox::whole_of;
use super::{LoamHealth, is_dead};
use crate::nodes::ai::LoamBrain3D;
use crate::nodes::dynamics::ragdoll_of;
use crate::persistence::Operation;
use crate::support::convert::OptionalNode;
use crate::support::report::call_script;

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

enum Taker {
    /// It has the method.
    Node(Gd<Node>),
    Brain(Gd<LoamBrain3D>),
}

/// The node itself if it has this method, or else its health, or else its brain. A ragdoll's limb stands for its holder.
fn find_taker(node: &Gd<Node>, method: &str) -> Option<Taker> {
    if node.has_method(method) {
        return Some(Taker::Node(node.clone()));
    }
    if ragdoll_of(node.instance_id_unchecked()).is_some() {
        return find_taker(&whole_of(node)?, method);
    }
    let mut brain = None;
    // By name, since every shot that ends on a wall comes here, and a cast costs several times as much.
    for child in (0..node.get_child_count()).filter_map(|index| node.get_child(index)) {
        match child.get_class() {
            class if class == "LoamHealth" => return Some(Taker::Node(child)),
            class if class == "LoamBrain3D" => _ = brain.get_or_insert(child),
            _ => {}
        }
    }
    brain.map(|brain| Taker::Brain(brain.cast()))
}

pub fn is_taken_by(node: &Gd<Node>) -> bool {
    find_taker(node, TAKE_DAMAGE).is_some()
}

/// Whether anything took it.
pub fn deal(victim: &Gd<Node>, amount: f64, source: OptionalNode) -> bool {
    let Some(taker) = find_taker(victim, TAKE_DAMAGE) else { return false };
    let (_operation, outer) = (Operation::begin(), SOURCE.replace(source));
    match taker {
        Taker::Node(node) => drop(call_script(node, TAKE_DAMAGE, vslice![amount])),
        Taker::Brain(brain) => brain.bind().hurt(narrow(amount), source),
    }
    SOURCE.set(outer);
    true
}

/// Whether anything took it.
pub fn heal(patient: &Gd<Node>, amount: f64) -> bool {
    let Some(Taker::Node(node)) = find_taker(patient, "heal").filter(|_| !is_dead(patient.instance_id()))
    else {
        return false;
    };
    let is_full = node.clone().try_cast::<LoamHealth>().is_ok_and(|health| health.bind().is_full());
    call_script(node, "heal", vslice![amount]);
    !is_full
}

/// For a brain, which counts in single precision.
pub(super) fn narrow(amount: f64) -> f32 {
    (amount as f32).min(f32::MAX)
}
