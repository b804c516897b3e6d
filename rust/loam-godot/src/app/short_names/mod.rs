//! `GameClock` and `Stats`: empty subclasses of `LoamClock` and `LoamStats`, registered only where the project has not
//! taken the name.
//!
//! They must be classes. GDScript takes a singleton with no class of its name for a constant: it refuses
//! `GameClock.paused = true`, and reads `GameClock.hour` once, while compiling.

pub mod taken;

use godot::classes::{ClassDb, Engine};
use godot::prelude::*;
use parking_lot::Mutex;

use crate::nodes::clock::LoamClock;
use crate::support::ptrcall::{self, ClassAlias};

#[derive(Clone, Copy, PartialEq)]
struct ShortName {
    name: &'static str,
    class: &'static str,
}

const CLOCK: ShortName = ShortName { name: "GameClock", class: "LoamClock" };
const ALL: [ShortName; 2] = [CLOCK, ShortName { name: "Stats", class: "LoamStats" }];

static REGISTERED: Mutex<Vec<(ShortName, ClassAlias)>> = Mutex::new(Vec::new());

/// Call it before the script languages start, since they list the classes and singletons only then.
pub fn register() {
    let taken = taken::by_project();
    let is_free = |short: &ShortName| {
        !taken.contains(&short.name)
            && !ClassDb::singleton().class_exists(short.name)
            && !Engine::singleton().has_singleton(short.name)
    };
    let free: Vec<_> = ALL.into_iter().filter(is_free).collect();
    REGISTERED
        .lock()
        .extend(free.iter().map(|&short| (short, ClassAlias::register(short.name, short.class))));
    if free.contains(&CLOCK) {
        Engine::singleton().register_singleton(CLOCK.name, &LoamClock::singleton());
    }
}

/// Points the F1 help of each short name at its class.
pub fn add_help() {
    for (ShortName { name, class }, _) in REGISTERED.lock().iter() {
        let text = format!("Another name for [{class}], in a project that has no {name} of its own.");
        let page = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?><class name=\"{name}\" inherits=\"{class}\">\
             <brief_description>{text}</brief_description><description>{text}</description></class>"
        );
        ptrcall::add_help(&page);
    }
}

/// Call it before gdext frees the clock and unregisters the base classes.
pub fn unregister() {
    for (short, class) in REGISTERED.lock().drain(..) {
        if short == CLOCK {
            Engine::singleton().unregister_singleton(CLOCK.name);
        }
        class.unregister();
    }
}
