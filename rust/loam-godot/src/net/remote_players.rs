//! The nodes that show other players and pets.

use std::collections::BTreeMap;

use glam::Vec2;
use godot::classes::node::InternalMode;
use godot::prelude::*;
use loam_core::net::game::FIRST_NODE;
use loam_core::net::{Id, PoseFlags, is_pet};

use super::client::LoamClient;
use crate::nodes::movement::LoamCharacter3D;
use crate::support::convert::{OptionalNode, ToEngine};
use crate::support::report::or_report;
use loam_core::gameplay::character::Placement;

const STAND_IN: &str = "res://addons/loam/props/stand_in.tscn";

/// The scale of a pet's stand-in.
const PET_SCALE: f32 = 1.0 / 3.0;

/// A move of more than this in a tick is not drawn as one, in metres.
const LEAP: f32 = 3.0;

/// Each with the name that it was last given. It has no node if its scene cannot be used, or a script has freed it.
#[derive(Default)]
pub struct RemotePlayers(BTreeMap<Id, (OptionalNode, String)>);

struct Pose {
    id: Id,
    placement: Placement,
    facing: Vec2,
    name: String,
    chassis: Option<u8>,
}

impl RemotePlayers {
    pub fn players(&self) -> impl Iterator<Item = (Id, Option<Gd<Node3D>>)> {
        self.0.iter().filter(|it| !is_pet(*it.0)).map(|(id, it)| (*id, it.0.to_godot()))
    }

    pub fn get(&self, id: Id) -> Option<Gd<Node3D>> {
        self.0.get(&id)?.0.to_godot()
    }
}

fn poses_of(client: &LoamClient) -> Vec<Pose> {
    let Some(session) = &client.session else { return Vec::new() };
    let pose = |(&id, remote): (&Id, &loam_core::net::Remote)| Pose {
        id,
        placement: Placement {
            feet: remote.position,
            velocity: remote.velocity,
            is_grounded: remote.flags.contains(PoseFlags::GROUNDED),
        },
        facing: remote.facing,
        chassis: session.pets.get(&id).map(|it| it.1),
        name: session.players.get(session.pets.get(&id).map_or(&id, |it| &it.0)).cloned().unwrap_or_default(),
    };
    session.remotes().range(..FIRST_NODE).map(pose).collect()
}

/// Their scripts run meanwhile, and may free the client.
pub fn show(this: &Gd<LoamClient>) {
    if !this.is_instance_valid() {
        return;
    }
    let (mut client, poses) = (this.clone(), poses_of(&this.bind()));
    let is_gone = |id: &Id, _: &mut _| poses.binary_search_by_key(id, |pose| pose.id).is_err();
    let gone: Vec<_> = client
        .bind_mut()
        .remote_players
        .0
        .extract_if(.., is_gone)
        .filter_map(|(_, (node, _))| node.to_godot())
        .collect();
    gone.into_iter().for_each(|mut node| node.queue_free());
    for pose in poses.iter().take_while(|_| this.is_instance_valid() && this.is_inside_tree()) {
        let known = client.bind().remote_players.0.get(&pose.id).cloned();
        let (node, name) =
            known.map_or_else(|| (make(this, pose.id), None), |(node, name)| (node.to_godot(), Some(name)));
        if !this.is_instance_valid() {
            return;
        }
        client
            .bind_mut()
            .remote_players
            .0
            .insert(pose.id, (node.as_ref().map_or(OptionalNode::NULL, OptionalNode::of), pose.name.clone()));
        let Some(mut node) = node else { continue };
        if let Some(chassis) = pose.chassis.filter(|_| name.is_none()) {
            node.set("chassis", &chassis.to_variant());
        }
        if name.as_ref() != Some(&pose.name) && node.is_instance_valid() {
            node.set("display_name", &pose.name.to_variant());
        }
        if name.is_none() && node.is_instance_valid() && this.is_instance_valid() {
            node.set_position(pose.placement.feet.to_engine());
            client.add_child_ex(&node).internal(InternalMode::BACK).done();
        }
        (node.is_instance_valid() && node.is_inside_tree()).then(|| place(node, pose));
    }
}

fn make(this: &Gd<LoamClient>, id: Id) -> Option<Gd<Node3D>> {
    let chosen = if is_pet(id) { this.bind().pet_scene.clone() } else { this.bind().player_scene.clone() };
    let scene = chosen.clone().or_else(|| or_report("LoamClient", try_load::<PackedScene>(STAND_IN)))?;
    let refuse = |other: Gd<Node>| {
        godot_error!(
            "LoamClient: the root of {} must be a Node3D, not a {}.",
            scene.get_path(),
            other.get_class()
        );
        other.free();
    };
    let mut node = scene.instantiate()?.try_cast::<Node3D>().map_err(refuse).ok()?;
    node.set_name(&format!("{}{id}", if is_pet(id) { "Pet" } else { "Player" }));
    node.add_to_group(super::coop::nodes::LOCAL);
    if chosen.is_none() && is_pet(id) {
        node.set_scale(Vector3::ONE * PET_SCALE);
    }
    Some(node)
}

fn place(mut node: Gd<Node3D>, &Pose { placement, facing, .. }: &Pose) {
    node.set_rotation(Vector3::UP * (-facing.x).atan2(-facing.y));
    match node.try_cast::<LoamCharacter3D>() {
        Ok(character) => LoamCharacter3D::put(character, placement),
        Err(mut node) => {
            let has_leapt = node.get_position().distance_to(placement.feet.to_engine()) > LEAP;
            node.set_position(placement.feet.to_engine());
            has_leapt.then(|| node.reset_physics_interpolation());
            node.set("velocity", &placement.velocity.to_engine().to_variant());
        }
    }
}
