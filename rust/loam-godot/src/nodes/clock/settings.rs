//! The clock's project settings.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use loam_core::clock::{Calendar, Clock, ClockSettings};

use crate::support::add_setting;
use crate::support::report::or_report;

const DAYS_PER_MONTH: &str = "loam/clock/days_per_month";
const MONTHS_PER_YEAR: &str = "loam/clock/months_per_year";
const TIME_SCALE: &str = "loam/clock/time_scale";
const START_SECONDS: &str = "loam/clock/start_seconds";

pub(super) fn register() {
    let ClockSettings { calendar, time_scale, start_seconds } = ClockSettings::default();
    for (name, default, range) in [
        (DAYS_PER_MONTH, calendar.days_per_month.to_variant(), "1,1000"),
        (MONTHS_PER_YEAR, calendar.months_per_year.to_variant(), "1,1000"),
        (TIME_SCALE, time_scale.to_variant(), "0.001,3600,0.001,or_greater"),
        (START_SECONDS, start_seconds.to_variant(), "0,86400,1,or_greater,suffix:s"),
    ] {
        add_setting(name, &default, PropertyHint::RANGE, range);
    }
}

/// A clock at the project's starting time. Bad settings are reported, and give the default clock.
pub(super) fn new_clock() -> Clock {
    let clock =
        read().and_then(|settings| Clock::new(settings).map_err(|error| format!("loam/clock/{error}")));
    or_report("LoamClock", clock).unwrap_or_default()
}

fn read() -> Result<ClockSettings, String> {
    let default = ClockSettings::default();
    let calendar = Calendar {
        days_per_month: number(DAYS_PER_MONTH, default.calendar.days_per_month)?,
        months_per_year: number(MONTHS_PER_YEAR, default.calendar.months_per_year)?,
    };
    let time_scale = number(TIME_SCALE, default.time_scale)?;
    Ok(ClockSettings { calendar, time_scale, start_seconds: number(START_SECONDS, default.start_seconds)? })
}

fn number<T: FromGodot>(name: &str, default: T) -> Result<T, String> {
    let project = ProjectSettings::singleton();
    if !project.has_setting(name) {
        return Ok(default);
    }
    let value = project.get_setting_with_override(name);
    value.try_to_relaxed().map_err(|_| format!("{name} must be a number, not \"{value}\""))
}
