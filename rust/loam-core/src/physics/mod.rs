//! The collision world that characters move in, on rapier's shapes, trees and queries. This is the
//! only module that imports rapier. Nothing here is simulated: colliders stay where they are put.

mod character;
mod piece;
mod shape;
mod surroundings;
mod world;

pub use character::{Capsule, Character, CharacterSettings, Intent};
pub use shape::{Shape, Solid};
pub use world::{ColliderId, PhysicsWorld, RayHit, Role};
