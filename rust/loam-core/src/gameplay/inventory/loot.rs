//! Loot tables: what always drops, and weighted draws for the rest.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ItemData, Stack};
use crate::base::hash::Rng;

pub const MAX_LOOT_DEPTH: usize = 16;
const MAX_DRAWS: u32 = 100_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LootError {
    #[error("the table holds itself, or nests tables more than {MAX_LOOT_DEPTH} deep")]
    TooDeep,
    #[error("one roll makes more than {MAX_DRAWS} draws")]
    TooMany,
}

/// Ranges include both ends, which may come in either order.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct LootTable {
    pub draws: [u32; 2],
    pub entries: Vec<LootEntry>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct LootEntry {
    pub prize: Prize,
    /// Its chance in a draw, beside the others'. With `None` it always drops, and is in no draw.
    pub weight: Option<f64>,
    /// How many of the item, or how many rolls of the table.
    pub count: [u32; 2],
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Prize {
    Nothing,
    /// Each item of it has its own whole number from each range, as an add to that stat.
    Item {
        item: String,
        data: ItemData,
        rolled_adds: BTreeMap<String, [i32; 2]>,
    },
    Table(Arc<LootTable>),
}

struct Roll {
    rng: Rng,
    draws: u32,
    drops: Vec<Stack>,
}

impl LootTable {
    /// The same seed gives the same drops.
    pub fn roll(&self, seed: u64) -> Result<Vec<Stack>, LootError> {
        let mut roll = Roll { rng: Rng(seed), draws: 0, drops: Vec::new() };
        roll.table(self).map(|()| roll.drops)
    }
}

impl Roll {
    fn between<T: Into<i64> + Copy>(&mut self, range: [T; 2]) -> i64 {
        let [first, second] = range.map(Into::into);
        first.min(second) + self.rng.below(first.abs_diff(second) as usize + 1) as i64
    }

    fn count_draw(&mut self) -> Result<(), LootError> {
        self.draws += 1;
        if self.draws > MAX_DRAWS { Err(LootError::TooMany) } else { Ok(()) }
    }

    fn table(&mut self, table: &LootTable) -> Result<(), LootError> {
        self.count_draw()?;
        table.entries.iter().filter(|it| it.weight.is_none()).try_for_each(|it| self.entry(it))?;
        let weighted = || table.entries.iter().filter_map(|it| Some((it, it.weight.filter(|&it| it > 0.0)?)));
        let total: f64 = weighted().map(|it| it.1).sum();
        for _ in 0..if total > 0.0 { self.between(table.draws) } else { 0 } {
            let mut left = self.rng.unit() * total;
            let drawn = weighted().find(|(_, weight)| {
                left -= weight;
                left < 0.0
            });
            drawn.or_else(|| weighted().next_back()).map_or(Ok(()), |(entry, _)| self.entry(entry))?;
        }
        Ok(())
    }

    fn entry(&mut self, entry: &LootEntry) -> Result<(), LootError> {
        self.count_draw()?;
        let count = self.between(entry.count) as u32;
        match &entry.prize {
            Prize::Nothing => {}
            Prize::Table(table) => (0..count).try_for_each(|_| self.table(table))?,
            Prize::Item { item, data, rolled_adds } if rolled_adds.is_empty() => {
                self.drop(item, count, data.clone())
            }
            Prize::Item { item, data, rolled_adds } => {
                for _ in 0..count {
                    self.count_draw()?;
                    let mut data = data.clone();
                    for (stat, &range) in rolled_adds {
                        let amount = Some(self.between(range) as f64).filter(|&it| it != 0.0);
                        amount.inspect(|it| *data.modifiers.adds.entry(stat.clone()).or_default() += it);
                    }
                    self.drop(item, 1, data);
                }
            }
        }
        Ok(())
    }

    /// It joins one of the last few drops that is the same.
    fn drop(&mut self, item: &str, count: u32, data: ItemData) {
        let has_room = |it: &&mut Stack| it.is_like(item, &data) && it.count.checked_add(count).is_some();
        match self.drops.iter_mut().rev().take(64).find(has_room) {
            Some(stack) => stack.count += count,
            None => self.drops.extend((count > 0).then(|| Stack { item: item.into(), count, data })),
        }
    }
}
