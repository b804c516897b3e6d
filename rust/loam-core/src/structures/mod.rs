//! Buildings made from descriptions rather than models. Each kind gives a [`Level`].

pub mod dungeon;
mod floor;
mod level;
mod outline;
mod texturing;
mod tiles;
mod wall;

pub use floor::Floor;
pub use level::{Level, Section, Surfaces};
pub use outline::{Flaw, MAX_STOREY, STOREY_HEIGHT};
pub use texturing::{lay_out_light_map, project_uvs};
pub use tiles::{TILE_SIZE, TileGrid};
pub use wall::{Segment, Wall};
