//! Online play, with no sockets: the world that both sides load, the messages between them, the host that owns every
//! body, and the session in which a client predicts its own.
//!
//! A player moves one step for each input and at no other time, by the same code on both sides. So a prediction holds
//! however late the inputs come.

mod host;
mod inbox;
mod names;
mod pets;
mod protocol;
mod replication;
mod session;
mod shared_world;
mod timeline;
mod view;
mod world;

pub use host::{Admission, ClientPacket, Host, Limits, Post};
pub use names::Identity;
pub use protocol::{
    DisconnectReason, Hello, Id, Input, MAX_REQUEST_BYTES, MAX_TOKEN_BYTES, PROTOCOL_VERSION, Report,
    Request, Roster, STEP, STEPS_A_TICK, Sighting, Snapshot, TICK, Welcome, is_pet,
};
pub use replication::Changes;
pub use session::Session;
pub use shared_world::Rules;
pub use timeline::{Remote, clock_step};
pub use view::{MAX_IN_VIEW, VIEW_DISTANCE};
pub use world::{
    Baked, Land, Line, MAX_WORLD_BYTES, Placed, SolidScatterLayer, Species, Time, World, WorldError,
};
