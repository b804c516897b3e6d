//! The floor plan and its file. A plan is written in format 1 unless it needs format 2.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Doorway, Pillar, Pit, PlanError, Ramp, Room};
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

    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pillars: Vec<Pillar>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pits: Vec<Pit>,
}

fn default_cell_size() -> f64 {
    0.5
}

impl Default for Plan {
    fn default() -> Self {
        let (rooms, doorways, ramps, pillars, pits) = Default::default();
        Self { _format: None, cell_size: default_cell_size(), rooms, doorways, ramps, pillars, pits }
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
    const FORMAT: u8 = 2;

    fn format(&self) -> Option<f64> {
        self._format
    }

    fn culprit(plan: &Value, message: &str) -> Option<String> {
        let room = |index| describe_room(index, plan["rooms"][index]["name"].as_str().unwrap_or_default());
        type Finder = fn(&Value, &str) -> Option<usize>;
        let others: [(&str, Finder); 4] = [
            ("doorway", find_failing::<Doorway>),
            ("ramp", find_failing::<Ramp>),
            ("pillar", find_failing::<Pillar>),
            ("pit", find_failing::<Pit>),
        ];
        find_failing::<Room>(&plan["rooms"], message).map(room).or_else(|| {
            others.iter().find_map(|(noun, find)| {
                Some(format!("{noun} {}", find(&plan[format!("{noun}s")], message)? + 1))
            })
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

    pub fn needs_format_2(&self) -> bool {
        !(self.pillars.is_empty() && self.pits.is_empty())
            || self.ramps.iter().any(|it| it.steps)
            || self.rooms.iter().any(|it| !(it.roof && it.tags.is_empty() && it.keys.is_empty()))
            || self.doorways.iter().any(|it| !(it.tags.is_empty() && it.lock.is_empty()))
    }

    /// In the oldest format that holds it.
    pub fn to_json(&self) -> String {
        let first =
            [("rooms", list(&self.rooms)), ("doorways", list(&self.doorways)), ("ramps", list(&self.ramps))];
        let later = [("pillars", list(&self.pillars)), ("pits", list(&self.pits))];
        let lists = first.into_iter().chain(later.into_iter().filter(|it| it.1 != "[]"));
        let lists: String = lists.map(|(key, list)| format!(",\n\"{key}\": {list}")).collect();
        format!(
            "{{\n\"format\": {},\n\"cell_size\": {}{lists}\n}}\n",
            1 + u8::from(self.needs_format_2()),
            self.cell_size
        )
    }
}
