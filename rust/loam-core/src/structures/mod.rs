//! Buildings made from descriptions rather than models. Each kind gives a [`Level`].

pub mod dungeon;
mod floor;
mod level;
mod outline;
mod texturing;
mod wall;

pub use floor::Floor;
pub use level::{Level, Section};
pub use outline::{Flaw, MAX_STOREY, STOREY_HEIGHT};
pub use texturing::{lay_out_light_map, project_uvs};
pub use wall::{Segment, Wall};
