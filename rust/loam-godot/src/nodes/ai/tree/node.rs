//! What all of a tree's nodes have in common. gdext's classes cannot extend each other, so a macro gives it to each.

use std::rc::Weak;

use godot::prelude::*;
use loam_core::gameplay::ai::tree::{ActorAction, Kind, Leaf};

use super::blackboard::Access;
use super::{LoamBehaviorTree, Runner, keys};
use crate::nodes::ai::LoamBrain3D;
use crate::support::Scheduled;
use crate::support::report::warnings;

/// What a node is to its tree.
pub enum Part {
    Rule(Kind),
    /// With its children's weights.
    Random(Vec<f32>),
    Subtree,
    Leaf(Leaf, Access),
}

impl Part {
    pub fn actor(key: &StringName, action: ActorAction) -> Self {
        Self::Leaf(Leaf::actor(key, action), Access::Target(key.to_variant()))
    }

    /// What its node needs and has not got, for a configuration warning.
    fn lack(&self, node: &Node) -> Option<&'static str> {
        let actor = LoamBehaviorTree::above(node).and_then(|tree| tree.get_parent());
        let (is_lacking, advice) = match self {
            Self::Leaf(Leaf::Action, _) => {
                (node.get_script().is_none(), "Attach a script that defines _tick(delta).")
            }

            Self::Rule(Kind::Decorator) => {
                (node.get_script().is_none(), "Attach a script that defines _can_run() or _decorate(status).")
            }
            Self::Rule(Kind::Composite) => {
                (node.get_script().is_none(), "Attach a script that defines _next_child(previous, status).")
            }
            Self::Subtree => (branches_of(node).next().is_none(), "Set Scene."),
            Self::Random(weights) => (
                weights.len() > branches_of(node).count(),
                "Weights has more entries than this node has children.",
            ),
            Self::Leaf(_, Access::Compare(key, ..)) => (
                !key.booleanize() && node.get_script().is_none(),
                "Set Key, or attach a script that defines _check().",
            ),
            Self::Leaf(_, Access::Set(key, _)) => (!key.booleanize(), "Set Key."),
            Self::Leaf(Leaf::BrainState(_), _) => (
                LoamBrain3D::of(&*actor?).is_none(),
                "This node needs a brain. Add a LoamBrain3D as a sibling of the LoamBehaviorTree.",
            ),
            Self::Leaf(Leaf::Actor(_), _) => (
                actor?.try_cast::<Node3D>().is_err(),
                "This node has no body to control. Make the LoamBehaviorTree a child of a LoamCharacter3D.",
            ),
            _ => return None,
        };
        is_lacking.then_some(advice)
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Rule(kind) => *kind,
            Self::Random(_) => Kind::RandomSelector,
            Self::Subtree => Kind::Selector { reactive: false },
            Self::Leaf(..) => Kind::Leaf,
        }
    }

    pub fn max_children(&self) -> usize {
        if matches!(self, Self::Subtree) { 1 } else { self.kind().max_children() }
    }

    /// The blackboard key that it uses, and whether it writes that.
    pub fn key(&self) -> Option<(String, bool)> {
        let (key, is_written) = match self {
            Self::Leaf(Leaf::Actor(leaf), Access::Target(key)) => {
                (key, matches!(&leaf.action, ActorAction::See { group, .. } if !group.is_empty()))
            }
            Self::Leaf(_, Access::Compare(key, ..)) => (key, false),
            Self::Leaf(_, Access::Set(key, _)) => (key, true),
            _ => return None,
        };
        Some((key.to_string(), is_written))
    }
}

/// The tree that last compiled a node.
pub type Link = Weak<Scheduled<Runner>>;

pub trait TreeNode {
    fn part(&self) -> Part;
    fn link(&mut self, link: Link);
}

/// The children that are a tree's nodes. Any other child is ignored.
pub fn branches_of(node: &Node) -> impl Iterator<Item = DynGd<Node, dyn TreeNode>> + use<> {
    let children: Vec<_> = node.get_children_ex().include_internal(true).done().iter_shared().collect();
    children.into_iter().filter_map(|child| child.try_dynify().ok())
}

pub fn warnings_for(node: &Node, part: &Part) -> PackedStringArray {
    let (count, most) = (branches_of(node).count(), part.max_children());
    let is_held = node.get_parent().is_some_and(|parent| {
        parent.clone().try_cast::<LoamBehaviorTree>().is_ok() || parent.try_dynify::<dyn TreeNode>().is_ok()
    });
    let is_scene_root = node.get_owner().is_none();
    let lack = part.lack(node);
    let misspelt = part.key().zip(LoamBehaviorTree::above(node)).and_then(|((key, _), tree)| {
        keys::advice(&key, &keys::with_entries(keys::written_below(&tree), &tree.bind().get_blackboard()))
    });
    warnings([
        (
            !is_held && !is_scene_root,
            "This node never runs. Make it a child of a LoamBehaviorTree, or of another LoamBT node.",
        ),
        (
            count == 0 && most > 0 && !matches!(part, Part::Subtree),
            "This node has nothing to run. Add a LoamBT node as a child.",
        ),
        (count > 1 && most == 1, "Only the first child runs. Put the children under a LoamBTSequence."),
        (count > 0 && most == 0, "This node is a leaf, so its children never run."),
        (lack.is_some(), lack.unwrap_or_default()),
        (misspelt.is_some(), misspelt.as_deref().unwrap_or_default()),
    ])
}

/// Declares one of a tree's nodes: its help, its properties, the part that it plays, and then what [`setters!`] takes.
macro_rules! tree_node {
    (
        $(#[$($help:tt)*])*
        $class:ident { $($fields:tt)* }
        |$this:pat_param| $part:expr,
        $($methods:tt)*
    ) => {
        $(#[$($help)*])*
        #[derive(GodotClass)]
        #[class(init, tool, base = Node)]
        pub struct $class {
            $($fields)*
            link: $crate::nodes::ai::tree::node::Link,
            base: Base<Node>,
        }

        #[godot_dyn]
        impl TreeNode for $class {
            fn part(&self) -> Part {
                let $this = self;
                $part
            }

            fn link(&mut self, link: $crate::nodes::ai::tree::node::Link) {
                self.link = link;
            }
        }

        #[godot_api]
        impl INode for $class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::CHILD_ORDER_CHANGED => self.changed(),
                    // Here, and not when the tree leaves, so that an action is interrupted while it is still inside.
                    NodeNotification::EXIT_TREE => {
                        let (runner, node) = (self.link.upgrade(), self.base_mut());
                        if let Some(runner) = runner {
                            runner.with(|it| it.abandon($crate::support::convert::ToCore::to_core(&node.instance_id())));
                            runner.interrupt_abandoned();
                        }
                    }
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                $crate::nodes::ai::tree::node::warnings_for(&self.base(), &self.part())
            }
        }

        impl $class {
            fn changed(&mut self) {
                self.link.upgrade().inspect(|runner| runner.note_edit());
                self.base_mut().update_configuration_warnings();
            }
        }

        $crate::support::report::setters! { $class, $($methods)* }
    };
}
pub(super) use tree_node;
