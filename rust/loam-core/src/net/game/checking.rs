//! What is wrong with the game in a world file, which people may edit.

use glam::Vec3;
use serde::Serialize;
use serde_json::Value;

use super::describing::LARGEST;
use super::spec::{Access, Component, GameSpec, NodeSpec, TreeNode, component};
use crate::base::limits::check;
use crate::base::{State, require};
use crate::gameplay::ai::tree::{Kind, MAX_DEPTH, MAX_NODES};
use crate::gameplay::combat::{Health, MAX_PIERCE};
use crate::gameplay::inventory::{Bag, MAX_CAPACITY};
use crate::gameplay::routine::Timetable;
use crate::gameplay::sheet::SheetRules;
use crate::net::WorldError;
use crate::net::shared_world::{blame, check_solid, check_transform};
use crate::sim::BodyKind;

pub const MAX_GAME_NODES: usize = 200_000;

/// Every number in the settings must be from `least` to about [`LARGEST`], or be a mask.
fn check_numbers(settings: &impl Serialize, least: f64) -> Result<(), String> {
    fn visit(name: &str, value: &Value, least: f64) -> Result<(), String> {
        match value {
            Value::Object(fields) => fields.iter().try_for_each(|(name, it)| visit(name, it, least)),
            Value::Array(items) => items.iter().try_for_each(|it| visit(name, it, least)),
            _ if value.as_f64().is_none_or(|it| (least..=5.0 * LARGEST).contains(&it)) => Ok(()),
            _ => Err(format!("{name} must be from {least} to {LARGEST}, not {value}")),
        }
    }
    visit("each number", &serde_json::json!(settings), least)
}

fn check_tree(nodes: &[TreeNode]) -> Result<(), String> {
    let mut line = vec![0];
    require(nodes.len() <= MAX_NODES, "its tree has too many nodes")?;
    for (index, node) in nodes.iter().enumerate() {
        require(node.leaf.is_some() == (node.kind == Kind::Leaf), "only a leaf of its tree has \"leaf\"")?;
        check_numbers(&(node.kind, node.weight), 0.0).and(check_numbers(&node.leaf, -LARGEST))?;
        if index > 0 {
            let depth = line.iter().position(|&it| it == node.parent && nodes[it].leaf.is_none());
            line.truncate(
                1 + depth.filter(|&it| it < MAX_DEPTH).ok_or("its tree is out of order, or too deep")?,
            );
            line.push(index);
        }
    }
    Ok(())
}

impl GameSpec {
    pub(in crate::net) fn check(&self) -> Result<(), WorldError> {
        let is_node = |index: &usize| (1..self.nodes.len()).contains(index);
        let whole = require(self.nodes.len() <= MAX_GAME_NODES, "it has more than 200,000 nodes")
            .and(check_numbers(&serde_json::json!({"reach": self.reach, "max_damage": self.max_damage}), 0.0))
            .and(require(
                self.player.map_or(self.nodes.is_empty(), |it| {
                    is_node(&it) && self.nodes[it].kind() == BodyKind::Character
                }),
                "\"player\" must be the index of a character",
            ));
        blame("the world's \"game\"", whole)?;
        self.check_order()
            .or_else(|(index, fault)| blame(format_args!("node {index} of the game"), Err(fault)))?;
        for (index, node) in self.nodes.iter().enumerate() {
            self.check_node(node)
                .or_else(|fault| blame(format_args!("the node '{}'", self.path_of(index)), Err(fault)))?;
        }
        Ok(())
    }

    fn check_node(&self, node: &NodeSpec) -> Result<(), String> {
        node.transform.iter().try_for_each(check_transform).map_err(|it| it.to_string())?;
        node.body.iter().flat_map(|it| &it.solids).try_for_each(check_solid).map_err(|it| it.to_string())?;
        let has_body =
            node.body.is_none() || node.transform.is_some_and(|it| it.matrix3.determinant().abs() > 1e-9);
        require(has_body, "a body needs a transform that has a volume")?;
        let is_character = component!(node, Component::Character(_) => ()).is_some();
        require(
            is_character == (node.kind() == BodyKind::Character),
            "a character needs both its body and its component",
        )?;
        node.components.iter().try_for_each(|it| self.check_component(node, it))
    }

    fn check_component(&self, node: &NodeSpec, component: &Component) -> Result<(), String> {
        let ranges = |rows: &[_]| check(rows).map_err(|it| it.to_string());
        match component {
            Component::Character(it) => {
                ranges(&[
                    ("radius", it.radius, 0.01, 100.0),
                    ("height", it.height, 0.01, 200.0),
                    ("to_feet", it.to_feet.length(), 0.0, 1000.0),
                    ("max_step_height", it.max_step_height, 0.0, 100.0),
                    ("floor_max_angle", it.floor_max_angle, 0.0, 3.2),
                    ("jump_height", it.jump_height, 0.0, 1000.0),
                ])?;
                check_numbers(&(it.mass, it.push_force, it.profile, it.steering), 0.0)
            }
            Component::Rigid(it) => {
                require(node.kind() == BodyKind::Rigid, "it is no rigid body")?;
                ranges(&[
                    ("mass", it.mass, 1.0e-4, 1.0e9),
                    ("gravity_scale", it.gravity_scale, -100.0, 100.0),
                ])?;
                check_numbers(&[it.friction, it.bounce, it.linear_damp, it.angular_damp], 0.0)
            }
            Component::Health(it) => {
                let is_sound = it.max > 0.0 && it.max <= Health::LIMIT;
                require(is_sound, "its health's \"max\" must be more than 0")?;
                check_numbers(&(it.armor, &it.resistances, it.invulnerability_seconds), -LARGEST)
            }
            Component::Sheet(it) => {
                require(it.rules.curve.is_sound(), "its stat curve's breakpoints must rise")?;
                SheetRules::new(&it.rules).map_err(|it| it.to_string())?;
                it.effects.iter().try_for_each(|it| it.check())
            }
            Component::Bag(it) => {
                require(it.rules.capacity <= MAX_CAPACITY, "its bag is too large")
                    .and(Bag::check(&it.contents))?;
                it.rules
                    .kinds
                    .values()
                    .try_for_each(|it| it.modifiers.check().and(check_numbers(&it.weight, 0.0)))?;
                it.loot.iter().try_for_each(|it| it.roll(0).map(drop).map_err(|it| it.to_string()))?;
                match it.access {
                    Access::Shop { buy_factor, sell_factor, .. } => {
                        check_numbers(&[buy_factor, sell_factor], 0.0)
                    }
                    _ => Ok(()),
                }
            }
            Component::Brain(it) => {
                require(node.transform.is_some(), "a brain needs a transform").and(check_numbers(it, 0.0))
            }
            Component::Tree { nodes, .. } => check_tree(nodes),
            Component::Routine { stops, .. } if stops.is_empty() => Ok(()),
            Component::Routine { stops, pace, home, .. } => {
                Timetable::new(stops, home.unwrap_or(Vec3::ZERO), *pace, None)
                    .map(drop)
                    .map_err(|it| it.to_string())
            }
            Component::Launcher { ballistics, .. } => {
                require(ballistics.pierce <= MAX_PIERCE, "its shots pierce too much")?;
                ranges(&[("radius", ballistics.radius, 0.0, 100.0)]).and(check_numbers(ballistics, -LARGEST))
            }
            Component::Plate { pressed, released } => {
                let is_door = |it: &NodeSpec| component!(it, Component::Door(_) => ()).is_some();
                let are_doors =
                    pressed.iter().chain(released).all(|it| self.nodes.get(it.0).is_some_and(is_door));
                require(are_doors, "a plate can move only doors")
            }
            Component::Laser { on_seconds, off_seconds, phase, damage, .. } => {
                check_numbers(&[*on_seconds, *off_seconds, phase.abs(), *damage], 0.0)
            }
            Component::Pickup { contents, .. } => {
                check_numbers(&contents.healing, 0.0).and(contents.data.modifiers.check())
            }
            Component::Dialogue { file, .. } => require(
                self.files.contains_key(file),
                &format!("the world's \"files\" lack its dialogue '{file}'"),
            ),
            Component::Explosive { .. } | Component::Hitbox { .. } | Component::Door(_) => {
                check_numbers(component, 0.0)
            }
            Component::Team(_) | Component::Trigger { .. } => Ok(()),
        }
    }
}
