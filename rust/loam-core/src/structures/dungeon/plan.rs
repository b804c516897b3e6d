//! The floor plan, format 1, as it is written. Lengths are in metres.

use serde::Deserialize;

use super::PlanError;

/// About 150,000 rooms as a program writes them.
pub const MAX_PLAN_BYTES: usize = 32 << 20;

/// What a new plan holds: one room with a way in.
pub const STARTER_PLAN: &str = r#"{
"format": 1,
"rooms": [{"name": "hall", "x": [-4, 4], "z": [-8, 0]}],
"doorways": [{"x": [-1, 1], "z": [0, 0.5], "opens": "+z"}]
}
"#;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a plan: an object with \"format\" and \"rooms\"")]
pub struct Plan {
    #[serde(rename = "format", default)]
    _format: Option<f64>,
    #[serde(default = "default_cell_size")]
    pub(super) cell_size: f64,
    pub(super) rooms: Vec<Room>,
    #[serde(default)]
    pub(super) doorways: Vec<Doorway>,
    #[serde(default)]
    pub(super) ramps: Vec<Ramp>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a room: an object with \"x\" and \"z\"")]
pub(super) struct Room {
    #[serde(default)]
    pub name: String,
    pub x: [f64; 2],
    pub z: [f64; 2],
    #[serde(default)]
    pub floor: f64,
    #[serde(default = "default_room_height")]
    pub height: f64,
    pub wall_material: Option<String>,
    pub floor_material: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a doorway: an object with \"x\" and \"z\"")]
pub(super) struct Doorway {
    pub x: [f64; 2],
    pub z: [f64; 2],
    #[serde(default)]
    pub floor: f64,
    #[serde(default = "default_doorway_height")]
    pub height: f64,
    /// The side that gets no wall, which makes this a way in from outside.
    pub opens: Option<Side>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a ramp: an object with \"x\", \"z\", \"to\" and \"rises\"")]
pub(super) struct Ramp {
    pub x: [f64; 2],
    pub z: [f64; 2],
    #[serde(default)]
    pub from: f64,
    pub to: f64,
    pub rises: Side,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(super) enum Side {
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
    pub(super) fn direction(self) -> glam::IVec2 {
        match self {
            Self::PlusX => glam::IVec2::X,
            Self::MinusX => glam::IVec2::NEG_X,
            Self::PlusZ => glam::IVec2::Y,
            Self::MinusZ => glam::IVec2::NEG_Y,
        }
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

#[derive(Deserialize)]
struct Header {
    format: Option<f64>,
}

fn check_length(bytes: &[u8]) -> Result<(), PlanError> {
    if bytes.len() > MAX_PLAN_BYTES { Err(PlanError::FileTooLarge) } else { Ok(()) }
}

impl Plan {
    /// The text of a plan file, which is UTF-8, without any byte-order mark.
    pub fn decode(bytes: &[u8]) -> Result<&str, PlanError> {
        check_length(bytes)?;
        let text = std::str::from_utf8(bytes).map_err(|error| PlanError::NotUtf8 {
            line: 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count(),
        })?;
        Ok(text.trim_start_matches('\u{feff}'))
    }

    pub fn parse(text: &str) -> Result<Self, PlanError> {
        check_length(text.as_bytes())?;
        // The format is read first, so that a newer plan is not blamed for keys that are new.
        match serde_json::from_str(text) {
            Ok(Header { format: Some(format) }) if format != 1.0 => Err(PlanError::Format(format)),
            _ => Ok(serde_json::from_str(text)?),
        }
    }
}
