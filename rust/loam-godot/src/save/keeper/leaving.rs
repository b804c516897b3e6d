//! How a holder leaves: unloaded with its zone, destroyed by itself, or taken away by a load.

use std::rc::Rc;

use godot::classes::node::ProcessMode;
use godot::prelude::*;
use loam_core::save::Record;

use super::Keeper;
use crate::save::persistent::LoamPersistent;
use crate::save::remains::{Remains, Site};
use crate::save::{ledger, waiting};

impl Keeper {
    /// Has its holder freed, with no effect on the ledger but that it can be brought back.
    pub fn retire(&self) {
        self.holder().filter(|_| self.is_mortal()).inspect(|holder| self.keep_remains(holder));
        self.discard();
    }

    pub(super) fn discard(&self) {
        let Some(mut holder) = self.holder() else { return };
        let mut open = vec![holder.clone()];
        while let Some(node) = open.pop() {
            open.extend(node.get_children().iter_shared());
            if let Ok(persistent) = node.try_cast::<LoamPersistent>() {
                let keeper = persistent.bind().keeper.clone();
                keeper.put_away();
            }
        }
        if holder.has_method("hide") {
            holder.call("hide", &[]);
        }
        holder.call_deferred("set_process_mode", vslice![ProcessMode::DISABLED]);
        holder.queue_free();
    }

    /// For a holder that has been brought back, which began where the last one did.
    pub fn succeed(&self, site: &Site) {
        let members = self.site.take().map(|own| own.members).unwrap_or_default();
        self.site.replace(Some(Site { members, ..site.clone() }));
    }

    /// A holder that was taken out of the tree and told to `queue_free()` counts as destroyed from then.
    pub fn note_early_death(&self) {
        if self.was_taken_out.get() && self.holder().is_some_and(|holder| holder.is_queued_for_deletion()) {
            self.note_death(true);
        }
    }

    /// Leaves no record.
    pub fn put_away(&self) {
        self.withdraw();
        self.is_retired.set(true);
    }

    fn keep_remains(&self, holder: &Gd<Node>) {
        let site = self.site.borrow().clone();
        let remains = site.and_then(|site| Remains::of(holder, site)).map(Rc::new);
        let entry = self.key().zip(remains);
        ledger::with(|ledger| {
            ledger.remains.retain(|_, remains| remains.site.parent.lookup_validity());
            ledger.remains.extend(entry);
        });
    }

    /// The record that it would leave now. `None` for something spawned that is being freed.
    pub fn record(&self, faults: &mut Vec<String>) -> Option<Record> {
        let is_dying = self.holder()?.is_queued_for_deletion();
        (!(is_dying && self.is_spawned()))
            .then(|| Record { destroyed: is_dying && self.is_mortal(), ..self.capture(faults) })
    }

    pub fn depart(&self) {
        let Some((key, holder)) = self.is_present.get().then(|| self.key().zip(self.holder())).flatten()
        else {
            return;
        };
        let mut faults = Vec::new();
        let record = self.record(&mut faults);
        faults.iter().for_each(|fault| godot_error!("LoamPersistent: {fault}."));
        self.departure.set(holder.get_parent().map(|parent| (parent.instance_id(), self.is_mortal())));
        self.withdraw();
        let waits = record.as_ref().is_some_and(|record| record.spawn.is_some());
        ledger::with(|ledger| ledger.absent.extend(record.map(|record| (key, record))));
        if waits {
            waiting::serve_soon();
        }
    }

    pub(super) fn note_removal(self: &Rc<Self>) {
        if self.holder().is_some_and(|holder| holder.get_parent().is_none()) && self.is_current() {
            self.was_taken_out.set(true);
            if let Some(key) = self.key().filter(|_| self.is_spawned()) {
                ledger::with(|ledger| ledger::forget(&mut ledger.absent, &key));
            }
        }
    }

    /// Its holder is being freed. `is_whole` says that none of its children has gone yet.
    pub(super) fn note_death(&self, is_whole: bool) {
        let is_destroyed = self.was_taken_out.take() && self.is_current();
        let (Some((parent, true)), Some(key), true) =
            (self.departure.get(), self.key.borrow().clone(), is_destroyed)
        else {
            return;
        };
        if ledger::with(|ledger| ledger.present.contains_key(&key)) {
            return;
        }
        self.holder().filter(|_| is_whole).inspect(|holder| self.keep_remains(holder));
        ledger::with(|ledger| {
            ledger.absent.entry(key.clone()).or_default().destroyed = true;
            ledger.graves.insert(key, parent);
        });
    }
}
