//! What a save holds of bodies and of what ropes are tied to.

use serde::{Deserialize, Serialize};

use crate::base::Vector;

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

/// What a rope's end is tied to: a node, or the limb of a bone if that node is a ragdoll.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedTie {
    pub node: String,
    pub bone: Option<String>,
    pub offset: Vector,
}
