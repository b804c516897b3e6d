//! The explosive component.

use serde::{Deserialize, Serialize};

use super::{DamageType, Team};
use crate::base::{EntityId, References, State};
use crate::dynamics::Blast;

#[derive(Clone, Copy, Debug)]
pub struct Explosive {
    pub blast: Blast,
    /// What it deals at its centre.
    pub damage: f64,
    pub damage_type: DamageType,
    /// Who is to blame for its damage, in place of the body that carries it.
    pub attacker: Option<EntityId>,
    /// The team that the attacker had when it was named.
    pub team: Team,
    /// The layers that it throws and hurts, and those that give cover from it.
    pub mask: u32,
    pub shield_mask: u32,
    /// The seconds that are left, at the clock's normal speed.
    pub fuse: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedExplosive {
    pub fuse: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attacker: Option<String>,
    #[serde(default, skip_serializing_if = "Team::is_none")]
    pub team: Team,
}

impl Default for Explosive {
    fn default() -> Self {
        Self {
            blast: Blast::default(),
            damage: 0.0,
            damage_type: DamageType::default(),
            attacker: None,
            team: Team::NONE,
            mask: u32::MAX,
            shield_mask: u32::MAX,
            fuse: None,
        }
    }
}

impl State for Explosive {
    type Saved = SavedExplosive;
    type Working = ();

    fn save(&self, references: &mut dyn References) -> SavedExplosive {
        SavedExplosive {
            fuse: self.fuse,
            attacker: self.attacker.and_then(|it| references.name_of(it)),
            team: self.team,
        }
    }

    fn restore(&mut self, saved: &SavedExplosive, references: &mut dyn References) {
        self.attacker = saved.attacker.as_ref().and_then(|name| references.entity_named(name));
        (self.fuse, self.team) = (saved.fuse, saved.team);
    }

    fn working(&self) {}

    fn resume(&mut self, (): ()) {}
}
