//! What every other module may use: entity ids, the state interface, hashes, limits, JSON documents, thread pools and the values that state is made of.

pub mod gdscript;
pub mod pool;
pub mod quality;
pub mod spelling;

pub(crate) mod bytes;
pub(crate) mod curves;
pub(crate) mod document;
pub mod hash;
pub(crate) mod limits;
pub(crate) mod spatial_hash;

mod entity;
mod state;
mod vector;

pub use document::DocumentError;
pub use entity::{EntityId, SpaceId, Store};
pub use limits::OutOfRange;
pub use state::{References, State};
pub(crate) use state::{plain_state, require};
pub use vector::Vector;
