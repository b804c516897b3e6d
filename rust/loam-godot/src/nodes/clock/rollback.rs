//! What a load does to alarms. A file cannot hold their handlers, so each save of this run keeps its alarms in memory.

use std::collections::VecDeque;

use godot::classes::Engine;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use loam_core::clock::Alarm;
use rustc_hash::FxHashSet;

use super::LoamClock;
use super::alarm::LoamAlarm;
use crate::support::{hooks, runtime};

/// The latest saves whose alarms are kept.
const MAX_SNAPSHOTS: usize = 8;

/// By checksum, oldest first.
#[derive(Default)]
struct Snapshots(VecDeque<(u32, Snapshot)>);

/// What alarms come from while handlers hear of a load.
#[derive(Default)]
struct Announced(Option<Origin>);

type Snapshot = Vec<(Gd<LoamAlarm>, Alarm)>;

/// Whether the code that made an alarm will run again after a load.
#[derive(Clone)]
pub(super) enum Origin {
    /// It will not, as a `_ready` does not.
    SetUp,
    /// It will if play takes the same course. This is the frame.
    Play(u64),
    /// It will at once, since it handles this object's news of a load.
    Restored(String),
}

impl Origin {
    pub fn now() -> Self {
        let in_play = || if (hooks::get().is_setting_up)() { Self::SetUp } else { Self::Play(frame()) };
        runtime::read(|Announced(origin)| origin.clone()).unwrap_or_else(in_play)
    }
}

fn frame() -> u64 {
    Engine::singleton().get_process_frames()
}

fn active() -> Snapshot {
    let all = LoamClock::singleton().bind().alarm_queue.made_after(0);
    all.iter().filter_map(|alarm| Some((alarm.clone(), alarm.bind().schedule?))).collect()
}

pub fn note_save(checksum: u32) {
    let snapshot = active();
    snapshot.iter().for_each(|(alarm, _)| alarm.clone().bind_mut().snapshots += 1);
    let dropped = runtime::with(|Snapshots(all)| {
        let same = all.iter().position(|it| it.0 == checksum);
        all.push_back((checksum, snapshot));
        all.remove(same.or((all.len() > MAX_SNAPSHOTS).then_some(0))?)
    });
    release(dropped);
}

pub(super) fn forget_saves() {
    release(runtime::take::<Snapshots>().0);
}

fn release(snapshots: impl IntoIterator<Item = (u32, Snapshot)>) {
    for (mut alarm, _) in snapshots.into_iter().flat_map(|it| it.1) {
        alarm.bind_mut().snapshots -= 1;
        LoamAlarm::tidy(alarm);
    }
}

/// Once the clock has the save's time.
pub fn note_load(checksum: u32) {
    let snapshot =
        runtime::read(|Snapshots(all)| all.iter().find(|it| it.0 == checksum).map(|it| it.1.clone()));
    let now = runtime::clock().now();
    for (alarm, schedule) in active() {
        let (origin, first) = (alarm.bind().origin.clone(), alarm.bind().first);
        let stays = match origin {
            Origin::SetUp | Origin::Restored(_) => true,
            // With a save of another run, nothing says that a repeating one came after it.
            Origin::Play(made) => made == frame() || (snapshot.is_none() && schedule.interval() > 0),
        };
        LoamAlarm::set_schedule(alarm, stays.then(|| schedule.rewound(now, first)));
    }
    let saved = snapshot.into_iter().flatten().filter(|(alarm, _)| !alarm.bind().is_replaced);
    saved.for_each(|(alarm, schedule)| LoamAlarm::set_schedule(alarm, Some(schedule)));
}

/// Whether handlers are hearing of a load. What they cancel then, they replace.
pub(super) fn is_announcing() -> bool {
    runtime::read(|Announced(origin)| origin.is_some())
}

fn connections(object: &Gd<Object>, signal: &str) -> impl Iterator<Item = VarDictionary> {
    object.get_signal_connection_list(signal).iter_shared().collect::<Vec<_>>().into_iter()
}

fn listeners(alarm: &Gd<LoamAlarm>) -> FxHashSet<Option<InstanceId>> {
    connections(&alarm.clone().upcast(), "rang")
        .map(|it| it.at("callable").to::<Callable>().object_id())
        .collect()
}

/// Tells of a load by a signal of the object that goes by `key`. The alarms that its handlers make take the place of those
/// that they made last time, and of any that rings for the same object at the same times.
pub fn announce_load(object: Gd<Object>, signal: &str, key: String, emit: impl FnOnce()) {
    let flags: Vec<_> = connections(&object, signal).map(|it| it.at("flags").to::<i64>() as u64).collect();
    if flags.is_empty() {
        return emit();
    }
    let is_awaited = flags.iter().all(|flags| flags & ConnectFlags::ONE_SHOT.ord() != 0);
    let clock = LoamClock::singleton();
    let (last, made) = (clock.bind().alarm_queue.made_for(&key), clock.bind().alarm_queue.made);
    let outer =
        runtime::replace(Announced(Some(if is_awaited { Origin::SetUp } else { Origin::Restored(key) })));
    last.into_iter().for_each(LoamAlarm::cancel);
    emit();
    let new = clock.bind().alarm_queue.made_after(made);
    for alarm in new {
        let twins = alarm.bind().schedule.map(|schedule| clock.bind().alarm_queue.coinciding(schedule));
        let is_its_last = |twin: &Gd<LoamAlarm>| {
            twin.bind().serial <= made && !listeners(twin).is_disjoint(&listeners(&alarm))
        };
        twins.into_iter().flatten().filter(is_its_last).for_each(LoamAlarm::cancel);
    }
    runtime::replace(outer);
}
