//! Buildings made from descriptions rather than models.

pub mod dungeon;
