//! What every node shares: the driver that ticks them, their worlds, the thread pools, and owners for
//! server resources. All of it but the pools belongs to the main thread.

pub mod convert;
pub mod drawing;
pub mod jobs;
pub mod navigation;
pub mod report;

mod arrivals;
mod body;
mod camera;
mod file;
mod instance_batch;
mod multimesh;
mod node_list;
mod packing;
mod ptrcall;
mod scheduler;
mod settings;
mod space;
mod subscription;
mod world;

pub use arrivals::Arrivals;
pub use body::{ServerShape, StaticBody};
pub use camera::{Cameras, MAX_CAMERAS, frustum_of, projection_of};
pub use drawing::{Instance, Occluder, ServerMesh, addon_material, arrays_of, is_headless, is_renderer};
pub use file::read_file;
pub use instance_batch::{InstanceBatch, Pose};
pub use multimesh::MultiMesh;
pub use node_list::NodeList;
pub use ptrcall::{Live, Server};
pub use scheduler::{OwnSeat, Seat, TickScheduler, prefetch};
pub use settings::add_setting;
pub use space::{Space, body_state};
pub use subscription::Subscription;
pub use world::{Collider, World};
