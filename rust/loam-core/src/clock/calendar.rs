//! Turns microseconds into dates. A day always has 24 hours of 60 minutes.

use super::{ClockError, MICROS_PER_SECOND, Micros, within};

pub(crate) const MINUTE: Micros = 60 * MICROS_PER_SECOND;
pub(crate) const HOUR: Micros = 60 * MINUTE;
pub(crate) const DAY: Micros = 24 * HOUR;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calendar {
    /// From 1 to 1,000.
    pub days_per_month: i64,
    /// From 1 to 1,000.
    pub months_per_year: i64,
}

impl Default for Calendar {
    fn default() -> Self {
        Self { days_per_month: 28, months_per_year: 12 }
    }
}

/// Minutes and hours count from 0; days, months and years from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    pub minute: i64,
    pub hour: i64,
    pub day: i64,
    pub month: i64,
    pub year: i64,
    /// 0 at midnight, 0.5 at noon.
    pub day_fraction: f64,
}

/// The units whose boundary was crossed, even where the number shown came round to the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub minute: bool,
    pub hour: bool,
    pub day: bool,
    pub month: bool,
    pub year: bool,
}

impl Calendar {
    pub(super) fn validate(&self) -> Result<(), ClockError> {
        within("days_per_month", self.days_per_month as f64, 1.0, 1000.0)?;
        within("months_per_year", self.months_per_year as f64, 1.0, 1000.0)?;
        Ok(())
    }

    fn month(&self) -> Micros {
        DAY * self.days_per_month
    }

    fn year(&self) -> Micros {
        self.month() * self.months_per_year
    }

    pub(super) fn date(&self, time: Micros) -> Date {
        Date {
            minute: time % HOUR / MINUTE,
            hour: time % DAY / HOUR,
            day: time % self.month() / DAY + 1,
            month: time % self.year() / self.month() + 1,
            year: time / self.year() + 1,
            day_fraction: (time % DAY) as f64 / DAY as f64,
        }
    }

    pub(super) fn changes(&self, before: Micros, after: Micros) -> Changes {
        let crossed = |unit: Micros| before / unit != after / unit;
        Changes {
            minute: crossed(MINUTE),
            hour: crossed(HOUR),
            day: crossed(DAY),
            month: crossed(self.month()),
            year: crossed(self.year()),
        }
    }
}
