//! Minds: sight, the brain's states, fighting styles and behaviour trees. A mind only decides. It is told what its
//! body senses, and gives back an [`Errand`] and the actions to try.
//!
//! Time is in seconds of the clock at its normal speed. Timers hold moments, so they follow its pauses and jumps.

mod brain;
mod errand;
mod feelers;
mod fighting;
mod moment;
mod nerves;
mod sight;
pub mod tree;

pub use brain::{Brain, Decision, SavedBrain, Senses, State, Temperament};
pub use errand::{Errand, Goal, gap, roam, turn_to_face};
pub use feelers::{Feeler, Feelers};
pub use fighting::{Action, Fighter, Style, StyleKind};
pub use moment::Moment;
pub use sight::{Cone, Eye, RayBudget};
