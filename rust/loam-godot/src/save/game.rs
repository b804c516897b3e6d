//! The whole game to a save and back. A save is checked through before anything changes.

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use loam_core::clock::Clock;
use loam_core::save::Game;

use super::keeper::Keeper;
use super::ledger::{self, is_doomed, keeper_of, root};
use super::{address, parts, properties, waiting};
use crate::clock::LoamClock;
use crate::dialogue::FLAGS;
use crate::report::name_of;

/// Godot's own names for nodes have this, and differ from run to run.
const UNNAMED: char = '@';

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

/// Paths to something spawned must lead to it in another run.
fn name_spawned(key: &str, keeper: &Keeper) {
    let Some(mut holder) = keeper.holder().filter(|it| it.get_name().to_string().contains(UNNAMED)) else {
        return;
    };
    let file = holder.get_scene_file_path();
    if keeper.is_spawned() {
        holder.set_name(&format!(
            "{}{}",
            file.get_file().get_basename().to_pascal_case(),
            key.trim_start_matches('#')
        ));
    } else if key.contains(UNNAMED) && !file.is_empty() {
        godot_warn!(
            "LoamSave: {} will not be in a game that loads this save. Call LoamSave.register_scene() with {file} before spawning it.",
            name_of(&holder)
        );
    }
}

pub fn capture() -> Result<Game, String> {
    count_the_dying();
    present().iter().for_each(|(key, keeper)| name_spawned(key, keeper));
    let mut faults = Vec::new();
    let (mut records, spawned) = ledger::with(|ledger| (ledger.absent.clone(), ledger.spawned));
    let mut gone = Vec::new();
    for (key, keeper) in present() {
        keeper.note_parent();
        match keeper.record(&mut faults) {
            Some(record) => _ = records.insert(key, record),
            None => gone.push(key),
        }
    }
    gone.iter().for_each(|key| ledger::forget(&mut records, key));
    let mut loose = BTreeMap::new();
    if let Some(root) = root().filter(|root| root.is_inside_tree()) {
        let found = parts::gather(
            &root,
            |node| keeper_of(node).is_some() || node.is_queued_for_deletion(),
            &mut faults,
        );
        let place =
            |(path, part): (String, _)| Some((address::from_root(&root.get_node_or_null(&path)?), part));
        loose.extend(found.into_iter().filter_map(place));
    }
    ledger::with(|ledger| {
        let unclaimed = ledger.loose.iter().filter(|(_, (_, taker))| taker.is_none());
        loose.extend(unclaimed.map(|(path, (part, _))| (path.clone(), part.clone())));
    });
    let (clock, flags) = (LoamClock::singleton().bind().core().save(), FLAGS.with_borrow(Clone::clone));
    if faults.is_empty() {
        Ok(Game { clock, flags, records, loose, spawned })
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
            record.spawn.as_ref().filter(|it| !ledger::with(|all| all.scenes.contains_key(&it.scene)))
        {
            return Err(format!(
                "it holds the scene '{}', which the game has not passed to LoamSave.register_scene()",
                spawn.scene
            ));
        }
    }
    if !game.parts().all(parts::is_readable) {
        return Err("it is corrupt: a behaviour tree's state is not plain data".into());
    }
    LoamClock::singleton()
        .bind()
        .core()
        .restored(game.clock)
        .map_err(|error| format!("it is corrupt: {error}"))
}

/// With no save, everything goes back to how it began. Gives those who are to be told.
pub fn restore(game: Option<Game>) -> Vec<Rc<Keeper>> {
    let (flags, records, loose, spawned) =
        game.map(|it| (it.flags, it.records, it.loose, it.spawned)).unwrap_or_default();
    count_the_dying();
    FLAGS.set(flags);
    ledger::with(|ledger| {
        ledger.graves.clear();
        ledger.chores.clear();
        ledger.loose = loose.into_iter().map(|(path, part)| (path, (part, None))).collect();
        (ledger.absent, ledger.spawned, ledger.era) = (records, spawned, ledger.era + 1);
    });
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
    waiting::serve_loose();
    ledger::with(|ledger| ledger.loose.retain(|path, (_, taker)| taker.is_some() || !path.contains(UNNAMED)));
    waiting::do_chores(false).into_iter().chain(staying.into_iter().map(|(keeper, _)| keeper)).collect()
}
