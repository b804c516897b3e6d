//! Gives turns to nodes that keep their state outside their Godot object. A turn costs no look-up, and a script that runs
//! during it may free the node, or any other.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicU64, Ordering};

use godot::init::is_main_thread;

use super::ptrcall::prefetch;
use super::runtime;

/// One node's state.
pub struct Scheduled<T> {
    /// 0 while the node is outside the scene tree.
    ticket: AtomicU64,
    state: T,
}

impl<T> Deref for Scheduled<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.state
    }
}

impl<T> Scheduled<T> {
    /// Whether its node is in the scene tree, and so alive.
    pub fn is_scheduled(&self) -> bool {
        self.ticket() != 0
    }

    pub fn leave(&self) {
        self.ticket.store(0, Ordering::Release);
    }

    fn ticket(&self) -> u64 {
        self.ticket.load(Ordering::Acquire)
    }
}

/// A node's own handle to its scheduled state. The object's lock does not cover the main thread's turns, so while the node is in the
/// scene tree this refuses any other thread.
pub struct ScheduledHandle<T>(Rc<Scheduled<T>>);

impl<T> ScheduledHandle<T> {
    pub fn new(state: T) -> Self {
        Self(Rc::new(Scheduled { ticket: AtomicU64::new(0), state }))
    }
}

impl<T> Deref for ScheduledHandle<T> {
    type Target = Rc<Scheduled<T>>;

    fn deref(&self) -> &Self::Target {
        assert!(
            !self.0.is_scheduled() || is_main_thread(),
            "a Loam node in the scene tree belongs to the main thread; use call_deferred()"
        );
        &self.0
    }
}

pub struct TickScheduler<T> {
    /// Each with the ticket that it joined by.
    entries: RefCell<Vec<(Weak<Scheduled<T>>, u64)>>,
    tickets: Cell<u64>,
}

impl<T> Default for TickScheduler<T> {
    fn default() -> Self {
        Self { entries: RefCell::default(), tickets: Cell::default() }
    }
}

impl<T: 'static> TickScheduler<T> {
    pub fn join(scheduled: &Rc<Scheduled<T>>) {
        let scheduler = runtime::get::<Self>();
        scheduler.tickets.update(|ticket| ticket + 1);
        scheduled.ticket.store(scheduler.tickets.get(), Ordering::Release);
        scheduler.entries.borrow_mut().push((Rc::downgrade(scheduled), scheduler.tickets.get()));
    }

    /// Gives each a turn, in the order of joining, and returns how many had one. Those who join meanwhile are left out.
    /// `warm` may [`prefetch`] what a turn will need, since that lies among Godot's nodes. Never call it from inside a turn.
    pub fn take_turns(warm: impl Fn(&T), mut turn: impl FnMut(&Rc<Scheduled<T>>)) -> usize {
        let entries = &runtime::get::<Self>().entries;
        let present = |(scheduled, ticket): &(Weak<Scheduled<T>>, u64)| {
            scheduled.upgrade().filter(|scheduled| scheduled.ticket() == *ticket)
        };
        let (count, mut turns) = (entries.borrow().len(), 0);
        for index in 0..count {
            let all = entries.borrow();
            all.get(index + 2).inspect(|(later, _)| prefetch(later.as_ptr(), 1));
            all.get(index + 1).and_then(present).inspect(|next| warm(next));
            let scheduled = present(&all[index]);
            drop(all);
            turns += scheduled.inspect(&mut turn).iter().count();
        }
        if turns < count {
            entries.borrow_mut().retain(|entry| present(entry).is_some());
        }
        turns
    }
}
