//! What observers are told. Notices wait in one queue, so those that an observer causes follow all that were there before.

use std::collections::VecDeque;
use std::sync::Arc;

use super::rows::Selection;
use super::schema::{ComponentId, Field};
use super::values::Values;
use super::{EntitySet, Id, Outcome};

/// A chain is endless once observers have answered each other this many times in turn.
const MAX_ROUNDS: usize = 10_000;

/// So is one in which they have caused more notices than the first, plus the second for each that began it.
const MAX_CAUSED: (usize, usize) = (1_000_000, 16);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Added,
    Changed,
    Removed,
    Linked,
    Unlinked,
}

impl Change {
    pub fn word(self) -> &'static str {
        ["added", "changed", "removed", "linked", "unlinked"][self as usize]
    }

    pub fn is_of_a_link(self) -> bool {
        matches!(self, Self::Linked | Self::Unlinked)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub change: Change,
    /// The component or the relation.
    pub subject: usize,
    pub id: Id,
    /// Of a link.
    pub target: Id,
    pub fields: Arc<[Field]>,
    /// One for each of those, as the change left it or as it was when removed.
    pub values: Vec<Values>,
}

#[derive(Default)]
pub(super) struct Notices {
    /// By subject, a bit for each change.
    watched: Vec<u8>,
    pub is_muted: bool,
    pub queue: VecDeque<Notice>,
    chain: Option<Chain>,
}

struct Chain {
    rounds: usize,
    left_in_round: usize,
    /// How many more notices it may have, with those that wait.
    allowance: usize,
}

impl Notices {
    pub fn is_watched(&self, subject: usize, change: Change) -> bool {
        !self.is_muted && self.watched.get(subject).is_some_and(|bits| bits >> change as u8 & 1 == 1)
    }

    pub fn push(&mut self, notice: Notice) {
        self.queue.push_back(notice);
    }
}

impl EntitySet {
    /// Only what is watched gives notices.
    pub fn watch(&mut self, subject: usize, change: Change) {
        let watched = &mut self.notices.watched;
        watched.resize(watched.len().max(subject + 1), 0);
        watched[subject] |= 1 << change as u8;
    }

    pub(super) fn announce(&mut self, selection: &Selection, subject: ComponentId, change: Change) {
        if self.notices.is_watched(subject, change) {
            let notice = |row| Notice {
                change,
                subject,
                id: self.rows.id(row),
                target: 0,
                fields: self.tables[subject].fields.clone(),
                values: self.tables[subject].read_row(row),
            };
            self.notices.queue.extend(selection.rows().map(notice));
        }
    }

    /// If it returns true, call [`next_notice`](Self::next_notice) until there is none. It is false during that.
    pub fn begin_delivery(&mut self) -> bool {
        let Notices { queue, chain, .. } = &mut self.notices;
        let is_due = chain.is_none() && !queue.is_empty();
        if is_due {
            let allowance = MAX_CAUSED.0 + (1 + MAX_CAUSED.1) * queue.len();
            *chain = Some(Chain { rounds: 0, left_in_round: queue.len(), allowance });
        }
        is_due
    }

    /// An endless chain ends in an error, and its last notices are dropped.
    pub fn next_notice(&mut self) -> Outcome<Option<Notice>> {
        let Notices { queue, chain: slot, .. } = &mut self.notices;
        let (Some(chain), Some(last)) = (slot.as_mut(), queue.back()) else {
            (*slot, *queue) = (None, VecDeque::new());
            return Ok(None);
        };
        if chain.left_in_round == 0 {
            (chain.rounds, chain.left_in_round) = (chain.rounds + 1, queue.len());
        }
        if chain.rounds > MAX_ROUNDS || queue.len() > chain.allowance {
            let name = if last.change.is_of_a_link() {
                &self.relations[last.subject].name
            } else {
                &self.tables[last.subject].name
            };
            (*slot, *queue) = (None, VecDeque::new());
            return Err(format!(
                "its observers set each other off without end, last through '{name}'. The chain has been stopped"
            ));
        }
        (chain.left_in_round, chain.allowance) = (chain.left_in_round - 1, chain.allowance - 1);
        Ok(queue.pop_front())
    }
}
