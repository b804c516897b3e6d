//! Loot tables and their entries.

use std::sync::Arc;

use godot::prelude::*;
use loam_core::gameplay::inventory::{LootEntry, LootError, LootTable, MAX_LOOT_DEPTH, Prize, Stack};
use rustc_hash::FxHashMap;

use super::data;
use crate::support::convert::{retyped, retyped_entries};
use crate::support::report::{or_report, setters};
use crate::support::runtime;

/// A loot table: entries that always drop, and weighted random draws among the rest.
///
/// Use it as `LoamInventory.starting_loot`, or pass it to `LoamInventory.add_loot()` or `LoamPickup3D.drop_loot()`.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamLootTable {
    /// What can drop.
    #[export]
    entries: Array<Option<Gd<LoamLootEntry>>>,
    /// The least number of draws in one roll. Each draw picks one entry, by weight.
    #[export(range = (0.0, 10.0, 1.0, or_greater))]
    #[init(val = 1)]
    min_draws: u32,
    /// The most draws in one roll. If it is below `min_draws`, that counts.
    #[export(range = (0.0, 10.0, 1.0, or_greater))]
    #[init(val = 1)]
    max_draws: u32,
    base: Base<Resource>,
}

/// One line of a `LoamLootTable`: an item, another table, or nothing.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamLootEntry {
    /// The id of the item. If this and `table` are empty, the entry is a chance of getting nothing.
    #[export]
    item: StringName,
    /// A table to roll in place of `item`. The count is then the number of rolls.
    #[export]
    table: Option<Gd<LoamLootTable>>,
    /// The entry's chance in a draw, relative to the other entries' weights.
    #[export(range = (0.0, 100.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    weight: f64,
    /// If true, the entry drops on every roll, and is not in the draws.
    #[export]
    always: bool,
    /// The least number of items.
    #[export(range = (0.0, 100.0, 1.0, or_greater))]
    #[init(val = 1)]
    min_count: u32,
    /// The most items. If it is below `min_count`, that counts.
    #[export(range = (0.0, 100.0, 1.0, or_greater))]
    #[init(val = 1)]
    max_count: u32,
    /// The data that each item starts with, as for `LoamInventory.add_item()`.
    #[export]
    data: VarDictionary,
    /// For each stat, the least and the most of a whole bonus that is rolled for each item, and put in its `stat_adds`.
    #[export]
    rolled_adds: Dictionary<GString, Vector2i>,
    base: Base<Resource>,
}

/// The tables that have been converted, and with `None` those that are being.
type Converted = FxHashMap<InstanceId, Option<Arc<LootTable>>>;

#[godot_api]
impl IResource for LoamLootTable {
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        property == "entries" && retyped(&value).map(|entries| self.entries = entries).is_some()
    }
}

#[godot_api]
impl LoamLootTable {
    /// Rolls the table, and returns dictionaries with `item`, `count` and `data`. The same `seed` gives the same result. With
    /// none, each roll differs, and follows from `LoamSimulation.random_seed` and the clock.
    #[func(gd_self)]
    fn roll(this: Gd<Self>, #[opt(default = -1)] seed: i64) -> Array<VarDictionary> {
        data::describe(&Self::drops(&this, (seed != -1).then_some(seed as u64)))
    }
}

impl LoamLootTable {
    /// None after printing an error.
    pub(super) fn drops(this: &Gd<Self>, seed: Option<u64>) -> Vec<Stack> {
        let seed = seed.unwrap_or_else(|| runtime::simulation(|sim| sim.draw_seed()));
        let drops = Self::to_core(this, 0, &mut Converted::default())
            .and_then(|it| it.roll(seed).map_err(|it| it.to_string()));
        or_report(format!("LoamLootTable {}", this.get_path()).trim_end(), drops).unwrap_or_default()
    }

    pub fn describe(this: &Gd<Self>) -> Result<LootTable, String> {
        Self::to_core(this, 0, &mut Converted::default()).map(Arc::unwrap_or_clone)
    }

    fn to_core(this: &Gd<Self>, depth: usize, converted: &mut Converted) -> Result<Arc<LootTable>, String> {
        match converted.get(&this.instance_id()) {
            Some(Some(table)) => return Ok(table.clone()),
            None if depth < MAX_LOOT_DEPTH => converted.insert(this.instance_id(), None),
            _ => return Err(LootError::TooDeep.to_string()),
        };
        let own = this.bind();
        let entries = own.entries.iter_shared().flatten().map(|it| it.bind().to_core(depth, converted));
        let draws = [own.min_draws, own.max_draws.max(own.min_draws)];
        let table = Arc::new(LootTable { draws, entries: entries.collect::<Result<_, _>>()? });
        converted.insert(this.instance_id(), Some(table.clone()));
        Ok(table)
    }
}

#[godot_api]
impl IResource for LoamLootEntry {
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        property == "rolled_adds" && retyped_entries(&value).map(|it| self.rolled_adds = it).is_some()
    }
}

setters! { LoamLootEntry, set_weight(weight: f64, 0.0..=1.0e15); }

impl LoamLootEntry {
    fn changed(&mut self) {
        self.base_mut().emit_changed();
    }

    fn to_core(&self, depth: usize, converted: &mut Converted) -> Result<LootEntry, String> {
        let prize = match &self.table {
            Some(table) => Prize::Table(LoamLootTable::to_core(table, depth + 1, converted)?),
            None if self.item.is_empty() => Prize::Nothing,
            None => Prize::Item {
                item: self.item.to_string(),
                data: data::to_core(&self.data)?,
                rolled_adds: self
                    .rolled_adds
                    .iter_shared()
                    .map(|(stat, it)| (stat.to_string(), [it.x, it.y]))
                    .collect(),
            },
        };
        let count = [self.min_count, self.max_count.max(self.min_count)];
        Ok(LootEntry { prize, weight: (!self.always).then_some(self.weight), count })
    }
}
