//! The game's own migration of its older saves.

use godot::prelude::*;
use loam_core::save::Game;

use super::transfer::{VERSION, setting};
use crate::support::runtime;
use crate::support::values::{decode, encode};

#[derive(Default)]
struct Migration(Option<Callable>);

pub fn set(migration: Callable) {
    runtime::replace(Migration(Some(migration).filter(|it| !it.is_null())));
}

/// The error completes "cannot load the save:".
pub fn run(game: Game) -> Result<Game, String> {
    let migration = runtime::read(|Migration(it)| it.clone()).filter(|_| game.version < setting(VERSION));
    let Some(migration) = migration else { return Ok(game) };
    let (version, flags) =
        (game.version, game.flags.iter().map(|(name, it)| (name.to_variant(), it.to_variant())).collect());
    let data = Gd::from_object(LoamSaveData { version, flags, game, fault: None });
    // A script that has an error gives null.
    let is_done = migration.is_valid() && migration.callv(&varray![&data]).try_to().unwrap_or(false);
    let data = data.bind();
    let flag = |(name, value): (Variant, Variant)| {
        let number = value.try_to::<i64>().or_else(|_| value.try_to::<bool>().map(i64::from));
        Ok((
            name.to_string(),
            number.map_err(|_| format!("its migration set the flag '{name}' to {value:?}"))?,
        ))
    };
    match &data.fault {
        Some(fault) => Err(format!("its migration {fault}")),
        None if is_done => Ok(Game {
            flags: data.flags.iter_shared().map(flag).collect::<Result<_, String>>()?,
            ..data.game.clone()
        }),
        None => Err(format!("the game's migration from version {version} did not return true")),
    }
}

/// An older save on its way into the game, for the function given to `LoamSave.set_migration()` to change.
///
/// A key names one persistent node. It is the node's `id`, or else its path. The file itself is not changed.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct LoamSaveData {
    /// The project setting `loam/saves/version` of the game that made the save.
    #[var(no_set)]
    version: i64,
    /// The dialogue flags, by name. Edit the dictionary to change them.
    #[var]
    flags: VarDictionary,
    game: Game,
    fault: Option<String>,
}

#[godot_api]
impl LoamSaveData {
    /// Returns the key of each persistent node in the save.
    #[func]
    fn get_keys(&self) -> PackedStringArray {
        self.game.records.keys().map(GString::from).collect()
    }

    /// Returns a copy of the saved properties of a persistent node, by the names that its `LoamPersistent` listed.
    #[func]
    fn get_properties(&self, key: String) -> VarDictionary {
        let saved = self.game.records.get(&key).into_iter().flat_map(|it| &it.properties);
        saved.filter_map(|(name, value)| Some((name.to_variant(), decode(value)?))).collect()
    }

    /// Sets one saved property of a persistent node to a plain value.
    #[func]
    fn set_property(&mut self, key: String, property: String, value: Variant) {
        self.erase_property(key.clone(), property.clone());
        match (self.game.records.get_mut(&key), encode(&value)) {
            (Some(record), Ok(value)) => record.properties.push((property, value)),
            (None, _) => self.fault = Some(format!("names the key '{key}', which the save lacks")),
            (_, Err(fault)) => self.fault = Some(format!("set '{property}' of '{key}' to {fault}")),
        }
    }

    /// Removes one saved property, so that the node keeps its initial value.
    #[func]
    fn erase_property(&mut self, key: String, property: String) {
        self.game
            .records
            .get_mut(&key)
            .into_iter()
            .for_each(|it| it.properties.retain(|it| it.0 != property));
    }

    /// Gives the state saved under one key to another, for a node whose `id` has changed. Does nothing if `old` is not there.
    #[func]
    fn rename_key(&mut self, old: String, new: String) {
        self.game.rename_key(&old, &new);
    }

    /// Renames an item in every inventory and pickup.
    #[func]
    fn rename_item(&mut self, old: String, new: String) {
        self.game.rename_item(&old, &new);
    }

    /// Renames a stat in every sheet, effect and item.
    #[func]
    fn rename_stat(&mut self, old: String, new: String) {
        self.game.rename_stat(&old, &new);
    }
}
