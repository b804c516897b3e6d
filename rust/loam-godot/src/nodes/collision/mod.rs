//! Keeps the collision worlds in step with the scene.

pub mod collider_sync;
