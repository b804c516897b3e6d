//! What a tree's leaves are, and the blackboard that they share.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::EntityId;
use crate::gameplay::ai::{Action, Cone, TargetInfo, Weapon};

/// The keys that have a meaning with no entry.
pub const TARGET: &str = "target";
pub const LAST_SEEN: &str = "last_seen";
pub const HOME: &str = "home";

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Leaf {
    /// The host's script runs it, and hears when it is interrupted.
    Action,
    /// The host's script answers it at once.
    Check,
    /// The [`Blackboard`] tests or sets one of its own entries.
    Entry,
    /// The states of the actor's brain in which it succeeds, as bits.
    BrainState(u32),
    /// Boxed, to keep the others small.
    Actor(Box<ActorLeaf>),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ActorLeaf {
    /// The entry that holds its target.
    pub key: String,
    pub action: ActorAction,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ActorAction {
    Move {
        way: Way,
        distance: f32,
        speed: Option<f32>,
    },
    Face,
    /// With no group, it looks for the entity in its entry.
    See {
        group: String,
        cone: Cone,
        mask: u32,
    },
    Attack {
        action: Action,
        reach: f32,
        damage: f32,
        weapon: Weapon,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    Toward,
    Away,
    Around,
}

impl Leaf {
    pub fn actor(key: impl ToString, action: ActorAction) -> Self {
        Self::Actor(ActorLeaf { key: key.to_string(), action }.into())
    }

    pub fn weapon_mut(&mut self) -> Option<&mut Weapon> {
        let Self::Actor(leaf) = self else { return None };
        if let ActorAction::Attack { weapon, .. } = &mut leaf.action { Some(weapon) } else { None }
    }
}

/// What an entry holds, as far as the built-in leaves can tell.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Entry {
    Entity(EntityId),
    Point(Vec3),
    Other,
}

/// A host's scripts share a tree's data, so the host keeps it. No call here runs a script. `leaf` is the index of the leaf that
/// asks, and `key` is its key.
pub trait Blackboard {
    /// Runs a [`Leaf::Entry`], and returns whether it succeeded.
    fn run(&mut self, leaf: usize) -> bool;

    fn get(&self, leaf: usize, key: &str) -> Option<Entry>;

    /// Stores a target under the key, and its position under [`LAST_SEEN`].
    fn remember(&mut self, leaf: usize, key: &str, target: &TargetInfo);
}
