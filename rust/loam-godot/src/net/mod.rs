//! The client of a `loam-server`, and its part of each tick.

mod capture;
mod client;
mod link;
mod play;
mod remote_players;

use std::cell::RefCell;

use godot::classes::Engine;
use godot::prelude::*;
use loam_core::net::clock_step;

use self::client::LoamClient;
use crate::nodes::clock::LoamClock;

thread_local! {
    static CLIENTS: RefCell<Vec<Gd<LoamClient>>> = const { RefCell::new(Vec::new()) };
}

/// The server's time does not heed `Engine.time_scale`, which changes a tick's delta and not how often it comes.
fn real_delta() -> f64 {
    f64::from(Engine::singleton().get_physics_ticks_per_second()).recip()
}

/// It runs while the tree is paused too, or the server would drop the player.
pub fn tick() {
    let clients = CLIENTS.with_borrow(Vec::clone);
    clients
        .into_iter()
        .filter(Gd::is_instance_valid)
        .for_each(|client| play::tick(client, real_delta() as f32));
}

/// Moves the clock towards a server's. It is false if there is none.
pub fn tick_clock() -> bool {
    let Some((host, scale)) =
        CLIENTS.with_borrow(|all| all.iter().find_map(|client| client.bind().host_time()))
    else {
        return false;
    };
    let (mut clock, delta) = (LoamClock::singleton(), real_delta());
    let local = clock.bind().core().total_seconds();
    match clock_step(local, host + scale * delta, scale, delta) {
        // Routines put their walkers in place when the time is set, and would walk them there after an advance.
        leap if leap > 2.0 * scale * delta => clock.bind_mut().set_total_seconds(local + leap),
        step => clock.bind_mut().advance(step),
    }
    true
}
