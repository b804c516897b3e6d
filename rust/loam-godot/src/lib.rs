//! Loam's Godot classes. Each converts, calls the core and reports; the rules are in `loam-core`.
//!
//! No class works in `ready` or a process callback, which a user's script would replace. Lifecycles
//! are notifications, and ticks come from the driver in [`app`].

mod app;
mod net;
mod nodes;
mod persistence;
mod support;

use godot::prelude::*;

use crate::app::{driver, short_names};
use crate::nodes::{ai, clock, combat, movement, quality, structures};
use crate::support::{hooks, jobs, ptrcall, runtime};

struct Loam;

#[gdextension(entry_symbol = loam_init)]
unsafe impl ExtensionLibrary for Loam {
    fn on_stage_init(stage: InitStage) {
        match stage {
            InitStage::Core => {
                ptrcall::silence_start_up_warnings();
                structures::raise_light_limit();
            }
            InitStage::Scene => {
                hooks::set(app::hooks());
                clock::start();
                ai::register_setting();
                combat::team::register_setting();
                movement::register_setting();
                net::steam::register_setting();
                persistence::register_settings();
                quality::start();
                structures::keep_light_limit_unsaved();
                short_names::register();
            }
            InitStage::Editor => short_names::add_help(),
            InitStage::MainLoop => driver::start(),
            _ => {}
        }
    }

    fn on_main_loop_frame() {
        // An editor that finds the addon while it is open has no main-loop stage left to give.
        driver::start();
        net::steam::tick();
    }

    fn on_stage_deinit(stage: InitStage) {
        match stage {
            // The tree has gone by now, and the script language has not.
            InitStage::MainLoop => {
                clock::release_scripts();
                net::steam::shut_down();
                runtime::shut_down();
            }
            InitStage::Scene => {
                runtime::shut_down();
                jobs::join();
                short_names::unregister();
            }
            _ => {}
        }
    }
}
