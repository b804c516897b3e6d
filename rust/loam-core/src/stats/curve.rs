//! Stat breakpoints: which values give which bonus. Each point below the baseline is -1; above it
//! the breakpoints spread out exponentially, and always rise by at least one.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurveSettings {
    pub min_value: i32,
    /// The value that gives no bonus.
    pub baseline: i32,
    pub max_value: i32,
    /// The bonus at `max_value`.
    pub max_bonus: i32,
    /// This share of `max_bonus`...
    pub bonus_share: f64,
    /// ...takes this share of the range above the baseline.
    pub range_share: f64,
}

impl Default for CurveSettings {
    fn default() -> Self {
        Self { min_value: 1, baseline: 10, max_value: 999, max_bonus: 50, bonus_share: 0.8, range_share: 0.2 }
    }
}

pub const MAX_BONUS: i32 = 10_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CurveError {
    #[error("baseline ({1}) must be at least min_value ({0}) and below max_value ({2})")]
    Order(i32, i32, i32),
    #[error("max_bonus must be from 1 to {most} for this range, not {value}")]
    MaxBonus { value: i32, most: i64 },
    #[error("{0} must be from 0.01 to 0.99, not {1}")]
    Share(&'static str, f64),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct StatCurve {
    min_value: i32,
    /// Entry `b` is the lowest value that gives `+b`. Strictly rising.
    breakpoints: Arc<[i32]>,
}

impl Default for StatCurve {
    fn default() -> Self {
        static STANDARD: LazyLock<StatCurve> = LazyLock::new(|| {
            StatCurve::new(CurveSettings::default()).expect("the default settings are valid")
        });
        STANDARD.clone()
    }
}

impl StatCurve {
    /// For one that was read from a file.
    pub fn is_sound(&self) -> bool {
        let count = self.breakpoints.len();
        (2..=MAX_BONUS as usize + 1).contains(&count)
            && self.min_value <= self.breakpoints[0]
            && self.breakpoints.is_sorted_by(|a, b| a < b)
    }

    pub fn new(settings: CurveSettings) -> Result<Self, CurveError> {
        let CurveSettings { min_value, baseline, max_value, max_bonus, bonus_share, range_share } = settings;
        if min_value > baseline || baseline >= max_value {
            return Err(CurveError::Order(min_value, baseline, max_value));
        }
        let range = i64::from(max_value) - i64::from(baseline);
        let most = range.min(MAX_BONUS.into());
        if !(1..=most).contains(&max_bonus.into()) {
            return Err(CurveError::MaxBonus { value: max_bonus, most });
        }
        for (name, share) in [("bonus_share", bonus_share), ("range_share", range_share)] {
            if !(0.01..=0.99).contains(&share) {
                return Err(CurveError::Share(name, share));
            }
        }

        let growth = solve_growth(bonus_share, range_share);
        let mut breakpoints = vec![baseline];
        for bonus in 1..=max_bonus {
            let share = range_taken(growth, f64::from(bonus) / f64::from(max_bonus));
            let ideal = (f64::from(baseline) + range as f64 * share).round() as i32;
            let lowest = breakpoints[bonus as usize - 1] + 1;
            breakpoints.push(ideal.clamp(lowest, max_value - (max_bonus - bonus)));
        }
        Ok(Self { min_value, breakpoints: breakpoints.into() })
    }

    pub fn breakpoints(&self) -> &[i32] {
        &self.breakpoints
    }

    /// A value outside the range counts as the nearest one inside it.
    pub fn bonus(&self, value: i64) -> i64 {
        let value = value.max(self.min_value.into());
        match self.breakpoints.partition_point(|&point| i64::from(point) <= value) {
            0 => value - i64::from(self.breakpoints[0]),
            reached => reached as i64 - 1,
        }
    }

    /// The lowest value with a higher bonus, or `None` at the top.
    pub fn next_breakpoint(&self, value: i64) -> Option<i64> {
        match self.bonus(value) {
            bonus @ ..0 => Some(i64::from(self.breakpoints[0]) + bonus + 1),
            bonus => self.breakpoints.get(bonus as usize + 1).map(|&point| point.into()),
        }
    }
}

/// `(R^share - 1) / (R - 1)`, where `growth` is `ln R`.
fn range_taken(growth: f64, share: f64) -> f64 {
    if growth.abs() < 1e-9 { share } else { libm::expm1(growth * share) / libm::expm1(growth) }
}

/// Bisects for the `ln R` at which `bonus_share` takes `range_share`.
fn solve_growth(bonus_share: f64, range_share: f64) -> f64 {
    let (mut low, mut high) = (-700.0, 700.0);
    for _ in 0..100 {
        let middle = (low + high) / 2.0;
        if range_taken(middle, bonus_share) > range_share {
            low = middle;
        } else {
            high = middle;
        }
    }
    (low + high) / 2.0
}
