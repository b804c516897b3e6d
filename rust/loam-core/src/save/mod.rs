//! The save: what it holds, and its file. Every name here is in players' files, so none may change. Format 2 only adds to
//! format 1, so the same types read both.

mod cipher;
mod file;
mod matching;
mod renames;
mod slots;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::cipher::{decrypt, encrypt};
pub use self::file::{FORMAT, MAX_SAVE_BYTES, SaveError, checksum_of, write_whole};
pub use self::matching::plain_matches;
pub use self::slots::{Slot, SlotError, SlotSummary, Version};
use crate::base::Vector;
use crate::clock::SavedClock;
use crate::dynamics::Motion;
use crate::gameplay::dialogue::Flags;
use crate::sim::Part;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Game {
    /// Its file's.
    #[serde(skip)]
    pub format: u64,
    pub clock: SavedClock,
    pub flags: Flags,
    /// How many random seeds have been drawn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub draws: u64,
    /// The game's own version, for its migrations.
    #[serde(default, skip_serializing_if = "is_default")]
    pub version: i64,
    /// In real seconds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub play_time: f64,
    /// What each persistent node keeps, by its key.
    pub records: BTreeMap<String, Record>,
    /// Loam's nodes that no persistent node covers, by their paths.
    #[serde(rename = "loose")]
    pub level_state: BTreeMap<String, Part>,
    /// How many keys have been given to things that were spawned.
    pub spawned: u64,
    /// The file of the level that was being played.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub scene: String,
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
    /// How to put back something that has another parent, whether or not its zone is loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub carried: Option<Carried>,
    /// The node's groups, if they are not those that it began with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<String>>,
    /// Those of `parts` that belong to something that came during play. No other node may take them.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub passing: BTreeSet<String>,
    /// Whether it counts only after a load. A level that merely starts again does not get it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_load: bool,
    /// Whether its node may be missing from its zone with nothing amiss, as one that code adds during play is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// Whether it was made in this run. Otherwise another version of the game may have made it, with other names.
    #[serde(skip)]
    pub is_recent: bool,
}

impl Record {
    /// Where it is to be made again, if nothing else makes it.
    pub fn parent(&self) -> Option<&Address> {
        let carrier =
            self.moved_to.as_ref().filter(|_| self.carried.as_ref().is_some_and(|it| it.origin.is_some()));
        self.spawn.as_ref().map(|spawn| &spawn.parent).or(carrier).filter(|_| !self.destroyed)
    }

    /// Whether its node's own health has run out.
    pub fn is_dead(&self) -> bool {
        self.parts.iter().any(|(path, part)| part.is_dead() && !path.contains('/'))
    }

    /// Whether the two may be of one node under two names.
    pub fn is_like(&self, other: &Self) -> bool {
        let covers = |parts: &BTreeMap<_, Part>, others: &BTreeMap<_, Part>| {
            parts.values().all(|part| part.is_blank() || others.values().any(|it| it.is_like(part)))
        };
        self.properties.iter().map(|it| &it.0).eq(other.properties.iter().map(|it| &it.0))
            && self.motion.is_some() == other.motion.is_some()
            && covers(&self.parts, &other.parts)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Carried {
    /// In the space of the parent that it has now.
    pub transform: [Vector; 4],
    pub origin: Option<Origin>,
}

/// The scene that a node came from, and its path in that.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Origin {
    pub scene: String,
    pub path: String,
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

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Game {
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.records.values().flat_map(|record| record.parts.values()).chain(self.level_state.values())
    }
}

/// The same in every run and every release.
pub fn hash_of(text: impl AsRef<[u8]>) -> u64 {
    text.as_ref().iter().fold(0, |hash, &byte| crate::base::hash::derive(hash, byte.into()))
}
