//! Steering: from an order such as "arrive there" to a velocity that runs into nobody.
//!
//! A tick has two halves. In the first, each pilot in turn works out where it wants to go, by way of the
//! [`routes`]. In the second, all of them at once choose a velocity from one snapshot of their
//! neighbours, so the result is the same on any number of threads.

pub(crate) mod avoidance;
pub(crate) mod grid;
pub(crate) mod routes;
pub(crate) mod snapshot;

mod flocking;
mod formation;
mod lanes;
mod orca;
mod order;
mod pilot;
mod survey;
mod tuning;

pub(crate) use formation::Roster;
pub(crate) use order::turn_towards;
pub use order::{Mark, Marks, Order, Target};
pub use pilot::Pilot;
pub(crate) use pilot::Situation;
pub use tuning::{OutOfRange, Tuning};
