//! A character sheet: named stats, formulas and pools, with the effects and the equipment that modify them.
//!
//! A value is `(base + adds) × multipliers`. It is worked out afresh after every change, so removing a modifier leaves no trace.

mod component;
mod effect;
mod rules;
mod timeline;

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

pub use self::component::{SavedSheet, SheetComponent};
pub use self::effect::{Effect, MAX_DURATION, MIN_PERIOD, Pulse, Stacking};
pub use self::rules::{MAX_STATS, RulesCache, SheetError, SheetRules, SheetSpec};
pub use self::timeline::{ActiveEffect, MAX_EFFECTS, MAX_PULSES};
pub(crate) use self::timeline::{Happening, Progress};
use super::combat::{DamageType, Protection};
use crate::clock::Micros;
use crate::stats::{Amounts, Modifiers, Operation, tame};

#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    /// What the level gives a plain stat.
    first: f64,
    /// What play has made of that, or what a pool holds. With `None` a pool is full.
    stored: Option<f64>,
    /// With modifiers. For a pool this is its maximum.
    total: f64,
}

#[derive(Debug, Default)]
pub struct Sheet {
    rules: Arc<SheetRules>,
    cells: Vec<Cell>,
    effects: Vec<ActiveEffect>,
    /// Each worn item's name, and what it does.
    equipment: Vec<(String, Modifiers)>,
    /// What a save holds for stats that the rules lack. Later saves keep it.
    unknown: Amounts,
    /// The time up to which its effects have run.
    at: Micros,
    /// The dead have no pulses.
    pub(crate) is_dead: bool,
}

/// One line of the explanation of a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Term<'a> {
    /// The effect, the item, or the text of the formula. It is empty for a plain base value.
    pub source: &'a str,
    /// `None` for the base value.
    pub operation: Option<Operation>,
    pub amount: f64,
    /// When it ends, if it does.
    pub ends: Option<Micros>,
}

impl Sheet {
    pub fn rules(&self) -> &SheetRules {
        &self.rules
    }

    /// `bases` follow the order of the rules' plain stats. Values that play has changed are kept, by name.
    pub fn set_rules(&mut self, rules: Arc<SheetRules>, bases: &[f64]) {
        let stored = self.stored();
        let cell =
            |index| Cell { first: tame(bases.get(index).copied().unwrap_or_default()), ..Cell::default() };
        (self.cells, self.rules) = ((0..rules.stats.len()).map(cell).collect(), rules);
        self.set_stored(&stored);
    }

    /// For a pool, what it holds.
    pub fn value(&self, index: usize) -> f64 {
        let Cell { stored, total, .. } = self.cells[index];
        stored.filter(|_| self.rules.stats[index].is_pool).map_or(total, |held| held.min(total))
    }

    pub fn value_of(&self, name: &str) -> Option<f64> {
        Some(self.value(self.rules.index_of(name)?))
    }

    /// For a pool, the most that it can hold. For any other stat, its value.
    pub fn maximum(&self, index: usize) -> f64 {
        self.cells[index].total
    }

    /// Without its own modifiers.
    pub fn base(&self, index: usize) -> f64 {
        match &self.rules.stats[index].formula {
            Some((formula, _)) => formula.evaluate(|it| self.value(it), &self.rules.curve),
            None => self.cells[index].stored.unwrap_or(self.cells[index].first),
        }
    }

    /// What [`store`](Self::store) replaces: a plain stat's base, or what a pool holds.
    pub fn held(&self, index: usize) -> f64 {
        if self.rules.stats[index].is_pool { self.value(index) } else { self.base(index) }
    }

    /// Does nothing to a formula. Returns whether anything changed.
    pub fn store(&mut self, index: usize, value: f64) -> bool {
        let (stat, total) = (&self.rules.stats[index], self.cells[index].total);
        let value = if stat.is_pool { tame(value).clamp(0.0, total) } else { tame(value) };
        let has_changed = self.rules.is_stored(index) && value != self.held(index);
        if has_changed {
            self.cells[index].stored = Some(value);
            if stat.is_read || !stat.is_pool {
                self.recompute();
            }
        }
        has_changed
    }

    /// Returns whether that is a change.
    pub fn set_equipment(&mut self, equipment: Vec<(String, Modifiers)>) -> bool {
        let has_changed = std::mem::replace(&mut self.equipment, equipment) != self.equipment;
        has_changed.then(|| self.recompute()).is_some()
    }

    /// The base value, then the adds, then the multipliers. For a pool they make its maximum.
    pub fn explain(&self, index: usize) -> Vec<Term<'_>> {
        let stat = &self.rules.stats[index];
        let source = stat.formula.as_ref().map_or("", |it| &it.1);
        let mut terms = vec![Term { source, operation: None, amount: self.base(index), ends: None }];
        for (source, modifiers, ends) in self.sources() {
            let own = modifiers.iter().filter(|it| it.0 == stat.name);
            terms.extend(own.map(|(_, operation, amount)| Term {
                source,
                operation: Some(operation),
                amount,
                ends,
            }));
        }
        terms.sort_by_key(|it| it.operation.map(|it| it as u8));
        terms
    }

    pub fn max_health(&self) -> Option<f64> {
        Some(self.cells[self.rules.max_health?].total)
    }

    /// From its stats `armor` and, for fire, `fire_resistance`.
    pub fn protection(&self, kind: DamageType) -> Protection {
        let resistance =
            (!kind.is_plain()).then(|| self.value_of(&format!("{}_resistance", kind.as_str()))).flatten();
        Protection {
            resistance: resistance.unwrap_or_default(),
            armor: self.value_of("armor").unwrap_or_default(),
        }
    }

    fn sources(&self) -> impl Iterator<Item = (&str, &Modifiers, Option<Micros>)> {
        let effects = self.effects.iter().filter(|it| !it.is_outdone);
        (self.equipment.iter().map(|(item, modifiers)| (item.as_str(), modifiers, None)))
            .chain(effects.map(|it| (it.effect.name.as_str(), &it.effect.modifiers, it.ends())))
    }

    fn recompute(&mut self) {
        let mut sums: SmallVec<[[f64; 2]; 32]> = smallvec![[0.0, 1.0]; self.cells.len()];
        for (stat, operation, amount) in self.sources().flat_map(|it| it.1.iter()) {
            match (self.rules.index_of(stat), operation) {
                (Some(index), Operation::Add) => sums[index][0] += amount,
                (Some(index), Operation::Multiply) => sums[index][1] *= amount,
                (None, _) => {}
            }
        }
        for place in 0..self.cells.len() {
            let index = self.rules.order[place];
            let total = tame((self.base(index) + sums[index][0]) * sums[index][1]);
            self.cells[index].total = if self.rules.stats[index].is_pool { total.max(0.0) } else { total };
        }
    }

    fn stored(&self) -> Amounts {
        let own =
            self.rules.names().zip(&self.cells).filter_map(|(name, cell)| Some((name.into(), cell.stored?)));
        self.unknown.clone().into_iter().chain(own).collect()
    }

    fn set_stored(&mut self, stored: &Amounts) {
        self.unknown.clear();
        self.cells.iter_mut().for_each(|cell| cell.stored = None);
        for (name, &value) in stored {
            match self.rules.index_of(name).filter(|&it| self.rules.is_stored(it)) {
                Some(index) if self.rules.stats[index].is_pool => {
                    self.cells[index].stored = Some(value.max(0.0))
                }
                Some(index) => self.cells[index].stored = Some(value),
                None => _ = self.unknown.insert(name.clone(), value),
            }
        }
        self.recompute();
    }
}
