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

/// Disconnects every handler that is not a plain method, and so might hold on to a script.
fn drop_lambdas(mut object: Gd<Object>) {
    for signal in object.get_signal_list().iter_shared() {
        let name: GString = signal.at("name").to();
        let name = StringName::from(&name);
        for connection in object.get_signal_connection_list(&name).iter_shared() {
            let handler: Callable = connection.at("callable").to();
            if handler.is_custom() {
                object.disconnect(&name, &handler);
            }
        }
    }
}
