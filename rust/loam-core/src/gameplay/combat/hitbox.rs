//! The hitbox component: an area that passes damage on to its holder, and deals damage to what it strikes.

use glam::Affine3A;
use serde::{Deserialize, Serialize};

use super::{DamageType, Impact};
use crate::base::{EntityId, References, State};

#[derive(Clone, Debug)]
pub struct Hitbox {
    /// Scales the damage that it takes.
    pub multiplier: f64,
    pub impact: Impact,
    /// That of the damage which it deals.
    pub damage_type: DamageType,
    /// Each of its shapes on the last tick: the pose, and the speed.
    pub(crate) trails: Vec<(Affine3A, f32)>,
    /// The holders that it has struck, and still touches.
    pub(crate) struck: Vec<EntityId>,
    /// The same for the agents of crowds.
    pub(crate) struck_agents: Vec<(EntityId, i64)>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedHitbox {
    pub struck: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<(String, i64)>,
}

impl Default for Hitbox {
    fn default() -> Self {
        Self {
            multiplier: 1.0,
            impact: Impact::default(),
            damage_type: DamageType::default(),
            trails: Vec::new(),
            struck: Vec::new(),
            struck_agents: Vec::new(),
        }
    }
}

impl Hitbox {
    /// For one that has been put somewhere, which is no swing.
    pub fn forget_motion(&mut self) {
        self.trails.clear();
    }

    pub(crate) fn is_shield(&self) -> bool {
        self.multiplier < 1.0
    }
}

impl State for Hitbox {
    type Saved = SavedHitbox;
    type Working = Vec<(Affine3A, f32)>;

    fn save(&self, references: &mut dyn References) -> SavedHitbox {
        SavedHitbox {
            agents: self
                .struck_agents
                .iter()
                .filter_map(|&(crowd, id)| Some((references.name_of(crowd)?, id)))
                .collect(),
            struck: self.struck.iter().filter_map(|&holder| references.name_of(holder)).collect(),
        }
    }

    fn restore(&mut self, saved: &SavedHitbox, references: &mut dyn References) {
        self.struck_agents = saved
            .agents
            .iter()
            .filter_map(|(name, id)| Some((references.entity_named(name)?, *id)))
            .collect();
        self.struck = saved.struck.iter().filter_map(|name| references.entity_named(name)).collect();
    }

    fn working(&self) -> Self::Working {
        self.trails.clone()
    }

    fn resume(&mut self, trails: Self::Working) {
        self.trails = trails;
    }
}
