//! `GameClock` and `Stats`: empty subclasses of `LoamClock` and `LoamStats`, registered only where the project has not
//! taken the name.
//!
//! They must be classes. GDScript takes a singleton with no class of its name for a constant: it refuses
//! `GameClock.paused = true`, and reads `GameClock.hour` once, while compiling. gdext registers its own classes
//! unconditionally, so these go through Godot's C interface.

mod export;
mod taken;

use std::cell::RefCell;

use godot::classes::{ClassDb, Engine};
use godot::prelude::*;
use godot::sys::{self, interface_fn};

pub use self::export::LoamExportPlugin;
use crate::nodes::clock::LoamClock;

#[derive(Clone, Copy, PartialEq)]
struct ShortName {
    name: &'static str,
    class: &'static str,
}

const CLOCK: ShortName = ShortName { name: "GameClock", class: "LoamClock" };
const ALL: [ShortName; 2] = [CLOCK, ShortName { name: "Stats", class: "LoamStats" }];

thread_local! {
    static REGISTERED: RefCell<Vec<ShortName>> = const { RefCell::new(Vec::new()) };
}

/// Call it before the script languages start, since they list the classes and singletons only then.
pub fn register() {
    let taken = taken::by_project();
    let is_free = |short: &ShortName| {
        !taken.contains(&short.name)
            && !ClassDb::singleton().class_exists(short.name)
            && !Engine::singleton().has_singleton(short.name)
    };
    let free: Vec<_> = ALL.into_iter().filter(is_free).collect();
    free.iter().copied().for_each(register_class);
    if free.contains(&CLOCK) {
        Engine::singleton().register_singleton(CLOCK.name, &LoamClock::singleton());
    }
    REGISTERED.set(free);
}

/// Points the F1 help of each short name at its class.
pub fn add_help() {
    for ShortName { name, class } in REGISTERED.with_borrow(Vec::clone) {
        let text = format!("Another name for [{class}], in a project that has no {name} of its own.");
        let page = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?><class name=\"{name}\" inherits=\"{class}\">\
             <brief_description>{text}</brief_description><description>{text}</description></class>"
        );
        // SAFETY: only an editor build has the editor stage, and it copies the text.
        unsafe {
            interface_fn!(editor_help_load_xml_from_utf8_chars_and_len)(
                page.as_ptr().cast(),
                page.len() as i64,
            )
        };
    }
}

/// Call it before gdext frees the clock and unregisters the base classes.
pub fn unregister() {
    for short in REGISTERED.take() {
        if short == CLOCK {
            Engine::singleton().unregister_singleton(CLOCK.name);
        }
        let name = StringName::from(short.name);
        // SAFETY: this library registered the class, and no object is of it.
        unsafe { interface_fn!(classdb_unregister_extension_class)(sys::get_library(), name.string_sys()) };
    }
}

fn register_class(short: ShortName) {
    let (name, base) = (StringName::from(short.name), StringName::from(short.class));
    // SAFETY: all zeroes is a class with no callbacks, which is enough for an abstract one. Godot copies its arguments.
    unsafe {
        let info = sys::GDExtensionClassCreationInfo4 { is_abstract: 1, is_exposed: 1, ..std::mem::zeroed() };
        interface_fn!(classdb_register_extension_class4)(
            sys::get_library(),
            name.string_sys(),
            base.string_sys(),
            &info,
        );
    }
}
