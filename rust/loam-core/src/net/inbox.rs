//! A player's inputs on their way into steps. It lets them be late or bunched, but never faster than time.

use std::collections::VecDeque;

use super::protocol::{Input, STEPS_A_TICK};
use super::shared_world::SharedWorld;
use crate::movement::Character;

/// How much faster than the server's a client's clock may run.
const DRIFT: f32 = 1.01;

/// In steps: the most time that can be made up after a stall, and the longest that a silent player hangs in the air.
const MAX_CREDIT: f32 = 30.0;
const MAX_HANG: usize = 15;

/// More inputs than this are worked off at double speed.
const BUFFERED_STEPS: usize = 2 * STEPS_A_TICK;

pub(super) struct Inbox {
    queue: VecDeque<Input>,
    /// The steps that time has paid for.
    credit: f32,
    /// Steps missed since it left the ground.
    overdue: usize,
    pub taken: u64,
}

impl Default for Inbox {
    fn default() -> Self {
        Self { queue: VecDeque::new(), credit: MAX_CREDIT, overdue: 0, taken: 0 }
    }
}

impl Inbox {
    /// The oldest are dropped if there are more than time has paid for, or they would only add delay.
    pub fn add(&mut self, inputs: &[Input]) {
        self.queue.extend(inputs);
        let excess = self.queue.len().saturating_sub(self.credit as usize + 2 * BUFFERED_STEPS);
        self.queue.drain(..excess);
        self.taken += excess as u64;
    }

    /// One tick's steps.
    pub fn run(&mut self, shared_world: &SharedWorld, body: &mut Character) {
        self.credit = self.credit.min(MAX_CREDIT) + DRIFT * STEPS_A_TICK as f32;
        let pace = if self.queue.len() > BUFFERED_STEPS { BUFFERED_STEPS } else { STEPS_A_TICK };
        let steps = pace.min(self.queue.len()).min(self.credit as usize);
        self.queue.drain(..steps).for_each(|input| shared_world.step(body, input));
        (self.credit, self.taken) = (self.credit - steps as f32, self.taken + steps as u64);
        self.overdue =
            if body.is_grounded() { 0 } else { (self.overdue + STEPS_A_TICK).saturating_sub(steps) };
        (MAX_HANG..self.overdue).for_each(|_| shared_world.step(body, Input::default()));
        self.overdue = self.overdue.min(MAX_HANG);
    }
}
