use godot::prelude::*;
use loam_core::clock::{Alarm, Micros, to_seconds};

use super::rollback::{self, Origin};
use super::{LoamClock, drop_lambdas};
use crate::support::runtime;

/// A timer that emits `rang` at a game time.
///
/// Create one with `LoamClock.alarm_in()` or `LoamClock.alarm_at()`. The clock keeps it alive until it has finished.
#[derive(GodotClass)]
#[class(no_init, tool)]
pub struct LoamAlarm {
    /// Game seconds until the alarm rings, or 0 once it has finished.
    #[var(get, no_set)]
    remaining: PhantomVar<f64>,
    /// How many repeats the clock skipped before the latest ring.
    #[var(no_set)]
    pub(super) missed: i64,

    /// Only the alarm queue sets it.
    pub(super) schedule: Option<Alarm>,
    pub(super) serial: u64,
    /// When it was first due.
    pub(super) first: Micros,
    pub(super) origin: Origin,
    /// How many saves hold it, and may start it again.
    pub(super) snapshots: usize,
    /// Whether a load's handlers have made another in its place.
    pub(super) is_replaced: bool,
    base: Base<RefCounted>,
}

#[godot_api]
impl LoamAlarm {
    /// Emitted when the alarm is due, at most once for each advance of the clock. See `missed`.
    #[signal]
    fn rang();

    /// Cancels the alarm. Only loading an earlier save starts it again.
    #[func(gd_self)]
    pub(super) fn cancel(mut this: Gd<Self>) {
        this.bind_mut().is_replaced |= rollback::is_announcing();
        Self::set_schedule(this, None);
    }

    /// Returns true if the alarm has not rung yet, or will ring again.
    #[func]
    fn is_active(&self) -> bool {
        self.schedule.is_some()
    }

    #[func]
    fn get_remaining(&self) -> f64 {
        let now = runtime::clock().now();
        self.schedule.map_or(0.0, |schedule| to_seconds((schedule.due() - now).max(0)))
    }
}

impl LoamAlarm {
    pub(super) fn new(first: Micros, serial: u64) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            remaining: PhantomVar::default(),
            missed: 0,
            schedule: None,
            serial,
            first,
            origin: Origin::now(),
            snapshots: 0,
            is_replaced: false,
            base,
        })
    }

    pub(super) fn set_schedule(mut this: Gd<Self>, schedule: Option<Alarm>) {
        LoamClock::singleton().bind_mut().alarm_queue.set(&mut this, schedule);
        Self::tidy(this);
    }

    /// If it is due, moves it on to its next ring and emits this one.
    pub(super) fn ring(mut this: Gd<Self>, now: Micros) {
        // An earlier handler may have cancelled it.
        let Some(schedule) = this.bind().schedule.filter(|it| it.due() <= now) else { return };
        let (missed, next) = schedule.ring(now);
        this.bind_mut().missed = missed;
        LoamClock::singleton().bind_mut().alarm_queue.set(&mut this, next);
        this.signals().rang().emit();
        Self::tidy(this);
    }

    /// A lambda that names its own alarm would keep both alive for ever.
    pub(super) fn tidy(this: Gd<Self>) {
        if !this.bind().is_active() && this.bind().snapshots == 0 {
            drop_lambdas(this.upcast());
        }
    }
}
