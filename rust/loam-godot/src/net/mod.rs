//! The client of a `loam-server`, and its part of each tick.

mod capture;
mod client;
mod link;
mod play;
mod puppets;

use std::cell::RefCell;

use godot::prelude::*;

use self::client::LoamClient;

thread_local! {
    static CLIENTS: RefCell<Vec<Gd<LoamClient>>> = const { RefCell::new(Vec::new()) };
}

/// It runs while the tree is paused too, or the server would drop the player.
pub fn tick(delta: f64) {
    let clients = CLIENTS.with_borrow(Vec::clone);
    clients.into_iter().filter(Gd::is_instance_valid).for_each(|client| play::tick(client, delta as f32));
}

/// What the host's clock showed on the last tick, and its game seconds in a real one.
pub fn host_time() -> Option<(f64, f64)> {
    CLIENTS.with_borrow(|clients| clients.iter().find_map(|client| client.bind().host_time()))
}
