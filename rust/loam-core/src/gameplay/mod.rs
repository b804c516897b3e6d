//! The components of a game and their rules: stats, combat, AI, characters, routines, dialogue, items, props and scripts' own entities.

pub mod ai;
pub mod character;
pub mod combat;
pub mod crowd;
pub mod dialogue;
pub mod ecs;
pub mod inventory;
pub mod props;
pub mod routine;
pub mod sheet;
pub mod zones;
