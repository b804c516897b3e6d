//! What something adds to stats, and what it multiplies them by.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// No stat or modifier is larger than this, either way.
pub const MAX_STAT: f64 = 1.0e15;

/// Numbers by the names of stats.
pub type Amounts = BTreeMap<String, f64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Add,
    Multiply,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Modifiers {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub adds: Amounts,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub multipliers: Amounts,
}

/// Keeps a result finite, so that one bad division cannot spread to a whole sheet and its save.
pub fn tame(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(-MAX_STAT, MAX_STAT) }
}

pub fn check_amounts(amounts: &Amounts) -> Result<(), String> {
    match amounts.iter().find(|(_, amount)| tame(**amount) != **amount) {
        Some((name, amount)) => {
            Err(format!("'{name}' must be from -{MAX_STAT:e} to {MAX_STAT:e}, not {amount}"))
        }
        None => Ok(()),
    }
}

impl Modifiers {
    pub fn one(stat: &str, operation: Operation, amount: f64) -> Self {
        let amounts = Amounts::from([(stat.into(), amount)]);
        match operation {
            Operation::Add => Self { adds: amounts, ..Self::default() },
            Operation::Multiply => Self { multipliers: amounts, ..Self::default() },
        }
    }

    pub fn is_empty(&self) -> bool {
        self.adds.is_empty() && self.multipliers.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Operation, f64)> {
        let all = [(&self.adds, Operation::Add), (&self.multipliers, Operation::Multiply)].into_iter();
        all.flat_map(|(amounts, operation)| {
            amounts.iter().map(move |(stat, amount)| (stat.as_str(), operation, *amount))
        })
    }

    pub fn check(&self) -> Result<(), String> {
        check_amounts(&self.adds).and(check_amounts(&self.multipliers))
    }
}
