//! The items of a plan, as they are written. Lengths are in metres. A key of format 2 is left out while it has its default.

use std::ops::Not;

use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a room: an object with \"x\" and \"z\"")]
pub struct Room {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub x: [f64; 2],
    pub z: [f64; 2],
    #[serde(default)]
    pub floor: f64,
    #[serde(default = "default_room_height")]
    pub height: f64,
    #[serde(default = "default_material", deserialize_with = "material_or_null")]
    pub wall_material: String,
    #[serde(default = "default_material", deserialize_with = "material_or_null")]
    pub floor_material: String,
    #[serde(default = "yes", skip_serializing_if = "is_set")]
    pub roof: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// The items that lie in it, and open locks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a doorway: an object with \"x\" and \"z\"")]
pub struct Doorway {
    pub x: [f64; 2],
    pub z: [f64; 2],
    #[serde(default)]
    pub floor: f64,
    #[serde(default = "default_doorway_height")]
    pub height: f64,
    /// The side that gets no wall, which makes this a way in from outside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens: Option<Side>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// The item that opens it, if it is locked.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub lock: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a ramp: an object with \"x\", \"z\", \"to\" and \"rises\"")]
pub struct Ramp {
    pub x: [f64; 2],
    pub z: [f64; 2],
    #[serde(default)]
    pub from: f64,
    pub to: f64,
    pub rises: Side,
    /// Whether it is a stair.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub steps: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a pillar: an object with \"x\" and \"z\"")]
pub struct Pillar {
    pub x: [f64; 2],
    pub z: [f64; 2],
    #[serde(default)]
    pub floor: f64,
    /// At 0 it reaches the ceiling.
    #[serde(default)]
    pub height: f64,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a pit: an object with \"x\" and \"z\"")]
pub struct Pit {
    pub x: [f64; 2],
    pub z: [f64; 2],
    /// The level of its rim.
    #[serde(default)]
    pub floor: f64,
    #[serde(default = "default_pit_depth")]
    pub depth: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Side {
    #[serde(rename = "+x")]
    PlusX,
    #[serde(rename = "-x")]
    MinusX,
    #[serde(rename = "+z")]
    PlusZ,
    #[serde(rename = "-z")]
    MinusZ,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::PlusX, Self::MinusX, Self::PlusZ, Self::MinusZ];

    pub fn name(self) -> &'static str {
        ["+x", "-x", "+z", "-z"][self as usize]
    }

    pub(super) fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// 0 for x, and 1 for z.
    pub(super) fn axis(self) -> usize {
        self as usize / 2
    }

    pub(super) fn towards(way: glam::IVec2) -> Self {
        let axis = way.abs().max_position();
        Self::ALL[2 * axis + usize::from(way[axis] < 0)]
    }

    pub(super) fn direction(self) -> glam::IVec2 {
        [glam::IVec2::X, glam::IVec2::NEG_X, glam::IVec2::Y, glam::IVec2::NEG_Y][self as usize]
    }
}

fn default_pit_depth() -> f64 {
    0.75
}

fn yes() -> bool {
    true
}

fn is_set(flag: &bool) -> bool {
    *flag
}

fn default_room_height() -> f64 {
    3.0
}

fn default_doorway_height() -> f64 {
    2.5
}

fn default_material() -> String {
    "concrete".into()
}

fn material_or_null<'a, D: Deserializer<'a>>(value: D) -> Result<String, D::Error> {
    Ok(Option::deserialize(value)?.unwrap_or_else(default_material))
}

impl Default for Room {
    fn default() -> Self {
        let (wall_material, floor_material) = (default_material(), default_material());
        Self {
            name: String::new(),
            x: [-4.0, 4.0],
            z: [-8.0, 0.0],
            floor: 0.0,
            height: default_room_height(),
            wall_material,
            floor_material,
            roof: true,
            tags: Vec::new(),
            keys: Vec::new(),
        }
    }
}

impl Default for Doorway {
    fn default() -> Self {
        let (opens, tags, lock) = Default::default();
        Self {
            x: [-1.0, 1.0],
            z: [0.0, 0.5],
            floor: 0.0,
            height: default_doorway_height(),
            opens,
            tags,
            lock,
        }
    }
}

impl Default for Ramp {
    fn default() -> Self {
        Self { x: [-1.0, 1.0], z: [-8.0, -5.0], from: 0.0, to: 1.0, rises: Side::MinusZ, steps: false }
    }
}

impl Default for Pillar {
    fn default() -> Self {
        Self { x: [2.0, 2.5], z: [-2.5, -2.0], floor: 0.0, height: 0.0 }
    }
}

impl Default for Pit {
    fn default() -> Self {
        Self { x: [-3.0, -1.0], z: [-7.0, -5.0], floor: 0.0, depth: default_pit_depth() }
    }
}
