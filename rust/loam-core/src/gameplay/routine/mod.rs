//! An NPC's daily schedule. Where the NPC should be, and whether it is walking, is a pure function of the clock.

mod component;
mod file;
mod follower;
mod placing;
mod stop;
mod timetable;

pub use file::{MAX_TIMETABLE_BYTES, read_stops};
pub use follower::{CATCH_UP, Follower, Sighting};
pub use stop::{MAX_STOPS, Stop, TimetableError};
pub use timetable::{DEFAULT_PACE, Timetable, TimetablePosition};

pub use component::{RoutineComponent, SavedRoutine};
pub(crate) use placing::{Place, find_place};
