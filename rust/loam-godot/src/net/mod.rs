//! The client of a `loam-server`, and its part of each tick. A game that a player hosts is in [`coop`].

pub mod coop;
pub mod steam;

mod client;
mod export;
mod exporting;
mod link;
mod play;
mod remote_players;

use godot::classes::Engine;
use godot::prelude::*;
use loam_core::net::clock_step;

use self::client::LoamClient;
pub use self::coop::nodes::node_of as shared_node;
use crate::nodes::clock::LoamClock;
use crate::support::runtime;

/// In real seconds. A clock that is farther ahead of a server that runs the game is set back.
const MAX_LEAD: f64 = 1.0;

#[derive(Default)]
struct Clients(Vec<Gd<LoamClient>>);

/// The server's time does not heed `Engine.time_scale`, which changes a tick's delta and not how often it comes.
fn real_delta() -> f64 {
    f64::from(Engine::singleton().get_physics_ticks_per_second()).recip()
}

/// It runs while the tree is paused too, or the server would drop the player.
pub fn tick() {
    let clients = runtime::read(|Clients(all)| all.clone());
    clients
        .into_iter()
        .filter(Gd::is_instance_valid)
        .for_each(|client| play::tick(client, real_delta() as f32));
}

/// Moves the clock towards a server's. It is false if there is none.
pub fn tick_clock() -> bool {
    let Some((host, scale, has_game)) =
        runtime::read(|Clients(all)| all.iter().find_map(|client| client.bind().host_time()))
    else {
        return false;
    };
    let (mut clock, delta) = (LoamClock::singleton(), real_delta());
    let local = runtime::clock().total_seconds();
    match clock_step(local, host + scale * delta, scale, delta) {
        // The game's timers are the server's, so its date counts too.
        _ if has_game && local - host > MAX_LEAD * scale => clock.bind_mut().set_total_seconds(host),
        // Routines put their walkers in place when the time is set, and would walk them there after an advance.
        leap if leap > 2.0 * scale * delta => clock.bind_mut().set_total_seconds(local + leap),
        step => clock.bind_mut().advance(step),
    }
    true
}
