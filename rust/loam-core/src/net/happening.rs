//! What happens once: a host's signals and shots, and a client's requests. They name nodes by their ids, and hold no object.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::protocol::Id;
use crate::gameplay::combat::Shot;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Argument {
    /// A plain value, in a save's JSON.
    Value(String),
    Node(Id),
    /// The path of one of the game's own resources. A host takes none.
    Resource(String),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Happening {
    /// A minor one may be dropped for a client that is far away or behind.
    Signal {
        node: Id,
        name: String,
        arguments: Vec<Argument>,
        hit: Option<SharedDamage>,
        is_minor: bool,
    },
    /// The client flies it too, only to show it.
    Launch {
        node: Id,
        shot: Shot,
        shooter: Option<Id>,
        target: Option<Id>,
    },
    ClearShots {
        node: Id,
    },
}

/// The damage that was being dealt when a signal was emitted.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SharedDamage {
    pub amount: f64,
    pub kind: String,
    pub source: Option<Id>,
    pub point: Option<Vec3>,
    pub direction: Vec3,
    pub is_periodic: bool,
}

/// Something that a player asks to do to a node.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Action {
    pub node: Id,
    pub verb: String,
    pub arguments: Vec<Argument>,
    /// The host's time, in seconds, that the player's screen was showing.
    pub seen: f64,
}

impl Happening {
    pub fn is_minor(&self) -> bool {
        matches!(self, Self::Signal { is_minor: true, .. } | Self::Launch { .. })
    }
}
