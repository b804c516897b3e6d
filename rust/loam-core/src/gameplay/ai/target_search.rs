//! One AI's search for a target: the cheap tests that come before its one ray.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Cone, RayBudget, SightSchedule};
use crate::base::{EntityId, SpaceId};

/// An entity that an AI has in view, or might have.
#[derive(Clone, Copy, Debug)]
pub struct TargetInfo {
    pub id: EntityId,
    pub origin: Vec3,
    /// What is looked at, since an origin is often on the floor.
    pub middle: Vec3,
    pub space: SpaceId,
}

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    Entity(EntityId),
    Group(&'a str),
}

#[derive(Clone, Copy)]
pub struct View {
    pub eye: Vec3,
    pub forward: Vec3,
    pub cone: Cone,
    /// Whether it follows what it has just seen all round, as it must if its body faces the way that it goes.
    pub tracks: bool,
}

pub enum SightCheck {
    /// It keeps what it last saw until it may cast a ray.
    Later,
    Nobody,
    /// This one is seen if nothing is in the way.
    At(TargetInfo),
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct TargetSearch {
    pub schedule: SightSchedule,
    pub seen: Option<EntityId>,
    /// Its looks in a row that were blocked. Each tries the next nearest.
    misses: usize,
}

impl TargetSearch {
    pub fn new(phase: u64) -> Self {
        Self { schedule: SightSchedule::new(phase), ..Self::default() }
    }

    /// Ends a look.
    pub fn settle(&mut self, seen: Option<EntityId>, budget: &RayBudget) {
        self.misses = if seen.is_some() { 0 } else { self.misses.wrapping_add(1) };
        self.seen = seen;
        self.schedule.rest(budget);
    }

    /// The candidate to cast a ray at. Only those in view are asked about, since `is_fair` costs more.
    pub(crate) fn choose(
        &self,
        view: View,
        candidates: &[TargetInfo],
        is_fair: impl Fn(&&TargetInfo) -> bool,
        budget: &RayBudget,
    ) -> Option<TargetInfo> {
        let tracked = self.seen.filter(|_| view.tracks && self.schedule.is_fresh(budget));
        let is_in_view = |it: &&TargetInfo| {
            let offset = it.middle - view.eye;
            view.cone.reaches(offset) && (Some(it.id) == tracked || view.cone.faces(view.forward, offset))
        };
        let mut in_view: SmallVec<[&TargetInfo; 8]> =
            candidates.iter().filter(is_in_view).filter(is_fair).collect();
        if let Some(kept) = in_view.iter().find(|it| Some(it.id) == self.seen) {
            return Some(**kept);
        }
        // Every other look goes to the nearest, so that a crowd behind a wall cannot hide it for long.
        let rank = if self.misses.is_multiple_of(2) {
            0
        } else {
            (self.misses / 2 + 1).checked_rem(in_view.len())?
        };
        let distance = |it: &TargetInfo| it.middle.distance_squared(view.eye);
        (!in_view.is_empty())
            .then(|| **in_view.select_nth_unstable_by(rank, |a, b| distance(a).total_cmp(&distance(b))).1)
    }
}
