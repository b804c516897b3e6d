use godot::prelude::*;
use loam_core::clock::{Alarm, Micros, to_seconds};

use super::singleton::AlarmKey;
use super::{LoamClock, drop_lambdas};

/// Rings at a game time. Made by `LoamClock.alarm_in()` or `alarm_at()`, which keeps it until it is done.
#[derive(GodotClass)]
#[class(no_init, tool)]
pub struct LoamAlarm {
    /// Game seconds until it rings; 0 once it is done.
    #[var(get, no_set)]
    remaining: PhantomVar<f64>,
    /// How many repeats the clock jumped over before the latest ring.
    #[var(no_set)]
    missed: i64,

    schedule: Option<Alarm>,
    serial: u64,
    base: Base<RefCounted>,
}

#[godot_api]
impl LoamAlarm {
    /// Its time has come. One advance rings it once at most; see `missed`.
    #[signal]
    fn rang();

    /// Stops it for good.
    #[func(gd_self)]
    pub(super) fn cancel(mut this: Gd<Self>) {
        let key = this.bind().key();
        this.bind_mut().schedule = None;
        if let Some(key) = key {
            LoamClock::singleton().bind_mut().forget_alarm(key);
        }
        // A lambda that names its own alarm would otherwise keep both alive for ever.
        drop_lambdas(this.upcast());
    }

    /// Whether it has yet to ring, or will ring again.
    #[func]
    fn is_active(&self) -> bool {
        self.schedule.is_some()
    }

    #[func]
    fn get_remaining(&self) -> f64 {
        let now = LoamClock::singleton().bind().core().now();
        self.schedule.map_or(0.0, |schedule| to_seconds((schedule.due() - now).max(0)))
    }
}

impl LoamAlarm {
    pub(super) fn new(schedule: Alarm, serial: u64) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            remaining: PhantomVar::default(),
            missed: 0,
            schedule: Some(schedule),
            serial,
            base,
        })
    }

    fn key(&self) -> Option<AlarmKey> {
        self.schedule.map(|schedule| (schedule.due(), self.serial))
    }

    /// Moves a due alarm on to its next ring, if it has one.
    pub(super) fn reschedule(&mut self, now: Micros) -> Option<AlarmKey> {
        (self.missed, self.schedule) = self.schedule?.ring(now);
        self.key()
    }

    pub(super) fn ring(this: Gd<Self>) {
        this.signals().rang().emit();
        if !this.bind().is_active() {
            drop_lambdas(this.upcast());
        }
    }
}
