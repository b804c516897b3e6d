//! A holder's state to a record and back.

use godot::prelude::*;
use loam_core::save::{Record, Spawn};

use super::Keeper;
use crate::report::name_of;
use crate::save::ledger::{address_of, keeper_of};
use crate::save::{motion, parts, properties};

impl Keeper {
    pub(super) fn spawn(&self) -> Option<Spawn> {
        let (scene, number) = self.origin.borrow().clone()?;
        let (holder, id) = (self.holder()?, self.node()?.bind().id.to_string());
        Some(Spawn {
            scene,
            number,
            id,
            name: holder.get_name().to_string(),
            parent: address_of(&holder.get_parent()?),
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
            destroyed: false,
        }
    }

    /// What the record lacks goes back to how it began.
    pub fn restore(&self, record: Option<&Record>) -> Option<()> {
        let initial = self.initial.borrow().clone()?;
        let record = record.unwrap_or(&initial);
        let holder = || self.holder().filter(|holder| holder.is_inside_tree());
        if let Some(motion) = record.motion.or(initial.motion) {
            motion::restore(&holder()?, self.home(), &motion);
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
            parts::restore(node, part, is_placed);
        }
        Some(())
    }

    pub fn announce(&self) {
        self.node().map(|mut node| node.emit_signal("restored", &[]));
    }
}
