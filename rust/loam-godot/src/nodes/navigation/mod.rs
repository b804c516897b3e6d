//! Steering settings, steering orders, and what marks a level for pathfinding.

pub mod doors;

mod order;
mod path_area;
mod path_link;
mod resource;

pub use self::order::to_order;
pub use self::path_area::LoamPathArea3D;
pub use self::path_link::LoamPathLink3D;
pub use self::resource::LoamSteering;
