//! The character controller: it walks, slides, climbs steps, falls and floats in a collision world.

mod character;
mod kinematic_controller;
mod open_space;
mod walk_probe;

pub(crate) use character::MAX_TRAVEL;
pub use character::{
    Character, CharacterSettings, CharacterSnapshot, DEFAULT_MASS, DEFAULT_PUSH_FORCE, Intent, Outcome,
    PRECISE_RANGE, SlideCollision,
};
pub(crate) use open_space::{OpenSpaceCache, Openness};
pub(crate) use walk_probe::WalkProbe;
