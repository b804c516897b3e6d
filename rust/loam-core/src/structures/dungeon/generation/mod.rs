//! Makes plans from seeds. With [`Settings`] that takes three stages: a maze of plots on a lattice, the locks and marks on that, and
//! then the shape of each room.

mod drawn;
mod maze;
mod progression;
mod settings;
mod shapes;
mod single_floor;

pub use self::settings::{Settings, SettingsError};
pub use self::single_floor::generate;
use super::Plan;
use crate::base::hash::{Rng, derive};

const MAX_ROOMS: f32 = 50_000.0;

/// The side of a cell, in metres.
const CELL: f64 = 0.5;

/// The materials of walls and of floors.
const STYLES: [(&str, &str); 4] =
    [("concrete", "concrete"), ("paint", "tile"), ("rust", "grate"), ("brick", "planks")];

/// Ramps join the floors, since every kind of body can walk up those.
pub fn generate_floors(seed: i64, room_count: i64, loops: f32, floors: i64) -> Result<Plan, SettingsError> {
    if floors == 1 {
        return Ok(generate(seed, room_count, loops)?);
    }
    Settings { room_count, loops, floors, use_ramps: true, ..Settings::default() }.generate(seed)
}

impl Settings {
    /// The way in is at the origin, from +z, and leads to room 0.
    pub fn generate(&self, seed: i64) -> Result<Plan, SettingsError> {
        let drawn = self.check()?;
        let stream = |stage| Rng(derive(seed as u64, stage));
        let mut maze = maze::grow(self, &drawn, &mut stream(1));
        progression::add_locks(&mut maze, self.keys.len(), &mut stream(2));
        maze.add_loops(self.loops, &mut stream(3));
        progression::mark(&mut maze);
        drawn::assign(&mut maze, &drawn, &mut stream(4));
        shapes::plan_of(&maze, self, &drawn, &mut stream(5)).ok_or(SettingsError::TooManyParts)
    }
}
