//! Every rule and algorithm of Loam, free of any engine.
//!
//! The core returns values and events and takes no callbacks. Units are metres and seconds, on
//! Godot's axes: Y is up, and triangles face the side from which they wind clockwise.

#![forbid(unsafe_code)]

pub mod ai;
pub mod clock;
pub mod combat;
pub mod dialogue;
pub mod dynamics;
pub mod gdscript;
pub mod inventory;
pub mod mesh;
pub mod net;
pub mod physics;
pub mod pool;
pub mod quality;
pub mod routine;
pub mod save;
pub mod sim;
pub mod sky;
pub mod stats;
pub mod steering;
pub mod structures;
pub mod terrain;

mod curves;
mod document;
mod hash;
mod limits;

pub use document::DocumentError;
pub use limits::OutOfRange;
