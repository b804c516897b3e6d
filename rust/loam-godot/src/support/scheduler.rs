//! A node list for nodes that keep their state outside their Godot object. Their turn costs no look-up, and a script
//! that runs during it may free the node, or any other.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicU64, Ordering};

use godot::init::is_main_thread;

/// One node's state.
#[derive(Default)]
pub struct Seat<T> {
    /// 0 while the node is outside the scene tree.
    ticket: AtomicU64,
    state: T,
}

impl<T> Deref for Seat<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.state
    }
}

impl<T> Seat<T> {
    /// Whether its node is in the scene tree, and so alive.
    pub fn is_taken(&self) -> bool {
        self.ticket() != 0
    }

    pub fn leave(&self) {
        self.ticket.store(0, Ordering::Release);
    }

    fn ticket(&self) -> u64 {
        self.ticket.load(Ordering::Acquire)
    }
}

/// A node's own handle to its seat. The object's lock does not cover the main thread's turns, so while the node is in the
/// scene tree this refuses any other thread.
#[derive(Default)]
pub struct OwnSeat<T>(Rc<Seat<T>>);

impl<T> Deref for OwnSeat<T> {
    type Target = Rc<Seat<T>>;

    fn deref(&self) -> &Self::Target {
        assert!(
            !self.0.is_taken() || is_main_thread(),
            "a Loam node in the scene tree belongs to the main thread; use call_deferred()"
        );
        &self.0
    }
}

struct Entry<T> {
    seat: Weak<Seat<T>>,
    ticket: u64,
    /// The tick of its next turn.
    due: Cell<u64>,
}

impl<T> Entry<T> {
    fn seat(&self) -> Option<Rc<Seat<T>>> {
        self.seat.upgrade().filter(|seat| seat.ticket() == self.ticket)
    }
}

pub struct TickScheduler<T> {
    entries: RefCell<Vec<Entry<T>>>,
    tickets: Cell<u64>,
    is_roused: Cell<bool>,
}

impl<T> TickScheduler<T> {
    pub const fn new() -> Self {
        Self { entries: RefCell::new(Vec::new()), tickets: Cell::new(0), is_roused: Cell::new(false) }
    }

    /// Gives a number that counts those who have joined, from 1.
    pub fn join(&self, seat: &Rc<Seat<T>>) -> u64 {
        let ticket = self.tickets.get() + 1;
        self.tickets.set(ticket);
        seat.ticket.store(ticket, Ordering::Release);
        self.entries.borrow_mut().push(Entry { seat: Rc::downgrade(seat), ticket, due: Cell::new(0) });
        ticket
    }

    /// In the order of joining. Those who join meanwhile are left out, and so are those who have left by their turn.
    pub fn all(&self) -> impl Iterator<Item = Rc<Seat<T>>> {
        (0..self.entries.borrow().len()).filter_map(|index| self.entries.borrow()[index].seat())
    }

    /// Gives all a turn next time, whenever they are due.
    pub fn rouse(&self) {
        self.is_roused.set(true);
    }

    /// Gives a turn to each of [`all`](Self::all) that is due by `tick`. A turn gives the tick of that seat's next, or 0.
    /// `warm` may [`prefetch`] what a turn will need. Never call it from inside a turn.
    pub fn take_turns(&self, tick: u64, warm: impl Fn(&T), mut turn: impl FnMut(&Rc<Seat<T>>) -> u64) {
        let tick = if self.is_roused.take() { u64::MAX } else { tick };
        let entries = self.entries.borrow();
        let due: Vec<usize> = (0..entries.len()).filter(|&index| entries[index].due.get() <= tick).collect();
        drop(entries);
        let mut has_gaps = false;
        for (place, &index) in due.iter().enumerate() {
            let entries = self.entries.borrow();
            due.get(place + 2).inspect(|&&later| prefetch(entries[later].seat.as_ptr(), 1));
            due.get(place + 1).and_then(|&next| entries[next].seat()).inspect(|next| warm(next));
            let seat = entries[index].seat();
            drop(entries);
            match seat.as_ref().map(&mut turn) {
                Some(next) => self.entries.borrow()[index].due.set(next),
                None => has_gaps = true,
            }
        }
        if has_gaps {
            self.close_gaps();
        }
    }

    fn close_gaps(&self) {
        let mut entries = self.entries.borrow_mut();
        entries.retain(|entry| entry.seat().is_some());
        if entries.is_empty() {
            // So that a scene plays the same whatever came before it.
            self.tickets.set(0);
            entries.shrink_to_fit();
        }
    }
}

/// Asks the processor for the first of `count` values, and for an `Rc`'s counts before them. They lie among Godot's
/// nodes, where a turn would spend much of its time waiting for memory.
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<T>(start: *const T, count: usize) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..(count * size_of::<T>() + 16).min(1536)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has SSE, and a prefetch of any address is harmless.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(start.cast::<i8>().wrapping_add(offset).wrapping_sub(16)) }
    }
}
