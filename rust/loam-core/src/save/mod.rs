//! The save, format 1: what it holds, and its file. Every name here is in players' files, so none may change.

mod file;
mod vector;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::file::{MAX_SAVE_BYTES, SaveError, write_whole};
pub use self::vector::Vector;
use crate::ai::SavedBrain;
use crate::clock::SavedClock;
use crate::dialogue::Flags;
use crate::dynamics::{Poise, SavedRope};
use crate::inventory::Inventory;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Game {
    pub clock: SavedClock,
    pub flags: Flags,
    /// What each persistent node keeps, by its key.
    pub records: BTreeMap<String, Record>,
    /// Loam's nodes that no persistent node covers, by their paths.
    pub loose: BTreeMap<String, Part>,
    /// How many keys have been given to things that were spawned.
    pub spawned: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Record {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<(String, Value)>,
    /// By their paths from the node.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub parts: BTreeMap<String, Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub motion: Option<Motion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spawn: Option<Spawn>,
    /// For what was not spawned, and has been given another parent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<Address>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub destroyed: bool,
}

/// Where a body is, and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Motion {
    /// The transform's axes and then its origin, in the space of the parent that it started under.
    pub transform: [Vector; 4],
    pub velocity: Vector,
    pub angular_velocity: Vector,
    /// A character's.
    pub knock_back: Vector,
    pub sleeping: bool,
}

/// How to make again something that the game made while it ran.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Spawn {
    /// The name that the game registered.
    pub scene: String,
    pub parent: Address,
    pub name: String,
    pub id: String,
    /// Things are made again in this order.
    pub number: u64,
}

/// A path from the node that has a key, or else from the root. If it leads into a scene that the game instantiated, `:` and that
/// scene's file follow, since two levels often have one name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Address {
    pub key: Option<String>,
    pub path: String,
}

/// The state of one of Loam's own nodes. Paths start from that node.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Brain {
        mind: Box<SavedBrain>,
        wounds: f32,
        sees: Option<String>,
        target: Option<String>,
    },
    Tree(Value),
    Routine {
        home: Option<Vector>,
        talks_to: Option<String>,
    },
    Dialogue {
        line: Option<String>,
    },
    Inventory(Inventory),
    Health {
        points: f64,
        max: f64,
    },
    Shots(Vec<SavedShot>),
    Terrain {
        seed: i64,
        generator_version: i64,
    },
    Scatter {
        removed: Vec<i64>,
    },
    /// `reel` is the length that it is going to, and how fast.
    Rope {
        rope: SavedRope,
        length: f32,
        reel: Option<[f32; 2]>,
        end: Option<SavedTie>,
    },
    /// Its limbs are in global space, by the names of their bones.
    Ragdoll {
        poise: Poise,
        limbs: BTreeMap<String, Motion>,
    },
    /// The seconds that are left, at the clock's normal speed.
    Blast {
        fuse: Option<f64>,
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedShot {
    pub position: Vector,
    pub velocity: Vector,
    pub range: f32,
    pub damage: f64,
    pub shooter: Option<String>,
}

/// What a rope's end is tied to: a node, or the limb of a bone if that node is a ragdoll.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedTie {
    pub node: String,
    pub bone: Option<String>,
    pub offset: Vector,
}

impl Game {
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.records.values().flat_map(|record| record.parts.values()).chain(self.loose.values())
    }
}
