//! A holder that has been given another parent, and may have left its zone.

use godot::prelude::*;
use loam_core::dynamics::Motion;
use loam_core::save::{Carried, Record};

use super::PersistenceTracker;
use crate::persistence::address;
use crate::persistence::store::{self, is_being_freed, tracker_of};
use crate::support::motion;

impl PersistenceTracker {
    /// While nothing above its holder is being freed.
    pub fn note_parent(&self) {
        let parent = self
            .holder()
            .and_then(|holder| holder.get_parent())
            .filter(|_| self.is_spawned() || self.has_moved());
        for tracker in crate::support::convert::lineage(parent.clone()).filter_map(|it| tracker_of(&it)) {
            tracker.is_a_parent.set(true);
        }
        parent.as_ref().inspect(|parent| crate::persistence::labelling::give(parent));
        self.parent.replace(parent.map(|it| address::of(&it)));
    }

    pub(super) fn home(&self) -> Option<InstanceId> {
        self.site.borrow().as_ref().map(|site| site.parent).filter(|_| !self.is_spawned())
    }

    /// Whether the parent that it began under is there, and is staying.
    pub(super) fn has_a_home(&self) -> bool {
        self.site.borrow().as_ref().and_then(|site| site.parent()).is_some_and(|it| !is_being_freed(&it))
    }

    /// Whether something that was not spawned is under another parent than its first.
    pub(super) fn has_moved(&self) -> bool {
        let parent = self.holder().and_then(|holder| holder.get_parent());
        self.home().zip(parent).is_some_and(|(home, parent)| home != parent.instance_id())
    }

    pub(super) fn carried(&self) -> Option<Carried> {
        let holder = self.holder().filter(|_| self.has_moved())?;
        let transform = motion::capture(&holder, None, true).unwrap_or_default().transform;
        Some(Carried { transform, origin: self.origin.borrow().clone() })
    }

    /// Gives its holder the parent that its record names. If that is not there, the holder goes, to be made again when it is.
    pub fn finish_move(&self) -> Option<()> {
        let (record, mut holder) =
            self.unmoved.take().zip(self.holder().filter(|_| self.is_present.get()))?;
        let home = || self.site.borrow().as_ref()?.parent().filter(|_| self.has_a_home());
        let Some(parent) = record.moved_to.as_ref().map_or_else(home, address::find) else {
            let can_return = record.moved_to.is_none() || record.parent().is_some();
            let key = self.key().filter(|_| can_return)?;
            self.retire();
            store::with(|store| store.leave(key, record));
            return Some(());
        };
        (parent != holder && !holder.is_ancestor_of(&parent)).then_some(())?;
        if holder.get_parent().as_ref() != Some(&parent) {
            holder.reparent(&parent);
        }
        let place = record.carried.map(|it| it.transform).or(self
            .start_transform
            .get()
            .filter(|_| record.moved_to.is_none() && record.motion.is_none()))?;
        motion::restore(
            &self.holder()?,
            None,
            &Motion { transform: place, ..record.motion.unwrap_or_default() },
        );
        Some(())
    }

    /// Whether a record puts it under another parent than it has now, or than its first.
    pub(super) fn must_move(&self, record: &Record) -> bool {
        !self.is_spawned() && (record.moved_to.is_some() || self.has_moved())
    }
}
