//! Every rule and algorithm of Loam, free of any engine.
//!
//! Start at [`sim`], which owns a game and steps it. Units are metres and seconds, on
//! Godot's axes: Y is up, and triangles face the side from which they wind clockwise.

#![forbid(unsafe_code)]

pub mod animation;
pub mod base;
pub mod clock;
pub mod collision;
pub mod dynamics;
pub mod gameplay;
pub mod geometry;
pub mod movement;
pub mod navigation;
pub mod net;
pub mod save;
pub mod sim;
pub mod sky;
pub mod stats;
pub mod structures;
pub mod terrain;
