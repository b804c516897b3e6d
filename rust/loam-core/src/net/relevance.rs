//! Which stale bodies go into one client's snapshot, when they do not all fit or some are far away.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::poses::{Body, Stale};
use super::protocol::Id;

/// A body beyond the distance is sent once in this many snapshots at most.
pub const FAR_TICKS: u64 = 20;

/// Everything within this many metres is about equally urgent.
const CLOSE: f32 = 8.0;

#[derive(Default)]
pub struct Relevance {
    sent_at: FxHashMap<Id, u64>,
}

impl Relevance {
    /// Keeps what fits in `budget` bytes. The nearer a body is and the longer it has waited, the sooner it goes, so none starves.
    pub fn choose(
        &mut self,
        stale: &mut Vec<Stale>,
        bodies: &[Body],
        (eye, distance): (Vec3, f32),
        tick: u64,
        mut budget: usize,
    ) {
        let rank = |it: Stale| {
            let Body { id, pose, .. } = bodies[it.index];
            let (metres, waited) = (
                pose.position().distance(eye),
                self.sent_at.get(&id).map_or(u32::MAX.into(), |at| tick - at),
            );
            (metres <= distance || waited >= FAR_TICKS).then_some(((metres + CLOSE) / waited as f32, it))
        };
        let mut ranked: Vec<_> = stale.drain(..).filter_map(rank).collect();
        if ranked.iter().map(|it| it.1.bytes).sum::<usize>() > budget {
            ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        }
        stale.extend(ranked.into_iter().map_while(|(_, it)| {
            budget = budget.checked_sub(it.bytes)?;
            Some(it)
        }));
        if self.sent_at.len() > 2 * bodies.len() {
            self.sent_at.retain(|id, _| bodies.binary_search_by_key(id, |it| it.id).is_ok());
        }
        self.sent_at.extend(stale.iter().map(|it| (bodies[it.index].id, tick)));
    }
}
