//! How a holder leaves: unloaded with its zone, destroyed by itself, or taken away by a load.

use godot::classes::Engine;
use std::rc::Rc;

use godot::classes::node::ProcessMode;
use godot::prelude::*;
use loam_core::save::{Address, Origin, Record};

use super::PersistenceTracker;
use super::identity::{Kind, join};
use crate::persistence::destroyed::{DestroyedNodeSnapshot, Site};
use crate::persistence::persistent::LoamPersistent;
use crate::persistence::{address, labelling, store, waiting};
use crate::support::labels;

/// What only the first holder could know of itself.
pub struct InheritedState {
    kind: Kind,
    origin: Option<Origin>,
}

impl InheritedState {
    /// Whether a game with this record of it, or none, has it.
    pub fn exists_with(&self, record: Option<&Record>) -> bool {
        record.map_or(self.kind != Kind::Passing, |record| !record.destroyed)
    }
}

fn put_away_all(top: &Gd<Node>) {
    let mut open = vec![top.clone()];
    while let Some(node) = open.pop() {
        open.extend(node.get_children_ex().include_internal(true).done().iter_shared());
        if let Ok(persistent) = node.try_cast::<LoamPersistent>() {
            let tracker = persistent.bind().tracker.clone();
            tracker.put_away();
        }
    }
}

/// Forgets all that is kept of what is under a node, and keeps nothing more of that or of the node.
pub fn discard(top: Gd<Node>) {
    if Engine::singleton().is_editor_hint() {
        return;
    }
    let Address { key, path } = address::from_above(&top, labels::of);
    let path = path.split_once(':').map_or(path.as_str(), |it| it.0).into();
    let inside = store::inside(&join(&Address { key, path }));
    put_away_all(&top);
    store::with(|store| {
        store.absent.extract_if(inside.clone(), |_, _| true).for_each(drop);
        store.stale.extract_if(inside.clone(), |_| true).for_each(drop);
        store.replays.extract_if(inside.clone(), |_, _| true).for_each(drop);
        store.destroyed_under.extract_if(inside.clone(), |_, _| true).for_each(drop);
        store.snapshots.extract_if(inside, |_, _| true).collect::<Vec<_>>()
    });
}

impl PersistenceTracker {
    /// Has its holder freed, with no effect on the record store but that it can be brought back.
    pub fn retire(&self) {
        self.holder()
            .filter(|_| self.remembers_destruction())
            .inspect(|holder| self.snapshot_destroyed_node(holder));
        self.discard();
    }

    pub(super) fn discard(&self) {
        let Some(mut holder) = self.holder() else { return };
        put_away_all(&holder);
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

    /// A holder that has been brought back is what the last one was.
    pub fn inherit(&self, inherited: &InheritedState) {
        self.kind.set(inherited.kind);
        self.origin.replace(inherited.origin.clone());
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

    fn snapshot_destroyed_node(&self, holder: &Gd<Node>) {
        let (site, inherited) = (
            self.site.borrow().clone(),
            InheritedState { kind: self.kind.get(), origin: self.origin.borrow().clone() },
        );
        let is_wanted = inherited.kind != Kind::Passing || self.is_saved.get();
        let snapshot =
            site.filter(|_| is_wanted).and_then(|site| DestroyedNodeSnapshot::of(holder, site, inherited));
        let Some((key, snapshot)) = self.key().zip(snapshot) else { return };
        store::with(|store| {
            if store.snapshots.len().is_power_of_two() {
                store.snapshots.retain(|_, snapshot| snapshot.site.parent.lookup_validity());
            }
            store.snapshots.insert(key, snapshot.into());
        });
    }

    /// What is left of it once it has been freed by itself. `None` if that is nothing.
    fn tombstone(&self, record: Record) -> Option<Record> {
        let is_named = self.settings()[1] || self.origin.borrow().is_some();
        let bare = Record {
            destroyed: true,
            needs_load: true,
            optional: true,
            is_recent: true,
            ..Record::default()
        };
        match self.kind.get() {
            Kind::Spawned { by_set_up: true } => {
                Some(Record { spawn: record.spawn, needs_load: record.needs_load, ..bare })
            }
            Kind::Spawned { .. } => None,
            _ if !self.remembers_destruction() => Some(record),
            Kind::Passing => None,
            Kind::Instanced => Some(bare),
            _ if is_named => Some(Record { destroyed: true, ..record }),
            _ => Some(Record { needs_load: record.needs_load, ..bare }),
        }
    }

    /// The record that it would leave now. `None` for something that is being freed, and leaves none.
    pub fn record(&self, faults: &mut Vec<String>) -> Option<Record> {
        let record = self.unmoved.borrow().clone().unwrap_or_else(|| self.capture(faults));
        if self.holder()?.is_queued_for_deletion() { self.tombstone(record) } else { Some(record) }
    }

    /// For a save that is being made.
    pub fn note_saved(&self) {
        self.is_saved.set(true);
    }

    pub fn is_a_parent(&self) -> bool {
        self.is_a_parent.get()
    }

    pub fn depart(&self) {
        let Some((key, holder)) = self.is_present.get().then(|| self.key().zip(self.holder())).flatten()
        else {
            return;
        };
        let mut faults = Vec::new();
        let record = self.record(&mut faults);
        faults.iter().for_each(|fault| godot_error!("LoamPersistent: {fault}."));
        self.departure.set(holder.get_parent().map(|parent| parent.instance_id()));
        self.withdraw();
        let waits = record.as_ref().is_some_and(|record| record.parent().is_some());
        store::with(|store| record.map(|record| store.leave(key, record)));
        if waits {
            waiting::serve_soon();
        }
    }

    /// Replaces the record that it left with what is left of one that has gone for good.
    fn end(&self, key: &str) {
        let last = store::with(|store| store.absent.remove(key));
        let tombstone = self.tombstone(last.unwrap_or_default());
        store::with(|store| {
            if self.is_spawned() || tombstone.as_ref().is_none_or(|it| it.needs_load) {
                store::forget(&mut store.absent, key, self.is_a_parent.get());
            }
            store.stale.remove(key);
            if let Some(record) = tombstone {
                store.leave(key.into(), record);
            }
        });
    }

    pub(super) fn note_removal(self: &Rc<Self>) {
        if self.holder().is_some_and(|holder| holder.get_parent().is_none()) && self.is_current() {
            self.was_taken_out.set(true);
            self.key().filter(|_| self.is_spawned()).inspect(|key| self.end(key));
        }
    }

    /// Its holder is being freed. `is_whole` says that none of its children has gone yet.
    pub(super) fn note_death(&self, is_whole: bool) {
        let (is_destroyed, is_current) = (self.was_taken_out.take(), self.is_current());
        let Some((parent, key)) = self.departure.get().zip(self.key.borrow().clone()) else { return };
        if !is_current || store::with(|store| store.present.contains_key(&key)) {
            return;
        }
        if is_destroyed && self.remembers_destruction() {
            self.holder().filter(|_| is_whole).inspect(|holder| self.snapshot_destroyed_node(holder));
            self.end(&key);
            store::with(|store| {
                store.destroyed_under.extend(store.absent.contains_key(&key).then_some((key, parent)))
            });
        } else if labelling::has_generated_name(&key) {
            // Nothing will ever have its path again.
            store::with(|store| store::forget(&mut store.absent, &key, self.is_a_parent.get()));
        }
    }
}
