//! The core's tests, in one binary so that they link once.

mod character;
mod clock;
mod crowd;
mod dungeon;
mod golden;
mod plans;
mod platforms;
mod routes;
mod scene;
mod stats;
mod steering;
mod streaming;
mod support;
mod terrain;
