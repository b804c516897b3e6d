//! What every node shares: the driver that ticks them, their worlds, the thread pool, and owners for
//! server resources. All of it but the pool belongs to the main thread.

pub mod jobs;
pub mod mirror;

mod body;
mod camera;
mod drawing;
mod driver;
mod polling;
mod roster;
mod settings;
mod subscription;
mod world;

pub use body::{ServerShape, StaticBody};
pub use camera::camera_for;
pub use drawing::{Instance, ServerMesh, addon_material};
pub use driver::{start, stop};
pub use polling::{Live, Server};
pub use roster::Roster;
pub use settings::add_setting;
pub use subscription::Subscription;
pub use world::{Collider, World};
