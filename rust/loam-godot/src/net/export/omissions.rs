//! What an export cannot carry to a server, which runs no script and lacks some of Loam's nodes.

use godot::classes::Script;
use godot::prelude::*;
use loam_core::gameplay::ai::Action;
use loam_core::sim::Override;

use super::game::Exporter;
use crate::net::coop::{REQUEST_PREFIX, nodes};
use crate::support::scene::method_of;

const OVERRIDES: [Override; 9] = [
    Override::MoveToward,
    Override::Face,
    Override::CanSee,
    Override::Try(Action::Melee),
    Override::Try(Action::Ranged),
    Override::Try(Action::Cast),
    Override::Try(Action::Heal),
    Override::TakeDamage,
    Override::Heal,
];

/// Each machine has these for itself, and they do nothing to the server's game.
const LOCAL_CLASSES: [&str; 10] = [
    "AnimatableBody3D",
    "Joint3D",
    "LoamCrowd3D",
    "LoamEntities",
    "LoamLadder3D",
    "LoamPathArea3D",
    "LoamPathLink3D",
    "LoamRagdoll3D",
    "LoamRope3D",
    "LoamWater3D",
];

/// The signals whose handlers usually decide something.
const DECIDING: [&str; 9] =
    ["body_entered", "collected", "damaging", "detonated", "died", "event", "pressed", "released", "yielded"];

/// The addon's own scripts are among what the server knows.
fn methods_of(node: &Gd<Node>) -> Vec<String> {
    let is_users = |it: &Gd<Script>| !it.get_path().to_string().starts_with("res://addons/loam/");
    let list = |it: Gd<Script>| {
        it.get_script_method_list().iter_shared().map(|it| it.at("name").to_string()).collect::<Vec<_>>()
    };
    let addons = std::iter::successors(node.get_script(), |it| it.get_base_script())
        .find(|it| !is_users(it))
        .map(list)
        .unwrap_or_default();
    let mut methods = node.get_script().map(list).unwrap_or_default();
    methods.retain(|it| !addons.contains(it));
    methods
}

/// For each node that is exported.
pub(super) fn note(exporter: &mut Exporter, node: &Gd<Node>) {
    let methods = methods_of(node);
    let has_script = |name: &&str| methods.iter().any(|it| it == name);
    for name in OVERRIDES.map(method_of).into_iter().filter(has_script) {
        exporter.omit(node, format!("The server does not run its override {name}()."));
    }
    for name in methods.iter().filter(|it| it.starts_with(REQUEST_PREFIX)) {
        exporter.omit(node, format!("The server does not run {name}(). Its rules must answer that request."));
    }
    let is_script = |it: VarDictionary| {
        let target = it.at("callable").to::<Callable>().object().and_then(|it| it.try_cast::<Node>().ok());
        target.is_some_and(|it| !methods_of(&it).is_empty())
    };
    for signal in DECIDING.into_iter().filter(|it| {
        node.has_signal(*it) && node.get_signal_connection_list(*it).iter_shared().any(is_script)
    }) {
        exporter.omit(node, format!("The server does not run the handlers of its signal {signal}."));
    }
    if *node == exporter.root {
        for node in nodes::subtree(node.clone())
            .into_iter()
            .filter(|it| !nodes::is_local(it) && it.get_owner().is_some())
        {
            LOCAL_CLASSES.into_iter().find(|it| node.is_class(*it)).inspect(|it| {
                exporter.omit(&node, format!("The server has no {it}. Each client has its own."))
            });
        }
    }
}

pub(super) fn note_nameless(exporter: &mut Exporter, nodes: impl Iterator<Item = Gd<Node>>) {
    nodes.for_each(|it| {
        exporter.omit(&it, "Code made it and gave it no name, so the server has only its still geometry, and that of the nodes below it.")
    });
}
