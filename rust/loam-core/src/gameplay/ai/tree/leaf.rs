//! What a tree's leaves are, and the blackboard that they share.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::EntityId;
use crate::gameplay::ai::{Action, Cone, TargetInfo, Weapon};

/// The keys that have a meaning with no entry.
pub const TARGET: &str = "target";
pub const LAST_SEEN: &str = "last_seen";
pub const HOME: &str = "home";

#[derive(Clone)]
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

#[derive(Clone)]
pub struct ActorLeaf {
    /// The entry that holds its target.
    pub key: String,
    pub action: ActorAction,
}

#[derive(Clone)]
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

#[derive(Clone, Copy)]
pub enum Way {
    Toward,
    Away,
    Around,
}

impl Leaf {
    pub fn actor(key: impl ToString, action: ActorAction) -> Self {
        Self::Actor(ActorLeaf { key: key.to_string(), action }.into())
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

/// The blackboard of a host with no scripts. It holds only targets, so a [`Leaf::Entry`] fails.
impl Blackboard for BTreeMap<String, Entry> {
    fn run(&mut self, _: usize) -> bool {
        false
    }

    fn get(&self, _: usize, key: &str) -> Option<Entry> {
        BTreeMap::get(self, key).copied()
    }

    fn remember(&mut self, _: usize, key: &str, target: &TargetInfo) {
        self.extend([
            (key.into(), Entry::Entity(target.id)),
            (LAST_SEEN.into(), Entry::Point(target.origin)),
        ]);
    }
}
