//! A roster for nodes that keep their state outside their Godot object. Their turn costs no look-up, and a script
//! that runs during it may free the node, or any other.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::{Rc, Weak};

/// One node's state.
#[derive(Default)]
pub struct Seat<T> {
    /// 0 while the node is outside the scene tree.
    ticket: Cell<u64>,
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
        self.ticket.get() != 0
    }

    pub fn leave(&self) {
        self.ticket.set(0);
    }
}

pub struct Troupe<T> {
    seats: RefCell<Vec<(Weak<Seat<T>>, u64)>>,
    tickets: Cell<u64>,
    has_gaps: Cell<bool>,
}

impl<T> Troupe<T> {
    pub const fn new() -> Self {
        Self { seats: RefCell::new(Vec::new()), tickets: Cell::new(0), has_gaps: Cell::new(false) }
    }

    /// Gives a number that counts those who have joined, from 1.
    pub fn join(&self, seat: &Rc<Seat<T>>) -> u64 {
        self.tickets.set(self.tickets.get() + 1);
        seat.ticket.set(self.tickets.get());
        self.seats.borrow_mut().push((Rc::downgrade(seat), self.tickets.get()));
        self.tickets.get()
    }

    /// In the order of joining. Those who join meanwhile are left out, and so are those who have left by their turn.
    pub fn all(&self) -> impl Iterator<Item = Rc<Seat<T>>> {
        let count = self.seats.borrow().len();
        (0..count).filter_map(|index| {
            let (seat, ticket) = &self.seats.borrow()[index];
            let seat = seat.upgrade().filter(|seat| seat.ticket.get() == *ticket);
            self.has_gaps.set(self.has_gaps.get() || seat.is_none());
            seat
        })
    }

    /// Call it only while nothing goes through [`all`](Self::all).
    pub fn close_gaps(&self) {
        if self.has_gaps.take() {
            let mut seats = self.seats.borrow_mut();
            seats.retain(|(seat, ticket)| seat.upgrade().is_some_and(|seat| seat.ticket.get() == *ticket));
            if seats.is_empty() {
                // So that a scene plays the same whatever came before it.
                self.tickets.set(0);
                seats.shrink_to_fit();
            }
        }
    }
}
