//! One looker's search for a target: the cheap tests, and then at most one ray.

use glam::Vec3;
use godot::prelude::*;
use loam_core::gameplay::ai::{Cone, SightSchedule};
use smallvec::SmallVec;

use super::watch::TargetInfo;
use super::{AiTickContext, Body, Watch};
use crate::nodes::combat::is_dead;

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    Node(InstanceId),
    Group(&'a StringName),
}

#[derive(Clone, Copy)]
pub struct View {
    pub eye: Vec3,
    pub forward: Vec3,
    pub cone: Cone,
    /// Whether it follows what it has just seen all round, as it must if its body faces the way that it goes.
    pub tracks: bool,
}

pub enum Glance {
    /// It keeps what it last saw until it may cast a ray.
    Later,
    Nobody,
    /// This one is seen if nothing is in the way.
    At(TargetInfo),
}

#[derive(Clone, Copy, Default)]
pub struct Gaze {
    pub eye: SightSchedule,
    pub seen: Option<InstanceId>,
    /// Its looks in a row that were blocked. Each tries the next nearest.
    misses: usize,
}

impl Gaze {
    pub fn new(phase: u64) -> Self {
        Self { eye: SightSchedule::new(phase), ..Self::default() }
    }

    /// Whom to test. Unless that is for later, [`settle`](Self::settle) must follow.
    pub fn glance(&mut self, view: View, wanted: Wanted, body: &Body, pulse: &AiTickContext) -> Glance {
        let watch = &mut *pulse.watch.borrow_mut();
        let Some(quarry) = self.choose(view, wanted, body, watch) else { return Glance::Nobody };
        if pulse.is_manual || self.eye.claim_ray(&mut watch.budget) {
            Glance::At(quarry)
        } else {
            Glance::Later
        }
    }

    pub fn settle(&mut self, seen: Option<InstanceId>, pulse: &AiTickContext) {
        self.misses = if seen.is_some() { 0 } else { self.misses.wrapping_add(1) };
        self.seen = seen;
        self.eye.rest(&pulse.watch.borrow().budget);
    }

    fn choose(&self, view: View, wanted: Wanted, body: &Body, watch: &mut Watch) -> Option<TargetInfo> {
        let tracked = self.seen.filter(|_| view.tracks && self.eye.is_fresh(&watch.budget));
        let is_in_view = |it: &TargetInfo| {
            let offset = it.middle - view.eye;
            view.cone.reaches(offset)
                && (Some(it.id) == tracked || view.cone.faces(view.forward, offset))
                && it.space == body.space()
                && it.id != body.id()
                && !is_dead(it.id)
        };
        let group = match wanted {
            Wanted::Node(id) => return watch.find(id).filter(is_in_view),
            Wanted::Group(name) => watch.group(name),
        };
        let mut in_view: SmallVec<[&TargetInfo; 8]> = group.iter().filter(|it| is_in_view(it)).collect();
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
