//! A holder's state to a record and back.

use std::rc::Rc;

use godot::prelude::*;
use loam_core::save::{Address, Record, Spawn};

use super::Keeper;
use crate::report::name_of;
use crate::save::ledger::keeper_of;
use crate::save::waiting::{self, Chore};
use crate::save::{address, motion, parts, properties};

impl Keeper {
    /// While nothing above its holder is being freed.
    pub fn note_parent(&self) {
        let parent = self.holder().and_then(|holder| holder.get_parent());
        self.parent
            .replace(parent.filter(|_| self.is_spawned() || self.has_moved()).map(|it| address::of(&it)));
    }

    /// Whether something that was not spawned is under another parent than its first.
    pub(super) fn has_moved(&self) -> bool {
        let parent = self.holder().and_then(|holder| holder.get_parent());
        self.home().zip(parent).is_some_and(|(home, parent)| home != parent.instance_id())
    }

    /// To its first parent, if there is no address.
    pub fn move_to(&self, address: Option<&Address>) -> Option<()> {
        let mut holder = self.holder().filter(|_| self.is_present.get())?;
        let parent = address.map_or_else(|| self.site.borrow().as_ref()?.parent(), address::find)?;
        let is_possible = parent != holder && !holder.is_ancestor_of(&parent);
        (is_possible && holder.get_parent().as_ref() != Some(&parent)).then(|| holder.reparent(&parent))
    }

    pub(super) fn spawn(&self) -> Option<Spawn> {
        let (scene, number) = self.origin.borrow().clone()?;
        let (holder, id) = (self.holder()?, self.node()?.bind().id.to_string());
        Some(Spawn {
            scene,
            number,
            id,
            name: holder.get_name().to_string(),
            parent: self.parent.borrow().clone()?,
        })
    }

    fn listed(&self) -> Vec<String> {
        self.node()
            .map(|it| it.bind().properties.as_slice().iter().map(GString::to_string).collect())
            .unwrap_or_default()
    }

    fn home(&self) -> Option<InstanceId> {
        self.site.borrow().as_ref().map(|site| site.parent).filter(|_| !self.is_spawned())
    }

    pub(super) fn capture(&self, faults: &mut Vec<String>) -> Record {
        let Some(holder) = self.holder() else { return Record::default() };
        let read = |entry: String| {
            // Its node was there at first, and has been freed since.
            let was_kept = self
                .initial
                .borrow()
                .as_ref()
                .is_some_and(|it| it.properties.iter().any(|kept| kept.0 == entry));
            if was_kept && properties::locate(&holder, &entry).is_err() {
                return None;
            }
            let value = properties::capture(&holder, &entry);
            let value = value.map_err(|fault| {
                faults.push(format!("cannot keep '{entry}' of {}: {fault}", name_of(&holder)))
            });
            Some((entry, value.ok()?))
        };
        Record {
            properties: self.listed().into_iter().filter_map(read).collect(),
            parts: parts::gather(&holder, |node| keeper_of(node).is_some(), faults).into_iter().collect(),
            motion: motion::capture(&holder, self.home(), self.is_spawned()),
            spawn: self.spawn(),
            moved_to: self.parent.borrow().clone().filter(|_| !self.is_spawned()),
            destroyed: false,
        }
    }

    /// What the record lacks goes back to how it began.
    pub fn restore(self: &Rc<Self>, record: Option<&Record>) -> Option<()> {
        let initial = self.initial.borrow().clone()?;
        let record = record.unwrap_or(&initial);
        let holder = || self.holder().filter(|holder| holder.is_inside_tree());
        if let Some(motion) = record.motion.or(initial.motion) {
            motion::restore(&holder()?, self.home(), &motion);
        }
        if !self.is_spawned() && (record.moved_to.is_some() || self.has_moved()) {
            waiting::schedule(Chore::Move(self.clone(), record.moved_to.clone()));
        }
        for entry in self.listed() {
            if let Some((_, value)) =
                record.properties.iter().chain(&initial.properties).find(|it| it.0 == entry)
            {
                properties::restore(&holder()?, &entry, value);
            }
        }
        let unsaved = initial.parts.iter().filter(|(path, _)| !record.parts.contains_key(*path));
        for (path, part) in record.parts.iter().chain(unsaved) {
            let holder = holder()?;
            let Some(node) = holder.get_node_or_null(path) else { continue };
            let is_placed = record.motion.is_some() && node.get_parent() == Some(holder);
            waiting::restore_part(node, part, is_placed);
        }
        Some(())
    }

    pub fn announce(&self) {
        self.node().filter(|_| self.is_present.get()).map(|mut node| node.emit_signal("restored", &[]));
    }
}
