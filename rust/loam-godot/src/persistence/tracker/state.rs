//! A holder's state to a record and back.

use std::rc::Rc;

use godot::prelude::*;
use loam_core::save::{Record, Spawn};
use loam_core::sim::Part;

use super::PersistenceTracker;
use super::identity::Kind;
use crate::nodes::clock;
use crate::persistence::store::tracker_of;
use crate::persistence::waiting::{self, DeferredRestore};
use crate::persistence::{level_state, parts, properties};
use crate::support::report::name_of;
use crate::support::{labels, motion};

/// Godot's own begin with an underscore.
fn groups_of(node: &Gd<Node>) -> Vec<String> {
    let mut groups: Vec<_> =
        node.get_groups().iter_shared().map(|it| it.to_string()).filter(|it| !it.starts_with('_')).collect();
    groups.sort();
    groups
}

impl PersistenceTracker {
    pub(super) fn spawn(&self) -> Option<Spawn> {
        let (scene, number) = self.spawn.borrow().clone()?;
        let (holder, id) = (self.holder()?, self.node()?.bind().id.to_string());
        Some(Spawn {
            scene,
            number,
            id,
            name: holder.get_name().to_string(),
            parent: self.parent.borrow().clone()?,
        })
    }

    pub(super) fn listed(&self) -> Vec<String> {
        self.node()
            .map(|it| it.bind().properties.as_slice().iter().map(GString::to_string).collect())
            .unwrap_or_default()
    }

    /// How its holder begins, in its first parent. What a level farther up sets is brought up to date by [`Self::end_first_frame`].
    pub(super) fn capture_start(&self) -> Record {
        let (holder, start) = (self.holder(), self.capture(&mut Vec::new()));
        self.start_transform
            .set(holder.as_ref().and_then(|it| motion::capture(it, None, true)).map(|it| it.transform));
        Record {
            motion: holder.as_ref().and_then(|it| motion::capture(it, None, self.is_spawned())),
            groups: holder.as_ref().map(groups_of),
            moved_to: None,
            carried: None,
            ..start
        }
    }

    pub(super) fn capture(&self, faults: &mut Vec<String>) -> Record {
        let Some(holder) = self.holder() else { return Record::default() };
        let initial = self.initial.borrow();
        let read = |entry: String| {
            // Its node was there at first, and has been freed since.
            let was_kept =
                initial.as_ref().is_some_and(|it| it.properties.iter().any(|kept| kept.0 == entry));
            if was_kept && properties::locate(&holder, &entry).is_err() {
                return None;
            }
            let value = properties::capture(&holder, &entry);
            let value = value.map_err(|fault| {
                faults.push(format!("cannot save '{entry}' of {}: {fault}", name_of(&holder)))
            });
            Some((entry, value.ok()?))
        };
        let mut record = Record {
            properties: self.listed().into_iter().filter_map(read).collect(),
            motion: motion::capture(&holder, self.home(), self.is_spawned()),
            spawn: self.spawn(),
            moved_to: self.parent.borrow().clone().filter(|_| !self.is_spawned()),
            carried: self.carried(),
            groups: Some(groups_of(&holder))
                .filter(|it| initial.as_ref().is_some_and(|start| start.groups.as_ref() != Some(it))),
            needs_load: self.needs_load(),
            optional: self.kind.get() != Kind::Placed || !self.remembers_destruction(),
            is_recent: true,
            ..Record::default()
        };
        let gone = initial.iter().flat_map(|it| it.parts.keys());
        record.parts = gone.map(|path| (path.clone(), Part::Gone)).collect();
        for (node, part) in parts::gather(&holder, |node| tracker_of(node).is_some(), faults) {
            let Some(path) = labels::path_between(&holder, &node) else { continue };
            if initial.is_some() && !record.parts.contains_key(&path) && level_state::is_in_late_actor(&node)
            {
                record.passing.insert(path.clone());
            }
            record.parts.insert(path, part);
        }
        record.parts.extend(self.postponed.borrow().clone());
        self.unclaimed.borrow().add_to(&mut record);
        record
    }

    /// What the record lacks goes back to how it began.
    pub fn restore(self: &Rc<Self>, record: Option<&Record>) -> Option<()> {
        let initial = self.initial.borrow().clone()?;
        self.is_saved.set(self.is_saved.get() || record.is_some());
        self.is_blank.set(record.is_none());
        let record = &self.match_renamed(record.unwrap_or(&initial), &initial)?;
        let holder = || self.holder().filter(|holder| holder.is_inside_tree());
        if let Some(motion) = record.motion.or(initial.motion) {
            motion::restore(&holder()?, self.home(), &motion);
        }
        self.unmoved.replace(self.must_move(record).then(|| record.clone()));
        if self.must_move(record) {
            waiting::schedule(DeferredRestore::Move(self.clone()));
        }
        self.restore_groups(holder()?, record.groups.as_ref(), initial.groups.as_ref());
        for entry in self.listed() {
            if let Some((_, value)) =
                record.properties.iter().chain(&initial.properties).find(|it| it.0 == entry)
            {
                properties::restore(&holder()?, &entry, value);
            }
        }
        self.postponed.take();
        let is_unsaved = |path: &String| record.parts.get(path).is_none_or(|part| *part == Part::Gone);
        for (path, part) in
            record.parts.iter().chain(initial.parts.iter().filter(|(path, _)| is_unsaved(path)))
        {
            if parts::is_set_from_above(part) && !self.is_settled.get() {
                self.postponed.borrow_mut().extend(
                    (!self.is_blank.get() && !is_unsaved(path)).then(|| (path.clone(), part.clone())),
                );
                continue;
            }
            let holder = holder()?;
            let Some(node) = labels::follow(&holder, path) else { continue };
            let is_placed = record.motion.is_some() && node.get_parent() == Some(holder);
            waiting::restore_part(node, part, is_placed);
        }
        Some(())
    }

    /// A save that says nothing of groups may be of format 1, which leaves them alone.
    fn restore_groups(&self, mut holder: Gd<Node>, saved: Option<&Vec<String>>, first: Option<&Vec<String>>) {
        let is_silent = crate::persistence::store::with(|store| store.is_of_format_1);
        let Some(wanted) = saved.or(first.filter(|_| !is_silent && self.is_settled.get())) else { return };
        groups_of(&holder)
            .iter()
            .filter(|it| !wanted.contains(it))
            .for_each(|it| holder.remove_from_group(it));
        wanted
            .iter()
            .filter(|it| !it.is_empty() && !it.starts_with('_'))
            .for_each(|it| holder.add_to_group(it));
    }

    /// Once the `_ready` of each node above it has run: notes what those have set as a part of how it began, and then puts
    /// back what had to wait for that.
    fn end_first_frame(&self) -> Option<()> {
        let holder = self.holder().filter(|_| self.is_present.get() && !self.is_settled.replace(true))?;
        let (postponed, now) = (
            self.postponed.take(),
            parts::gather(&holder, |node| tracker_of(node).is_some(), &mut Vec::new()),
        );
        if let Some(start) = self.initial.borrow_mut().as_mut() {
            let now = now.into_iter().filter(|(_, part)| parts::is_set_from_above(part));
            start
                .parts
                .extend(now.filter_map(|(node, part)| Some((labels::path_between(&holder, &node)?, part))));
            start.groups = self.is_blank.get().then(|| groups_of(&holder)).or(start.groups.take());
        }
        for (path, part) in postponed {
            labels::follow(&holder, &path).and_then(|node| parts::restore(node, &part, false));
        }
        Some(())
    }

    /// Emits `restored` for each.
    pub fn announce(all: &[Rc<Self>]) {
        all.iter().for_each(|tracker| _ = tracker.end_first_frame());
        for tracker in all {
            let Some((node, key)) = tracker.node().zip(tracker.key()).filter(|_| tracker.is_present.get())
            else {
                continue;
            };
            let mut node = node.upcast::<Object>();
            clock::announce_load(node.clone(), "restored", key, || _ = node.emit_signal("restored", &[]));
        }
    }
}
