//! A person's day. Where they are and whether they are walking is a pure function of the clock, so nothing about a
//! routine needs saving or sending.

mod file;
mod follower;
mod stop;
mod timetable;

pub use file::{MAX_TIMETABLE_BYTES, read_stops};
pub use follower::{CATCH_UP, Follower, Sighting};
pub use stop::{MAX_STOPS, Stop, TimetableError};
pub use timetable::{DEFAULT_PACE, Timetable, TimetablePosition};
