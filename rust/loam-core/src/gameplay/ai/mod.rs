//! AI: sight, the brain's state machine, fighting styles and behaviour trees. Each only decides. It is told what its body
//! senses, and returns a [`MoveCommand`] and the actions to try.
//!
//! Time is in seconds of the clock at its normal speed. Timers hold moments, so they follow its pauses and jumps.

mod brain;
mod controller;
mod fighting;
mod move_command;
mod sight;
mod target_search;
mod threat_response;
mod threat_table;
mod timestamp;
pub mod tree;

pub use brain::{
    Brain, BrainComponent, BrainInput, BrainSettings, Decision, PLAYERS, SavedBrain, SavedBrainComponent,
    State,
};
pub use controller::{Controller, Priority};
pub use fighting::{Action, CombatState, Style, StyleKind, Weapon, WindUp};
pub use move_command::{Goal, MoveCommand, gap, roam, turn_to_face};
pub use sight::{Cone, RayBudget, SightSchedule};
pub use target_search::{SightCheck, TargetInfo, TargetSearch, View, Wanted};
pub use threat_table::ThreatTable;
pub use timestamp::Timestamp;
