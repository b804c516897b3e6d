//! Loam's nodes and resources, with a folder for each system.

pub mod ai;
pub mod clock;
pub mod collision;
pub mod combat;
pub mod crowd;
pub mod dialogue;
pub mod dynamics;
pub mod ecs;
pub mod inventory;
pub mod movement;
pub mod navigation;
pub mod props;
pub mod quality;
pub mod routine;
pub mod sheet;
pub mod sky;
pub mod stats;
pub mod structures;
pub mod terrain;
