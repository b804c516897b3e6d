//! Start-up, shutdown, and the driver that steps the simulation.

pub mod driver;
pub mod short_names;

mod editor;
