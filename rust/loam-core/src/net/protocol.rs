//! The messages. Each is one binary WebSocket message in postcard's encoding, and decoding one also checks it.

use glam::{IVec3, Vec2, Vec3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::replication::Changes;
use super::shared_world::Rules;
use super::world::{Time, WorldHash};
use crate::movement::CharacterSnapshot;

/// A hello begins with these, in every version, so that any two releases can tell that they differ.
const MAGIC: &[u8; 4] = b"LOAM";
pub const PROTOCOL_VERSION: u16 = 1;

/// In seconds: what one input lasts, and the time between snapshots.
pub const STEP: f32 = 1.0 / 60.0;
pub const TICK: f64 = 0.05;
pub const STEPS_A_TICK: usize = 3;

pub const MAX_REQUEST_BYTES: usize = 8192;
pub const MAX_TOKEN_BYTES: usize = 8000;
pub(super) const MAX_INPUTS: usize = 32;

/// Others' places are rounded to this many parts of a metre.
const LATTICE: f32 = 128.0;

/// A body's number. None is 0.
pub type Id = u32;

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Input {
    /// Along the world's x and z, as a share of the top speed.
    pub direction: Vec2,
    pub jump: bool,
}

/// What a client says after its hello.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Request {
    Inputs(Vec<Input>),
    DeployPet,
    RecallPets,
}

/// What the server says.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Report {
    Welcome(Welcome),
    Roster(Roster),
    Snapshot(Snapshot),
    /// For the player to read.
    Notice(String),
    /// Sent only by a host whose simulation has entities besides players and pets.
    Changes(Changes),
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
    pub own: CharacterSnapshot,
}

/// Who has come and gone. The first one lists everybody.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Roster {
    pub players: Vec<(Id, String)>,
    /// Each with its owner.
    pub pets: Vec<(Id, Id)>,
    pub gone: Vec<Id>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Snapshot {
    pub tick: u64,
    /// How many of the client's inputs have been used or dropped.
    pub inputs_taken: u64,
    /// Exact, so that the rest can be played again from it.
    pub own: CharacterSnapshot,
    pub others: Vec<Sighting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Sighting {
    pub id: Id,
    /// From the viewer. Both are rounded to one lattice, so what stands still does not tremble as the viewer moves.
    offset: [i16; 3],
}

pub(super) fn on_lattice(point: Vec3) -> IVec3 {
    (point * LATTICE + 0.5).floor().as_ivec3()
}

impl Sighting {
    pub(super) fn new(id: Id, feet: IVec3, viewer: IVec3) -> Self {
        Self { id, offset: (feet - viewer).as_i16vec3().into() }
    }

    pub fn feet(&self, viewer: Vec3) -> Vec3 {
        on_lattice(viewer).wrapping_add(IVec3::from(self.offset.map(i32::from))).as_vec3() / LATTICE
    }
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
    #[error("A direction was not a finite number.")]
    NotFinite,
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
    /// The closing code after which a client should not try again.
    pub const REFUSED: u16 = 4000;

    /// WebSocket's closing code.
    pub fn code(self) -> u16 {
        match self {
            Self::Closing => 1001,
            Self::Flooding | Self::NoHello | Self::NotReading => 1008,
            _ => Self::REFUSED,
        }
    }

    /// For metrics.
    pub fn label(self) -> &'static str {
        match self {
            Self::Version(_) => "version",
            Self::Full => "full",
            Self::NoGuests | Self::NoAccounts | Self::Token(_) => "sign_in",
            Self::Replaced => "replaced",
            Self::Malformed => "malformed",
            Self::Oversized => "oversized",
            Self::NotFinite => "not_finite",
            Self::Flooding => "flooding",
            Self::NoHello => "no_hello",
            Self::NotReading => "not_reading",
            Self::Closing => "closing",
        }
    }
}

fn write(message: &impl Serialize, start: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(message, start).expect("a message is plain data")
}

fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DisconnectReason> {
    match postcard::take_from_bytes(bytes) {
        Ok((message, [])) => Ok(message),
        _ => Err(DisconnectReason::Malformed),
    }
}

impl Hello {
    pub fn encode(&self) -> Vec<u8> {
        write(self, [&MAGIC[..], &PROTOCOL_VERSION.to_le_bytes()].concat())
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, DisconnectReason> {
        let (version, rest) = bytes
            .strip_prefix(MAGIC)
            .and_then(<[u8]>::split_first_chunk)
            .ok_or(DisconnectReason::Malformed)?;
        match u16::from_le_bytes(*version) {
            PROTOCOL_VERSION => read(rest),
            other => Err(DisconnectReason::Version(other)),
        }
    }
}

impl Request {
    pub fn encode(&self) -> Vec<u8> {
        write(self, Vec::new())
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, DisconnectReason> {
        match read(bytes)? {
            Self::Inputs(inputs) if inputs.len() > MAX_INPUTS => Err(DisconnectReason::Flooding),
            Self::Inputs(inputs) if !inputs.iter().all(|it| it.direction.is_finite()) => {
                Err(DisconnectReason::NotFinite)
            }
            request => Ok(request),
        }
    }
}

impl Report {
    pub fn encode(&self) -> Vec<u8> {
        write(self, Vec::with_capacity(512))
    }

    /// `None` for anything that a sound server would not send.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        read(bytes).ok().filter(|report| match report {
            Self::Welcome(it) => it.own.is_sound() && it.rules.check().is_ok() && it.clock.check().is_ok(),
            Self::Snapshot(it) => it.own.is_sound(),
            Self::Roster(_) | Self::Notice(_) | Self::Changes(_) => true,
        })
    }
}
