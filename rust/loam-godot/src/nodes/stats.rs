//! Stat breakpoints: the standard curve as `LoamStats`, and any other as a resource.

use std::sync::LazyLock;

use godot::prelude::*;
use loam_core::stats::{CurveSettings, StatCurve};

use crate::support::report::or_report;

static STANDARD: LazyLock<StatCurve> = LazyLock::new(StatCurve::default);

/// What `next_breakpoint` gives when there is no higher bonus.
const AT_THE_TOP: i64 = -1;

/// Converts RPG stat values from 1 to 999 into bonuses. 10 gives no bonus, and the maximum is +50.
#[derive(GodotClass)]
#[class(no_init, tool, base = Object)]
pub struct LoamStats;

#[godot_api]
impl LoamStats {
    /// Returns the bonus for `value`. Each point below 10 gives -1.
    #[func]
    fn bonus(value: i64) -> i64 {
        STANDARD.bonus(value)
    }

    /// Returns the lowest value with a higher bonus than `value`, or -1 if the bonus is already the maximum.
    #[func]
    fn next_breakpoint(value: i64) -> i64 {
        STANDARD.next_breakpoint(value).unwrap_or(AT_THE_TOP)
    }

    /// Returns an array in which entry `b` is the lowest value that gives a bonus of `+b`.
    #[func]
    fn breakpoints() -> PackedInt32Array {
        STANDARD.breakpoints().into()
    }
}

/// A custom curve from stat values to bonuses. It works like `LoamStats`, with your own range and shape.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamStatCurve {
    /// The lowest stat value. Lower values are clamped to it.
    #[export_group(name = "Values")]
    #[export(range = (0.0, 999.0, or_less, or_greater))]
    #[init(val = CurveSettings::default().min_value)]
    min_value: i32,
    /// The value that gives no bonus. Each point below it gives -1.
    #[export(range = (0.0, 999.0, or_less, or_greater))]
    #[init(val = CurveSettings::default().baseline)]
    baseline: i32,
    /// The value that gives `max_bonus`.
    #[export(range = (0.0, 999.0, or_less, or_greater))]
    #[init(val = CurveSettings::default().max_value)]
    max_value: i32,
    /// The highest bonus. At most `max_value - baseline`.
    #[export_group(name = "Bonuses")]
    #[export(range = (1.0, 10_000.0))]
    #[init(val = CurveSettings::default().max_bonus)]
    max_bonus: i32,
    /// The fraction of `max_bonus` that is reached after `range_share` of the range.
    #[export(range = (0.01, 0.99, 0.01))]
    #[init(val = CurveSettings::default().bonus_share)]
    bonus_share: f64,
    /// The fraction of the range above `baseline` that it takes to reach `bonus_share`.
    #[export(range = (0.01, 0.99, 0.01))]
    #[init(val = CurveSettings::default().range_share)]
    range_share: f64,

    /// Settings are checked on use, since they are set one at a time and may disagree in between.
    solved: Option<(CurveSettings, StatCurve)>,
}

#[godot_api]
impl LoamStatCurve {
    /// Returns the bonus for `value`.
    #[func]
    fn bonus(&mut self, value: i64) -> i64 {
        self.curve().map_or(0, |curve| curve.bonus(value))
    }

    /// Returns the lowest value with a higher bonus than `value`, or -1 if the bonus is already the maximum.
    #[func]
    fn next_breakpoint(&mut self, value: i64) -> i64 {
        self.curve().and_then(|curve| curve.next_breakpoint(value)).unwrap_or(AT_THE_TOP)
    }

    /// Returns an array in which entry `b` is the lowest value that gives a bonus of `+b`.
    #[func]
    fn breakpoints(&mut self) -> PackedInt32Array {
        self.curve().map(|curve| curve.breakpoints().into()).unwrap_or_default()
    }

    pub fn curve(&mut self) -> Option<&StatCurve> {
        let Self { min_value, baseline, max_value, max_bonus, bonus_share, range_share, .. } = *self;
        let settings = CurveSettings { min_value, baseline, max_value, max_bonus, bonus_share, range_share };
        if self.solved.as_ref().is_none_or(|(solved, _)| *solved != settings) {
            self.solved = or_report("LoamStatCurve", StatCurve::new(settings)).map(|curve| (settings, curve));
        }
        self.solved.as_ref().map(|(_, curve)| curve)
    }
}
