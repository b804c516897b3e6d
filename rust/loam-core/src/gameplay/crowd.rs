//! The crowd component.

use std::collections::BTreeSet;

use crate::base::{EntityId, References, SpaceId, State};
use crate::navigation::{Crowd, SavedCrowd};

#[derive(Default)]
pub struct CrowdBody {
    pub crowd: Crowd,
    /// Whether it keeps to real time, whatever the clock's rate.
    pub ignores_clock: bool,
    /// The entities that its agents have been told to steer by.
    pub targets: BTreeSet<EntityId>,
    pub(crate) space: Option<SpaceId>,
    /// Whether it has had a tick in this space.
    pub(crate) has_started: bool,
}

impl CrowdBody {
    pub fn space(&self) -> Option<SpaceId> {
        self.space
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
