//! Timers that hold moments on the clock and never count for themselves, so they follow its pauses
//! and jumps for free.

use super::{ClockError, MAX_SECONDS, Micros, finite, to_micros, to_seconds, within};

/// A wait that ends at a fixed game time. A new one is ready.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cooldown {
    start: Micros,
    end: Micros,
}

impl Cooldown {
    /// Its start and its end, for a save.
    pub fn span(&self) -> [Micros; 2] {
        [self.start, self.end]
    }

    /// `None` for a span that no cooldown has.
    pub fn from_span([start, end]: [Micros; 2]) -> Option<Self> {
        (0 <= start && start <= end).then_some(Self { start, end })
    }

    pub fn start(now: Micros, seconds: f64) -> Result<Self, ClockError> {
        Ok(Self { start: now, end: now + to_micros("a cooldown's length", seconds)? })
    }

    /// A clock set back to before the start makes it ready too: it has not been used yet.
    pub fn is_ready(&self, now: Micros) -> bool {
        !(self.start..self.end).contains(&now)
    }

    pub fn remaining(&self, now: Micros) -> f64 {
        if self.is_ready(now) { 0.0 } else { to_seconds(self.end - now) }
    }

    /// From 0 when started to 1 when ready.
    pub fn progress(&self, now: Micros) -> f64 {
        if self.is_ready(now) { 1.0 } else { (now - self.start) as f64 / (self.end - self.start) as f64 }
    }
}

/// A moment to ring at, once or again and again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alarm {
    due: Micros,
    /// 0 for an alarm that rings once.
    interval: Micros,
}

impl Alarm {
    /// Due `seconds` after `from`, then every `interval` seconds unless that is 0.
    pub fn new(from: Micros, seconds: f64, interval: f64) -> Result<Self, ClockError> {
        let repeat = to_micros("an alarm's interval", interval)?.max(Micros::from(interval > 0.0));
        Ok(Self { due: from + to_micros("an alarm's time", seconds)?, interval: repeat })
    }

    pub fn due(&self) -> Micros {
        self.due
    }

    pub fn interval(&self) -> Micros {
        self.interval
    }

    /// For a clock that has gone back to `now`: a repeating alarm takes back the rings since then, but none before `first`.
    pub fn rewound(self, now: Micros, first: Micros) -> Self {
        let rings = (self.due - first.max(now + 1)).max(0).checked_div(self.interval).unwrap_or(0);
        Self { due: self.due - rings * self.interval, ..self }
    }

    /// For an alarm that is due: the rings that a jump to `now` passed over besides this one, and
    /// the alarm as it stands afterwards, in the same phase, if it repeats.
    pub fn ring(self, now: Micros) -> (i64, Option<Self>) {
        if self.interval == 0 {
            return (0, None);
        }
        let missed = (now - self.due).max(0) / self.interval;
        (missed, Some(Self { due: self.due + (missed + 1) * self.interval, ..self }))
    }
}

/// Whether a cycle of `on` seconds, then `off` seconds, running `phase` seconds ahead, is on.
pub fn cycle_is_on(now: Micros, on: f64, off: f64, phase: f64) -> Result<bool, ClockError> {
    let on = to_micros("a cycle's on time", on)?;
    let period = on + to_micros("a cycle's off time", off)?;
    within("a cycle's length", to_seconds(period), 1e-6, MAX_SECONDS)?;
    let shift = to_micros("a cycle's phase", finite("a cycle's phase", phase)?.abs())?;
    let time = if phase < 0.0 { now - shift } else { now + shift };
    Ok(time.rem_euclid(period) < on)
}
