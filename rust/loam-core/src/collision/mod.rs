//! The collision world, on rapier's shapes and trees. Nothing here is simulated: colliders stay where they are put.
//!
//! It has the one query interface: [`cast_ray`](CollisionWorld::cast_ray), [`cast_shape`](CollisionWorld::cast_shape) and
//! [`overlap`](CollisionWorld::overlap). Each takes a [`QueryFilter`], and each result names an entity.

pub(crate) mod change_map;
pub(crate) mod excerpt;
pub(crate) mod obstacle;
pub(crate) mod piece;
pub(crate) mod ray;
pub(crate) mod surroundings;
mod upright_line;
pub(crate) mod world;

mod agent_group;
mod chain_contacts;
mod character_shape;
mod characters;
mod field;
mod filter;
mod ground;
mod hull;
mod land;
mod outline;
mod overlap;
mod pillar;
mod scatter;
mod scatter_patches;
mod shape;
mod shared;

mod trim;

pub use agent_group::AgentGroup;
pub(crate) use agent_group::first_agent;
pub use chain_contacts::Touch;
pub use character_shape::{Capsule, CharacterShape, UnrotatedShape};
pub use characters::CharacterColliderId;
pub(crate) use characters::CharacterTree;
pub use filter::{Hit, Kinds, QueryFilter};
pub use hull::{Displacement, Hull};
pub use land::Land;
pub use outline::Outline;
pub use scatter::{ItemShapes, ItemSolids, ScatterCostError, SolidScatter};
pub use shape::Shape;
pub(crate) use shared::PlacedSolid;
pub use shared::SharedSolid;
pub(crate) use world::PendingChanges;
pub use world::{ColliderId, CollisionWorld, Role};
