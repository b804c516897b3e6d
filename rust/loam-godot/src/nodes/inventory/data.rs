//! An item's own data, between a script's dictionary and the core.

use godot::prelude::*;
use loam_core::gameplay::inventory::{ItemData, Stack};
use loam_core::stats::Amounts;

use crate::support::convert::{Numbers, ToCore, retyped_entries};
use crate::support::values::{decode, encode};

const ADDS: &str = "stat_adds";
const MULTIPLIERS: &str = "stat_multipliers";

pub fn to_core(data: &AnyDictionary) -> Result<ItemData, String> {
    let mut core = ItemData::default();
    for (key, value) in data.iter_shared() {
        let is_text = [VariantType::STRING, VariantType::STRING_NAME].contains(&key.get_type());
        let key = is_text
            .then(|| key.to_string())
            .ok_or_else(|| format!("the keys of an item's data must be strings, not {key:?}"))?;
        let amounts = || {
            let numbers = value.try_to::<Numbers>().ok().or_else(|| retyped_entries(&value));
            numbers
                .map(|it| it.to_core())
                .ok_or_else(|| format!("'{key}' must be a dictionary from stats to numbers"))
        };
        match key.as_str() {
            ADDS => core.modifiers.adds = amounts()?,
            MULTIPLIERS => core.modifiers.multipliers = amounts()?,
            _ => {
                _ = core
                    .fields
                    .insert(key.clone(), encode(&value).map_err(|it| format!("'{key}' holds {it}"))?)
            }
        }
    }
    core.modifiers.check().map(|()| core)
}

pub fn to_engine(data: &ItemData) -> VarDictionary {
    let numbers = |amounts: &Amounts| {
        amounts.iter().map(|(stat, it)| (stat.to_variant(), it.to_variant())).collect::<VarDictionary>()
    };
    let modifiers = [(ADDS, &data.modifiers.adds), (MULTIPLIERS, &data.modifiers.multipliers)];
    let modifiers = modifiers
        .into_iter()
        .filter(|it| !it.1.is_empty())
        .map(|(key, it)| (key.to_variant(), numbers(it).to_variant()));
    data.fields
        .iter()
        .map(|(key, value)| (key.to_variant(), decode(value).unwrap_or_default()))
        .chain(modifiers)
        .collect()
}

/// With `item`, `count` and `data`.
pub fn describe(stacks: &[Stack]) -> Array<VarDictionary> {
    let describe = |it: &Stack| vdict! { "item" => &StringName::from(&it.item), "count" => it.count, "data" => &to_engine(&it.data) };
    stacks.iter().map(describe).collect()
}
