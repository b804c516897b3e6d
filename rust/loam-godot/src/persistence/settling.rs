//! The time just after a load, in which the level that was there is often replaced, behind a fade or a loading screen. What
//! replaces it must have the loaded state, and not what play has made of that since.

use std::collections::BTreeMap;

use godot::prelude::*;
use loam_core::save::Record;
use rustc_hash::FxHashMap;

use super::store::{self, is_being_freed};
use super::{address, history, level_state};
use crate::support::convert::lineage;
use crate::support::runtime;

/// For this many seconds of play, a new copy of a level gets the state that needs a load.
const SETTLING_SECONDS: f64 = 30.0;

/// If the old level goes within this many, its persistent nodes lose what they have done meanwhile.
const FADE_SECONDS: f64 = 10.0;

struct Settling {
    seconds: f64,
    /// The files of the levels that were there at the load.
    levels: FxHashMap<InstanceId, GString>,
    /// All that was loaded, until a fade is over.
    records: Option<BTreeMap<String, Record>>,
}

impl Settling {
    fn gone_levels(&self) -> impl Iterator<Item = &GString> {
        let stays = |id| {
            Gd::<Node>::try_from_instance_id(id).is_ok_and(|it| it.is_inside_tree() && !is_being_freed(&it))
        };
        self.levels.iter().filter(move |(id, _)| !stays(**id)).map(|(_, file)| file)
    }
}

/// Once the record store has the loaded records, and before any node has taken one.
pub fn begin(is_loaded: bool) {
    let (trackers, records): (Vec<_>, _) =
        store::with(|store| (store.present.values().cloned().collect(), store.absent.clone()));
    let scene = crate::support::scene::scene_tree().and_then(|tree| tree.get_current_scene());
    let above = trackers.iter().flat_map(|tracker| lineage(tracker.holder())).chain(scene);
    let levels =
        above.filter(history::is_level).map(|it| (it.instance_id(), it.get_scene_file_path())).collect();
    records
        .iter()
        .filter(|(_, record)| record.needs_load)
        .for_each(|(key, record)| _ = plan_replay(key, record));
    runtime::replace(is_loaded.then_some(Settling { seconds: 0.0, levels, records: Some(records) }));
}

/// For a record that needs a load, if its level is here to take it now.
fn plan_replay(key: &str, record: &Record) -> Option<()> {
    let (tracker, snapshot) =
        store::with(|store| (store.present.get(key).cloned(), store.snapshots.get(key).cloned()));
    let parent = tracker
        .and_then(|tracker| tracker.holder()?.get_parent())
        .or_else(|| snapshot?.site.parent())
        .or_else(|| address::find(&record.spawn.as_ref()?.parent))
        .filter(|parent| !is_being_freed(parent))?;
    store::with(|store| {
        store.stale.extend(record.destroyed.then(|| key.to_owned()));
        store.replays.insert(key.to_owned(), (record.clone(), parent.instance_id()));
    });
    Some(())
}

/// For a level that has just entered the tree, before anything in it has taken a record.
pub fn notice_level(file: GString) {
    let is_saved_one = store::with(|store| file == store.saved_scene.as_str());
    let records = runtime::with(|settling: &mut Option<Settling>| {
        let settling = settling.as_mut().filter(|it| it.gone_levels().next().is_some())?;
        let is_return = is_saved_one || settling.gone_levels().any(|gone| *gone == file);
        settling.records.take().filter(|_| is_return)
    });
    let Some(records) = records else { return };
    let trackers: Vec<_> = store::with(|store| store.present.values().cloned().collect());
    trackers
        .iter()
        .filter(|tracker| tracker.holder().is_some_and(|it| is_being_freed(&it)))
        .for_each(|tracker| tracker.put_away());
    store::with(|store| {
        store.absent = records.into_iter().filter(|(key, _)| !store.present.contains_key(key)).collect();
        (store.stale, store.destroyed_under) = Default::default();
        (store.is_waiting, store.may_revive) = (true, true);
    });
}

/// On each tick of play.
pub fn tick(delta: f64) {
    let is_settled = runtime::with(|settling: &mut Option<Settling>| {
        let Some(own) = settling else { return false };
        own.seconds += delta;
        if own.seconds > FADE_SECONDS && own.gone_levels().next().is_none() {
            own.records = None;
        }
        // A loading screen may take any time.
        let is_waiting = own.records.is_some();
        settling.take_if(|it| it.seconds > SETTLING_SECONDS && !is_waiting).is_some()
    });
    if is_settled {
        store::with(|store| {
            let keys: Vec<_> = store.replays.keys().cloned().collect();
            keys.iter().for_each(|key| store.replay_one(key));
            store.replays.clear();
        });
    }
    level_state::tick(is_settled);
}
