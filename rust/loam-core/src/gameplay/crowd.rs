//! The crowd component.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};

use crate::base::{EntityId, References, SpaceId, State};
use crate::navigation::{Crowd, SavedCrowd};

/// More deaths than this wait for no host.
const MAX_FALLEN: usize = 4096;

pub struct Fallen {
    pub id: i64,
    pub feet: Vec3,
    pub heading: Vec2,
    pub tint: Option<[f32; 3]>,
}

#[derive(Default)]
pub struct CrowdBody {
    pub crowd: Crowd,
    /// Whether it keeps to real time, whatever the clock's rate.
    pub ignores_clock: bool,
    /// What each agent can lose before it dies. At 0 none can die.
    pub max_health: f64,
    /// That of the agents that have none of their own.
    pub team: u16,
    /// The agents that have died since the host last took them, for it to show their end.
    pub fallen: Vec<Fallen>,
    /// The entities that its agents have been told to steer by.
    pub targets: BTreeSet<EntityId>,
    /// Whether a host moves its agents, which are only shown here.
    pub is_shown: bool,
    pub(crate) space: Option<SpaceId>,
    /// Whether it has had a tick in this space.
    pub(crate) has_started: bool,
}

impl CrowdBody {
    pub fn space(&self) -> Option<SpaceId> {
        self.space
    }

    pub fn health_of(&self, id: i64) -> Option<f64> {
        Some((self.max_health - self.crowd.traits_of(id)?.wounds).max(0.0))
    }

    pub fn team_at(&self, index: usize) -> u16 {
        self.crowd.traits()[index].team.unwrap_or(self.team)
    }

    /// Removes an agent that has died, and gives where it stood.
    pub fn bury(&mut self, id: i64) -> Option<Vec3> {
        let (traits, agent) = (self.crowd.traits_of(id)?.clone(), self.crowd.remove(id)?);
        if traits.stand_in.is_none() && self.fallen.len() < MAX_FALLEN {
            self.fallen.push(Fallen {
                id,
                feet: agent.body.feet,
                heading: agent.steering.heading(),
                tint: traits.tint,
            });
        }
        Some(agent.body.feet)
    }
}

impl State for CrowdBody {
    type Saved = SavedCrowd;
    type Working = (<Crowd as State>::Working, bool);

    fn save(&self, references: &mut dyn References) -> SavedCrowd {
        self.crowd.save(references)
    }

    fn restore(&mut self, saved: &SavedCrowd, references: &mut dyn References) {
        self.crowd.restore(saved, references);
        self.targets =
            self.crowd.agents().iter().filter_map(|agent| agent.steering.order().tracked()).collect();
    }

    fn working(&self) -> Self::Working {
        (self.crowd.working(), self.has_started)
    }

    fn resume(&mut self, (crowd, has_started): Self::Working) {
        self.crowd.resume(crowd);
        self.has_started = has_started;
    }

    fn check(saved: &SavedCrowd) -> Result<(), String> {
        Crowd::check(saved)
    }
}
