//! The character controller: it walks, slides, climbs steps, falls and floats in a collision world.

mod character;
mod contact;
mod input;
mod kinematic_controller;
mod locomotion;
mod open_space;
mod profile;
mod scripted;
mod walk_probe;

pub(crate) use character::MAX_TRAVEL;
pub use character::{
    Character, CharacterSettings, CharacterSnapshot, DEFAULT_MASS, DEFAULT_PUSH_FORCE, Intent, Outcome,
    PRECISE_RANGE, SlideCollision,
};
pub use contact::{Contact, Contacts, Surface};
pub use input::{Input, InputFlags};
pub use locomotion::{Demand, Ladder, Locomotion, Medium, Milestones, Mode, Stepper};
pub(crate) use open_space::{OpenSpaceCache, Openness};
pub use profile::MotionProfile;
pub use scripted::{MAX_SNAP, PlatformOnLeave, ScriptedMove, SlideSettings};
pub(crate) use walk_probe::WalkProbe;
