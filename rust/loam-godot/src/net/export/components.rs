//! One node's body and components, as a world file has them.

use glam::{Affine3A, Vec2, Vec3};
use godot::classes::physics_server_3d::BodyAxis;
use godot::classes::rigid_body_3d::DampMode;
use godot::classes::{
    AnimatableBody3D, Area3D, CharacterBody3D, CollisionObject3D, ProjectSettings, RigidBody3D, StaticBody3D,
};
use godot::prelude::*;
use loam_core::collision::Capsule;
use loam_core::gameplay::character::CharacterBody;
use loam_core::gameplay::combat::DamageType;
use loam_core::gameplay::props::Pickup;
use loam_core::geometry::Solid;
use loam_core::net::Placed;
use loam_core::net::game::{
    BodySpec, CharacterSpec, Component, DOOR_SENSOR, DoorSpec, NodeSpec, RigidSpec, describe,
};
use loam_core::sim::BodyKind;

use super::game::{Exporter, is_prop, is_watched};
use super::solids_of;
use crate::nodes::ai::{LoamBehaviorTree, LoamBrain3D};
use crate::nodes::dialogue::LoamDialogue;
use crate::nodes::inventory::{LoamInventory, data};
use crate::nodes::movement::LoamCharacter3D;
use crate::nodes::routine::LoamRoutine;
use crate::nodes::sheet::LoamStatSheet;
use crate::support::convert::ToCore;
use crate::support::runtime;
use crate::support::shapes::shapes_of;

pub(super) const DOOR: &str = "LoamDoor3D";

/// As `door.gd` and `door_sensor.gd` have them, in metres.
const DOOR_THICKNESS: f32 = 0.1;
const SENSOR_DEPTH: f32 = 3.0;

/// Whether its script is, or extends, one of the addon's.
pub(super) fn has_class(node: &Node, class: &str) -> bool {
    std::iter::successors(node.get_script(), |it| it.get_base_script())
        .any(|it| it.get_global_name() == class)
}

fn read<T: FromGodot + Default>(node: &Node, name: &str) -> T {
    node.get(name).try_to_relaxed().unwrap_or_default()
}

fn size_of_door(door: &Node) -> Vec2 {
    read::<Vector2>(door, "size").to_core()
}

fn doorway(door: &Node, depth: f32) -> Vec<Placed<Solid>> {
    let half_extents = size_of_door(door).extend(depth) / 2.0;
    vec![Placed {
        transform: Affine3A::from_translation(Vec3::Y * half_extents.y),
        shape: Solid::Box { half_extents },
    }]
}

fn door_spec(door: &Node) -> DoorSpec {
    DoorSpec {
        is_open: read(door, "is_open"),
        size: size_of_door(door),
        key: if read(door, "is_unlocked") { String::new() } else { read(door, "key") },
        consumes_key: read(door, "consumes_key"),
        opens_on_approach: read(door, "opens_on_approach"),
        opens_for_npcs: read(door, "opens_for_npcs"),
        opens_for_clients: read(door, "opens_for_clients"),
    }
}

/// For a door that has a lock, or opens on approach.
pub(super) fn door_sensor(node: &Gd<Node>) -> Option<NodeSpec> {
    has_class(node, DOOR).then(|| door_spec(node)).filter(|it| it.opens_on_approach || !it.key.is_empty())?;
    Some(NodeSpec {
        name: DOOR_SENSOR.into(),
        transform: Some(node.clone().try_cast::<Node3D>().ok()?.get_global_transform().to_core()),
        body: Some(BodySpec {
            kind: BodyKind::Area,
            layer: 0,
            mask: u32::MAX,
            solids: doorway(node, SENSOR_DEPTH),
        }),
        components: vec![Component::Trigger { group: Some(read(node, "player_group")) }],
        ..NodeSpec::default()
    })
}

fn rigid_spec(body: &Gd<RigidBody3D>) -> RigidSpec {
    let damp = |own: f32, mode, setting: &str| {
        let default: f32 = ProjectSettings::singleton().get_setting(setting).try_to_relaxed().unwrap_or(0.0);
        own + if mode == DampMode::COMBINE { default } else { 0.0 }
    };
    let (material, axes) = (
        body.get_physics_material_override(),
        BodyAxis::values().iter().filter(|it| body.get_axis_lock(**it)),
    );
    RigidSpec {
        mass: body.get_mass(),
        friction: material.as_ref().map_or(1.0, |it| it.get_friction()),
        bounce: material.map_or(0.0, |it| it.get_bounce()),
        gravity_scale: body.get_gravity_scale(),
        linear_damp: damp(
            body.get_linear_damp(),
            body.get_linear_damp_mode(),
            "physics/3d/default_linear_damp",
        ),
        angular_damp: damp(
            body.get_angular_damp(),
            body.get_angular_damp_mode(),
            "physics/3d/default_angular_damp",
        ),
        locked_axes: axes.map(|it| it.ord() as u8).sum::<u8>()
            | if body.is_lock_rotation_enabled() { 0b111_000 } else { 0 },
    }
}

/// For one of Godot's own, from its first shape.
fn plain_character(solids: &[Placed<Solid>]) -> CharacterSpec {
    let mut character = CharacterBody::default();
    if let Some((place, [half, middle])) =
        solids.first().and_then(|it| Some((it.transform, it.shape.extent()?)))
    {
        let capsule = Capsule { radius: half.x.max(half.z), height: 2.0 * half.y };
        character.reshape(capsule.into(), place.transform_point3(middle) - Vec3::Y * half.y);
    }
    CharacterSpec::of(&character)
}

impl Exporter {
    pub fn components_of(&mut self, node: &Gd<Node>, is_root: bool) -> (Option<BodySpec>, Vec<Component>) {
        match_class! { node.clone(),
            it @ LoamCharacter3D => LoamCharacter3D::refresh(it),
            it @ LoamBrain3D => it.bind().copy_style(),
            it @ LoamRoutine => it.bind().refresh(),
        }
        let mut components = runtime::simulation(|sim| {
            describe(&sim.entities, node.instance_id().to_core(), |it| self.index_of(it))
        });
        match self.own_component(node) {
            Ok(own) => components.extend(own),
            Err(fault) => self.omit(node, format!("It is left empty, because {fault}")),
        }
        let body = node
            .clone()
            .try_cast()
            .ok()
            .filter(|_| !is_root)
            .and_then(|it| self.body_of(it, &mut components));
        (body, components)
    }

    fn body_of(
        &mut self,
        object: Gd<CollisionObject3D>,
        components: &mut Vec<Component>,
    ) -> Option<BodySpec> {
        let (node, mut solids) = (object.clone().upcast::<Node>(), solids_of(shapes_of(&object)));
        let kind = match_class! { node.clone(),
            _ @ AnimatableBody3D => return None,
            it @ StaticBody3D => {
                if !is_prop(&it) {
                    solids.clear();
                } else if has_class(&it, DOOR) {
                    solids = doorway(&it, DOOR_THICKNESS);
                }
                BodyKind::Static
            },
            it @ RigidBody3D => {
                components.extend((!it.is_freeze_enabled()).then(|| Component::Rigid(rigid_spec(&it))));
                if it.is_freeze_enabled() { BodyKind::Static } else { BodyKind::Rigid }
            },
            _ @ CharacterBody3D => {
                let shapes = std::mem::take(&mut solids);
                components.extend((!node.is_class("LoamCharacter3D")).then(|| Component::Character(plain_character(&shapes).into())));
                BodyKind::Character
            },
            _ @ Area3D => {
                components.extend((components.is_empty() && is_watched(&node)).then_some(Component::Trigger { group: None }));
                (solids.is_empty() && !components.is_empty()).then(|| self.omit(&node, "It has no shape. If its script makes one, add @tool, or export from the running game."));
                (!components.is_empty()).then_some(BodyKind::Area)?
            },
            _ => return None,
        };
        Some(BodySpec {
            kind,
            layer: object.get_collision_layer(),
            mask: object.get_collision_mask(),
            solids,
        })
    }

    /// The doors that one of a plate's signals opens or shuts.
    fn doors_of(&self, plate: &Gd<Node>, signal: &str) -> Vec<(usize, bool)> {
        let door_of = |callable: Callable| {
            let door = callable.object()?.try_cast::<Node>().ok().filter(|it| has_class(it, DOOR))?;
            let is_open = ["close", "open"]
                .iter()
                .position(|it| callable.method_name().is_some_and(|name| name == *it))?
                == 1;
            Some((self.index_of(door.instance_id().to_core())?, is_open))
        };
        plate
            .get_signal_connection_list(signal)
            .iter_shared()
            .filter_map(|it| door_of(it.at("callable").to()))
            .collect()
    }

    /// One whose settings are the node's own.
    fn own_component(&mut self, node: &Gd<Node>) -> Result<Option<Component>, String> {
        Ok(Some(match_class! { node.clone(),
            it @ LoamStatSheet => Component::Sheet(it.bind().to_spec(|it| self.index_of(it)).into()),
            it @ LoamInventory => Component::Bag(it.bind().describe(|item| self.values_of(item, 1))?.into()),
            it @ LoamBehaviorTree => {
                let (tree, scripted) = it.bind().describe(|it| self.index_of(it), |it| self.to_json(it, 0));
                scripted.iter().for_each(|it| self.omit(it, "A tree's node that has a script always fails on the server."));
                tree
            },
            it @ LoamDialogue => {
                let (dialogue, functions) = it.bind().describe(&mut self.files)?;
                (!functions.is_empty()).then(|| self.omit(node, format!("Its story calls {}(), which the server's rules must supply.", functions.join("(), "))));
                dialogue
            },
            _ => return self.prop_component(node),
        }))
    }

    fn prop_component(&self, node: &Gd<Node>) -> Result<Option<Component>, String> {
        Ok(Some(if has_class(node, DOOR) {
            Component::Door(door_spec(node))
        } else if has_class(node, "LoamPressurePlate3D") {
            Component::Plate {
                pressed: self.doors_of(node, "pressed"),
                released: self.doors_of(node, "released"),
            }
        } else if has_class(node, "LoamLaserGrid3D") {
            let [on_seconds, off_seconds, phase, damage] =
                ["on_seconds", "off_seconds", "phase", "damage"].map(|it| read(node, it));
            let damage_type =
                DamageType::new(&read::<String>(node, "damage_type")).map_err(|it| it.to_string())?;
            Component::Laser { on_seconds, off_seconds, phase, damage, damage_type }
        } else if has_class(node, "LoamPickup3D") {
            let data = node.get("data").try_to().map_or(Ok(Default::default()), |it| data::to_core(&it))?;
            let contents = Pickup {
                item: read(node, "item"),
                count: read::<u32>(node, "count").into(),
                healing: read(node, "healing"),
                data,
            };
            Component::Pickup {
                contents,
                auto_collect: read(node, "auto_collect"),
                group: read(node, "collector_group"),
            }
        } else {
            return Ok(None);
        }))
    }
}
