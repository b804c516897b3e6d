//! The life of one persistent node: it settles when its holder, which is its parent, is ready, and leaves a record when that
//! leaves the tree. Its state is outside the node, since any script that it runs may free that.

mod carrying;
mod identity;
mod leaving;
mod renames;
mod state;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use godot::prelude::*;
use loam_core::base::Vector;
use loam_core::save::{Address, Origin, Record};
use loam_core::sim::Part;

use self::identity::Kind;
pub use self::leaving::{InheritedState, discard};
use self::renames::Unclaimed;
use super::destroyed::Site;
use super::persistent::LoamPersistent;
use super::sentinel::{LoamSentinel, SentinelEvent};
use super::store::{self, tracker_of};
use super::waiting::{self, DeferredRestore};
use super::{address, history, scenes};
use crate::support::{Operation, Subscription, runtime};

#[derive(Default)]
pub struct PersistenceTracker {
    /// The persistent node and its holder.
    ids: Cell<Option<[InstanceId; 2]>>,
    /// Fixed when it is first asked for, as are the next two.
    key: RefCell<Option<String>>,
    /// The scene that its holder was spawned from, and its number.
    spawn: RefCell<Option<(String, u64)>>,
    kind: Cell<Kind>,
    /// Where else its holder can be had from.
    origin: RefCell<Option<Origin>>,
    /// Where its holder began, in its first parent.
    start_transform: Cell<Option<[Vector; 4]>>,
    /// Whether its holder's first frame is over, and the parts of its record that wait for that.
    is_settled: Cell<bool>,
    postponed: RefCell<BTreeMap<String, Part>>,
    /// Whether its level has a persistent node that its maker put there.
    is_in_kept_level: Cell<bool>,
    /// Whether a load has made its holder.
    is_expected: Cell<bool>,
    /// Whether some save holds it, so that a load may want it back.
    is_saved: Cell<bool>,
    /// Whether something has been spawned in it.
    is_a_parent: Cell<bool>,
    /// Whether it came to nothing that was kept.
    is_blank: Cell<bool>,
    /// What its record held that nothing has taken.
    unclaimed: RefCell<Unclaimed>,
    /// Its record, until its holder has been given the parent that that names.
    unmoved: RefCell<Option<Record>>,
    /// Its state before anything was restored, for a save that has none.
    initial: RefCell<Option<Record>>,
    /// The record store's when it last had its state.
    epoch: Cell<Option<u64>>,
    is_present: Cell<bool>,
    /// It is on its way out, and has nothing more to say.
    is_retired: Cell<bool>,
    site: RefCell<Option<Site>>,
    /// That of a holder which was spawned, or has moved.
    parent: RefCell<Option<Address>>,
    /// The holder's parent when it last left the tree.
    departure: Cell<Option<InstanceId>>,
    /// Its node's `remember_destruction`, and whether it has an id, for when that node is being freed.
    settings: Cell<[bool; 2]>,
    /// Whether its holder was taken from a parent that stayed.
    was_taken_out: Cell<bool>,
    sentinel: Cell<Option<InstanceId>>,
    hooks: RefCell<Vec<Subscription>>,
}

impl PersistenceTracker {
    pub fn node(&self) -> Option<Gd<LoamPersistent>> {
        Gd::try_from_instance_id(self.ids.get()?[0]).ok()
    }

    pub fn holder(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.ids.get()?[1]).ok()
    }

    fn handler(self: &Rc<Self>, action: fn(&Rc<Self>)) -> Callable {
        let tracker = Rc::downgrade(self);
        Callable::from_fn("loam", move |_| _ = tracker.upgrade().inspect(action))
    }

    fn hook(self: &Rc<Self>, source: &Gd<Node>, signal: &str, action: fn(&Rc<Self>)) {
        self.hooks.borrow_mut().push(Subscription::to(source, signal, self.handler(action)));
    }

    pub fn attach(self: &Rc<Self>, node: Gd<LoamPersistent>) {
        let Some(holder) = node.get_parent().filter(|_| self.ids.get().is_none()) else { return };
        self.ids.set(Some([node.instance_id(), holder.instance_id()]));
        if tracker_of(&holder).is_none() {
            store::with(|store| store.trackers.insert(holder.instance_id(), Rc::downgrade(self)));
        }
        self.site.replace(Site::of(&holder));
        self.origin.replace(Self::find_origin(&holder));
        self.hook(&holder, "tree_exited", Self::note_removal);
        self.hook(&holder, "ready", |tracker| {
            tracker.post_sentinel();
            tracker.settle();
        });
    }

    /// Its holder is being freed, or no longer has it.
    pub fn detach(self: &Rc<Self>) {
        let Some([_, holder]) = self.ids.get() else { return };
        self.note_death(false);
        let is_own = |known: &std::rc::Weak<Self>| known.as_ptr() == Rc::as_ptr(self);
        store::with(|store| {
            store.trackers.get(&holder).is_some_and(is_own).then(|| store.trackers.remove(&holder))
        });
        self.hooks.take();
        if let Some(mut sentinel) =
            self.sentinel.take().and_then(|id| Gd::<Node>::try_from_instance_id(id).ok())
            && sentinel.is_inside_tree()
        {
            sentinel.queue_free();
        }
        self.ids.take();
        self.key.take();
        self.initial.take();
        self.epoch.take();
    }

    pub fn enter(self: &Rc<Self>) {
        if self.holder().is_some_and(|holder| holder.is_node_ready()) {
            // The holder may be busy with its other children.
            self.handler(Self::post_sentinel).call_deferred(&[]);
            self.settle();
        }
    }

    fn post_sentinel(self: &Rc<Self>) {
        let Some(holder) = self.holder().filter(|_| self.sentinel.get().is_none()) else { return };
        let tracker = Rc::downgrade(self);
        let listen =
            move |sentinel, event| match tracker.upgrade().filter(|it| it.sentinel.get() == Some(sentinel)) {
                Some(tracker) if event == SentinelEvent::Leaving => tracker.depart(),
                Some(tracker) => tracker.note_death(true),
                None => {}
            };
        self.sentinel.set(Some(LoamSentinel::post(holder, listen)));
    }

    fn is_current(&self) -> bool {
        !self.is_retired.get() && self.epoch.get() == Some(runtime::epoch())
    }

    /// For a new id.
    pub fn rename(self: &Rc<Self>) {
        if self.is_present.get() && !self.is_spawned() {
            self.withdraw();
            self.key.take();
            self.epoch.take();
            self.settle();
        }
    }

    fn withdraw(&self) {
        if self.is_present.take() {
            drop(self.key().map(|key| store::with(|store| store.present.remove(&key))));
        }
    }

    fn settle(self: &Rc<Self>) {
        let is_due = !self.is_present.get()
            && !self.is_retired.get()
            && self.node().is_some_and(|it| it.is_inside_tree());
        if !is_due {
            return;
        }
        let is_back_from_a_pool = self.was_taken_out.take() && self.is_spawned();
        if is_back_from_a_pool && !self.is_current() {
            self.key.take();
            self.epoch.take();
        }
        let Some(key) = self.claim_key() else { return };
        let _operation = Operation::begin_restoring();
        let (is_current, has_been_here) = (self.is_current(), self.epoch.get().is_some());
        let record = self.take_record(&key);
        store::with(|store| {
            store.present.insert(key.clone(), self.clone());
            store.snapshots.remove(&key);
        });
        self.join_epoch();
        self.is_present.set(true);
        self.note_parent();
        if self.initial.borrow().is_none() {
            self.initial.replace(Some(self.capture_start()));
        }
        if is_current {
            return;
        }
        let is_first_visit = record.is_none() && !has_been_here;
        self.is_blank.set(is_first_visit);
        if is_first_visit || self.belongs(record.as_ref()) {
            (!is_first_visit).then(|| self.restore(record.as_ref()));
            waiting::schedule(DeferredRestore::Announce(self.clone()));
        } else {
            store::with(|store| record.map(|record| store.leave(key, record)));
            self.retire();
        }
    }

    /// What a holder that has just entered the tree is to have.
    fn take_record(&self, key: &str) -> Option<Record> {
        let (holder, has_id) = (self.holder()?, !self.node()?.bind().id.is_empty());
        let parent = holder.get_parent().map(|it| it.instance_id());
        self.adopt_old_record();
        let (record, is_remade) = store::with(|store| {
            store.replay_one(key);
            (
                store.take(key),
                store.destroyed_under.remove(key).is_some_and(|old_parent| Some(old_parent) == parent),
            )
        });
        let mut record = record?;
        let is_new_life =
            self.epoch.get().is_none() && !self.is_expected.get() && (is_remade || history::is_late(&holder));
        let is_another = match self.kind.get() {
            Kind::Passing => record.destroyed || record.is_dead(),
            _ => is_remade && !has_id,
        };
        if is_new_life && is_another {
            store::with(|store| store::forget(&mut store.absent, key, true));
            return None;
        } else if is_remade && std::mem::take(&mut record.destroyed) && record.is_dead() {
            // It is the same one, with its bag and its properties, but it has been given a new life.
            record.motion = None;
            record.parts.retain(|_, part| {
                !part.is_dead() && !matches!(part, Part::Brain { .. } | Part::Ragdoll { .. })
            });
        }
        Some(record)
    }

    /// Moves a record of format 1 to the key that it has now.
    pub fn adopt_old_record(&self) -> Option<()> {
        let (key, old) =
            store::with(|store| store.is_of_format_1).then(|| self.key().zip(self.old_key()))??;
        store::with(|store| store.absent.remove(&old).map(|record| _ = store.absent.insert(key, record)))
    }

    /// Whether its holder exists in a game that has this record of it.
    pub fn belongs(&self, record: Option<&Record>) -> bool {
        let Some(own) = self.spawn() else {
            return !(record.is_some_and(|it| it.destroyed) && self.remembers_destruction());
        };
        // By what the names lead to, since a later version of the game may have other names for the same.
        let scene = |name: &String| scenes::named(name).map(|scene| scene.get_path());
        match record {
            // Its level makes it, and this game has yet to come here.
            None => self.kind.get() == Kind::Spawned { by_set_up: true },
            Some(record) => record.spawn.as_ref().filter(|_| !record.destroyed).is_some_and(|saved| {
                let is_under_it =
                    || address::find(&saved.parent) == self.holder().and_then(|holder| holder.get_parent());
                scene(&saved.scene) == scene(&own.scene) && (saved.parent == own.parent || is_under_it())
            }),
        }
    }

    pub fn join_epoch(&self) {
        self.epoch.set(Some(runtime::epoch()));
    }
}
