use godot::prelude::*;
use loam_core::clock::{Cooldown, Micros};

use crate::support::report::or_report;
use crate::support::runtime;

/// A cooldown timer measured on `LoamClock`. It needs no updating, and a new one is ready.
#[derive(GodotClass)]
#[class(init, tool)]
pub struct LoamCooldown {
    /// Game seconds until the cooldown is ready.
    #[var(get, no_set)]
    remaining: PhantomVar<f64>,
    /// Rises from 0 when the cooldown starts to 1 when it is ready.
    #[var(get, no_set)]
    progress: PhantomVar<f64>,

    pub cooldown: Cooldown,
}

fn now() -> Micros {
    runtime::clock().now()
}

#[godot_api]
impl LoamCooldown {
    /// Starts or restarts the cooldown. 0 makes it ready at once.
    #[func]
    fn start(&mut self, game_seconds: f64) {
        self.cooldown =
            or_report("LoamCooldown", Cooldown::start(now(), game_seconds)).unwrap_or(self.cooldown);
    }

    /// Returns true if the cooldown has finished.
    #[func]
    fn is_ready(&self) -> bool {
        self.cooldown.is_ready(now())
    }

    #[func]
    fn get_remaining(&self) -> f64 {
        self.cooldown.remaining(now())
    }

    #[func]
    fn get_progress(&self) -> f64 {
        self.cooldown.progress(now())
    }
}
