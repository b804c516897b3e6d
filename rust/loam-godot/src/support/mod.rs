//! What every node shares: the running simulation, conversions, error reports, thread pools, and owners of server resources.

pub mod convert;
pub mod events;
pub mod hooks;
pub mod jobs;
pub mod labels;
pub mod motion;
pub mod navigation;
pub mod packed_scene;
pub mod ptrcall;
pub mod report;
pub mod runtime;
pub mod scene;
pub mod scene_model;
pub mod shapes;
pub mod sharing;
pub mod standard_material;
pub mod state;
pub mod teleport;
pub mod values;

mod arrivals;
mod body;
mod camera;
mod component;
mod drawing;
mod file;
mod instance_batch;
mod multimesh;
mod node_list;
mod operation;
mod packing;
mod preview;
mod scheduler;
mod settings;
mod space;
mod subscription;
mod tick;
pub mod transient;
mod world;

pub use arrivals::Arrivals;
pub use body::{ServerShape, StaticBody};
pub use camera::{Cameras, MAX_CAMERAS, frustum_of, projection_of};
pub use component::{Component, parent_after};
pub use drawing::{
    Instance, Occluder, ServerMesh, Surface, addon_material, addon_variant, arrays_of, is_headless,
    is_renderer,
};
pub use file::read_file;
pub use instance_batch::{InstanceBatch, Pose};
pub use multimesh::MultiMesh;
pub use node_list::NodeList;
pub use operation::Operation;
pub use packing::PackedMesh;
pub use preview::EditorPreview;
pub use scene::GodotScene;
pub use scheduler::{Scheduled, ScheduledHandle, TickScheduler};
pub use settings::add_setting;
pub use space::{Space, body_state, can_read_bodies};
pub use subscription::{Subscription, drop_lambdas};
pub use tick::{Stepping, Tick, share_of_tick};
pub use world::{Collider, World};
