//! Formations: a wedge behind a leader, whose slots are dealt out afresh on every tick.

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A slot's place to the right of the leader and behind it, in spacings. Each row holds one more than
/// the last, and every neighbour is one spacing away.
pub(super) fn slot(index: u32) -> Vec2 {
    let place = u64::from(index) + 1;
    let row = ((8 * place + 1).isqrt() - 1) / 2;
    let column = place - row * (row + 1) / 2;
    Vec2::new(column as f32 - row as f32 / 2.0, row as f32 * 0.75_f32.sqrt())
}

/// For each leader, the tickets of those who follow it now. Whoever joined first is nearest.
#[derive(Default, Deserialize, Serialize)]
pub(crate) struct FormationSlots {
    tickets: FxHashMap<u64, Vec<u64>>,
    issued: u64,
}

impl FormationSlots {
    /// Takes each follower's leader and ticket. One who has just joined is given a ticket.
    pub fn call<'a>(&mut self, followers: impl Iterator<Item = (u64, &'a mut Option<u64>)>) {
        self.tickets.clear();
        for (leader, ticket) in followers {
            let ticket = *ticket.get_or_insert_with(|| {
                self.issued += 1;
                self.issued
            });
            self.tickets.entry(leader).or_default().push(ticket);
        }
        self.tickets.values_mut().for_each(|tickets| tickets.sort_unstable());
    }

    pub(super) fn slot_of(&self, leader: u64, ticket: u64) -> Option<Vec2> {
        Some(slot(self.tickets.get(&leader)?.binary_search(&ticket).ok()? as u32))
    }
}
