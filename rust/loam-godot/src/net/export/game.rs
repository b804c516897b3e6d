//! Which nodes of a scene go into a world file's game, and their places in it.

use std::collections::BTreeMap;

use godot::classes::{Area3D, Engine, StaticBody3D};
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::ai::PLAYERS;
use loam_core::gameplay::character::CharacterBody;
use loam_core::net::game::{BodySpec, CharacterSpec, Component, GameSpec, Instance, NodeSpec};
use loam_core::net::{Argument, Source};
use loam_core::sim::BodyKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::components::{DOOR, door_sensor, has_class};
use super::{level_layers, omissions};
use crate::net::client::LoamClient;
use crate::net::coop::nodes;
use crate::nodes::combat::team;
use crate::support::convert::{ToCore, exports_of, lineage};
use crate::support::sharing::Held;
use crate::support::{labels, runtime, transient};

/// A node's path from the level's root, and what of it the server will lack.
pub type Omission = (String, String);

pub(super) struct Exporter {
    pub root: Gd<Node>,
    indices: FxHashMap<EntityId, usize>,
    pub files: BTreeMap<String, String>,
    pub omissions: Vec<Omission>,
}

/// Whether a static body may open or be destroyed, and so is no part of the level's geometry.
pub(super) fn is_prop(body: &Gd<StaticBody3D>) -> bool {
    let entity = body.instance_id().to_core();
    let has_health = || runtime::simulation(|sim| sim.entities.health_links.first_of(entity).is_some());
    has_class(body, DOOR) || (has_health() && !nodes::is_local(&body.clone().upcast()))
}

/// An area that a script listens to is a trigger for the server's rules.
pub(super) fn is_watched(node: &Gd<Node>) -> bool {
    node.clone().try_cast::<Area3D>().is_ok_and(|it| {
        it.get_owner().is_some() && (it.get_script().is_some() || it.has_connections("body_entered"))
    })
}

/// At and below `top`, in order: the shared nodes, and those above them.
fn shared_nodes(top: &Gd<Node>, is_left_out: impl Fn(&Gd<Node>) -> bool) -> Vec<Gd<Node>> {
    let (all, mut kept) = (nodes::subtree(top.clone()), FxHashSet::from_iter([top.instance_id()]));
    let is_wanted = |it: &&Gd<Node>| {
        nodes::is_shared(it) || (is_watched(it) && !nodes::is_local(it) && !transient::is_held(it))
    };
    for node in all.iter().filter(is_wanted) {
        let line: Vec<_> =
            lineage(Some(node.clone())).take_while(|it| !kept.contains(&it.instance_id())).collect();
        if !line.iter().any(|it| it.is_queued_for_deletion() || is_left_out(it)) {
            kept.extend(line.iter().map(Gd::instance_id));
        }
    }
    all.into_iter().filter(|it| kept.contains(&it.instance_id())).collect()
}

/// Whether no client could find it by its name, or make it.
fn is_nameless(node: &Gd<Node>) -> bool {
    labels::is_unnamed(&labels::of(node)) && nodes::source_of(node) != Source::Spawned
}

/// `None` for a scene with nothing that a server would run.
pub fn game_of(client: &Gd<LoamClient>) -> (Option<GameSpec>, Vec<Omission>) {
    let Some(root) = client.bind().level_root() else { return (None, Vec::new()) };
    let player = client.bind().get_character().filter(|it| it.is_inside_tree()).map(Gd::upcast::<Node>);
    let is_apart = |it: &Gd<Node>| {
        Some(it) == player.as_ref() || it.is_class("LoamClient") || it.is_class("LoamNetwork")
    };
    let level = shared_nodes(&root, |it| is_apart(it) || is_nameless(it));
    let own = player.iter().flat_map(|it| shared_nodes(it, is_nameless));
    let all: Vec<_> = level.iter().cloned().chain(own).collect();
    let (mut indices, mut count) = (FxHashMap::default(), 0);
    for node in &all {
        indices.insert(node.instance_id().to_core(), count);
        count += 1 + usize::from(door_sensor(node).is_some());
    }
    let mut exporter =
        Exporter { root: root.clone(), indices, files: BTreeMap::new(), omissions: Vec::new() };
    let mut specs = Vec::new();
    for node in &all {
        let parent = specs.len();
        specs.push(exporter.describe(node, parent));
        specs.extend(door_sensor(node).map(|it| NodeSpec { parent, ..it }));
    }
    omissions::note_nameless(
        &mut exporter,
        shared_nodes(&root, is_apart).into_iter().filter(|it| *it != root && is_nameless(it)),
    );
    let is_run = |it: &Component| !matches!(it, Component::Character(_) | Component::Trigger { .. });
    if !specs.iter().flat_map(|it| &it.components).any(is_run) {
        return (None, exporter.omissions);
    }
    let index =
        player.as_ref().and_then(|it| exporter.index_of(it.instance_id().to_core())).unwrap_or(specs.len());
    specs.extend((index == specs.len()).then(plain_player));
    let spec = &mut specs[index];
    (spec.name, spec.parent, spec.instance) = ("@player".into(), 0, None);
    spec.groups.extend((!spec.groups.iter().any(|it| it == PLAYERS)).then(|| PLAYERS.into()));
    let level_layers = level_layers(&client.clone().upcast(), spec.body.as_ref().map_or(1, |it| it.mask));
    team::read_setting();
    let (friendly_fire, flags) = runtime::simulation(|sim| (sim.settings.friendly_fire, sim.flags.clone()));
    // In the editor they are those of every scene that has been open.
    let flags = if Engine::singleton().is_editor_hint() { Default::default() } else { flags };
    let (reach, max_damage) = (client.bind().reach, client.bind().max_damage);
    let game = GameSpec {
        nodes: specs,
        player: Some(index),
        reach,
        max_damage,
        friendly_fire,
        level_layers,
        flags,
        files: exporter.files,
    };
    (Some(game), exporter.omissions)
}

/// For a client with no character.
fn plain_player() -> NodeSpec {
    NodeSpec {
        transform: Some(Default::default()),
        body: Some(BodySpec { kind: BodyKind::Character, layer: 1, mask: 1, solids: Vec::new() }),
        components: vec![Component::Character(CharacterSpec::of(&CharacterBody::default()).into())],
        ..NodeSpec::default()
    }
}

impl Exporter {
    pub fn index_of(&self, entity: EntityId) -> Option<usize> {
        self.indices.get(&entity).copied()
    }

    pub fn omit(&mut self, node: &Gd<Node>, reason: impl Into<String>) {
        self.omissions.push((self.root.get_path_to(node).to_string(), reason.into()));
    }

    fn describe(&mut self, node: &Gd<Node>, index: usize) -> NodeSpec {
        let (label, is_root) = (labels::of(node), *node == self.root);
        let mut groups: Vec<_> = node
            .get_groups()
            .iter_shared()
            .map(|it| it.to_string())
            .filter(|it| !it.starts_with('_'))
            .collect();
        groups.sort();
        let (body, components) = self.components_of(node, is_root);
        omissions::note(self, node);
        NodeSpec {
            name: if is_root {
                String::new()
            } else if labels::is_unnamed(&label) {
                format!("Node_{index}")
            } else {
                label
            },
            parent: node
                .get_parent()
                .and_then(|it| self.index_of(it.instance_id().to_core()))
                .filter(|_| !is_root)
                .unwrap_or(0),
            transform: node.clone().try_cast::<Node3D>().ok().map(|it| it.get_global_transform().to_core()),
            body,
            groups,
            instance: self.instance_of(node, is_root),
            values: self.values_of_node(node),
            components,
        }
    }

    fn instance_of(&self, node: &Gd<Node>, is_root: bool) -> Option<Instance> {
        let export = |name: String| {
            let argument = match Held::of(&node.get(&name)) {
                Held::Node(other) => Argument::Node(self.index_of(other.to_core())? as u64),
                value => nodes::to_argument(&value).ok()?,
            };
            Some((name, argument))
        };
        Some(Instance {
            scene: Some(nodes::scene_of(node)).filter(|it| !it.is_empty())?,
            is_spawned: !is_root && nodes::source_of(node) == Source::Spawned,
            exports: exports_of(&node.clone().upcast())
                .into_iter()
                .filter(|_| !is_root)
                .filter_map(export)
                .collect(),
        })
    }
}
