//! A tree for a world file.

use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::ai::tree::{EntryRule, Kind, Leaf, MAX_NODES, Operator};
use loam_core::net::game::{Component, TreeNode, finite};
use serde_json::Value;

use super::LoamBehaviorTree;
use super::blackboard::Access;
use super::node::{Part, branches_of};

impl LoamBehaviorTree {
    /// Also gives the nodes that need a script, and so fail on a server. `to_json` is for what the blackboard holds.
    pub fn describe(
        &self,
        index_of: impl Fn(EntityId) -> Option<usize>,
        to_json: impl Fn(&Variant) -> Value,
    ) -> (Component, Vec<Gd<Node>>) {
        let (mut nodes, mut scripted) = (Vec::new(), Vec::new());
        let mut open: Vec<_> = branches_of(&self.base()).take(1).map(|node| (node, 0, 1.0)).collect();
        while let Some((node, parent, weight)) = open.pop().filter(|_| nodes.len() <= MAX_NODES) {
            let part = node.dyn_bind().part();
            let children: Vec<_> = branches_of(&node).take(part.max_children()).collect();
            let weights = if let Part::Random(weights) = &part { &weights[..] } else { &[] };
            open.extend(
                children
                    .into_iter()
                    .enumerate()
                    .rev()
                    .map(|(place, it)| (it, nodes.len(), weights.get(place).copied().unwrap_or(1.0))),
            );
            let (kind, (mut leaf, access)) = (
                finite(&part.kind()),
                if let Part::Leaf(leaf, access) = part {
                    (Some(finite(&leaf)), access)
                } else {
                    (None, Access::None)
                },
            );
            if matches!(kind, Kind::Composite | Kind::Decorator)
                || matches!(leaf, Some(Leaf::Action | Leaf::Check))
            {
                scripted.push(node.clone().into_gd());
            }
            if let Some(weapon) = leaf.as_mut().and_then(Leaf::weapon_mut) {
                weapon.projectiles = weapon.projectiles.and_then(&index_of).map(|it| it as u64);
            }
            let rule = |key: Variant, operator, value| {
                Some(EntryRule { key: key.to_string(), operator, value: to_json(&value) })
            };
            let rule = match access {
                Access::Compare(key, comparison, value) => rule(key, comparison.to_core(), value),
                Access::Set(key, value) => rule(key, Operator::Set, value),
                Access::None | Access::Target(_) => None,
            };
            nodes.push(TreeNode { parent, kind, weight, leaf, rule });
        }
        let entry = |(key, value): (Variant, Variant)| {
            let node =
                value.try_to::<NodePath>().ok().map(|it| self.base().get_node_or_null(&it).to_variant());
            (key.to_string(), to_json(&node.unwrap_or(value)))
        };
        (
            Component::Tree { nodes, blackboard: self.get_blackboard().iter_shared().map(entry).collect() },
            scripted,
        )
    }
}
