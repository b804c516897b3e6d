//! The nodes that have children.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::ai::tree::Kind;

use super::node::{Part, TreeNode, tree_node};

tree_node! {
    /// Runs its children in order, until one fails. It succeeds when all have.
    LoamBTSequence {
        /// Starts from its first child on every tick, and interrupts the running one if an earlier one no longer succeeds.
        /// Otherwise it carries on with the running one.
        #[export]
        #[var(set)]
        reactive: bool,
    }
    |node| Part::Rule(Kind::Sequence { reactive: node.reactive }),
    set_reactive(reactive: bool);
}

tree_node! {
    /// Runs its children in order, until one succeeds. It fails when all have.
    LoamBTSelector {
        /// Starts from its first child on every tick, and interrupts the running one if an earlier one no longer fails.
        /// Otherwise it carries on with the running one.
        #[export]
        #[var(set)]
        reactive: bool,
    }
    |node| Part::Rule(Kind::Selector { reactive: node.reactive }),
    set_reactive(reactive: bool);
}

tree_node! {
    /// Runs all its unfinished children on every tick. It succeeds when all have, and fails with the first that fails.
    ///
    /// When it finishes, those that still run are interrupted.
    LoamBTParallel {
        /// Succeeds with the first child that succeeds instead, and fails when all have.
        #[export]
        #[var(set)]
        succeed_on_one: bool,
    }
    |node| Part::Rule(Kind::Parallel { needs_one: node.succeed_on_one }),
    set_succeed_on_one(succeed_on_one: bool);
}

tree_node! {
    /// Turns its child's success into failure, and its failure into success.
    LoamBTInverter {}
    |_| Part::Rule(Kind::Inverter),
    ;
}

tree_node! {
    /// Runs its child again each time that it succeeds, at most once a tick. It fails if the child does.
    LoamBTRepeat {
        /// It succeeds after this many runs. 0 repeats for ever.
        #[export(range = (0.0, 100.0, 1.0, or_greater))]
        #[var(set)]
        times: i64,
    }
    |node| Part::Rule(Kind::Repeat { times: node.times as u32 }),
    set_times(times: i64, 0..=u32::MAX.into());
}

tree_node! {
    /// Runs its child. Once that has succeeded, it fails for a time without running it.
    LoamBTCooldown {
        /// In seconds at the clock's normal speed.
        #[export(range = (0.0, 60.0, 0.05, or_greater, suffix = "s"))]
        #[var(set)]
        #[init(val = 1.0)]
        seconds: f32,
    }
    |node| Part::Rule(Kind::Cooldown { seconds: node.seconds }),
    set_seconds(seconds: f32, 0.0..=f32::INFINITY);
}
