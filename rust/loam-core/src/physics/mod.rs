//! The collision world that characters move in, on rapier's shapes, trees and queries. This is the
//! only module that imports rapier. Nothing here is simulated: colliders stay where they are put.

mod character;
mod clearing;
mod field;
mod figure;
mod ground;
mod hull;
mod land;
mod mover;
mod outline;
mod piece;
mod pillar;
mod ray;
mod scatter;
mod scatter_patches;
mod scout;
mod shape;
mod shared;
mod strand;
mod surroundings;
mod world;

pub use character::{
    Bump, Character, CharacterSettings, DEFAULT_MASS, DEFAULT_PUSH_FORCE, Intent, Outcome, PRECISE_RANGE,
    Stance,
};
pub(crate) use clearing::{Clearing, Openness};
pub use figure::{Capsule, Figure, Form};
pub use hull::{Displacement, Hull};
pub use land::{Land, LandHit};
pub use outline::Outline;
pub use ray::RayHit;
pub use scatter::{ItemShapes, ItemSolids, ScatterCostError, SolidScatter};
pub(crate) use scout::Scout;
pub use shape::{Shape, Solid, unstretched};
pub use shared::SharedSolid;
pub use strand::Touch;
pub use world::{ColliderId, PhysicsWorld, PresenceId, Role};
