//! A player's inputs on their way into steps. It lets them be late, bunched or repeated, but never faster than time.

use std::collections::VecDeque;

use super::protocol::Inputs;
use crate::movement::{Input, InputFlags};

/// How much faster than the host's a client's clock may run.
const DRIFT: f32 = 1.01;

/// In steps: the most time that can be made up after a stall, and the longest that a silent player hangs in the air.
const MAX_CREDIT: f32 = 30.0;
const MAX_HANG: usize = 24;

/// More inputs than this are worked off at double speed.
const BUFFERED_STEPS: usize = 6;

pub struct Inbox {
    queue: VecDeque<Input>,
    /// The steps that time has paid for.
    credit: f32,
    /// Steps missed since it left the ground.
    overdue: usize,
    last: Input,
    /// How many have been used or dropped.
    pub taken: u64,
}

impl Default for Inbox {
    fn default() -> Self {
        Self { queue: VecDeque::new(), credit: MAX_CREDIT, overdue: 0, last: Input::default(), taken: 0 }
    }
}

impl Inbox {
    /// The oldest are dropped if there are more than time has paid for, or they would only add delay.
    pub fn add(&mut self, inputs: &Inputs) {
        let (first, mut received) = (u64::from(inputs.first), self.taken + self.queue.len() as u64);
        if first > received {
            (self.taken, received) = (first - self.queue.len() as u64, first);
        }
        self.queue.extend(inputs.iter().skip((received - first) as usize));
        let excess = self.queue.len().saturating_sub(self.credit as usize + 2 * BUFFERED_STEPS);
        self.queue.drain(..excess);
        self.taken += excess as u64;
    }

    /// The steps to take in a tick that is `length` steps long.
    pub fn take(&mut self, length: usize, is_grounded: bool) -> Vec<Input> {
        self.credit = self.credit.min(MAX_CREDIT) + DRIFT * length as f32;
        let pace = if self.queue.len() > BUFFERED_STEPS { 2 * length } else { length };
        let count = pace.min(self.queue.len()).min(self.credit as usize);
        let mut steps: Vec<_> = self.queue.drain(..count).collect();
        (self.taken, self.last) = (self.taken + count as u64, steps.last().copied().unwrap_or(self.last));
        self.overdue = if is_grounded { 0 } else { (self.overdue + length).saturating_sub(count) };
        // Whatever a resting input asks for is paid for, like any other.
        if self.last.has(InputFlags::REST) && is_grounded {
            steps.resize(count.max(length.min(self.credit as usize)), self.last);
        }
        self.credit -= steps.len() as f32;
        let idle = Input::default().facing(self.last.yaw());
        let hang = if self.last.has(InputFlags::REST) || self.taken == 0 { 0 } else { MAX_HANG };
        steps.extend((hang..self.overdue).map(|_| idle));
        self.overdue = self.overdue.min(hang);
        steps
    }
}
