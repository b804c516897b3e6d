//! What startles a brain: pain, and shots that are going to hit it.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Timestamp;

/// Pain that is just tolerable wears off in this many seconds.
const PAIN_SECONDS: f32 = 3.0;

/// A shot that passes within this many metres is incoming, if it does so within this many seconds.
const NEAR_MISS: f32 = 1.25;
const WARNING_SECONDS: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Stimulus {
    /// Where it came from, if that is known.
    pub source: Option<Vec3>,
    pub reaction: Reaction,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Reaction {
    Look,
    Recoil,
    /// Along this unit vector.
    Dodge(Vec3),
}

#[derive(Clone, Debug, Default)]
pub(super) struct ThreatResponse {
    pub pain: (f32, Timestamp),
    /// It waits here for the next thought.
    pub stimulus: Option<Stimulus>,
}

impl ThreatResponse {
    pub fn hurt(&mut self, amount: f32, source: Option<Vec3>, tolerance: f32, now: f64) {
        let eased = tolerance * (self.pain.1.age(now) / PAIN_SECONDS).min(1.0);
        let pain = (self.pain.0 - eased).max(0.0) + amount;
        let is_too_much = pain > tolerance;
        self.pain = (if is_too_much { 0.0 } else { pain }, Timestamp::at(now));
        self.startle(source, if is_too_much { Reaction::Recoil } else { Reaction::Look });
    }

    /// `middle` is the body's.
    pub fn notice_shot(&mut self, middle: Vec3, from: Vec3, velocity: Vec3, max_distance: f32) {
        let (way, speed) = velocity.normalize_and_length();
        let along = (middle - from).dot(way);
        let miss = middle - from - way * along;
        if along > 0.0 && along <= max_distance.min(speed * WARNING_SECONDS) && miss.length() < NEAR_MISS {
            let side = way.cross(Vec3::Y).normalize_or(Vec3::X);
            self.startle(Some(from), Reaction::Dodge(if miss.dot(side) < 0.0 { -side } else { side }));
        }
    }

    pub fn startle(&mut self, source: Option<Vec3>, reaction: Reaction) {
        let earlier = self.stimulus.unwrap_or(Stimulus { source, reaction });
        let reaction = if reaction == Reaction::Look { earlier.reaction } else { reaction };
        self.stimulus = Some(Stimulus { source: source.or(earlier.source), reaction });
    }
}
