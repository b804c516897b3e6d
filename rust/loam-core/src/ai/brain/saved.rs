//! What a save keeps of a brain. Its temperament is the scene's.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Brain, Fighter, Moment, Nerves, State};
use crate::save::Vector;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedBrain {
    state: State,
    since: Moment,
    seed: u64,
    home: Option<Vector>,
    is_home_fixed: bool,
    post: Vector,
    is_turning_back: bool,
    is_leashed: bool,
    last_seen: Vector,
    scan: Option<(Moment, Vector)>,
    pain: (f32, Moment),
    threat: Vector,
    evaded: Moment,
    fighter: Fighter,
}

impl Brain {
    pub fn save(&self) -> SavedBrain {
        SavedBrain {
            state: self.state,
            since: self.since,
            seed: self.seed,
            home: self.home.map(Vector::new),
            is_home_fixed: self.is_home_fixed,
            post: Vector::new(self.post),
            is_turning_back: self.is_turning_back,
            is_leashed: self.is_leashed,
            last_seen: Vector::new(self.last_seen),
            scan: self.scan.map(|(start, way)| (start, Vector::new(way.extend(0.0)))),
            pain: (self.nerves.pain.0.min(f32::MAX), self.nerves.pain.1),
            threat: Vector::new(self.threat),
            evaded: self.evaded,
            fighter: self.fighter.clone(),
        }
    }

    pub fn restore(&mut self, saved: &SavedBrain) {
        *self = Self {
            temperament: self.temperament,
            fighter: saved.fighter.clone(),
            seed: saved.seed,
            state: saved.state,
            since: saved.since,
            home: saved.home.map(Vector::get),
            is_home_fixed: saved.is_home_fixed,
            post: saved.post.get(),
            is_turning_back: saved.is_turning_back,
            is_leashed: saved.is_leashed,
            last_seen: saved.last_seen.get(),
            scan: saved
                .scan
                .map(|(start, way)| (start, way.get().truncate().clamp(Vec2::NEG_ONE, Vec2::ONE))),
            nerves: Nerves { pain: saved.pain, fright: None },
            threat: saved.threat.get(),
            evaded: saved.evaded,
        };
    }
}
