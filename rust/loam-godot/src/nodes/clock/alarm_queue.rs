//! The alarms that have yet to ring.

use std::collections::{BTreeMap, BTreeSet};

use godot::prelude::*;
use loam_core::clock::{Alarm, Micros};

use super::alarm::LoamAlarm;
use super::rollback::Origin;

/// Two alarms coincide if they are due this near each other, since a time that a script keeps in seconds is rounded.
const TOLERANCE: Micros = 1000;

#[derive(Default)]
pub(super) struct AlarmQueue {
    /// By serial number.
    alarms: BTreeMap<u64, Gd<LoamAlarm>>,
    by_time: BTreeSet<(Micros, u64)>,
    by_key: BTreeSet<(String, u64)>,
    /// The last serial number.
    pub made: u64,
}

impl AlarmQueue {
    pub fn add(&mut self, schedule: Alarm) -> Gd<LoamAlarm> {
        self.made += 1;
        let mut alarm = LoamAlarm::new(schedule.due(), self.made);
        self.set(&mut alarm, Some(schedule));
        alarm
    }

    /// With `None` it is done.
    pub fn set(&mut self, alarm: &mut Gd<LoamAlarm>, schedule: Option<Alarm>) {
        let (handle, mut alarm) = (alarm.clone(), alarm.bind_mut());
        let serial = alarm.serial;
        let key = if let Origin::Restored(key) = &alarm.origin { Some((key.clone(), serial)) } else { None };
        if let Some(old) = std::mem::replace(&mut alarm.schedule, schedule) {
            self.by_time.remove(&(old.due(), serial));
        }
        if let Some(new) = schedule {
            self.alarms.insert(serial, handle);
            self.by_time.insert((new.due(), serial));
            self.by_key.extend(key);
        } else {
            self.alarms.remove(&serial);
            key.map(|key| self.by_key.remove(&key));
        }
    }

    /// Those whose serial numbers are greater than this.
    pub fn made_after(&self, serial: u64) -> Vec<Gd<LoamAlarm>> {
        self.alarms.range(serial + 1..).map(|(_, alarm)| alarm.clone()).collect()
    }

    pub fn made_for(&self, key: &str) -> Vec<Gd<LoamAlarm>> {
        self.by_key
            .range((key.to_owned(), 0)..=(key.to_owned(), u64::MAX))
            .map(|it| self.alarms[&it.1].clone())
            .collect()
    }

    /// In the order in which they ring.
    pub fn due_between(&self, from: Micros, to: Micros) -> Vec<Gd<LoamAlarm>> {
        self.by_time.range((from, 0)..=(to, u64::MAX)).map(|it| self.alarms[&it.1].clone()).collect()
    }

    /// Those that ring at the same times.
    pub fn coinciding(&self, schedule: Alarm) -> Vec<Gd<LoamAlarm>> {
        let mut near = self.due_between(schedule.due() - TOLERANCE, schedule.due() + TOLERANCE);
        near.retain(|alarm| alarm.bind().schedule.is_some_and(|it| it.interval() == schedule.interval()));
        near
    }
}
