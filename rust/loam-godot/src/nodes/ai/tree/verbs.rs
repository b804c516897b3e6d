//! The leaves for the body's verbs and the brain's state.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::ai::{Action, BrainSettings, Cone, PLAYERS, Style};

use super::leaf::{Leaf, TARGET, Verb, Way};
use super::node::{Part, TreeNode, tree_node};

tree_node! {
    /// A leaf that moves the actor. It fails if there is no such target, or no way to it.
    LoamBTMove {
        /// The entry of the blackboard that holds the target: a `Node3D`, a `NodePath` from the tree or a `Vector3`.
        /// `home` needs no entry, and nor do `target` and `last_seen` if the actor has a `LoamBrain3D`.
        #[export]
        #[var(set)]
        #[init(val = TARGET.into())]
        key: StringName,
        /// One of the `WAY_` constants.
        #[export(enum = (Toward, Away, Around))]
        #[var(set)]
        way: i64,
        /// In metres. See the `WAY_` constants.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m"))]
        #[var(set)]
        #[init(val = 1.5)]
        distance: f32,
        /// In metres a second. 0 is the actor's own top speed.
        #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
        #[var(set)]
        speed: f32,
    }
    |node| {
        let (way, speed) = ([Way::Toward, Way::Away, Way::Around][node.way as usize], node.speed);
        Part::Leaf(Leaf::verb(&node.key, Verb::Move(way, node.distance, (speed > 0.0).then_some(speed))))
    },
    set_key(key: StringName),
    set_way(way: i64, 0..=2),
    set_distance(distance: f32, 0.0..=1.0e4),
    set_speed(speed: f32, 0.0..=200.0);

    /// Goes to the target, and succeeds within `distance` of it.
    #[constant]
    const WAY_TOWARD: i32 = Way::Toward as i32;
    /// Runs from the target, and succeeds beyond `distance` of it.
    #[constant]
    const WAY_AWAY: i32 = Way::Away as i32;
    /// Roams within `distance` of the target, until it is interrupted.
    #[constant]
    const WAY_AROUND: i32 = Way::Around as i32;
}

tree_node! {
    /// A leaf that turns the actor's -Z to a target, and succeeds within 5° of it.
    LoamBTFace {
        /// The entry of the blackboard that holds the target, as for `LoamBTMove`.
        #[export]
        #[var(set)]
        #[init(val = TARGET.into())]
        key: StringName,
    }
    |node| Part::Leaf(Leaf::verb(&node.key, Verb::Face)),
    set_key(key: StringName);
}

tree_node! {
    /// A leaf that succeeds while the actor sees a target, from the middle of its shape along its -Z.
    ///
    /// It writes what it sees to `key`, and that node's position to `last_seen`. Once it has seen a target it follows it
    /// all round, until that is hidden or too far.
    LoamBTCanSee {
        /// It takes the nearest of this group that it sees. With no group it looks for the node that is in `key`.
        #[export]
        #[var(set)]
        #[init(val = PLAYERS.into())]
        target_group: StringName,
        /// The entry of the blackboard for the target.
        #[export]
        #[var(set)]
        #[init(val = TARGET.into())]
        key: StringName,
        /// How far it sees, in metres.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        #[var(set)]
        #[init(val = BrainSettings::default().sight_distance)]
        sight_distance: f32,
        /// The whole angle of its cone of sight, from edge to edge.
        #[export(range = (0.0, 360.0, 1.0, degrees))]
        #[var(set)]
        #[init(val = BrainSettings::default().field_of_view_degrees)]
        field_of_view_degrees: f32,
        /// The layers that block its sight. Characters never do.
        #[export(flags_3d_physics)]
        #[var(set)]
        #[init(val = u32::MAX)]
        sight_mask: u32,
    }
    |node| {
        let cone = Cone::new(node.sight_distance, node.field_of_view_degrees);
        Part::Leaf(Leaf::verb(&node.key, Verb::See(node.target_group.to_string(), cone, node.sight_mask)))
    },
    set_target_group(target_group: StringName),
    set_key(key: StringName),
    set_sight_distance(sight_distance: f32, 0.0..=f32::INFINITY),
    set_field_of_view_degrees(field_of_view_degrees: f32, 0.0..=360.0),
    set_sight_mask(sight_mask: u32);
}

/// Declares a leaf that tries an attack.
macro_rules! attack {
    ($(#[$($help:tt)*])* $class:ident, $action:expr) => {
        tree_node! {
            $(#[$($help)*])*
            $class {
                /// The entry of the blackboard that holds the node to attack, as for `LoamBTMove`.
                #[export]
                #[var(set)]
                #[init(val = TARGET.into())]
                key: StringName,
                /// It fails if the target is more than this many metres away.
                #[export(range = (0.0, 50.0, 0.05, or_greater, suffix = "m"))]
                #[var(set)]
                #[init(val = Style::default().range_of($action))]
                reach: f32,
                /// What it deals.
                #[export(range = (0.0, 100.0, 0.5, or_greater))]
                #[var(set)]
                #[init(val = Style::default().power_of($action))]
                damage: f32,
            }
            |node| Part::Leaf(Leaf::verb(&node.key, Verb::Attack($action, node.reach, node.damage))),
            set_key(key: StringName),
            set_reach(reach: f32, 0.0..=1.0e4),
            set_damage(damage: f32, 0.0..=1.0e9);

            /// The actor has done it. `target` is null if that freed it.
            #[signal]
            fn acted(target: Option<Gd<Node3D>>);
        }
    };
}

attack! {
    /// A leaf that has the actor try a strike, and succeeds if it does. Put it under a `LoamBTCooldown`.
    LoamBTMelee, Action::Melee
}

attack! {
    /// A leaf that has the actor try a shot, and succeeds if it does. Put it under a `LoamBTCooldown`.
    LoamBTRanged, Action::Ranged
}

tree_node! {
    /// A leaf that succeeds while the actor's `LoamBrain3D` is in one of some states.
    LoamBTBrainState {
        /// A bit for each state: `1 << LoamBrain3D.STATE_CHASING`, and so on.
        #[export(flags = (Idle, Chasing, Searching, Attacking, Evading, Returning))]
        #[var(set)]
        #[init(val = 0b1010)]
        states: u32,
    }
    |node| Part::Leaf(Leaf::BrainState(node.states)),
    set_states(states: u32, 0..=0b11_1111);
}
