//! The core's tests, in one binary so that they link once.

mod character;
mod clock;
mod crowd;
mod dungeon;
mod fish;
mod floors;
mod flora;
mod golden;
mod land;
mod minds;
mod plans;
mod platforms;
mod routes;
mod routine;
mod scatter;
mod scene;
mod sky;
mod stamps;
mod stats;
mod steering;
mod streaming;
mod support;
mod surfaces;
mod terrain;
mod trees;
mod walls;
