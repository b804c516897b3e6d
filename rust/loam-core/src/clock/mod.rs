//! The one game clock. Time is a whole number of microseconds since midnight on day 1, month 1,
//! year 1, and the part of a microsecond that a step leaves over is carried, so nothing drifts.

mod calendar;
mod timers;

use serde::{Deserialize, Serialize};

pub use calendar::{Calendar, Changes, Date};
pub(crate) use calendar::{DAY, HOUR, MINUTE};
pub use timers::{Alarm, Cooldown, cycle_is_on};

/// Game microseconds.
pub type Micros = i64;

const MICROS_PER_SECOND: Micros = 1_000_000;

/// The latest time that the clock can show, in game seconds: about 100,000 default years.
pub const MAX_SECONDS: f64 = 3.0e12;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ClockError {
    #[error("{what} must be a finite number, not {value}")]
    NotFinite { what: &'static str, value: f64 },
    #[error("{what} must be from {min} to {max}, not {value}")]
    OutOfRange { what: &'static str, value: f64, min: f64, max: f64 },
}

fn finite(what: &'static str, value: f64) -> Result<f64, ClockError> {
    if value.is_finite() { Ok(value) } else { Err(ClockError::NotFinite { what, value }) }
}

fn within(what: &'static str, value: f64, min: f64, max: f64) -> Result<f64, ClockError> {
    if (min..=max).contains(&finite(what, value)?) {
        Ok(value)
    } else {
        Err(ClockError::OutOfRange { what, value, min, max })
    }
}

/// Converts a time or a duration in game seconds; `what` names it in the error.
fn to_micros(what: &'static str, seconds: f64) -> Result<Micros, ClockError> {
    let seconds = within(what, seconds, 0.0, MAX_SECONDS)?;
    Ok(seconds as Micros * MICROS_PER_SECOND + (seconds.fract() * 1e6).round() as Micros)
}

pub fn to_seconds(micros: Micros) -> f64 {
    (micros / MICROS_PER_SECOND) as f64 + (micros % MICROS_PER_SECOND) as f64 / 1e6
}

/// What a project fixes about its clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClockSettings {
    pub calendar: Calendar,
    /// Game seconds a real second at normal speed.
    pub time_scale: f64,
    /// Where the clock starts, in game seconds.
    pub start_seconds: f64,
}

impl Default for ClockSettings {
    fn default() -> Self {
        Self { calendar: Calendar::default(), time_scale: 30.0, start_seconds: 0.0 }
    }
}

const MAX_TIME_SCALE: f64 = 1.0e9;

#[derive(Clone, Debug)]
pub struct Clock {
    settings: ClockSettings,
    now: Micros,
    /// What rounding to microseconds has left out so far, within half of one either way.
    carry: f64,
    time_scale: f64,
    elapsed: Micros,
    times_set: u64,
    pub paused: bool,
    pub auto_advance: bool,
}

/// What a save keeps of a clock. The calendar is the project's.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedClock {
    microseconds: Micros,
    carry: f64,
    time_scale: f64,
    paused: bool,
    auto_advance: bool,
}

impl Default for Clock {
    fn default() -> Self {
        Self::new(ClockSettings::default()).expect("the default settings are valid")
    }
}

impl Clock {
    pub fn new(settings: ClockSettings) -> Result<Self, ClockError> {
        settings.calendar.validate()?;
        let time_scale = within("time_scale", settings.time_scale, 0.001, MAX_TIME_SCALE)?;
        let now = to_micros("start_seconds", settings.start_seconds)?;
        Ok(Self {
            settings,
            now,
            carry: 0.0,
            time_scale,
            elapsed: 0,
            times_set: 0,
            paused: false,
            auto_advance: true,
        })
    }

    pub fn save(&self) -> SavedClock {
        let Self { now, carry, time_scale, paused, auto_advance, .. } = *self;
        SavedClock { microseconds: now, carry, time_scale, paused, auto_advance }
    }

    /// This clock as it was then.
    pub fn restored(&self, saved: SavedClock) -> Result<Self, ClockError> {
        let SavedClock { microseconds: now, carry, time_scale, paused, auto_advance } = saved;
        within("the time", to_seconds(now), 0.0, MAX_SECONDS)?;
        within("the clock's carry", carry, -0.5, 0.5)?;
        within("time_scale", time_scale, 0.0, MAX_TIME_SCALE)?;
        Ok(Self { now, carry, time_scale, paused, auto_advance, ..self.clone() })
    }

    pub fn now(&self) -> Micros {
        self.now
    }

    /// The sum of its advances, which setting or restoring the time does not change.
    pub fn elapsed(&self) -> Micros {
        self.elapsed
    }

    /// Takes on another clock's settings and time.
    pub fn replace(&mut self, clock: Self) {
        *self = Self { elapsed: self.elapsed, times_set: self.times_set + 1, ..clock };
    }

    /// Counts the times that it was set or replaced.
    pub fn times_set(&self) -> u64 {
        self.times_set
    }

    pub(crate) fn set_elapsed(&mut self, elapsed: Micros) {
        self.elapsed = elapsed;
    }

    pub fn date(&self) -> Date {
        self.settings.calendar.date(self.now)
    }

    pub fn total_seconds(&self) -> f64 {
        to_seconds(self.now)
    }

    pub fn set_total_seconds(&mut self, seconds: f64) -> Result<(), ClockError> {
        self.now = to_micros("total_seconds", seconds)?;
        self.carry = 0.0;
        self.times_set += 1;
        Ok(())
    }

    pub fn time_scale(&self) -> f64 {
        self.time_scale
    }

    pub fn set_time_scale(&mut self, scale: f64) -> Result<(), ClockError> {
        self.time_scale = within("time_scale", scale, 0.0, MAX_TIME_SCALE)?;
        Ok(())
    }

    /// How fast the game runs against its normal speed; 0 while paused.
    pub fn rate(&self) -> f64 {
        if self.paused { 0.0 } else { self.time_scale / self.settings.time_scale }
    }

    /// The game seconds that pass in `seconds` real ones at normal speed.
    pub fn real_seconds(&self, seconds: f64) -> f64 {
        seconds * self.settings.time_scale
    }

    /// The time, as the real seconds that it would have taken at normal speed.
    pub fn normal_seconds(&self) -> f64 {
        self.total_seconds() / self.settings.time_scale
    }

    /// The game seconds that a tick of `delta` real seconds should add.
    pub fn tick_seconds(&self, delta: f64) -> f64 {
        if self.paused || !self.auto_advance { 0.0 } else { delta * self.time_scale }
    }

    /// Moves time on, paused or not. Returns `None` for zero or less, which does nothing.
    pub fn advance(&mut self, seconds: f64) -> Result<Option<Changes>, ClockError> {
        if finite("the time to advance by", seconds)? <= 0.0 {
            return Ok(None);
        }
        within("the time after advancing", self.total_seconds() + seconds, 0.0, MAX_SECONDS)?;
        let fraction = seconds.fract() * 1e6 + self.carry;
        // Ties go up, so that a carry of minus a half can never step backwards.
        let whole = (fraction + 0.5).floor();
        let before = self.now;
        self.now += seconds as Micros * MICROS_PER_SECOND + whole as Micros;
        self.carry = fraction - whole;
        self.elapsed = self.elapsed.wrapping_add(self.now - before);
        Ok(Some(self.settings.calendar.changes(before, self.now)))
    }
}
