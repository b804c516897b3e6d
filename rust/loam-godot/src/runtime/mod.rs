//! What every node shares: the driver that ticks them, their worlds, the thread pools, and owners for
//! server resources. All of it but the pools belongs to the main thread.

pub mod jobs;
pub mod mirror;
pub mod navigation;

mod arrivals;
mod body;
mod camera;
mod drawing;
mod driver;
mod figures;
mod file;
mod multimesh;
mod packing;
mod polling;
mod roster;
mod settings;
mod space;
mod subscription;
mod troupe;
mod world;

pub use arrivals::Arrivals;
pub use body::{ServerShape, StaticBody};
pub use camera::{Cameras, MAX_CAMERAS, frustum_of, projection_of};
pub use drawing::{Instance, Occluder, ServerMesh, addon_material, arrays_of, is_headless, is_renderer};
pub use driver::{start, stop};
pub use figures::{Figures, Pose};
pub use file::read_file;
pub use multimesh::MultiMesh;
pub use polling::{Live, Server};
pub use roster::Roster;
pub use settings::add_setting;
pub use space::{Space, body_state};
pub use subscription::Subscription;
pub use troupe::{OwnSeat, Seat, Troupe, prefetch};
pub use world::{Collider, World};
