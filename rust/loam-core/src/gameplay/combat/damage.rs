//! One hit, and what lessens it.

use arrayvec::ArrayString;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Team;
use crate::base::EntityId;

const MAX_TYPE_BYTES: usize = 60;

/// A name that the game chooses, such as `fire`. It is empty for plain damage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct DamageType(ArrayString<MAX_TYPE_BYTES>);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the damage type '{0}' is longer than {MAX_TYPE_BYTES} bytes")]
pub struct DamageTypeError(String);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Damage {
    pub target: EntityId,
    pub amount: f64,
    pub source: Option<EntityId>,
    pub kind: DamageType,
    /// Where it struck, if that is known.
    pub point: Option<Vec3>,
    /// The way that it was going, as a unit vector, or zero.
    pub direction: Vec3,
    /// The team that deals it, where the source does not say: a shot outlives its shooter.
    pub team: Team,
    /// Whether it is a pulse of a status effect.
    pub is_periodic: bool,
}

/// What stands between a hit and a body's health.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Protection {
    /// The share of the hit that is removed. 1 is immunity, and less than 0 is a weakness.
    pub resistance: f64,
    /// Subtracted from what is left.
    pub armor: f64,
}

impl DamageType {
    pub fn new(name: &str) -> Result<Self, DamageTypeError> {
        ArrayString::from(name).map(Self).map_err(|_| DamageTypeError(name.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_plain(&self) -> bool {
        self.0.is_empty()
    }
}

impl Damage {
    pub fn new(target: EntityId, amount: f64, source: Option<EntityId>) -> Self {
        Self { target, amount, source, ..Self::default() }
    }

    /// `way` may have any length.
    pub fn at(self, point: Vec3, way: Vec3) -> Self {
        Self { point: Some(point), direction: way.normalize_or_zero(), ..self }
    }
}

impl Protection {
    /// Armour does nothing against a pulse, or a little of it would stop every poison.
    pub fn lessen(self, damage: &Damage) -> f64 {
        let left = (damage.amount * (1.0 - self.resistance.min(1.0))).min(f64::MAX);
        if damage.is_periodic || left == 0.0 { left } else { (left - self.armor).max(0.0) }
    }
}
