//! The records of a shared game, in which the things that are shared are the nodes of a scene.

use glam::Affine3A;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::happening::Argument;
use super::protocol::{Id, read, write};
use super::timeline::clock_step;
use crate::clock::{Clock, SavedClock};

/// The records of the game as a whole belong to this node, which is also the parent of those at the top.
pub const GAME: Id = 0;

/// Which of a node's records it is. A client takes them on in this order.
pub mod slot {
    /// A [`NodeRecord`](super::NodeRecord).
    pub const NODE: u64 = 0;
    /// The player who is in a dialogue's conversation.
    pub const TALKER: u64 = 1;
    /// What a save would hold of it.
    pub const PART: u64 = 2;
    /// The nodes that are in a trigger.
    pub const TOUCHING: u64 = 3;
    /// These three are of the whole game: a [`ClockRecord`](super::ClockRecord), the dialogue flags, and each peer with its `known`.
    pub const CLOCK: u64 = 4;
    pub const FLAGS: u64 = 5;
    pub const AUDIENCE: u64 = 6;
    /// These three are a dedicated server's. A body has the first while the client is told where it is.
    pub const IN_VIEW: u64 = 7;
    /// An [`Obstacle`](crate::net::game::Obstacle), and its transform with whether it is passable.
    pub const OBSTACLE: u64 = 8;
    pub const PLACE: u64 = 9;
    /// From here: each listed property, with its name.
    pub const PROPERTIES: u64 = 1 << 8;
    /// From here: the ids and the traits of each run of a crowd's agents.
    pub const AGENTS: u64 = 1 << 32;
    /// An empty record, which says that the host has a set of entities here. After it come that set's pages.
    pub const ENTITIES: u64 = 1 << 40;
    /// From here: a terrain's edited tiles.
    pub const TILES: u64 = 1 << 48;
}

/// A clock that is this many real seconds from where its record would have it needs a new record.
const CLOCK_TOLERANCE: f64 = 0.02;

/// A client's clock that is ahead by more real seconds than this is set back. Otherwise it waits.
const MAX_LEAD: f64 = 1.0;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct NodeRecord {
    pub parent: Id,
    pub name: String,
    pub source: Source,
    /// The file that it is an instance of, if the client may make it from that.
    pub scene: String,
    /// In its parent's space.
    pub transform: Option<Affine3A>,
    /// What its script exports, for an instance that the host's code made.
    pub exports: Vec<(String, Argument)>,
    /// Whether the host says where it is.
    pub is_posed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Source {
    /// Each machine's own level has it, or makes it.
    Level,
    /// The host's code instantiated it.
    Spawned,
    /// It is the player of this peer.
    Player(i32),
    /// The client knows it already: it is the root of a dedicated server's level, or one of its players.
    Bound,
}

/// The host's clock at one moment. It is sent again only when the clock does something else than run on.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct ClockRecord {
    saved: SavedClock,
    times_set: u64,
    /// The host's real seconds.
    at: f64,
    pub is_tree_paused: bool,
}

/// What brings a client's clock to the host's, in game seconds.
#[derive(Debug, PartialEq)]
pub enum ClockMove {
    Advance(f64),
    Set(f64),
}

/// The id of a crowd's agent, among those of all bodies.
pub fn agent_body(crowd: Id, agent: i64) -> Id {
    crowd << 32 | u64::from(agent as u32)
}

pub fn to_record(value: &impl Serialize) -> Vec<u8> {
    write(value, Vec::new())
}

pub fn from_record<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    read(bytes).ok()
}

impl ClockRecord {
    pub fn new(clock: &Clock, at: f64, is_tree_paused: bool) -> Self {
        Self { saved: clock.save(), times_set: clock.times_set(), at, is_tree_paused }
    }

    /// The game seconds in a real one.
    fn pace(&self, clock: &Clock) -> f64 {
        clock.tick_seconds(1.0) * f64::from(!self.is_tree_paused)
    }

    /// Whether a client with this record has the clock right.
    pub fn foretells(&self, clock: &Clock, now: f64, is_tree_paused: bool) -> bool {
        let settings = |it: &Clock| (it.paused, it.auto_advance, it.time_scale());
        clock.restored(self.saved).is_ok_and(|then| {
            let pace = self.pace(&then);
            (settings(&then), self.times_set, self.is_tree_paused)
                == (settings(clock), clock.times_set(), is_tree_paused)
                && (then.total_seconds() + pace * (now - self.at) - clock.total_seconds()).abs()
                    <= CLOCK_TOLERANCE * pace
        })
    }

    /// Gives a client's clock the host's settings, and says how to move it on a tick of `delta` seconds. `followed` is the count
    /// of the times that the host's was set, as this client last had it.
    pub fn lead(
        &self,
        clock: &mut Clock,
        followed: &mut Option<u64>,
        now: f64,
        delta: f64,
    ) -> Option<ClockMove> {
        let then = clock.restored(self.saved).ok()?;
        (clock.paused, clock.auto_advance) = (then.paused, then.auto_advance);
        clock.set_time_scale(then.time_scale()).ok()?;
        let (pace, local) = (self.pace(&then), clock.total_seconds());
        let host =
            Some(then.total_seconds() + pace * (now - self.at).max(0.0)).filter(|it| it.is_finite())?;
        Some(
            if followed.replace(self.times_set) != Some(self.times_set)
                || local - host > MAX_LEAD * pace + 1e-5
            {
                ClockMove::Set(host)
            } else if pace == 0.0 || host - local > MAX_LEAD * pace {
                ClockMove::Advance((host - local).max(0.0))
            } else {
                ClockMove::Advance(clock_step(local, host, pace, delta))
            },
        )
    }
}
