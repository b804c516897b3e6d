//! What every other module may use: hashes, limits, JSON documents, thread pools and the values that state is made of.

pub mod gdscript;
pub mod pool;
pub mod quality;

pub(crate) mod curves;
pub(crate) mod document;
pub(crate) mod hash;
pub(crate) mod limits;
pub(crate) mod spatial_hash;

mod vector;

pub use document::DocumentError;
pub use limits::OutOfRange;
pub use vector::Vector;
