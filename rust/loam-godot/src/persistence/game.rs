//! The whole game to a save and back. A save is checked through before anything changes.

use std::rc::{Rc, Weak};

use godot::prelude::*;
use loam_core::clock::Clock;
use loam_core::save::{FORMAT, Game};

use super::store::{self, is_being_freed};
use super::tracker::PersistenceTracker;
use super::transfer::{VERSION, setting};
use super::{history, labelling, level_state, parts, properties, scenes, settling, waiting};
use crate::support::report::name_of;
use crate::support::{labels, runtime};

/// Those above come first.
fn present() -> Vec<(String, Rc<PersistenceTracker>)> {
    let mut all: Vec<_> = store::with(|store| store.present.clone().into_iter().collect());
    all.sort_by_cached_key(|(_, tracker)| tracker.holder().map(|holder| holder.get_path().get_name_count()));
    all
}

fn record_pending_deletions() {
    let all: Vec<_> = store::with(|store| store.trackers.values().filter_map(Weak::upgrade).collect());
    all.iter().for_each(|tracker| tracker.note_early_death());
}

fn warn_if_unregistered(key: &str, tracker: &PersistenceTracker) {
    let holder = tracker
        .holder()
        .filter(|it| labelling::has_generated_name(key) && labelling::has_generated_name(&labels::of(it)));
    if let Some((file, holder)) =
        holder.map(|it| (it.get_scene_file_path(), it)).filter(|(file, _)| !file.is_empty())
    {
        godot_warn!(
            "LoamSave: {} will be missing when this save is loaded. Call LoamSave.register_scene() with {file} before spawning it.",
            name_of(&holder)
        );
    }
}

pub fn capture() -> Result<Game, String> {
    record_pending_deletions();
    let mut faults = Vec::new();
    let (mut records, spawned) = store::with(|store| (store.absent.clone(), store.spawned));
    records.retain(|key, _| !labelling::has_generated_name(key));
    let mut gone = Vec::new();
    for (key, tracker) in present() {
        warn_if_unregistered(&key, &tracker);
        tracker.note_parent();
        tracker.note_saved();
        match tracker.record(&mut faults) {
            Some(record) => _ = records.insert(key, record),
            None => gone.push((key, tracker.is_a_parent())),
        }
    }
    gone.iter().for_each(|(key, is_a_parent)| store::forget(&mut records, key, *is_a_parent));
    let (level_state, scene) = (level_state::capture(&mut faults), history::level_file());
    let (clock, flags, draws) = runtime::simulation(|sim| (sim.clock.save(), sim.flags.clone(), sim.draws));
    if faults.is_empty() {
        let (version, play_time) = (setting(VERSION), store::with(|store| store.play_time));
        Ok(Game {
            format: FORMAT,
            clock,
            flags,
            draws,
            version,
            play_time,
            records,
            level_state,
            spawned,
            scene,
        })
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
    runtime::clock().restored(game.clock).map_err(|error| format!("it is corrupt: {error}"))
}

/// With no save, everything goes back to how it began. Gives those who are to be told.
pub fn restore(game: Option<Game>) -> Vec<Rc<PersistenceTracker>> {
    let (is_of_format_1, is_loaded) = (game.as_ref().is_some_and(|it| it.format == 1), game.is_some());
    store::with(|store| store.play_time = game.as_ref().map_or(0.0, |it| it.play_time.max(0.0)));
    let (flags, draws, records, parts, spawned, scene) = game
        .map(|it| (it.flags, Some(it.draws), it.records, it.level_state, it.spawned, it.scene))
        .unwrap_or_default();
    record_pending_deletions();
    runtime::simulation(|sim| {
        (sim.flags, sim.draws) = (flags, draws.unwrap_or(sim.draws));
        sim.begin_epoch();
    });
    let scene = Some(scene).filter(|file| scenes::is_the_games_own(file)).unwrap_or_default();
    history::set_level_file(scene.clone());
    store::with(|store| {
        (store.destroyed_under, store.deferred, store.stale, store.replays) = Default::default();
        (store.absent, store.spawned) = (records, spawned);
        (store.is_of_format_1, store.saved_scene) = (is_of_format_1, scene);
        (store.is_waiting, store.may_revive) = (true, true);
    });
    level_state::begin_epoch(is_loaded.then_some(parts));
    present().iter().for_each(|(_, tracker)| _ = tracker.adopt_old_record());
    settling::begin(is_loaded);
    let mut staying = Vec::new();
    for (key, tracker) in present() {
        let Some(holder) = tracker.holder().filter(|_| store::with(|it| it.present.contains_key(&key)))
        else {
            continue;
        };
        let record = store::with(|store| store.absent.get(&key).cloned());
        if holder.get_parent().is_some_and(|parent| is_being_freed(&parent)) {
            tracker.put_away();
        } else if holder.is_queued_for_deletion() || !tracker.belongs(record.as_ref()) {
            tracker.retire();
        } else {
            tracker.join_epoch();
            staying.push((tracker, store::with(|store| store.absent.remove(&key))));
        }
    }
    // First, so that those who stay find the nodes that they had their eyes on.
    waiting::make_again();
    staying.iter().for_each(|(tracker, record)| _ = tracker.restore(record.as_ref()));
    if is_loaded {
        level_state::serve_all()
    } else {
        level_state::restart()
    }
    waiting::finish(false).into_iter().chain(staying.into_iter().map(|(tracker, _)| tracker)).collect()
}

/// The names of all saved state that no node in the tree has.
pub fn unclaimed() -> Vec<String> {
    let mut names: Vec<_> = store::with(|store| {
        store.absent.iter().filter(|it| !it.1.destroyed && !it.1.is_recent).map(|it| it.0.clone()).collect()
    });
    names.extend(
        present().iter().flat_map(|(key, tracker)| {
            tracker.unclaimed().into_iter().map(move |name| format!("{key}/{name}"))
        }),
    );
    names.extend(level_state::unclaimed());
    names
}

pub fn discard(name: &str) {
    level_state::discard(name);
    store::with(|store| store.absent.remove(name));
    for (key, tracker) in present() {
        name.strip_prefix(&format!("{key}/")).inspect(|inner| tracker.discard_unclaimed(inner));
    }
}
