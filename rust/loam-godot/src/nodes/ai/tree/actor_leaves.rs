//! The leaves that move, turn, look and attack with the actor, and the one that tests its brain's state.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::ai::{Action, BrainSettings, Cone, PLAYERS, Style, Weapon};

use loam_core::gameplay::ai::tree::{ActorAction, Leaf, TARGET, Way};

use super::blackboard::Access;
use super::node::{Part, TreeNode, tree_node};
use crate::nodes::combat::LoamProjectiles3D;
use crate::support::convert::ToCore;

type Launcher = Option<Gd<LoamProjectiles3D>>;

tree_node! {
    /// A behaviour tree leaf that moves the actor. It fails if the target is missing or unreachable.
    LoamBTMove {
        /// The blackboard entry that holds the target: a `Node3D`, a `NodePath` relative to the tree, or a `Vector3`.
        /// The key `home` works without an entry. So do `target` and `last_seen`, if the actor has a `LoamBrain3D`.
        #[export]
        #[var(set)]
        #[init(val = TARGET.into())]
        key: StringName,
        /// How to move relative to the target, as one of the `WAY_` constants.
        #[export(enum = (Toward, Away, Around))]
        #[var(set)]
        way: i64,
        /// The distance from the target, in metres. Its meaning depends on `way`; see the `WAY_` constants.
        #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m"))]
        #[var(set)]
        #[init(val = 1.5)]
        distance: f32,
        /// The movement speed, in metres per second. 0 uses the actor's top speed.
        #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
        #[var(set)]
        speed: f32,
    }
    |node| {
        let (way, speed) = ([Way::Toward, Way::Away, Way::Around][node.way as usize], node.speed);
        Part::actor(&node.key, ActorAction::Move { way, distance: node.distance, speed: (speed > 0.0).then_some(speed) })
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
    /// Wanders within `distance` of the target, until the node is interrupted.
    #[constant]
    const WAY_AROUND: i32 = Way::Around as i32;
}

tree_node! {
    /// A behaviour tree leaf that turns the actor's -Z towards a target, and succeeds within 5° of it.
    LoamBTFace {
        /// The blackboard entry that holds the target, as for `LoamBTMove`.
        #[export]
        #[var(set)]
        #[init(val = TARGET.into())]
        key: StringName,
    }
    |node| Part::actor(&node.key, ActorAction::Face),
    set_key(key: StringName);
}

tree_node! {
    /// A behaviour tree leaf that succeeds while the actor has line of sight to a target.
    ///
    /// The actor looks along its -Z, from the centre of its shape. The node writes the target to the blackboard entry
    /// `key`, and its position to `last_seen`. Once seen, a target is tracked in every direction until it is hidden or
    /// out of range.
    LoamBTCanSee {
        /// The actor targets the nearest visible node in this group. If empty, it looks for the node stored in `key`.
        #[export]
        #[var(set)]
        #[init(val = PLAYERS.into())]
        target_group: StringName,
        /// The blackboard entry that stores the target.
        #[export]
        #[var(set)]
        #[init(val = TARGET.into())]
        key: StringName,
        /// How far the actor sees, in metres.
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
        #[var(set)]
        #[init(val = BrainSettings::default().sight_distance)]
        sight_distance: f32,
        /// The full angle of the vision cone, from edge to edge.
        #[export(range = (0.0, 360.0, 1.0, degrees))]
        #[var(set)]
        #[init(val = BrainSettings::default().field_of_view_degrees)]
        field_of_view_degrees: f32,
        /// The physics layers that block sight. Characters never block it.
        #[export(flags_3d_physics)]
        #[var(set)]
        #[init(val = u32::MAX)]
        sight_mask: u32,
    }
    |node| {
        let cone = Cone::new(node.sight_distance, node.field_of_view_degrees);
        Part::actor(&node.key, ActorAction::See { group: node.target_group.to_string(), cone, mask: node.sight_mask })
    },
    set_target_group(target_group: StringName),
    set_key(key: StringName),
    set_sight_distance(sight_distance: f32, 0.0..=f32::INFINITY),
    set_field_of_view_degrees(field_of_view_degrees: f32, 0.0..=360.0),
    set_sight_mask(sight_mask: u32);
}

/// Declares a leaf that tries an attack.
macro_rules! attack {
    ($(#[$($help:tt)*])* $class:ident, $action:expr, |$node:pat_param| $weapon:expr, { $($fields:tt)* } $($setters:tt)*) => {
        tree_node! {
            $(#[$($help)*])*
            $class {
                /// The blackboard entry that holds the node to attack, as for `LoamBTMove`.
                #[export]
                #[var(set)]
                #[init(val = TARGET.into())]
                key: StringName,
                /// The attack's range, in metres. The node fails if the target is farther away.
                #[export(range = (0.0, 50.0, 0.05, or_greater, suffix = "m"))]
                #[var(set)]
                #[init(val = Style::default().range_of($action))]
                reach: f32,
                /// The damage of the attack.
                #[export(range = (0.0, 100.0, 0.5, or_greater))]
                #[var(set)]
                #[init(val = Style::default().power_of($action))]
                damage: f32,
                /// The type of the damage that it deals, such as `fire`, for `LoamHealth.resistances`.
                #[export]
                #[var(set)]
                damage_type: StringName,
                $($fields)*
            }
            |node| {
                let $node = node;
                let weapon = Weapon { damage_type: node.damage_type.to_core(), ..$weapon };
                Part::actor(&node.key, ActorAction::Attack { action: $action, reach: node.reach, damage: node.damage, weapon })
            },
            set_key(key: StringName),
            set_reach(reach: f32, 0.0..=1.0e4),
            set_damage(damage: f32, 0.0..=1.0e9),
            set_damage_type(damage_type: StringName, damage_type)
            $($setters)*;

            /// Emitted after the actor attacks. `target` is `null` if the attack freed it.
            #[signal]
            fn acted(target: Option<Gd<Node3D>>);
        }
    };
}

attack! {
    /// A behaviour tree leaf that tries a melee attack, and succeeds if the actor attacks. Put it under a
    /// `LoamBTCooldown`.
    LoamBTMelee, Action::Melee, |_| Weapon::default(), {}
}

attack! {
    /// A behaviour tree leaf that tries a ranged attack, and succeeds if the actor attacks. Put it under a
    /// `LoamBTCooldown`.
    LoamBTRanged, Action::Ranged,
    |node| {
        let projectiles = node.projectiles.as_ref().map(|it| it.instance_id_unchecked().to_core());
        Weapon { projectiles, projectile_speed: node.projectile_speed, ..Weapon::default() }
    },
    {
        /// If set, the attack is a projectile that this node fires. If empty, it hits at once.
        #[export]
        #[var(set)]
        projectiles: Launcher,
        /// The speed of that projectile, in metres per second.
        #[export(range = (1.0, 100.0, 0.5, or_greater, suffix = "m/s"))]
        #[var(set)]
        #[init(val = Weapon::default().projectile_speed)]
        projectile_speed: f32,
    },
    set_projectiles(projectiles: Launcher),
    set_projectile_speed(projectile_speed: f32, 0.01..=1.0e5)
}

tree_node! {
    /// A behaviour tree leaf that succeeds while the actor's `LoamBrain3D` is in one of `states`.
    LoamBTBrainState {
        /// The states in which this node succeeds, as bit flags: `1 << LoamBrain3D.STATE_CHASING`, and so on.
        #[export(flags = (Idle, Chasing, Searching, Attacking, Evading, Returning))]
        #[var(set)]
        #[init(val = 0b1010)]
        states: u32,
    }
    |node| Part::Leaf(Leaf::BrainState(node.states), Access::None),
    set_states(states: u32, 0..=0b11_1111);
}
