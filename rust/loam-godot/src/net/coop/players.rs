//! Each peer's player: making it, placing it, and keeping it in saves.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use godot::classes::node::InternalMode;
use godot::classes::{AudioListener3D, Camera3D, CanvasLayer, Control as GuiControl};
use godot::prelude::*;
use loam_core::base::SpaceId;
use loam_core::collision::{Kinds, QueryFilter};
use loam_core::gameplay::ai::PLAYERS;
use loam_core::gameplay::character::{CharacterBody, Control};

use super::network::{self, LoamNetwork};
use super::nodes::subtree;
use crate::nodes::movement::LoamCharacter3D;
use crate::persistence::{self, LoamPersistent, persistent_of};
use crate::support::convert::{ToCore, ToEngine, alive};
use crate::support::packed_scene::instantiate;
use crate::support::teleport::put_at;
use crate::support::{ptrcall, runtime, sharing};

const DEFAULT_SCENE: &str = "res://addons/loam/players/third_person_player.tscn";

/// The metadata that holds the level that a player was last in. Saves hold it.
pub const LEVEL: &str = "metadata/loam_level";

/// Guests begin this many metres from the spawn.
const SPAWN_RADIUS: f32 = 1.5;

#[derive(Default)]
struct Players {
    by_peer: BTreeMap<i32, InstanceId>,
    /// Those of the guests.
    tags: BTreeMap<i32, String>,
    /// The ids of the persistent nodes that Loam has added, to players that had none.
    implied: BTreeSet<String>,
}

pub fn all() -> Vec<(i32, Gd<LoamCharacter3D>)> {
    let ids = runtime::read(|it: &Players| it.by_peer.clone());
    let find = |(peer, id)| {
        Some((peer, Gd::<LoamCharacter3D>::try_from_instance_id(id).ok().filter(|it| it.is_inside_tree())?))
    };
    ids.into_iter().filter_map(find).collect()
}

pub fn of(peer: i32) -> Option<Gd<LoamCharacter3D>> {
    all().into_iter().find(|it| it.0 == peer).map(|it| it.1)
}

pub fn peer_of(node: &Gd<Node>) -> Option<i32> {
    runtime::read(|it: &Players| it.by_peer.iter().find(|it| *it.1 == node.instance_id()).map(|it| *it.0))
}

pub fn peer_tagged(tag: &str) -> Option<i32> {
    runtime::read(|it: &Players| it.tags.iter().find(|it| it.1 == tag).map(|it| *it.0))
        .filter(|&peer| of(peer).is_some())
}

pub fn local() -> Option<Gd<LoamCharacter3D>> {
    sharing::local_player().filter(|it| it.is_inside_tree())?.try_cast().ok()
}

pub fn with_body<R>(node: InstanceId, work: impl FnOnce(&mut CharacterBody) -> R) -> Option<R> {
    runtime::simulation(|sim| sim.entities.characters.get_mut(node.to_core()).map(work))
}

/// A level that starts again starts with new players, unless their scene asks to be remembered.
pub fn forget_implied() {
    runtime::with(|it: &mut Players| std::mem::take(&mut it.implied))
        .iter()
        .for_each(|id| persistence::discard_record(id));
}

/// `duplicate()` copies a network's players with it, and the copies are nobody's.
pub fn free_copies(network: &Gd<LoamNetwork>) {
    let is_copy = |it: &Gd<Node>| !it.get(LEVEL).is_nil() && peer_of(it).is_none();
    network.get_children().iter_shared().filter(is_copy).for_each(Gd::free);
}

/// `tag` tells a guest's state from the host's. The local player has none.
pub fn spawn(
    network: &Gd<LoamNetwork>,
    peer: i32,
    tag: Option<&str>,
    control: Control,
) -> Option<Gd<LoamCharacter3D>> {
    let scene = network.bind().player_scene.clone().or_else(|| try_load(DEFAULT_SCENE).ok())?;
    let refuse = |other: Gd<Node>| {
        godot_error!(
            "LoamNetwork: the root of player_scene must be a LoamCharacter3D, not a {}.",
            other.get_class()
        );
        other.free();
    };
    let mut player = instantiate(&scene).ok()?.try_cast::<LoamCharacter3D>().map_err(refuse).ok()?;
    let (place, level) =
        (spawn_place(network), network.get_owner().map(|it| it.get_scene_file_path()).unwrap_or_default());
    let scale = Transform3D::new(Basis::from_scale(player.get_scale()), Vector3::ZERO);
    player.set_as_top_level(true);
    player.set_transform(place * scale);
    player.add_to_group(PLAYERS);
    player.set(LEVEL, &level.to_variant());
    make_persistent(player.clone().upcast(), tag);
    assign(&player, peer, control);
    match tag {
        Some(tag) => runtime::with(|it: &mut Players| {
            it.tags.retain(|peer, known| known != tag && it.by_peer.contains_key(peer));
            it.tags.insert(peer, tag.into());
        }),
        None => sharing::with(|it| it.local_player = Some(player.instance_id())),
    }
    let camera = network.get_viewport()?.get_camera_3d();
    network.clone().add_child(&player);
    let mut player = alive(&player)?;
    if player.get(LEVEL).stringify() != level {
        player.set(LEVEL, &level.to_variant());
        player.set_transform(place * scale);
        put_at(player.clone().upcast(), place.origin);
    }
    if tag.is_some() {
        silence(player.clone().upcast(), camera);
    }
    network::emit("player_joined", vslice![player]);
    alive(&player)
}

/// Gives a player to a peer. The host's keeps the name that its scene gives it.
pub fn assign(player: &Gd<LoamCharacter3D>, peer: i32, control: Control) {
    let (mut node, id) = (player.clone(), player.instance_id());
    runtime::with(|it: &mut Players| {
        it.by_peer.retain(|_, other| *other != id && other.lookup_validity());
        it.by_peer.insert(peer, id);
    });
    if peer != super::link::HOST {
        node.set_name(&format!("Player{peer}"));
    }
    node.set_multiplayer_authority(peer);
    with_body(id, |it| it.control = control);
}

/// Its state stays in the game's saves.
pub fn remove(peer: i32) -> Option<()> {
    let player = of(peer)?;
    network::emit("player_left", vslice![player]);
    runtime::with(|it: &mut Players| it.by_peer.remove(&peer));
    let mut player = alive(&player)?;
    player.get_parent()?.remove_child(&player);
    player.queue_free();
    Some(())
}

fn make_persistent(mut player: Gd<Node>, tag: Option<&str>) {
    let tagged = |id: &GString| tag.map_or(id.clone(), |tag| format!("{id}-{tag}").as_str().into());
    let is_implied = persistent_of(&player).is_none();
    if is_implied {
        player.add_child_ex(&LoamPersistent::new_alloc()).internal(InternalMode::FRONT).done();
    }
    let own = persistent_of(&player);
    for mut node in subtree(player).into_iter().filter_map(|it| it.try_cast::<LoamPersistent>().ok()) {
        let (is_own, mut it) = (Some(&node) == own.as_ref(), node.bind_mut());
        if is_own {
            it.id = tagged(&if it.id.is_empty() { "player".into() } else { it.id.clone() });
            it.properties.push(LEVEL);
            runtime::with(|players: &mut Players| {
                players.implied.extend(is_implied.then(|| it.id.to_string()))
            });
        } else if !it.id.is_empty() {
            it.id = tagged(&it.id);
        }
    }
}

/// The network's own place, or the first beside it that is free and is not through a wall.
fn spawn_place(network: &Gd<LoamNetwork>) -> Transform3D {
    let (spawn, others) = (network.get_global_transform().orthonormalized(), all());
    let space: Option<SpaceId> = ptrcall::space(network.instance_id().to_core());
    let (middle, lift) = (spawn.origin.to_core(), Vec3::Y);
    let is_open = |point: &Vec3| {
        let is_taken = others.iter().any(|it| {
            it.1.get_global_position().to_core().with_y(point.y).distance(*point) < SPAWN_RADIUS / 2.0
        });
        let filter = QueryFilter::new(u32::MAX, Kinds::STATIC);
        let wall = || {
            runtime::simulation(|sim| {
                sim.collision(space?)?.cast_ray(middle + lift, middle.lerp(*point, 1.3) + lift, filter)
            })
        };
        !is_taken && (*point == middle || wall().is_none())
    };
    let ring = (0..8).map(|step| {
        middle
            + (spawn.basis * Vector3::RIGHT).rotated(Vector3::UP, step as f32 * 2.4).to_core() * SPAWN_RADIUS
    });
    Transform3D::new(
        spawn.basis,
        [middle].into_iter().chain(ring).find(is_open).unwrap_or(middle).to_engine(),
    )
}

/// Another machine's player takes no input, and is not looked or listened through. `camera` was current before it came.
fn silence(player: Gd<Node>, camera: Option<Gd<Camera3D>>) {
    for mut node in subtree(player) {
        node.set_process_input(false);
        node.set_process_shortcut_input(false);
        node.set_process_unhandled_input(false);
        node.set_process_unhandled_key_input(false);
        let is_on_screen = node.get_parent().is_some_and(|it| it.is_class("Node3D"));
        match_class! { node,
            mut it @ Camera3D => it.clear_current_ex().enable_next(false).done(),
            mut it @ AudioListener3D => it.clear_current(),
            mut it @ CanvasLayer => it.hide(),
            mut it @ GuiControl => if is_on_screen { it.hide() },
            _ => {},
        }
    }
    camera.as_ref().and_then(alive).into_iter().for_each(|mut it| it.make_current());
}
