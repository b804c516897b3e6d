//! What a generated plan should be like. Whether settings can be met never depends on the seed.

use super::drawn::DrawnRoom;
use super::{CELL, MAX_ROOMS};
use crate::base::limits::{OutOfRange, check};
use crate::structures::dungeon::Plan;
use crate::structures::dungeon::layout::MAX_ROWS;

const MAX_FLOORS: f32 = 100.0;
const MAX_LIST: f32 = 256.0;

/// Lengths are in metres.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// On all floors together. A drawn room counts as one.
    pub room_count: i64,
    /// The share of the other neighbours that are joined too.
    pub loops: f32,
    pub floors: i64,
    /// Whether each floor is under the last.
    pub descends: bool,
    pub use_ramps: bool,
    /// The least and the most.
    pub room_size: [f32; 2],
    pub room_height: [f32; 2],
    pub corridor_width: f32,
    pub corridor_height: f32,
    /// The shortest.
    pub corridor_length: f32,
    /// The shares of the rooms with space for them that get them.
    pub pillar_chance: f32,
    pub pit_chance: f32,
    /// The item that opens each lock, in the order in which they are met.
    pub keys: Vec<String>,
    /// Each with the chance that a room has it.
    pub random_tags: Vec<(String, f32)>,
    /// Each is a tag and a material. The first that a room has counts, and an empty tag is for the rest.
    pub wall_materials: Vec<(String, String)>,
    pub floor_materials: Vec<(String, String)>,
    /// Each appears once.
    pub drawn_rooms: Vec<Plan>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            room_count: 12,
            loops: 0.25,
            floors: 1,
            descends: false,
            use_ramps: false,
            room_size: [5.0, 10.0],
            room_height: [3.0, 4.0],
            corridor_width: 2.0,
            corridor_height: 2.5,
            corridor_length: 0.5,
            pillar_chance: 0.4,
            pit_chance: 0.0,
            keys: Vec::new(),
            random_tags: Vec::new(),
            wall_materials: Vec::new(),
            floor_materials: Vec::new(),
            drawn_rooms: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SettingsError {
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    #[error("{0} has its larger number first. Give the least, and then the most")]
    Reversed(&'static str),
    #[error("room_count is {count}, and {cause} at least {needed} rooms. Raise room_count")]
    TooFewRooms { count: i64, needed: usize, cause: String },
    #[error("room_size starts at {size} m, and a corridor_width of {width} m needs rooms of {} m", .width + 1.0)]
    NarrowRooms { size: f32, width: f32 },
    #[error(
        "corridor_height is {corridor} m, and room_height starts at only {room} m. Lower the one or raise the other"
    )]
    LowRooms { corridor: f32, room: f32 },
    #[error("keys has an empty name at index {0}. Name the item that opens that lock")]
    UnnamedKey(usize),
    #[error("keys lists '{0}' twice. Give each lock its own item")]
    RepeatedKey(String),
    #[error("drawn_rooms[{index}] {reason}")]
    DrawnRoom { index: usize, reason: String },
    #[error("room_size and room_count could make a plan of more than {0} rows of cells. Lower either")]
    TooLarge(i64),
    #[error("room_count and drawn_rooms make more parts than a plan holds. Lower either")]
    TooManyParts,
}

/// To the nearest.
pub(super) fn cells(metres: f32) -> i32 {
    (f64::from(metres) / CELL).round() as i32
}

impl Settings {
    pub(super) fn check(&self) -> Result<Vec<DrawnRoom>, SettingsError> {
        self.check_ranges()?;
        for (name, [least, most]) in [("room_size", self.room_size), ("room_height", self.room_height)] {
            (least <= most).then_some(()).ok_or(SettingsError::Reversed(name))?;
        }
        if cells(self.room_size[0]) < cells(self.corridor_width) + 2 {
            return Err(SettingsError::NarrowRooms { size: self.room_size[0], width: self.corridor_width });
        } else if self.corridor_height > self.room_height[0] {
            return Err(SettingsError::LowRooms {
                corridor: self.corridor_height,
                room: self.room_height[0],
            });
        }
        // Its room, and each corridor that leads on along x and along z.
        let rows = i64::from(
            2 * cells(self.room_size[1]) + cells(self.corridor_length) + cells(self.corridor_width) + 8,
        );
        if rows * self.room_count > MAX_ROWS {
            return Err(SettingsError::TooLarge(MAX_ROWS));
        }
        for (index, key) in self.keys.iter().enumerate() {
            if key.is_empty() {
                return Err(SettingsError::UnnamedKey(index));
            } else if self.keys[..index].contains(key) {
                return Err(SettingsError::RepeatedKey(key.clone()));
            }
        }
        self.check_room_count()?;
        let read =
            |(index, plan)| DrawnRoom::new(plan).map_err(|reason| SettingsError::DrawnRoom { index, reason });
        self.drawn_rooms.iter().enumerate().map(read).collect()
    }

    fn check_ranges(&self) -> Result<(), OutOfRange> {
        check(&[
            ("room_count", self.room_count as f32, 1.0, MAX_ROOMS),
            ("loops", self.loops, 0.0, 1.0),
            ("floors", self.floors as f32, 1.0, MAX_FLOORS),
            ("room_size", self.room_size[0], 2.0, 100.0),
            ("room_size", self.room_size[1], 2.0, 100.0),
            ("room_height", self.room_height[0], 2.5, 30.0),
            ("room_height", self.room_height[1], 2.5, 30.0),
            ("corridor_width", self.corridor_width, 1.0, 20.0),
            ("corridor_height", self.corridor_height, 2.0, 30.0),
            ("corridor_length", self.corridor_length, 0.5, 50.0),
            ("pillar_chance", self.pillar_chance, 0.0, 1.0),
            ("pit_chance", self.pit_chance, 0.0, 1.0),
            ("the number of keys", self.keys.len() as f32, 0.0, MAX_LIST),
            ("the number of drawn_rooms", self.drawn_rooms.len() as f32, 0.0, MAX_LIST),
            ("the number of random_tags", self.random_tags.len() as f32, 0.0, MAX_LIST),
        ])?;
        self.random_tags.iter().try_for_each(|it| check(&[("each chance in random_tags", it.1, 0.0, 1.0)]))
    }

    fn check_room_count(&self) -> Result<(), SettingsError> {
        let (floors, keys, drawn) = (self.floors as usize, self.keys.len(), self.drawn_rooms.len());
        // A floor of n rooms has at least 2√n + 1 plots round it, and each drawn room may need one.
        let each = (drawn.div_ceil(floors) / 2).pow(2).max(1);
        let on = if floors == 1 { "1 floor".into() } else { format!("{floors} floors") };
        let needs = [
            (floors, format!("floors = {floors} needs")),
            (floors + keys, format!("{keys} keys on {on} need")),
            (each * floors + drawn, format!("{drawn} drawn_rooms on {on} need")),
        ];
        match needs.into_iter().find(|it| it.0 as i64 > self.room_count) {
            Some((needed, cause)) => {
                Err(SettingsError::TooFewRooms { count: self.room_count, needed, cause })
            }
            None => Ok(()),
        }
    }
}
