//! The leaves that need no body: scripts, the blackboard and waiting.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::ai::tree::{Kind, Status};

use super::LoamBehaviorTree;
use super::leaf::{Comparison, Leaf};
use super::node::{Part, TreeNode, tree_node};

fn actor_of(node: &Node) -> Option<Gd<Node>> {
    LoamBehaviorTree::above(node)?.get_parent()
}

fn blackboard_of(node: &Node) -> VarDictionary {
    LoamBehaviorTree::above(node).map(|tree| tree.bind().get_blackboard()).unwrap_or_default()
}

tree_node! {
    /// A leaf whose script defines `_tick(delta)`, and may define `_start()` and `_interrupt()`.
    ///
    /// If `_tick()` has an error, or gives anything but a status, its tree stops.
    LoamBTAction {}
    |_| Part::Leaf(Leaf::Action),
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

    /// Does one tick's work, and gives `SUCCESS`, `FAILURE` or `RUNNING`. It must not `await`.
    #[func(virtual, gd_self)]
    #[allow(dead_code, unused_variables, reason = "it declares the method for the editor")]
    fn tick(this: Gd<Self>, delta: f64) -> i64 {
        0
    }

    /// Comes before the first `_tick()` of each run.
    #[func(virtual, gd_self)]
    #[allow(dead_code, unused_variables, reason = "it declares the method for the editor")]
    fn start(this: Gd<Self>) {}

    /// Comes once if it is abandoned while it is running, and never after it has finished.
    #[func(virtual, gd_self)]
    #[allow(dead_code, unused_variables, reason = "it declares the method for the editor")]
    fn interrupt(this: Gd<Self>) {}

    /// Its tree's parent.
    #[func]
    fn get_actor(&self) -> Option<Gd<Node>> {
        actor_of(&self.base())
    }

    /// Its tree's `blackboard`.
    #[func]
    fn get_blackboard(&self) -> VarDictionary {
        blackboard_of(&self.base())
    }
}

tree_node! {
    /// A leaf that succeeds if an entry of the blackboard passes a test, or if its script's `_check()` gives true.
    LoamBTCondition {
        /// The entry. One that is missing is null.
        #[export]
        #[var(set)]
        key: StringName,
        /// One of the `COMPARE_` constants. Values that cannot be compared are unequal, and neither is the less.
        #[export(enum = (IsTrue, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual))]
        #[var(set)]
        comparison: i64,
        /// What the entry is compared with.
        #[export]
        #[var(set)]
        value: Variant,
    }
    |node| Part::Leaf(if node.base().has_method("_check") && node.base().get_script().is_some() {
        Leaf::Check
    } else {
        Leaf::Compare(node.key.to_variant(), Comparison::ALL[node.comparison as usize], node.value.clone())
    }),
    set_key(key: StringName),
    set_comparison(comparison: i64, 0..=Comparison::ALL.len() as i64 - 1),
    set_value(value: Variant);

    /// The entry is true, as an `if` would take it.
    #[constant]
    const COMPARE_IS_TRUE: i32 = 0;
    /// The entry equals `value`.
    #[constant]
    const COMPARE_EQUAL: i32 = 1;
    /// It does not.
    #[constant]
    const COMPARE_NOT_EQUAL: i32 = 2;
    /// It is less than `value`.
    #[constant]
    const COMPARE_LESS: i32 = 3;
    /// It is at most `value`.
    #[constant]
    const COMPARE_LESS_OR_EQUAL: i32 = 4;
    /// It is more than `value`.
    #[constant]
    const COMPARE_GREATER: i32 = 5;
    /// It is at least `value`.
    #[constant]
    const COMPARE_GREATER_OR_EQUAL: i32 = 6;

    /// Define this in place of the test of the blackboard.
    #[func(virtual, gd_self)]
    #[allow(dead_code, unused_variables, reason = "it declares the method for the editor")]
    fn check(this: Gd<Self>) -> bool {
        false
    }

    /// Its tree's parent.
    #[func]
    fn get_actor(&self) -> Option<Gd<Node>> {
        actor_of(&self.base())
    }

    /// Its tree's `blackboard`.
    #[func]
    fn get_blackboard(&self) -> VarDictionary {
        blackboard_of(&self.base())
    }
}

tree_node! {
    /// A leaf that writes an entry of the blackboard, and succeeds.
    LoamBTSet {
        /// The entry.
        #[export]
        #[var(set)]
        key: StringName,
        /// What it writes.
        #[export]
        #[var(set)]
        value: Variant,
    }
    |node| Part::Leaf(Leaf::Set(node.key.to_variant(), node.value.clone())),
    set_key(key: StringName),
    set_value(value: Variant);
}

tree_node! {
    /// A leaf that runs for a time, and then succeeds.
    LoamBTWait {
        /// In seconds at the clock's normal speed.
        #[export(range = (0.0, 60.0, 0.05, or_greater, suffix = "s"))]
        #[var(set)]
        #[init(val = 1.0)]
        seconds: f32,
    }
    |node| Part::Rule(Kind::Wait { seconds: node.seconds }),
    set_seconds(seconds: f32, 0.0..=f32::INFINITY);
}
