use std::collections::VecDeque;

use godot::prelude::*;
use loam_core::clock::{Alarm, Changes, Clock, Micros, cycle_is_on};

use super::alarm::LoamAlarm;
use super::alarm_queue::AlarmQueue;
use super::{rollback, settings};
use crate::support::report::or_report;
use crate::support::{Operation, events, runtime};

const CLASS: &str = "LoamClock";

/// Advances that handlers may queue from one call, before it is taken for an endless loop.
const MAX_QUEUED: usize = 100_000;

fn edit<R>(edit: impl FnOnce(&mut Clock) -> R) -> R {
    runtime::simulation(|sim| edit(&mut sim.clock))
}

/// Sets the simulation's clock from the project settings.
pub(super) fn restart() {
    let clock = settings::new_clock();
    edit(|own| own.replace(clock));
}

/// The singleton that keeps the game's time of day and calendar.
///
/// It advances on each physics tick, before any `_physics_process`, and stops while the scene tree is paused. The
/// calendar, the speed and the starting time are in the project settings, under Loam.
#[derive(GodotClass)]
#[class(init, singleton)]
pub struct LoamClock {
    /// Game seconds since midnight on day 1, month 1, year 1. Setting it emits only `time_set`.
    #[var(get, set)]
    total_seconds: PhantomVar<f64>,
    /// The game seconds that pass in one real second.
    #[var(get, set)]
    time_scale: PhantomVar<f64>,
    /// Pauses the clock and everything that follows its rate. `advance()` still moves it.
    #[var(get = is_paused, set)]
    paused: PhantomVar<bool>,
    /// If true, the clock advances on each physics tick. For a turn-based game, turn it off and call `advance()`.
    #[var(get = is_auto_advancing, set)]
    auto_advance: PhantomVar<bool>,
    /// The minute of the hour, from 0 to 59.
    #[var(get, no_set)]
    minute: PhantomVar<i64>,
    /// The hour of the day, from 0 to 23.
    #[var(get, no_set)]
    hour: PhantomVar<i64>,
    /// The day of the month, from 1.
    #[var(get, no_set)]
    day: PhantomVar<i64>,
    /// The month of the year, from 1.
    #[var(get, no_set)]
    month: PhantomVar<i64>,
    /// The year, from 1.
    #[var(get, no_set)]
    year: PhantomVar<i64>,
    /// The time of day as a fraction: 0 at midnight, and 0.5 at noon.
    #[var(get, no_set)]
    day_fraction: PhantomVar<f64>,

    /// Present while handlers are running.
    queued: Option<VecDeque<f64>>,
    pub(super) alarm_queue: AlarmQueue,

    base: Base<Object>,
}

#[godot_api]
impl LoamClock {
    /// Emitted when time advances, before `minute_changed` and the other calendar signals.
    #[signal]
    fn advanced(game_seconds: f64);
    /// Emitted when an advance reaches a new minute, once however many have passed.
    #[signal]
    fn minute_changed();
    /// Emitted when an advance reaches a new hour, once however many have passed.
    #[signal]
    fn hour_changed();
    /// Emitted when an advance reaches a new day, once however many have passed.
    #[signal]
    fn day_changed();
    /// Emitted when an advance reaches a new month, once however many have passed.
    #[signal]
    fn month_changed();
    /// Emitted when an advance reaches a new year, once however many have passed.
    #[signal]
    fn year_changed();
    /// Emitted when the time is set or reset, rather than advanced.
    #[signal]
    fn time_set();

    /// Advances the time, then emits `advanced` and each calendar signal at most once. Zero or less does nothing. A
    /// call from a signal handler is queued until the current signals have been emitted.
    #[func]
    pub fn advance(&mut self, game_seconds: f64) {
        if let Some(None) | None = or_report(CLASS, runtime::clock().advance(game_seconds)) {
            return;
        }
        match &mut self.queued {
            Some(queued) => queued.push_back(game_seconds),
            None => self.announce(|this| this.step(game_seconds)),
        }
    }

    /// Returns the game's speed relative to the project's `time_scale`: normally 1, and 0 while paused.
    #[func]
    fn rate(&self) -> f64 {
        runtime::clock().rate()
    }

    /// Converts real seconds to game seconds, at the clock's normal speed.
    #[func]
    fn real_seconds(&self, seconds: f64) -> f64 {
        runtime::clock().real_seconds(seconds)
    }

    /// Resets the clock to the project settings, unpauses it and cancels every alarm. Emits `time_set`.
    #[func]
    pub fn reset(&mut self) {
        restart();
        self.queued.iter_mut().for_each(VecDeque::clear);
        self.cancel_alarms();
        self.emit_time_set();
    }

    /// Returns a new alarm that rings after `game_seconds`, and then every `interval` unless that is 0.
    #[func]
    fn alarm_in(&mut self, game_seconds: f64, #[opt(default = 0.0)] interval: f64) -> Option<Gd<LoamAlarm>> {
        Some(
            self.alarm_queue
                .add(or_report(CLASS, Alarm::new(runtime::clock().now(), game_seconds, interval))?),
        )
    }

    /// Returns a new alarm that rings when the clock reaches `total_seconds`, and then every `interval` unless that is
    /// 0. An alarm that is already due rings on the next advance.
    #[func]
    fn alarm_at(&mut self, total_seconds: f64, #[opt(default = 0.0)] interval: f64) -> Option<Gd<LoamAlarm>> {
        Some(self.alarm_queue.add(or_report(CLASS, Alarm::new(0, total_seconds, interval))?))
    }

    /// Returns true if a repeating cycle, on for `on_seconds` and then off for `off_seconds`, is on now. `phase` shifts
    /// the cycle ahead by that many game seconds.
    #[func]
    fn is_cycle_on(&self, on_seconds: f64, off_seconds: f64, #[opt(default = 0.0)] phase: f64) -> bool {
        or_report(CLASS, cycle_is_on(runtime::clock().now(), on_seconds, off_seconds, phase)).unwrap_or(false)
    }

    #[func]
    fn get_total_seconds(&self) -> f64 {
        runtime::clock().total_seconds()
    }

    #[func]
    pub fn set_total_seconds(&mut self, seconds: f64) {
        if or_report(CLASS, edit(|clock| clock.set_total_seconds(seconds))).is_some() {
            self.emit_time_set();
        }
    }

    #[func]
    fn get_time_scale(&self) -> f64 {
        runtime::clock().time_scale()
    }

    #[func]
    fn set_time_scale(&mut self, scale: f64) {
        or_report(CLASS, edit(|clock| clock.set_time_scale(scale)));
    }

    #[func]
    fn is_paused(&self) -> bool {
        runtime::clock().paused
    }

    #[func]
    fn set_paused(&mut self, paused: bool) {
        edit(|clock| clock.paused = paused);
    }

    #[func]
    fn is_auto_advancing(&self) -> bool {
        runtime::clock().auto_advance
    }

    #[func]
    fn set_auto_advance(&mut self, enabled: bool) {
        edit(|clock| clock.auto_advance = enabled);
    }

    #[func]
    fn get_minute(&self) -> i64 {
        runtime::clock().date().minute
    }

    #[func]
    fn get_hour(&self) -> i64 {
        runtime::clock().date().hour
    }

    #[func]
    fn get_day(&self) -> i64 {
        runtime::clock().date().day
    }

    #[func]
    fn get_month(&self) -> i64 {
        runtime::clock().date().month
    }

    #[func]
    fn get_year(&self) -> i64 {
        runtime::clock().date().year
    }

    #[func]
    fn get_day_fraction(&self) -> f64 {
        runtime::clock().date().day_fraction
    }
}

impl LoamClock {
    /// As a server's runs.
    pub fn run_at(&mut self, time_scale: f64) {
        edit(|clock| clock.paused = false);
        self.set_time_scale(time_scale);
    }

    /// Takes on a saved clock. Scripts hear of it only from [`emit_time_set`](Self::emit_time_set).
    pub fn restore(&mut self, clock: Clock) {
        edit(|own| own.replace(clock));

        self.queued.iter_mut().for_each(VecDeque::clear);
    }

    pub fn emit_time_set(&mut self) {
        self.announce(|this| this.signals().time_set().emit());
    }

    /// Runs `emit`, and then the advances that its handlers asked for.
    fn announce(&mut self, emit: impl FnOnce(&mut Self)) {
        if self.queued.is_some() {
            return emit(self);
        }
        self.queued = Some(VecDeque::new());
        let operation = Operation::begin();
        emit(self);
        for _ in 0..MAX_QUEUED {
            let Some(seconds) = self.queued.as_mut().and_then(VecDeque::pop_front) else { break };
            self.step(seconds);
        }
        if self.queued.take().is_some_and(|left| !left.is_empty()) {
            godot_error!(
                "{CLASS}: signal handlers queued more than {MAX_QUEUED} advances, so the rest were dropped. Check for a handler that calls advance() every time."
            );
        }
        let _released = self.base_mut();
        drop(operation);
    }

    fn step(&mut self, seconds: f64) {
        let Some(Some(changes)) = or_report(CLASS, edit(|clock| clock.advance(seconds))) else { return };
        let Changes { minute, hour, day, month, year } = changes;
        let released = self.base_mut();
        events::run(|sim, scene| sim.run_effects(scene));
        drop(released);
        self.signals().advanced().emit(seconds);
        for (changed, signal) in [
            (minute, "minute_changed"),
            (hour, "hour_changed"),
            (day, "day_changed"),
            (month, "month_changed"),
            (year, "year_changed"),
        ] {
            if changed {
                self.base_mut().emit_signal(signal, &[]);
            }
        }
        self.ring_alarms();
    }

    fn ring_alarms(&mut self) {
        for alarm in self.alarm_queue.due_between(Micros::MIN, runtime::clock().now()) {
            // A handler may have loaded a save, or set the time.
            let now = runtime::clock().now();
            let _released = self.base_mut();
            LoamAlarm::ring(alarm, now);
        }
    }

    pub(super) fn cancel_alarms(&mut self) {
        let alarms = self.alarm_queue.made_after(0);
        let _released = self.base_mut();
        alarms.into_iter().for_each(LoamAlarm::cancel);
        rollback::forget_saves();
    }
}
