//! Online play, with no sockets. One protocol serves a dedicated server and a player's own host: inputs, poses, records and
//! happenings. The server's world, its host and a client's session with it are here too.
//!
//! A player moves one step for each input and at no other time, by the same code on both sides. So a prediction holds
//! however late the inputs come.

pub mod game;

mod entity_pages;
mod happening;
mod host;
mod inbox;
mod names;
mod obstacles;
mod own_state;
mod patch;
mod pets;
mod pose_stream;
mod poses;
mod prediction;
mod protocol;
mod records;
mod relevance;
mod session;
mod shared_scene;
mod shared_world;
mod timeline;
mod view;
mod world;

pub use entity_pages::{PagePublisher, read_pages};
pub use happening::{Action, Argument, Happening, SharedDamage};
pub use host::{Admission, ClientPacket, Host, Limits, Post};
pub use inbox::Inbox;
pub use names::{Identity, player_tag};
pub use own_state::{OwnState, Spot};
pub use poses::{Body, Pose, PoseFlags, PoseTables, Poses};
pub use prediction::{Prediction, add_correction, ease};
pub use protocol::{
    DisconnectReason, Hello, Id, Inputs, Invitation, MAX_ARGUMENTS, MAX_INPUTS, MAX_REQUEST_BYTES,
    MAX_TOKEN_BYTES, PROTOCOL_VERSION, Report, Request, Roster, STEP, STEPS_A_TICK, Snapshot, TICK, Welcome,
    is_greeting, is_pet,
};
pub use records::{Feed, Key, Ledger, MAX_NEWS_BYTES, News, Replica, Update};
pub use relevance::{FAR_TICKS, Relevance};
pub use session::Session;
pub use shared_scene::{
    ClockMove, ClockRecord, GAME, NodeRecord, Source, agent_body, from_record, slot, to_record,
};
pub use shared_world::Rules;
pub use timeline::{Remote, Timeline, clock_step};
pub use view::{MAX_IN_VIEW, VIEW_DISTANCE};
pub use world::{
    Baked, Land, Line, MAX_WORLD_BYTES, Placed, SolidScatterLayer, Species, Time, World, WorldError,
};
