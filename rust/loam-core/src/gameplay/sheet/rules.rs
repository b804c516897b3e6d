//! What a sheet's stats are, and the order in which to work them out. Sheets with the same rules share them.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::base::spelling::suggestion;
use crate::stats::{Formula, FormulaError, StatCurve};

pub const MAX_STATS: usize = 1000;
/// The stat that a sibling health takes as its most.
pub const MAX_HEALTH: &str = "max_health";

/// A sheet as its maker wrote it, apart from the base values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SheetSpec {
    pub stats: Vec<String>,
    /// Each name with its formula. A pool's gives its maximum.
    pub formulas: Vec<(String, String)>,
    pub pools: Vec<(String, String)>,
    pub curve: StatCurve,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SheetError {
    #[error("it has more than {MAX_STATS} stats.")]
    TooMany,
    #[error("'{0}' is not a valid name for a stat. Use letters, digits and _, and start with a letter.")]
    Name(String),
    #[error("it has two stats named '{0}'.")]
    Twice(String),
    #[error("in the formula for '{stat}', {error}.{hint}")]
    Formula { stat: String, error: FormulaError, hint: String },
    #[error("these formulas depend on each other: {}.", .0.join(" needs "))]
    Circle(Vec<String>),
}

#[derive(Debug)]
pub(super) struct Stat {
    pub name: String,
    /// With its text.
    pub formula: Option<(Formula, String)>,
    pub is_pool: bool,
    /// Whether a formula reads it.
    pub is_read: bool,
}

#[derive(Debug, Default)]
pub struct SheetRules {
    pub(super) stats: Vec<Stat>,
    indices: FxHashMap<String, usize>,
    /// Each stat comes after those that its formula reads.
    pub(super) order: Vec<usize>,
    pub(super) curve: StatCurve,
    pub(super) max_health: Option<usize>,
}

#[derive(Default)]
pub struct RulesCache(FxHashMap<SheetSpec, Weak<SheetRules>>);

impl RulesCache {
    pub fn get(&mut self, spec: SheetSpec) -> Result<Arc<SheetRules>, SheetError> {
        if let Some(known) = self.0.get(&spec).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let rules = Arc::new(SheetRules::new(&spec)?);
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, it| it.strong_count() > 0);
        }
        self.0.insert(spec, Arc::downgrade(&rules));
        Ok(rules)
    }
}

fn is_name(name: &str) -> bool {
    name.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
}

impl SheetRules {
    pub fn new(spec: &SheetSpec) -> Result<Self, SheetError> {
        let derived = || spec.formulas.iter().chain(&spec.pools);
        let names: Vec<_> = spec.stats.iter().chain(derived().map(|it| &it.0)).collect();
        let mut indices = FxHashMap::default();
        for (index, &name) in names.iter().enumerate() {
            match indices.insert(name.clone(), index) {
                _ if index == MAX_STATS => return Err(SheetError::TooMany),
                _ if !is_name(name) => return Err(SheetError::Name(name.clone())),
                Some(_) => return Err(SheetError::Twice(name.clone())),
                None => {}
            }
        }
        let stat = |(index, &name): (usize, &&String)| Stat {
            name: name.clone(),
            formula: None,
            is_pool: index >= names.len() - spec.pools.len(),
            is_read: false,
        };
        let mut stats: Vec<_> = names.iter().enumerate().map(stat).collect();
        for (name, text) in derived() {
            let formula = Formula::parse(text, &|name| indices.get(name).copied()).map_err(|error| {
                let hint = match &error {
                    FormulaError::UnknownStat(it) => suggestion(it, names.iter().map(|it| it.as_str())),
                    _ => String::new(),
                };
                SheetError::Formula { stat: name.clone(), error, hint }
            })?;
            formula.stats().for_each(|index| stats[index].is_read = true);
            stats[indices[name]].formula = Some((formula, text.clone()));
        }
        let (order, max_health) = (order_of(&stats)?, indices.get(MAX_HEALTH).copied());
        Ok(Self { stats, indices, order, curve: spec.curve.clone(), max_health })
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.stats.iter().map(|it| it.name.as_str())
    }

    /// Whether a stat has a value of its own, which can be set: it is a plain stat or a pool.
    pub fn is_stored(&self, index: usize) -> bool {
        self.stats[index].is_pool || self.stats[index].formula.is_none()
    }

    pub fn curve(&self) -> &StatCurve {
        &self.curve
    }
}

/// A depth-first walk, in which `path` holds the stats that wait for the next.
fn order_of(stats: &[Stat]) -> Result<Vec<usize>, SheetError> {
    let (mut order, mut is_placed) = (Vec::new(), BTreeMap::new());
    let inputs = |index: usize| (index, stats[index].formula.iter().flat_map(|it| it.0.stats()));
    for start in 0..stats.len() {
        let mut path: Vec<_> = (!is_placed.contains_key(&start)).then(|| inputs(start)).into_iter().collect();
        while let Some((index, rest)) = path.last_mut() {
            is_placed.insert(*index, false);
            match rest.find(|it| is_placed.get(it) != Some(&true)) {
                Some(next) if is_placed.contains_key(&next) => {
                    let circle = path.iter().map(|it| it.0).skip_while(|&it| it != next).chain([next]);
                    return Err(SheetError::Circle(circle.map(|it| stats[it].name.clone()).collect()));
                }
                Some(next) => path.push(inputs(next)),
                None => {
                    is_placed.insert(*index, true);
                    order.extend(path.pop().map(|it| it.0));
                }
            }
        }
    }
    Ok(order)
}
