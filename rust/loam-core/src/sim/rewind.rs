//! Lag compensation: where bodies have lately been, so that a remote player's shot meets them where that player saw them.

use std::collections::VecDeque;

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::base::EntityId;

/// A body, or a crowd and one of its agents.
pub type Target = (EntityId, Option<i64>);

#[derive(Default)]
pub struct Rewind {
    /// The real seconds that the host has counted.
    pub now: f64,
    /// How many seconds old a view the player has whose request is being carried out. Shots that are fired meanwhile keep it.
    pub lag: f32,
    /// Oldest first, each with its time. It holds only what moves and takes damage.
    frames: VecDeque<(f64, FxHashMap<Target, Vec3>)>,
}

impl Rewind {
    /// Notes where each body's origin is now, and forgets what is more than `window` seconds old.
    pub fn record(&mut self, places: FxHashMap<Target, Vec3>, window: f64) {
        self.frames.push_back((self.now, places));
        while self.frames.get(1).is_some_and(|next| next.0 < self.now - window) {
            self.frames.pop_front();
        }
    }

    /// Where each was, this many seconds ago.
    pub fn places(&self, lag: f32) -> impl Iterator<Item = (Target, Vec3)> {
        let time = self.now - f64::from(lag);
        let index = self.frames.partition_point(|it| it.0 <= time).saturating_sub(1);
        self.frames.get(index).into_iter().flat_map(move |first @ (start, from)| {
            let (end, to) = self.frames.get(index + 1).unwrap_or(first);
            let share = ((time - start) / (end - start).max(1e-6)).clamp(0.0, 1.0) as f32;
            from.iter()
                .map(move |(target, place)| (*target, place.lerp(*to.get(target).unwrap_or(place), share)))
        })
    }

    /// Whether [`places`](Self::places) has it.
    pub(super) fn has(&self, target: Target, lag: f32) -> bool {
        let index = self.frames.partition_point(|it| it.0 <= self.now - f64::from(lag)).saturating_sub(1);
        self.frames.get(index).is_some_and(|it| it.1.contains_key(&target))
    }
}
