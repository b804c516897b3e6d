//! Stat breakpoints: the standard curve as `LoamStats`, and any other as a resource.

use std::sync::LazyLock;

use godot::prelude::*;
use loam_core::stats::{CurveSettings, StatCurve};

use crate::support::report::or_report;

static STANDARD: LazyLock<StatCurve> = LazyLock::new(StatCurve::default);

/// What `next_breakpoint` gives when there is no higher bonus.
const AT_THE_TOP: i64 = -1;

/// Bonuses for stat values from 1 to 999, with 10 as the baseline and +50 at the top.
#[derive(GodotClass)]
#[class(no_init, tool, base = Object)]
pub struct LoamStats;

#[godot_api]
impl LoamStats {
    /// The bonus that `value` gives. Each point below 10 is -1.
    #[func]
    fn bonus(value: i64) -> i64 {
        STANDARD.bonus(value)
    }

    /// The lowest value with a higher bonus than `value`, or -1 at the top.
    #[func]
    fn next_breakpoint(value: i64) -> i64 {
        STANDARD.next_breakpoint(value).unwrap_or(AT_THE_TOP)
    }

    /// Entry `b` is the lowest value that gives `+b`.
    #[func]
    fn breakpoints() -> PackedInt32Array {
        STANDARD.breakpoints().into()
    }
}

/// Breakpoints like those of `LoamStats`, over another range or with other shares.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamStatCurve {
    /// The lowest value. Anything lower counts as this.
    #[export_group(name = "Values")]
    #[export(range = (0.0, 999.0, or_less, or_greater))]
    #[init(val = CurveSettings::default().min_value)]
    min_value: i32,
    /// The value that gives no bonus. Each point below it is -1.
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
    /// The share of `max_bonus` that is reached after `range_share` of the range.
    #[export(range = (0.01, 0.99, 0.01))]
    #[init(val = CurveSettings::default().bonus_share)]
    bonus_share: f64,
    /// The share of the range above the baseline that `bonus_share` takes.
    #[export(range = (0.01, 0.99, 0.01))]
    #[init(val = CurveSettings::default().range_share)]
    range_share: f64,

    /// Settings are checked on use, since they are set one at a time and may disagree in between.
    solved: Option<(CurveSettings, StatCurve)>,
}

#[godot_api]
impl LoamStatCurve {
    /// The bonus that `value` gives.
    #[func]
    fn bonus(&mut self, value: i64) -> i64 {
        self.curve().map_or(0, |curve| curve.bonus(value))
    }

    /// The lowest value with a higher bonus than `value`, or -1 at the top.
    #[func]
    fn next_breakpoint(&mut self, value: i64) -> i64 {
        self.curve().and_then(|curve| curve.next_breakpoint(value)).unwrap_or(AT_THE_TOP)
    }

    /// Entry `b` is the lowest value that gives `+b`.
    #[func]
    fn breakpoints(&mut self) -> PackedInt32Array {
        self.curve().map(|curve| curve.breakpoints().into()).unwrap_or_default()
    }

    fn curve(&mut self) -> Option<&StatCurve> {
        let Self { min_value, baseline, max_value, max_bonus, bonus_share, range_share, .. } = *self;
        let settings = CurveSettings { min_value, baseline, max_value, max_bonus, bonus_share, range_share };
        if self.solved.as_ref().is_none_or(|(solved, _)| *solved != settings) {
            self.solved = or_report("LoamStatCurve", StatCurve::new(settings)).map(|curve| (settings, curve));
        }
        self.solved.as_ref().map(|(_, curve)| curve)
    }
}
