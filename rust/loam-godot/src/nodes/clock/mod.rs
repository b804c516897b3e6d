//! The `LoamClock` singleton, its project settings, and the timers that count on it.

mod alarm;
mod alarm_queue;
mod cooldown;
mod rollback;
mod settings;
mod singleton;

use godot::prelude::*;

pub use self::cooldown::LoamCooldown;
pub use self::rollback::{announce_load, note_load, note_save};
pub use self::singleton::LoamClock;
use crate::support::drop_lambdas;
use crate::support::runtime;

pub fn start() {
    settings::register();
    singleton::restart();
}

/// The tick's advance goes through the singleton, which queues those of its handlers.
pub fn tick(delta: f64) {
    LoamClock::singleton().bind_mut().advance(runtime::clock().tick_seconds(delta));
}

/// A lambda that outlives the script language corrupts the heap when it is finally dropped.
pub fn release_scripts() {
    let mut clock = LoamClock::singleton();
    clock.bind_mut().cancel_alarms();
    drop_lambdas(clock.upcast());
}
