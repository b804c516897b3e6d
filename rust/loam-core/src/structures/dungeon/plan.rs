//! The floor plan, format 1, as it is written. Lengths are in metres.

use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::PlanError;
use crate::base::document::{self, Document, find_failing};

/// About 150,000 rooms as a program writes them.
pub const MAX_PLAN_BYTES: usize = 32 << 20;

/// In metres.
pub const CELL_SIZES: RangeInclusive<f64> = 0.05..=10.0;

/// One room with a way in.
pub const STARTER_PLAN: &str = r#"{
"format": 1,
"rooms": [{"name": "hall", "x": [-4, 4], "z": [-8, 0]}],
"doorways": [{"x": [-1, 1], "z": [0, 0.5], "opens": "+z"}]
}
"#;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a plan: an object with \"format\" and \"rooms\"")]
pub struct Plan {
    #[serde(rename = "format", default, skip_serializing)]
    _format: Option<f64>,
    #[serde(default = "default_cell_size")]
    pub cell_size: f64,
    pub rooms: Vec<Room>,
    #[serde(default)]
    pub doorways: Vec<Doorway>,
    #[serde(default)]
    pub ramps: Vec<Ramp>,
}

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

    pub(super) fn direction(self) -> glam::IVec2 {
        [glam::IVec2::X, glam::IVec2::NEG_X, glam::IVec2::Y, glam::IVec2::NEG_Y][self as usize]
    }
}

fn default_cell_size() -> f64 {
    0.5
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

impl Default for Plan {
    fn default() -> Self {
        let (rooms, doorways, ramps) = Default::default();
        Self { _format: None, cell_size: default_cell_size(), rooms, doorways, ramps }
    }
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
        }
    }
}

impl Default for Doorway {
    fn default() -> Self {
        Self { x: [-1.0, 1.0], z: [0.0, 0.5], floor: 0.0, height: default_doorway_height(), opens: None }
    }
}

impl Default for Ramp {
    fn default() -> Self {
        Self { x: [-1.0, 1.0], z: [-8.0, -5.0], from: 0.0, to: 1.0, rises: Side::MinusZ }
    }
}

fn check_length(bytes: &[u8]) -> Result<(), PlanError> {
    if bytes.len() > MAX_PLAN_BYTES { Err(PlanError::FileTooLarge) } else { Ok(()) }
}

/// How a message refers to a room. People count from 1.
pub(super) fn describe_room(index: usize, name: &str) -> String {
    if name.is_empty() { format!("room {}", index + 1) } else { format!("room '{name}'") }
}

impl Document for Plan {
    const NOUN: &'static str = "plan";

    fn format(&self) -> Option<f64> {
        self._format
    }

    fn culprit(plan: &Value, message: &str) -> Option<String> {
        let room = |index| describe_room(index, plan["rooms"][index]["name"].as_str().unwrap_or_default());
        find_failing::<Room>(&plan["rooms"], message)
            .map(room)
            .or_else(|| {
                find_failing::<Doorway>(&plan["doorways"], message)
                    .map(|index| format!("doorway {}", index + 1))
            })
            .or_else(|| {
                find_failing::<Ramp>(&plan["ramps"], message).map(|index| format!("ramp {}", index + 1))
            })
    }
}

/// An item a line, so that an edit is a small difference.
fn list(items: &[impl Serialize]) -> String {
    let line = |item| format!("\n\t{}", serde_json::to_string(item).expect("an item is plain data"));
    let end = if items.is_empty() { "" } else { "\n" };
    format!("[{}{end}]", items.iter().map(line).collect::<Vec<_>>().join(","))
}

impl Plan {
    /// The text of a plan file, which is UTF-8.
    pub fn decode(bytes: &[u8]) -> Result<&str, PlanError> {
        check_length(bytes)?;
        Ok(document::decode::<Self>(bytes)?)
    }

    pub fn parse(text: &str) -> Result<Self, PlanError> {
        check_length(text.as_bytes())?;
        Ok(Self { _format: None, ..document::parse(text)? })
    }

    pub fn to_json(&self) -> String {
        let (rooms, doorways, ramps) = (list(&self.rooms), list(&self.doorways), list(&self.ramps));
        format!(
            "{{\n\"format\": 1,\n\"cell_size\": {},\n\"rooms\": {rooms},\n\"doorways\": {doorways},\n\"ramps\": {ramps}\n}}\n",
            self.cell_size
        )
    }
}
