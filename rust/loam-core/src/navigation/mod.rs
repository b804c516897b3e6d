//! Steering: from an order such as "arrive there" to a velocity that runs into nobody.
//!
//! A tick has two halves. In the first, each agent in turn works out where it wants to go, by way of the
//! [`routes`]. In the second, all of them at once choose a velocity from one snapshot of their
//! neighbours, so the result is the same on any number of threads.

mod actor;
mod agent;
mod avoidance;
mod crowd;
mod flocking;
mod formation;
mod lanes;
mod member;
mod orca;
mod order;
mod routes;
mod saved;
mod snapshot;
mod solver;
mod steering;
mod survey;
mod tuning;

pub use actor::Actor;
pub use agent::{Agent, AgentParams};
pub use crowd::{Crowd, CrowdFull, DEFAULT_AGENT, MAX_AGENTS};
pub(crate) use order::turn_towards;
pub use order::{Order, Target, TrackedTarget, TrackedTargets};
pub use saved::{SavedAgent, SavedCrowd, SavedMotion, SavedOrder, SavedSteering, SavedTarget};
pub use solver::MovementSolver;
pub use steering::SteeringState;
pub use tuning::{InvalidTuning, Tuning};
