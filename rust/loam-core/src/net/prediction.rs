//! A client's own steps, from when it takes them until the host has.

use std::collections::VecDeque;

use glam::Vec3;

use super::own_state::Spot;
use super::protocol::{Inputs, MAX_INPUTS};
use crate::movement::{Input, InputFlags};

/// A prediction that is out by less than this many metres is left alone.
const TOLERANCE: f32 = 1.0e-3;

/// A correction is eased out of what is shown over about this many seconds, unless it is more than this many metres.
const EASING: f32 = 0.1;
const MAX_EASED: f32 = 3.0;

#[derive(Default)]
pub struct Prediction {
    /// Each with where it led.
    pending: VecDeque<(Input, Spot)>,
    /// How many came before those, and the last of them.
    taken: u64,
    answered: Option<(Input, Spot)>,
    /// How many of the pending ones have not been sent.
    unsent: usize,
}

/// What is left to show of the corrections so far, after one more.
pub fn add_correction(easing: Vec3, error: Vec3) -> Vec3 {
    Some(easing - error).filter(|it| it.length() < MAX_EASED).unwrap_or_default()
}

/// The same, after `delta` more seconds.
pub fn ease(easing: Vec3, delta: f32) -> Vec3 {
    Some(easing / (1.0 + delta / EASING)).filter(|it| it.length() > TOLERANCE / 10.0).unwrap_or_default()
}

impl Spot {
    fn is_near(&self, other: &Self, metres: f32) -> bool {
        self.platform == other.platform && self.feet.distance(other.feet) < metres
    }
}

impl Prediction {
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = Input> {
        self.pending.iter().map(|it| it.0)
    }

    pub fn unsent(&self) -> usize {
        self.unsent
    }

    pub fn push(&mut self, input: Input, spot: Spot) {
        self.pending.push_back((input, spot));
        self.unsent = (self.unsent + 1).min(MAX_INPUTS);
        self.answer(self.taken + self.pending.len().saturating_sub(MAX_INPUTS) as u64);
    }

    /// The same, but of a run of steps on the ground that change nothing, only the first is kept.
    pub fn push_unless_resting(&mut self, mut input: Input, spot: Spot, is_grounded: bool) {
        let last = self.pending.back().or(self.answered.as_ref());
        let is_same = |(mut last, at): (Input, Spot)| {
            last.flags.remove(InputFlags::REST);
            last == input && at.is_near(&spot, TOLERANCE)
        };
        let is_resting =
            is_grounded && input.velocity().with_y(0.0) == Vec3::ZERO && last.copied().is_some_and(is_same);
        if !(is_resting && last.is_some_and(|it| it.0.has(InputFlags::REST))) {
            input.flags.set(InputFlags::REST, is_resting);
            self.push(input, spot);
        }
    }

    /// The inputs that have not been sent. Where messages may be lost, it `repeats` all that the host has not answered.
    pub fn write(&mut self, repeats: bool, acknowledged: u64) -> Inputs {
        let sent = self.pending.len() - std::mem::take(&mut self.unsent);
        let skipped = if repeats { 0 } else { sent };
        Inputs::new((self.taken + skipped as u64) as u32, self.inputs().skip(skipped), acknowledged)
    }

    /// Forgets the inputs that the host has taken.
    pub fn answer(&mut self, taken: u64) {
        let count =
            taken.saturating_sub(self.taken).min(self.pending.len().saturating_sub(self.unsent) as u64);
        self.answered = self.pending.drain(..count as usize).next_back().or(self.answered);
        self.taken += count;
    }

    /// Whether the last of those led here too.
    pub fn agrees_with(&self, spot: &Spot) -> bool {
        self.answered.is_some_and(|it| it.1.is_near(spot, TOLERANCE))
    }

    /// After a replay: where the host had it, and where each later input now leads.
    pub fn correct(&mut self, start: Spot, spots: impl Iterator<Item = Spot>) {
        self.answered = Some((self.answered.map(|it| it.0).unwrap_or_default(), start));
        self.pending.iter_mut().zip(spots).for_each(|(step, spot)| step.1 = spot);
    }
}
