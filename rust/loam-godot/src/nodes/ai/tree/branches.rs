//! The nodes that have children.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::ai::tree::Kind;

use super::node::{Part, TreeNode, tree_node};

tree_node! {
    /// A behaviour tree node that runs its children in order until one fails. It succeeds if they all succeed.
    LoamBTSequence {
        /// If true, the sequence starts from its first child on every tick, and interrupts the running child if an
        /// earlier one no longer succeeds. If false, it resumes at the running child.
        #[export]
        #[var(set)]
        reactive: bool,
    }
    |node| Part::Rule(Kind::Sequence { reactive: node.reactive }),
    set_reactive(reactive: bool);
}

tree_node! {
    /// A behaviour tree node that runs its children in order until one succeeds. It fails if they all fail.
    LoamBTSelector {
        /// If true, the selector starts from its first child on every tick, and interrupts the running child if an
        /// earlier one no longer fails. If false, it resumes at the running child.
        #[export]
        #[var(set)]
        reactive: bool,
    }
    |node| Part::Rule(Kind::Selector { reactive: node.reactive }),
    set_reactive(reactive: bool);
}

tree_node! {
    /// A behaviour tree node that runs all its unfinished children on every tick.
    ///
    /// It succeeds when they have all succeeded, and fails as soon as one fails. When it finishes, children that are
    /// still running are interrupted.
    LoamBTParallel {
        /// If true, this node succeeds as soon as one child succeeds, and fails only when all have failed.
        #[export]
        #[var(set)]
        succeed_on_one: bool,
    }
    |node| Part::Rule(Kind::Parallel { needs_one: node.succeed_on_one }),
    set_succeed_on_one(succeed_on_one: bool);
}

tree_node! {
    /// A behaviour tree node that turns its child's success into failure, and its failure into success.
    LoamBTInverter {}
    |_| Part::Rule(Kind::Inverter),
    ;
}

tree_node! {
    /// A behaviour tree node that reruns its child after each success, at most once per tick. It fails if the child
    /// fails.
    LoamBTRepeat {
        /// The number of runs after which this node succeeds. 0 repeats forever.
        #[export(range = (0.0, 100.0, 1.0, or_greater))]
        #[var(set)]
        times: i64,
    }
    |node| Part::Rule(Kind::Repeat { times: node.times as u32 }),
    set_times(times: i64, 0..=u32::MAX.into());
}

tree_node! {
    /// A behaviour tree node that limits how often its child runs.
    ///
    /// After the child succeeds, this node fails for `seconds` without running the child.
    LoamBTCooldown {
        /// The length of the cooldown, in seconds at the clock's normal speed.
        #[export(range = (0.0, 60.0, 0.05, or_greater, suffix = "s"))]
        #[var(set)]
        #[init(val = 1.0)]
        seconds: f32,
    }
    |node| Part::Rule(Kind::Cooldown { seconds: node.seconds }),
    set_seconds(seconds: f32, 0.0..=f32::INFINITY);
}

tree_node! {
    /// A behaviour tree node that tries its children in a random order until one succeeds. It fails if they all fail.
    ///
    /// The order is drawn again for each run, from `LoamSimulation.random_seed`.
    LoamBTRandomSelector {
        /// Each child's chance of being tried first, in the children's order. A missing weight is 1, and a child whose weight
        /// is 0 never runs.
        #[export]
        #[var(set)]
        weights: PackedFloat32Array,
    }
    |node| Part::Random(node.weights.to_vec()),
    set_weights(weights: PackedFloat32Array);
}

tree_node! {
    /// A behaviour tree node that interrupts its child and fails, if the child is still running after `seconds`.
    LoamBTTimeout {
        /// The time limit, in seconds at the clock's normal speed.
        #[export(range = (0.0, 60.0, 0.05, or_greater, suffix = "s"))]
        #[var(set)]
        #[init(val = 5.0)]
        seconds: f32,
    }
    |node| Part::Rule(Kind::Timeout { seconds: node.seconds }),
    set_seconds(seconds: f32, 0.0..=f32::INFINITY);
}

tree_node! {
    /// A behaviour tree node that reruns its child after each failure, at most once per tick. It succeeds if the child does.
    LoamBTRetry {
        /// The number of failed runs after which this node fails. 0 retries forever.
        #[export(range = (0.0, 100.0, 1.0, or_greater))]
        #[var(set)]
        #[init(val = 3)]
        attempts: i64,
    }
    |node| Part::Rule(Kind::Retry { attempts: node.attempts as u32 }),
    set_attempts(attempts: i64, 0..=u32::MAX.into());
}
