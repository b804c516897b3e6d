//! What a save keeps of a brain. Its settings is the scene's.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Brain, CombatState, State, ThreatResponse, Timestamp};
use crate::base::Vector;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedBrain {
    state: State,
    since: Timestamp,
    seed: u64,
    home: Option<Vector>,
    is_home_fixed: bool,
    post: Vector,
    is_turning_back: bool,
    is_leashed: bool,
    last_seen: Vector,
    scan: Option<(Timestamp, Vector)>,
    pain: (f32, Timestamp),
    threat: Vector,
    evaded: Timestamp,
    fighter: CombatState,
}

impl SavedBrain {
    pub fn state(&self) -> State {
        self.state
    }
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
            pain: (self.threat_response.pain.0.min(f32::MAX), self.threat_response.pain.1),
            threat: Vector::new(self.threat),
            evaded: self.evaded,
            fighter: self.fighter.clone(),
        }
    }

    pub fn restore(&mut self, saved: &SavedBrain) {
        *self = Self {
            settings: self.settings,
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
            threat_response: ThreatResponse { pain: saved.pain, stimulus: None },
            threat: saved.threat.get(),
            evaded: saved.evaded,
        };
    }
}
