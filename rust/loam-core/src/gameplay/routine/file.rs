//! The timetable, format 1, as it is written.

use glam::Vec3;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::stop::order;
use super::{Stop, TimetableError};
use crate::base::document::{self, Document};

pub const MAX_TIMETABLE_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a timetable: an object with \"format\" and \"stops\"")]
struct File {
    format: Option<f64>,
    stops: Vec<Line>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a stop: an object with \"hour\" and \"offset\"")]
struct Line {
    #[serde(deserialize_with = "hour")]
    hour: f64,
    #[serde(default, deserialize_with = "offset")]
    offset: Vec3,
    task: Option<String>,
    yield_item: Option<String>,
    yield_minutes: Option<f64>,
}

impl Document for File {
    const NOUN: &'static str = "timetable";

    fn format(&self) -> Option<f64> {
        self.format
    }

    fn culprit(file: &Value, message: &str) -> Option<String> {
        document::find_failing::<Line>(&file["stops"], message).map(|index| format!("stop {}", index + 1))
    }
}

fn hour<'a, D: Deserializer<'a>>(source: D) -> Result<f64, D::Error> {
    let value = Value::deserialize(source)?;
    let on_a_clock = |text: &str| {
        let (hours, minutes) = text.trim().split_once(':').filter(|(_, minutes)| minutes.len() == 2)?;
        let minutes = minutes.parse::<u8>().ok().filter(|&minutes| minutes < 60)?;
        Some(f64::from(hours.parse::<u8>().ok()?) + f64::from(minutes) / 60.0)
    };
    let hour = value.as_f64().or_else(|| on_a_clock(value.as_str()?));
    hour.ok_or_else(|| Error::custom(format!("the hour is {value}. Write it as 18.5 or \"18:30\"")))
}

fn offset<'a, D: Deserializer<'a>>(source: D) -> Result<Vec3, D::Error> {
    let value = Value::deserialize(source)?;
    match Option::<Vec<f32>>::deserialize(&value).as_ref().map(Option::as_deref) {
        Ok(None) => Ok(Vec3::ZERO),
        Ok(Some(&[x, z])) => Ok(Vec3::new(x, 0.0, z)),
        Ok(Some(&[x, y, z])) => Ok(Vec3::new(x, y, z)),
        _ => Err(Error::custom(format!("the offset is {value}. Write it as [x, z] or [x, y, z]"))),
    }
}

/// The stops of a file, checked, in the order in which it lists them.
pub fn read_stops(bytes: &[u8]) -> Result<Vec<Stop>, TimetableError> {
    if bytes.len() > MAX_TIMETABLE_BYTES {
        return Err(TimetableError::FileTooLarge);
    }
    let file: File = document::parse(document::decode::<File>(bytes)?)?;
    let stop = |line: Line| Stop {
        hour: line.hour,
        offset: line.offset,
        task: line.task.unwrap_or_default(),
        yield_item: line.yield_item.unwrap_or_default(),
        yield_minutes: line.yield_minutes.unwrap_or(Stop::default().yield_minutes),
    };
    let stops: Vec<_> = file.stops.into_iter().map(stop).collect();
    order(&stops).map(|_| stops)
}
