//! The renames that a game's own migration may make in a save.

use std::collections::BTreeMap;

use super::Game;
use crate::sim::Part;

impl Game {
    /// The keys of what is below the node, which begin with its own, change with it.
    pub fn rename_key(&mut self, old: &str, new: &str) {
        let rename = |key: &mut String| {
            let rest = key.strip_prefix(old).filter(|it| it.is_empty() || it.starts_with('/'));
            rest.map(|rest| format!("{new}{rest}")).into_iter().for_each(|it| *key = it);
        };
        for (mut key, mut record) in std::mem::take(&mut self.records) {
            let parents = record.spawn.iter_mut().map(|it| &mut it.parent).chain(&mut record.moved_to);
            parents.flat_map(|it| &mut it.key).chain([&mut key]).for_each(rename);
            self.records.insert(key, record);
        }
    }

    /// Wherever the item is: in a bag, worn, or in a pickup.
    pub fn rename_item(&mut self, old: &str, new: &str) {
        let pickup = |name: &str| serde_json::json!({ "StringName": name });
        for part in self.parts_mut() {
            match part {
                Part::Inventory(inventory) => inventory.rename(old, new),
                Part::Properties(all) => all
                    .iter_mut()
                    .filter(|it| it.0 == "item" && it.1 == pickup(old))
                    .for_each(|it| it.1 = pickup(new)),
                _ => {}
            }
        }
    }

    /// In every sheet, effect and item.
    pub fn rename_stat(&mut self, old: &str, new: &str) {
        let rename = |amounts: &mut BTreeMap<String, f64>| {
            _ = amounts.remove(old).map(|it| amounts.insert(new.into(), it))
        };
        for part in self.parts_mut() {
            match part {
                Part::Stats(sheet) => sheet.amounts_mut().for_each(rename),
                Part::Inventory(inventory) => inventory.amounts_mut().for_each(rename),
                _ => {}
            }
        }
    }

    fn parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        self.records
            .values_mut()
            .flat_map(|record| record.parts.values_mut())
            .chain(self.level_state.values_mut())
    }
}
