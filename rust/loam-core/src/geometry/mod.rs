//! Solids and meshes, as plain data.

pub mod mesh;

mod solid;

pub(crate) use solid::split;
pub use solid::{Solid, unstretched};
