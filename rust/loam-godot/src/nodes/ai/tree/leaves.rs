//! The leaves that need no body: scripts, the blackboard and waiting.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::ai::tree::{Kind, Leaf, Status};

use super::LoamBehaviorTree;
use super::blackboard::{Access, Comparison};
use super::node::{Part, TreeNode, tree_node};

pub fn actor_of(node: &Node) -> Option<Gd<Node>> {
    LoamBehaviorTree::above(node)?.get_parent()
}

pub fn blackboard_of(node: &Node) -> VarDictionary {
    LoamBehaviorTree::above(node).map(|tree| tree.bind().get_blackboard()).unwrap_or_default()
}

tree_node! {
    /// A behaviour tree leaf that runs your script. Define `_tick(delta)`, and optionally `_start()` and
    /// `_interrupt()`.
    ///
    /// If `_tick()` has an error, or returns anything but a status, the tree stops.
    LoamBTAction {}
    |_| Part::Leaf(Leaf::Action, Access::None),
    ;

    /// The same as `LoamBTNode.SUCCESS`.
    #[constant]
    const SUCCESS: i32 = Status::Success as i32;
    /// The same as `LoamBTNode.FAILURE`.
    #[constant]
    const FAILURE: i32 = Status::Failure as i32;
    /// The same as `LoamBTNode.RUNNING`.
    #[constant]
    const RUNNING: i32 = Status::Running as i32;

    /// Override this to do one tick's work. Return `SUCCESS`, `FAILURE` or `RUNNING`. It must not use `await`.
    #[func(virtual, gd_self)]
    #[allow(dead_code, unused_variables, reason = "it declares the method for the editor")]
    fn tick(this: Gd<Self>, delta: f64) -> i64 {
        0
    }

    /// Called before the first `_tick()` of each run.
    #[func(virtual, gd_self)]
    #[allow(dead_code, unused_variables, reason = "it declares the method for the editor")]
    fn start(this: Gd<Self>) {}

    /// Called once if the action is interrupted while it is running. It is never called after the action has finished.
    #[func(virtual, gd_self)]
    #[allow(dead_code, unused_variables, reason = "it declares the method for the editor")]
    fn interrupt(this: Gd<Self>) {}

    /// Returns the actor, which is the behaviour tree's parent.
    #[func]
    fn get_actor(&self) -> Option<Gd<Node>> {
        actor_of(&self.base())
    }

    /// Returns the behaviour tree's `blackboard`.
    #[func]
    fn get_blackboard(&self) -> VarDictionary {
        blackboard_of(&self.base())
    }
}

tree_node! {
    /// A behaviour tree leaf that succeeds if a blackboard entry passes a test, or if its script's `_check()` returns
    /// true.
    LoamBTCondition {
        /// The blackboard entry to test. A missing entry counts as `null`.
        #[export]
        #[var(set)]
        key: StringName,
        /// The test, as one of the `COMPARE_` constants. Values that cannot be compared are unequal, and neither is
        /// less than the other.
        #[export(enum = (IsTrue, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual))]
        #[var(set)]
        comparison: i64,
        /// The value that the entry is compared with.
        #[export]
        #[var(set)]
        value: Variant,
    }
    |node| if node.base().has_method("_check") && node.base().get_script().is_some() {
        Part::Leaf(Leaf::Check, Access::None)
    } else {
        let comparison = Comparison::ALL[node.comparison as usize];
        Part::Leaf(Leaf::Entry, Access::Compare(node.key.to_variant(), comparison, node.value.clone()))
    },
    set_key(key: StringName),
    set_comparison(comparison: i64, 0..=Comparison::ALL.len() as i64 - 1),
    set_value(value: Variant);

    /// The entry counts as true in an `if` statement.
    #[constant]
    const COMPARE_IS_TRUE: i32 = 0;
    /// The entry equals `value`.
    #[constant]
    const COMPARE_EQUAL: i32 = 1;
    /// The entry does not equal `value`.
    #[constant]
    const COMPARE_NOT_EQUAL: i32 = 2;
    /// The entry is less than `value`.
    #[constant]
    const COMPARE_LESS: i32 = 3;
    /// The entry is less than or equal to `value`.
    #[constant]
    const COMPARE_LESS_OR_EQUAL: i32 = 4;
    /// The entry is greater than `value`.
    #[constant]
    const COMPARE_GREATER: i32 = 5;
    /// The entry is greater than or equal to `value`.
    #[constant]
    const COMPARE_GREATER_OR_EQUAL: i32 = 6;

    /// Override this to replace the blackboard test. Return true to succeed.
    #[func(virtual, gd_self)]
    #[allow(dead_code, unused_variables, reason = "it declares the method for the editor")]
    fn check(this: Gd<Self>) -> bool {
        false
    }

    /// Returns the actor, which is the behaviour tree's parent.
    #[func]
    fn get_actor(&self) -> Option<Gd<Node>> {
        actor_of(&self.base())
    }

    /// Returns the behaviour tree's `blackboard`.
    #[func]
    fn get_blackboard(&self) -> VarDictionary {
        blackboard_of(&self.base())
    }
}

tree_node! {
    /// A behaviour tree leaf that writes a blackboard entry, and succeeds.
    LoamBTSet {
        /// The blackboard entry to write.
        #[export]
        #[var(set)]
        key: StringName,
        /// The value to write.
        #[export]
        #[var(set)]
        value: Variant,
    }
    |node| Part::Leaf(Leaf::Entry, Access::Set(node.key.to_variant(), node.value.clone())),
    set_key(key: StringName),
    set_value(value: Variant);
}

tree_node! {
    /// A behaviour tree leaf that waits for `seconds`, and then succeeds.
    LoamBTWait {
        /// How long to wait, in seconds at the clock's normal speed.
        #[export(range = (0.0, 60.0, 0.05, or_greater, suffix = "s"))]
        #[var(set)]
        #[init(val = 1.0)]
        seconds: f32,
    }
    |node| Part::Rule(Kind::Wait { seconds: node.seconds }),
    set_seconds(seconds: f32, 0.0..=f32::INFINITY);
}
