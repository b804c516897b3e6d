//! Steering: from an order such as "arrive there" to a velocity that runs into nobody.
//!
//! A tick has two halves. In the first, each agent works out where it wants to go, by way of the
//! [`routes`]. In the second, all of them choose a velocity from one snapshot of their
//! neighbours, so the result is the same on any number of threads.

mod actor;
mod agent;
mod avoidance;
mod behaviours;
mod crowd;
mod flocking;
mod formation;
mod lanes;
mod links;
mod member;
mod orca;
mod order;
mod planning;
mod routes;
mod saved;
mod snapshot;
mod solver;
mod steering;
mod survey;
mod tuning;

pub use actor::Actor;
pub use agent::{Agent, AgentParams};
pub use crowd::{Crowd, CrowdFull, DEFAULT_AGENT, MAX_AGENTS, Traits};
pub(crate) use order::turn_towards;
pub use order::{Order, Target, TrackedTarget, TrackedTargets};
pub use routes::{
    Abilities, AreaEffect, Crossing, FoundPath, Link, LinkKind, MAX_FIELD_BYTES, MAX_SEARCH_BYTES,
    MAX_TILE_BYTES, PathArea, PathLink, PathMarkup, RouteStatistics,
};
pub use saved::{SavedAgent, SavedCrowd, SavedMotion, SavedOrder, SavedSteering, SavedTarget};
pub use solver::MovementSolver;
pub use steering::SteeringState;
pub use tuning::{InvalidTuning, Tuning};
