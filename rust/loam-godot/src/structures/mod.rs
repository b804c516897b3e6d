//! Nodes that build from descriptions rather than models.

mod dungeon;
mod materials;
mod plan;
mod standing;
