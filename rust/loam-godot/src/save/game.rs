//! The whole game to a save and back. A save is checked through before anything changes.

use std::rc::{Rc, Weak};

use godot::prelude::*;
use loam_core::clock::Clock;
use loam_core::save::{FORMAT, Game};

use super::keeper::Keeper;
use super::ledger::{self, is_doomed};
use super::{history, labels, loose, parts, properties, scenes, settling, waiting};
use crate::clock::LoamClock;
use crate::dialogue::FLAGS;
use crate::report::name_of;

/// Those above come first.
fn present() -> Vec<(String, Rc<Keeper>)> {
    let mut all: Vec<_> = ledger::with(|ledger| ledger.present.clone().into_iter().collect());
    all.sort_by_cached_key(|(_, keeper)| keeper.holder().map(|holder| holder.get_path().get_name_count()));
    all
}

fn count_the_dying() {
    let all: Vec<_> = ledger::with(|ledger| ledger.keepers.values().filter_map(Weak::upgrade).collect());
    all.iter().for_each(|keeper| keeper.note_early_death());
}

fn warn_if_unregistered(key: &str, keeper: &Keeper) {
    let holder =
        keeper.holder().filter(|it| labels::is_fleeting(key) && labels::is_fleeting(&labels::of(it)));
    if let Some((file, holder)) =
        holder.map(|it| (it.get_scene_file_path(), it)).filter(|(file, _)| !file.is_empty())
    {
        godot_warn!(
            "LoamSave: {} will not be in a game that loads this save. Call LoamSave.register_scene() with {file} before spawning it.",
            name_of(&holder)
        );
    }
}

pub fn capture() -> Result<Game, String> {
    count_the_dying();
    let mut faults = Vec::new();
    let (mut records, spawned) = ledger::with(|ledger| (ledger.absent.clone(), ledger.spawned));
    records.retain(|key, _| !labels::is_fleeting(key));
    let mut gone = Vec::new();
    for (key, keeper) in present() {
        warn_if_unregistered(&key, &keeper);
        keeper.note_parent();
        keeper.note_saved();
        match keeper.record(&mut faults) {
            Some(record) => _ = records.insert(key, record),
            None => gone.push((key, keeper.is_a_parent())),
        }
    }
    gone.iter().for_each(|(key, is_a_parent)| ledger::forget(&mut records, key, *is_a_parent));
    let (loose, scene) = (loose::capture(&mut faults), history::level_file());
    let (clock, flags) = (LoamClock::singleton().bind().core().save(), FLAGS.with_borrow(Clone::clone));
    if faults.is_empty() {
        Ok(Game { format: FORMAT, clock, flags, records, loose, spawned, scene })
    } else {
        Err(faults.join("; "))
    }
}

/// Gives the clock that it holds.
pub fn check(game: &Game) -> Result<Clock, String> {
    for (key, record) in &game.records {
        if let Some((entry, _)) =
            record.properties.iter().find(|(_, value)| properties::read(value).is_none())
        {
            return Err(format!("it is corrupt: '{entry}' of '{key}' is not plain data"));
        }
        if let Some(spawn) =
            record.spawn.as_ref().filter(|it| !record.destroyed && scenes::named(&it.scene).is_none())
        {
            return Err(format!(
                "it holds the scene '{}', which the game has not passed to LoamSave.register_scene()",
                spawn.scene
            ));
        }
    }
    if !game.parts().all(parts::is_readable) {
        return Err("it is corrupt: the state of a behaviour tree or a prop is not plain data".into());
    }
    LoamClock::singleton()
        .bind()
        .core()
        .restored(game.clock)
        .map_err(|error| format!("it is corrupt: {error}"))
}

/// With no save, everything goes back to how it began. Gives those who are to be told.
pub fn restore(game: Option<Game>) -> Vec<Rc<Keeper>> {
    let (is_of_format_1, is_loaded) = (game.as_ref().is_some_and(|it| it.format == 1), game.is_some());
    let (flags, records, parts, spawned, scene) =
        game.map(|it| (it.flags, it.records, it.loose, it.spawned, it.scene)).unwrap_or_default();
    count_the_dying();
    FLAGS.set(flags);
    let scene = Some(scene).filter(|file| scenes::is_the_games_own(file)).unwrap_or_default();
    history::set_level_file(scene.clone());
    ledger::with(|ledger| {
        (ledger.graves, ledger.chores, ledger.stale, ledger.replays) = Default::default();
        (ledger.absent, ledger.spawned, ledger.era) = (records, spawned, ledger.era + 1);
        (ledger.is_of_format_1, ledger.saved_scene) = (is_of_format_1, scene);
        (ledger.is_waiting, ledger.may_revive) = (true, true);
    });
    loose::begin_era(is_loaded.then_some(parts));
    present().iter().for_each(|(_, keeper)| _ = keeper.adopt_old_record());
    settling::begin(is_loaded);
    let mut staying = Vec::new();
    for (key, keeper) in present() {
        let Some(holder) = keeper.holder().filter(|_| ledger::with(|it| it.present.contains_key(&key)))
        else {
            continue;
        };
        let record = ledger::with(|ledger| ledger.absent.get(&key).cloned());
        if holder.get_parent().is_some_and(|parent| is_doomed(&parent)) {
            keeper.put_away();
        } else if holder.is_queued_for_deletion() || !keeper.belongs(record.as_ref()) {
            keeper.retire();
        } else {
            keeper.join_era();
            staying.push((keeper, ledger::with(|ledger| ledger.absent.remove(&key))));
        }
    }
    // First, so that those who stay find the nodes that they had their eyes on.
    waiting::make_again();
    staying.iter().for_each(|(keeper, record)| _ = keeper.restore(record.as_ref()));
    if is_loaded {
        loose::serve_all()
    } else {
        loose::restart()
    }
    waiting::finish(false).into_iter().chain(staying.into_iter().map(|(keeper, _)| keeper)).collect()
}

/// The names of all saved state that no node in the tree has.
pub fn unclaimed() -> Vec<String> {
    let mut names: Vec<_> = ledger::with(|ledger| {
        ledger.absent.iter().filter(|it| !it.1.destroyed && !it.1.is_recent).map(|it| it.0.clone()).collect()
    });
    names.extend(
        present().iter().flat_map(|(key, keeper)| {
            keeper.unclaimed().into_iter().map(move |name| format!("{key}/{name}"))
        }),
    );
    names.extend(loose::unclaimed());
    names
}

pub fn discard(name: &str) {
    loose::discard(name);
    ledger::with(|ledger| ledger.absent.remove(name));
    for (key, keeper) in present() {
        name.strip_prefix(&format!("{key}/")).inspect(|inner| keeper.discard_unclaimed(inner));
    }
}
