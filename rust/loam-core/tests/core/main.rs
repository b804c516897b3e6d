//! The core's tests, in one binary so that they link once.

mod character;
mod clock;
mod dungeon;
mod golden;
mod plans;
mod stats;
mod streaming;
mod support;
mod terrain;
