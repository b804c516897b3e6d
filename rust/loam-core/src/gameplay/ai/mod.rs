//! Minds: sight, the brain's states, fighting styles and behaviour trees. A mind only decides. It is told what its
//! body senses, and gives back an [`MoveCommand`] and the actions to try.
//!
//! Time is in seconds of the clock at its normal speed. Timers hold moments, so they follow its pauses and jumps.

mod brain;
mod feelers;
mod fighting;
mod move_command;
mod sight;
mod threat_response;
mod timestamp;
pub mod tree;

pub use brain::{Brain, BrainInput, BrainSettings, Decision, SavedBrain, State};
pub use feelers::{Feeler, Feelers};
pub use fighting::{Action, CombatState, Style, StyleKind};
pub use move_command::{Goal, MoveCommand, gap, roam, turn_to_face};
pub use sight::{Cone, RayBudget, SightSchedule};
pub use timestamp::Timestamp;
