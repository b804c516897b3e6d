//! Keeps the collision worlds in step with the scene.

pub mod collider_sync;

pub use self::collider_sync::{ActiveRegions, shapes_of_item};
