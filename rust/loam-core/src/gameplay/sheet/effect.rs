//! A status effect: modifiers that last for a time, and pulses that come at a fixed period.

use serde::{Deserialize, Serialize};

use crate::base::require;
use crate::gameplay::combat::DamageType;
use crate::stats::{Amounts, MAX_STAT, Modifiers, Operation, check_amounts};

/// In seconds.
pub const MIN_PERIOD: f64 = 0.01;
pub const MAX_DURATION: f64 = 1.0e9;

/// What happens when an effect is applied to a sheet that has it already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stacking {
    /// The new one replaces it, with a full duration.
    #[default]
    Refresh,
    /// Each counts, and has its own time.
    Stack,
    /// The new one replaces it, and adds its duration to the time that was left.
    Extend,
    /// Each has its own time, and only the strongest counts.
    Strongest,
    /// The new one is dropped.
    Ignore,
}

/// Times are in seconds at the clock's normal speed. Saves hold it, so its fields keep their names.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Effect {
    /// Its source, by which it is explained and removed.
    pub name: String,
    pub modifiers: Modifiers,
    /// 0 lasts until it is removed.
    pub duration: f64,
    pub stacking: Stacking,
    /// 0 is no limit.
    pub max_stacks: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pulse: Option<Pulse>,
    /// Whether it is one bare modifier. Those of one source stack only with others that do the same to the same stat.
    pub is_modifier: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Pulse {
    pub period: f64,
    /// What it adds to pools and to base values, for good.
    pub changes: Amounts,
    pub damage: f64,
    pub damage_type: DamageType,
    pub healing: f64,
}

impl Stacking {
    pub const ALL: [Self; 5] = [Self::Refresh, Self::Stack, Self::Extend, Self::Strongest, Self::Ignore];
}

impl Effect {
    pub fn modifier(source: &str, stat: &str, operation: Operation, amount: f64) -> Self {
        Self {
            name: source.into(),
            modifiers: Modifiers::one(stat, operation, amount),
            is_modifier: true,
            ..Self::default()
        }
    }

    pub fn check(&self) -> Result<(), String> {
        let Self { duration, pulse, .. } = self;
        require(!self.name.is_empty(), "an effect needs an id, and a modifier needs a source")?;
        if !(0.0..=MAX_DURATION).contains(duration) {
            return Err(format!("a duration must be from 0 to {MAX_DURATION} seconds, not {duration}"));
        }
        if let Some(Pulse { period, changes, damage, healing, .. }) = pulse {
            require((MIN_PERIOD..=MAX_DURATION).contains(period), "an effect's period is out of range")?;
            require(
                [damage, healing].iter().all(|it| (0.0..=MAX_STAT).contains(*it)),
                "an effect's pulse is out of range",
            )?;
            check_amounts(changes)?;
        }
        self.modifiers.check()
    }

    /// The names of the stats that it touches.
    pub fn stats(&self) -> impl Iterator<Item = &str> {
        self.modifiers
            .iter()
            .map(|it| it.0)
            .chain(self.pulse.iter().flat_map(|it| it.changes.keys()).map(String::as_str))
    }

    pub fn stacks_with(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|it| it.modifiers.iter().map(|(stat, operation, _)| (stat, operation)));
        self.name == other.name
            && self.is_modifier == other.is_modifier
            && (!self.is_modifier || own.eq(others))
    }

    /// How far it moves things, up or down.
    pub(super) fn strength(&self) -> f64 {
        let shifts = self
            .modifiers
            .iter()
            .map(|(_, operation, it)| (it - f64::from(operation == Operation::Multiply)).abs());
        let rate = |it: &Pulse| {
            (it.damage + it.healing + it.changes.values().map(|it| it.abs()).sum::<f64>()) / it.period
        };
        shifts.chain(self.pulse.as_ref().map(rate)).sum()
    }
}
