//! The forces that Loam adds to an engine's rigid bodies, and the ropes that it simulates itself.
//!
//! The engine integrates. Every force here is exact while an explicit step of it is stable, and is eased beyond that, so
//! no mass, stiffness or tick rate makes one explode.

mod blast;
mod body;
mod buoyancy;
mod pool;
mod ragdoll;
mod ripples;
mod rope;
mod saved;

pub use blast::{Blast, OrientedBox};
pub use body::{Body, Rider};
pub use buoyancy::Liquid;
pub use pool::Pool;
pub use ragdoll::{
    Bone, Hinge, LimbPlan, RagdollComponent, RagdollSprings, RagdollState, Reference, Span, plan_limbs,
};
pub use ripples::Ripples;
pub use rope::{
    End, MAX_REEL_SPEED, MAX_ROPE_LENGTH, MIN_ROPE_LENGTH, Rope, RopeComponent, RopeSettings, RopeWorkspace,
    SavedRope, Tube,
};
pub use saved::{Motion, SavedTie};
