//! The branches whose next child is not simply the next one: random selectors, and those that a script runs.

use super::{Answer, Move, Question, Status, Step, Tree};
use crate::base::hash::{Rng, derive};

impl Tree {
    /// A child whose weight is 0 is never tried.
    pub fn set_weight(&mut self, index: usize, weight: f32) {
        self.nodes[index].weight = weight;
    }

    /// Goes on from a [`Step::Ask`].
    pub fn reply(&mut self, index: usize, question: Question, answer: Answer) -> Step {
        let next = match (question, answer) {
            (Question::CanRun, Answer::Status(Status::Success)) => Move::Enter(index + 1),
            (Question::Decorate(_), Answer::Status(Status::Running)) => Move::Leave(index, Status::Running),
            (Question::NextChild(_), Answer::Child(place)) => {
                self.nodes[index].memory.count = place.try_into().unwrap_or(u32::MAX);
                self.enter_chosen(index)
            }
            (_, Answer::Status(Status::Success)) => self.finish(index, Status::Success),
            _ => self.finish(index, Status::Failure),
        };
        self.run(next)
    }

    /// Ends a branch, and whatever still runs in it.
    pub(super) fn finish(&mut self, index: usize, status: Status) -> Move {
        self.halt(index);
        Move::Leave(index, status)
    }

    /// A child that has had its turn on this tick waits for the next, so that no script can hang the game.
    pub(super) fn enter_chosen(&mut self, index: usize) -> Move {
        let chosen = self.children_from(index, index + 1).nth(self.nodes[index].memory.count as usize);
        match chosen {
            Some(child) if self.status_of(child).is_some() => Move::Leave(index, Status::Running),
            Some(child) => Move::Enter(child),
            None => self.finish(index, Status::Failure),
        }
    }

    /// Each child draws a waiting time, which is shorter for a greater weight. They are tried in the order of those times.
    pub(super) fn try_next_at_random(&self, index: usize, last: Option<usize>) -> Move {
        let seed = self.nodes[index].memory.count.into();
        let rank = |child: usize| {
            let unit = 1.0 - Rng(derive(seed, child as u64)).unit();
            // The bits of numbers that are not negative sort as the numbers do.
            ((libm::log(unit) / f64::from(self.nodes[child].weight)).abs().to_bits(), child)
        };
        let (after, children) = (last.map(rank), self.children_from(index, index + 1));
        let next =
            children.filter(|&it| self.nodes[it].weight > 0.0).map(rank).filter(|&it| Some(it) > after).min();
        next.map_or(Move::Leave(index, Status::Failure), |(_, child)| Move::Enter(child))
    }
}
