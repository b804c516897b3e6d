//! The collision world, on rapier's shapes, trees and queries. Nothing here is simulated: colliders stay where they are put.

pub(crate) mod change_map;
pub(crate) mod piece;
pub(crate) mod ray;
pub(crate) mod surroundings;
pub(crate) mod world;

mod chain_contacts;
mod character_shape;
mod field;
mod ground;
mod hull;
mod land;
mod outline;
mod pillar;
mod scatter;
mod scatter_patches;
mod shape;
mod shared;

pub use chain_contacts::Touch;
pub use character_shape::{Capsule, CharacterShape, UnrotatedShape};
pub use hull::{Displacement, Hull};
pub use land::{Land, LandHit};
pub use outline::Outline;
pub use ray::RayHit;
pub use scatter::{ItemShapes, ItemSolids, ScatterCostError, SolidScatter};
pub use shape::Shape;
pub use shared::SharedSolid;
pub use world::{CharacterColliderId, ColliderId, CollisionWorld, Role};
