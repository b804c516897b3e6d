//! Which nodes are shared, and the ids by which the peers name them.

use std::collections::BTreeMap;

use godot::classes::{
    AnimatableBody3D, Area3D, CanvasLayer, CharacterBody3D, Control, MultiplayerSpawner,
    MultiplayerSynchronizer, Resource, ResourceLoader, RigidBody3D,
};
use godot::prelude::*;
use loam_core::net::{Argument, Id, Source};
use rustc_hash::FxHashMap;

use super::players;
use crate::persistence::{OWN_SCENE, parts, persistent_of};
use crate::support::convert::lineage;
use crate::support::sharing::Held;
use crate::support::state::PLACED;
use crate::support::values::{decode, encode};
use crate::support::{runtime, transient};

/// A node in this group, and all below it, is each machine's own.
pub const LOCAL: &str = "loam_local";

/// Both ways. A node keeps its id for a moment after it has gone.
#[derive(Default)]
struct Ids {
    of_nodes: FxHashMap<InstanceId, Id>,
    nodes: BTreeMap<Id, InstanceId>,
}

#[derive(Default)]
struct Spawners(Vec<InstanceId>);

/// Whether each has a method that answers a request.
#[derive(Default)]
struct Scripts(FxHashMap<InstanceId, bool>);

pub fn id_of(node: InstanceId) -> Option<Id> {
    runtime::read(|ids: &Ids| ids.of_nodes.get(&node).copied())
}

/// `None` once it has left the tree.
pub fn node_of(id: Id) -> Option<Gd<Node>> {
    let node = runtime::read(|ids: &Ids| ids.nodes.get(&id).copied())?;
    Gd::<Node>::try_from_instance_id(node).ok().filter(|it| it.is_inside_tree())
}

/// `None` takes the id away.
pub fn bind(id: Id, node: Option<InstanceId>) {
    runtime::with(|ids: &mut Ids| {
        if let Some(old) = ids.nodes.remove(&id).filter(|old| ids.of_nodes.get(old) == Some(&id)) {
            ids.of_nodes.remove(&old);
        }
        ids.nodes.extend(node.map(|node| (id, node)));
        ids.of_nodes.extend(node.map(|node| (node, id)));
    });
}

pub fn forget_ids() {
    runtime::take::<Ids>();
}

/// A node and all below it, parents first.
pub fn subtree(top: Gd<Node>) -> Vec<Gd<Node>> {
    let (mut all, mut open) = (Vec::new(), vec![top]);
    while let Some(node) = open.pop() {
        let children = node.get_children_ex().include_internal(true).done();
        open.extend((0..children.len()).rev().map(|index| children.at(index)));
        all.push(node);
    }
    all
}

fn is_a<T: Inherits<Node>>(node: &Gd<Node>) -> bool {
    node.clone().try_cast::<T>().is_ok()
}

fn is_body(node: &Gd<Node>) -> bool {
    is_a::<CharacterBody3D>(node) || is_a::<RigidBody3D>(node) || is_a::<AnimatableBody3D>(node)
}

/// The file that code has instantiated it from, if any.
fn instanced_from(node: &Gd<Node>) -> Option<GString> {
    let own = || node.has_method(OWN_SCENE).then(|| node.clone().call(OWN_SCENE, &[]).stringify());
    let file = || Some(node.get_scene_file_path()).filter(|it| !it.is_empty()).or_else(own);
    node.get_owner().is_none().then(file)?.filter(|it| !it.is_empty())
}

/// Whether it is not a Node3D, and has state. What it is a child of then goes wherever it does.
fn is_component(node: &Gd<Node>) -> bool {
    !is_a::<Node3D>(node) && parts::has_part(node)
}

fn has_components(node: &Gd<Node>) -> bool {
    persistent_of(node).is_some() || node.get_children().iter_shared().any(|it| is_component(&it))
}

/// A level's coin or trigger often frees itself.
fn is_trigger(node: &Gd<Node>) -> bool {
    is_a::<Area3D>(node)
        && node.get_script().is_some()
        && node.get_owner().is_some_and(|it| Some(it) == node.get_tree().get_current_scene())
}

fn takes_requests(node: &Gd<Node>) -> bool {
    let Some(script) = node.get_script() else { return false };
    let look = || {
        script
            .get_script_method_list()
            .iter_shared()
            .any(|it| it.at("name").to_string().starts_with(super::requests::PREFIX))
    };
    runtime::with(|Scripts(known)| *known.entry(script.instance_id()).or_insert_with(look))
}

/// Whether it is each machine's own.
pub fn is_local(node: &Gd<Node>) -> bool {
    let is_menu =
        |it: &Gd<Node>| (is_a::<Control>(it) || is_a::<CanvasLayer>(it)) && source_of(it) == Source::Spawned;
    lineage(Some(node.clone())).any(|it| it.is_in_group(LOCAL) || is_menu(&it))
}

/// Whether the peers have to agree on it. So they must on all that is above it.
pub fn is_shared(node: &Gd<Node>) -> bool {
    let is_from_a_scene = || node.get_owner().is_some() || !node.get_scene_file_path().is_empty();
    let has_state = parts::has_part(node)
        || takes_requests(node)
        || node.has_method("_loam_touched") && is_from_a_scene()
        || (is_body(node) && is_from_a_scene())
        || is_trigger(node);
    let is_root = node.get_parent().is_none();
    !is_root && (has_state || has_components(node)) && !transient::is_held(node) && !is_local(node)
}

/// Whether the host says where it is. What is carried by a body goes with that, and what a synchronizer moves is left to it.
pub fn is_posed(node: &Gd<Node>) -> bool {
    let moves_it = |child: Gd<Node>| {
        let paths =
            child.try_cast::<MultiplayerSynchronizer>().ok().and_then(|it| it.get_replication_config());
        let is_place = |path: NodePath| {
            [".:position", ".:global_position", ".:transform", ".:global_transform"]
                .contains(&path.to_string().as_str())
        };
        paths.is_some_and(|it| it.get_properties().iter_shared().any(is_place))
    };
    let may_move = || is_a::<Node3D>(node) && (source_of(node) == Source::Spawned || has_components(node));
    let is_free = is_body(node) || (may_move() && !lineage(node.get_parent()).any(|it| is_body(&it)));
    is_free && (players::peer_of(node).is_some() || !node.get_children().iter_shared().any(moves_it))
}

/// For each node that enters the tree.
pub fn notice(node: &Gd<Node>) {
    if is_a::<MultiplayerSpawner>(node) {
        runtime::with(|Spawners(all)| {
            all.retain(|it| it.lookup_validity() && *it != node.instance_id());
            all.push(node.instance_id());
        });
    }
}

/// Whether Godot's own spawner makes it on the clients.
pub fn has_spawner(node: &Gd<Node>) -> bool {
    let is_its = |id: &InstanceId| {
        Gd::<MultiplayerSpawner>::try_from_instance_id(*id).is_ok_and(|it| {
            it.is_inside_tree() && it.get_node_or_null(&it.get_spawn_path()) == node.get_parent()
        })
    };
    node.get_owner().is_none() && runtime::read(|Spawners(all)| all.iter().any(is_its))
}

pub fn source_of(node: &Gd<Node>) -> Source {
    let is_autoload = || {
        let setting = format!("autoload/{}", node.get_name());
        node.get_parent().is_some_and(|it| it.get_parent().is_none())
            && godot::classes::ProjectSettings::singleton().has_setting(&setting)
    };
    let is_levels = || {
        node.has_meta(PLACED)
            || node.get_tree().get_current_scene().as_ref() == Some(node)
            || is_autoload()
            || has_spawner(node)
    };
    match players::peer_of(node) {
        Some(peer) => Source::Player(peer),
        None if instanced_from(node).is_some() && !is_levels() => Source::Spawned,
        None => Source::Level,
    }
}

/// The file that a client could make it from.
pub fn scene_of(node: &Gd<Node>) -> String {
    let file = instanced_from(node).unwrap_or_else(|| node.get_scene_file_path());
    if has_spawner(node) { String::new() } else { file.into() }
}

/// The error says what it holds that cannot be sent. A node that is not shared becomes null.
pub fn to_argument(held: &Held) -> Result<Argument, String> {
    match held {
        Held::Node(node) => Ok(id_of(*node).map_or_else(|| Argument::Value("null".into()), Argument::Node)),
        Held::Value(value) => match value.try_to::<Gd<Resource>>().ok().filter(|it| !it.is_built_in()) {
            Some(resource) => Ok(Argument::Resource(resource.get_path().into())),
            None if value.get_type() == VariantType::OBJECT && !value.booleanize() => {
                Ok(Argument::Value("null".into()))
            }
            None => encode(value).map(|it| Argument::Value(it.to_string())),
        },
    }
}

/// `None` for what a sound peer would not send.
pub fn to_variant(argument: &Argument) -> Option<Variant> {
    match argument {
        Argument::Value(text) => decode(&serde_json::from_str(text).ok()?),
        Argument::Node(id) => Some(node_of(*id).to_variant()),
        Argument::Resource(path) => {
            let is_own = path.starts_with("res://")
                && !path.contains("..")
                && ResourceLoader::singleton().exists(path);
            is_own
                .then(|| try_load::<Resource>(path).ok())?
                .filter(|it| !it.is_class("Script"))
                .map(|it| it.to_variant())
        }
    }
}
