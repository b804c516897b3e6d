//! The messages. Each is in postcard's encoding, and decoding one also checks it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::happening::{Action, Argument};
use super::own_state::OwnState;
use super::poses::Poses;
use super::records::News;
use super::shared_world::Rules;
use super::world::{Time, WorldHash};
use crate::movement::{CharacterSnapshot, Input};

/// A hello and an invitation begin with these, in every version, so that any two releases can tell that they differ.
const MAGIC: &[u8; 4] = b"LOAM";
pub const PROTOCOL_VERSION: u16 = 3;

/// In seconds: what one input lasts on a server, and the time between snapshots.
pub const STEP: f32 = 1.0 / 60.0;
pub const TICK: f64 = 0.05;
pub const STEPS_A_TICK: usize = 3;

pub const MAX_REQUEST_BYTES: usize = 8192;
pub const MAX_TOKEN_BYTES: usize = 8000;
pub const MAX_INPUTS: usize = 128;
pub const MAX_ARGUMENTS: usize = 16;

/// The number of a body or of a shared node. None is 0.
pub type Id = u64;

/// Players' ids are below this, and pets' are from it up.
pub(super) const FIRST_PET: Id = 1 << 24;

pub fn is_pet(id: Id) -> bool {
    id >= FIRST_PET
}

/// A client's first message.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Hello {
    /// A secret of the client's choosing, by which a guest is known again after a lost connection.
    pub guest_key: [u8; 16],
    /// A JWT, or empty for a guest.
    pub token: String,
}

/// A player's host sends this first, and again whenever its level starts anew. The client answers with a hello.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Invitation {
    /// The file of the current scene.
    pub level: String,
    /// It changes when the host opens a scene, and not when it loads a save into the one that it has.
    pub visit: u64,
    pub ticks_per_second: u32,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Inputs {
    /// How many came before these.
    pub first: u32,
    /// Each with how many times it comes.
    runs: Vec<(u8, Input)>,
    /// The tick of the latest snapshot that the client has.
    pub acknowledged: u64,
    /// It has every shared node up to this one.
    pub known: Id,
}

impl Inputs {
    pub fn new(first: u32, inputs: impl Iterator<Item = Input>, acknowledged: u64) -> Self {
        let mut runs = Vec::<(u8, Input)>::new();
        for input in inputs {
            match runs.last_mut().filter(|it| it.1 == input && it.0 < u8::MAX) {
                Some(run) => run.0 += 1,
                None => runs.push((1, input)),
            }
        }
        Self { first, runs, acknowledged, known: 0 }
    }

    pub fn iter(&self) -> impl Iterator<Item = Input> {
        self.runs.iter().flat_map(|&(count, input)| std::iter::repeat_n(input, count.into()))
    }
}

/// What a client says after its hello.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Request {
    Inputs(Inputs),
    /// What a chassis looks like is for the game to say.
    DeployPet {
        chassis: u8,
    },
    RecallPets,
    Action(Action),
    /// A co-op client's own script has changed its scene. If it is in some level, it wants to be invited back.
    Leave {
        returns: bool,
    },
}

/// What a host says.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Report {
    Welcome(Welcome),
    Roster(Roster),
    Snapshot(Snapshot),
    /// For the player to read.
    Notice(String),
    News(News),
    /// Why the client is put out, where the transport has no way to say so.
    Refusal(String),
    /// From a dedicated server's rules. The names of Loam's own begin with `@`.
    Message {
        name: String,
        arguments: Vec<Argument>,
    },
    /// Whether a crowded server now wants two ticks' inputs in each message, as it sends two ticks' messages in each packet.
    Batching(bool),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Welcome {
    pub id: Id,
    pub seed: i64,
    pub generator_version: i64,
    pub world: WorldHash,
    /// As it was on tick 0.
    pub clock: Time,
    pub tick: u64,
    pub rules: Rules,
    /// Whether the server runs the level's nodes.
    pub has_game: bool,
    pub own: CharacterSnapshot,
}

/// Who has come and gone. The first one lists everybody.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Roster {
    pub players: Vec<(Id, String)>,
    /// Each with its owner and its chassis.
    pub pets: Vec<(Id, Id, u8)>,
    pub gone: Vec<Id>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Snapshot {
    pub tick: u64,
    /// How many of the client's inputs have been used or dropped.
    pub inputs_taken: u64,
    /// Exact, so that the rest can be played again from it.
    pub own: CharacterSnapshot,
    /// The rest of its state, in a world where things move it, and where it is in that world.
    pub motion: Option<Box<OwnState>>,
    pub poses: Poses,
}

/// Why the server ends a connection. The words go in WebSocket's closing frame, which holds 123 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DisconnectReason {
    #[error(
        "This game uses protocol {0}, and the server uses {PROTOCOL_VERSION}. Update whichever is older."
    )]
    Version(u16),
    #[error("The server is full.")]
    Full,
    #[error("Too many players are connected from this address.")]
    Crowded,
    #[error("The server cannot check sign-ins just now.")]
    NoKeys,
    #[error("The server cannot read this account's character.")]
    NoCharacter,
    #[error("This server does not allow guests. Sign in first.")]
    NoGuests,
    #[error("This server has no accounts. Join as a guest.")]
    NoAccounts,
    #[error("The sign-in token {0}.")]
    Token(&'static str),
    #[error("This player has joined from somewhere else.")]
    Replaced,
    #[error("The server could not read a message.")]
    Malformed,
    #[error("A message was longer than {MAX_REQUEST_BYTES} bytes.")]
    Oversized,
    #[error("The game sent messages too fast.")]
    Flooding,
    #[error("The game did not send its handshake in time.")]
    NoHello,
    #[error("The game stopped reading what the server sent.")]
    NotReading,
    #[error("The server is shutting down.")]
    Closing,
}

impl DisconnectReason {
    pub const EXPIRED: Self = Self::Token("has expired");

    /// The closing code after which a client should not try again.
    pub const REFUSED: u16 = 4000;

    /// WebSocket's closing code.
    pub fn code(self) -> u16 {
        match self {
            Self::Closing => 1001,
            Self::NoKeys => 1013,
            Self::Flooding | Self::NoHello | Self::NotReading => 1008,
            _ => Self::REFUSED,
        }
    }

    /// For metrics.
    pub fn label(self) -> &'static str {
        match self {
            Self::Version(_) => "version",
            Self::Full => "full",
            Self::Crowded => "crowded",
            Self::NoKeys => "no_keys",
            Self::NoGuests | Self::NoAccounts | Self::Token(_) => "sign_in",
            Self::NoCharacter => "no_character",
            Self::Replaced => "replaced",
            Self::Malformed => "malformed",
            Self::Oversized => "oversized",
            Self::Flooding => "flooding",
            Self::NoHello => "no_hello",
            Self::NotReading => "not_reading",
            Self::Closing => "closing",
        }
    }
}

pub fn write(message: &impl Serialize, start: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(message, start).expect("a message is plain data")
}

pub fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DisconnectReason> {
    match postcard::take_from_bytes(bytes) {
        Ok((message, [])) => Ok(message),
        _ => Err(DisconnectReason::Malformed),
    }
}

fn write_greeting(message: &impl Serialize) -> Vec<u8> {
    write(message, [&MAGIC[..], &PROTOCOL_VERSION.to_le_bytes()].concat())
}

/// Whether it is a hello or an invitation, of any version.
pub fn is_greeting(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

fn read_greeting<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DisconnectReason> {
    let (version, rest) =
        bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or(DisconnectReason::Malformed)?;
    match u16::from_le_bytes(*version) {
        _ if bytes.len() > MAX_REQUEST_BYTES => Err(DisconnectReason::Oversized),
        PROTOCOL_VERSION => read(rest),
        other => Err(DisconnectReason::Version(other)),
    }
}

impl Hello {
    pub fn encode(&self) -> Vec<u8> {
        write_greeting(self)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, DisconnectReason> {
        read_greeting(bytes)
    }
}

impl Invitation {
    pub fn encode(&self) -> Vec<u8> {
        write_greeting(self)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, DisconnectReason> {
        read_greeting(bytes)
    }
}

impl Request {
    pub fn encode(&self) -> Vec<u8> {
        write(self, Vec::new())
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, DisconnectReason> {
        if bytes.len() > MAX_REQUEST_BYTES {
            return Err(DisconnectReason::Oversized);
        }
        match read(bytes)? {
            Self::Inputs(inputs) if inputs.iter().nth(MAX_INPUTS).is_some() => {
                Err(DisconnectReason::Flooding)
            }
            Self::Action(it) if it.arguments.len() > MAX_ARGUMENTS || !it.seen.is_finite() => {
                Err(DisconnectReason::Malformed)
            }
            request => Ok(request),
        }
    }
}

impl Report {
    pub fn encode(&self) -> Vec<u8> {
        write(self, Vec::with_capacity(512))
    }

    /// For a snapshot, its tick and its own body, without the work of reading the rest.
    pub fn peek_snapshot(bytes: &[u8]) -> Option<(u64, CharacterSnapshot)> {
        const SNAPSHOT: u32 = 2;
        let ((kind, tick, _, own), _) = postcard::take_from_bytes::<(u32, u64, u64, _)>(bytes).ok()?;
        (kind == SNAPSHOT).then_some((tick, own))
    }

    /// `None` for anything that a sound server would not send.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        read(bytes).ok().filter(|report| match report {
            Self::Welcome(it) => it.own.is_sound() && it.rules.check().is_ok() && it.clock.check().is_ok(),
            Self::Snapshot(it) => it.own.is_sound(),
            Self::Roster(_)
            | Self::Notice(_)
            | Self::News(_)
            | Self::Refusal(_)
            | Self::Batching(_)
            | Self::Message { .. } => true,
        })
    }
}
