//! The rules of a game: combat, AI, routines, dialogue and items.

pub mod ai;
pub mod combat;
pub mod dialogue;
pub mod inventory;
pub mod routine;
