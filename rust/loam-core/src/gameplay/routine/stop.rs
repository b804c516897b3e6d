//! One line of a timetable, and what can be wrong with it. Each message names the stop and the fix.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::MAX_TIMETABLE_BYTES;
use crate::base::DocumentError;
use crate::clock::{HOUR, MINUTE, Micros};

/// One for each minute of the day.
pub const MAX_STOPS: usize = 1440;

/// In metres, along each axis.
const MAX_OFFSET: f32 = 10_000.0;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    /// When they set out for it, from 0 to 24.
    pub hour: f64,
    /// From home, along the world's axes.
    pub offset: Vec3,
    pub task: String,
    /// Empty for a stop that yields nothing.
    pub yield_item: String,
    pub yield_minutes: f64,
}

impl Default for Stop {
    fn default() -> Self {
        Self {
            hour: 0.0,
            offset: Vec3::ZERO,
            task: String::new(),
            yield_item: String::new(),
            yield_minutes: 60.0,
        }
    }
}

/// Stops count from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TimetableError {
    #[error(transparent)]
    Document(#[from] DocumentError),
    #[error("the timetable is larger than {} MiB. Is it the right file?", MAX_TIMETABLE_BYTES >> 20)]
    FileTooLarge,
    #[error("the timetable has no stops. Add one.")]
    NoStops,
    #[error("the timetable has {0} stops, and the limit is {MAX_STOPS}.")]
    TooManyStops(usize),
    #[error("stop {0} has the hour {1}. Make it from 0 to 24.")]
    Hour(usize, f64),
    #[error("stops {0} and {1} have the same hour. Change one.")]
    SameHour(usize, usize),
    #[error("stop {0} has the offset {1}. Keep it within {MAX_OFFSET} m of home.")]
    Offset(usize, Vec3),
    #[error("stop {0} has yield_minutes = {1}. Make it from 1 to 1,440.")]
    YieldMinutes(usize, f64),
}

impl Stop {
    /// After midnight, to the second, so that 6.1 and "6:06" are the same.
    pub(super) fn departure(&self) -> Micros {
        (self.hour * 3600.0).round() as Micros * (HOUR / 3600) % (24 * HOUR)
    }

    pub(super) fn work_period(&self) -> Option<Micros> {
        (!self.yield_item.is_empty()).then(|| (self.yield_minutes * MINUTE as f64).round() as Micros)
    }
}

/// Checks the stops, and gives their indices in the order of the day.
pub(super) fn order(stops: &[Stop]) -> Result<Vec<usize>, TimetableError> {
    match stops.len() {
        0 => return Err(TimetableError::NoStops),
        count if count > MAX_STOPS => return Err(TimetableError::TooManyStops(count)),
        _ => {}
    }
    for (number, stop) in (1..).zip(stops) {
        if !(0.0..=24.0).contains(&stop.hour) {
            return Err(TimetableError::Hour(number, stop.hour));
        } else if !stop.offset.abs().cmple(Vec3::splat(MAX_OFFSET)).all() {
            return Err(TimetableError::Offset(number, stop.offset));
        } else if !stop.yield_item.is_empty() && !(1.0..=1440.0).contains(&stop.yield_minutes) {
            return Err(TimetableError::YieldMinutes(number, stop.yield_minutes));
        }
    }
    let mut order: Vec<usize> = (0..stops.len()).collect();
    order.sort_by_key(|&index| stops[index].departure());
    match order.windows(2).find(|pair| stops[pair[0]].departure() == stops[pair[1]].departure()) {
        Some(pair) => Err(TimetableError::SameHour(pair[0] + 1, pair[1] + 1)),
        None => Ok(order),
    }
}
