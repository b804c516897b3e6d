//! A behaviour tree as one flat array, in the order of a depth-first walk. A tick is a series of steps: the tree names
//! a leaf or asks a scripted branch, its host answers, and so on until the root is done.
//!
//! A leaf that was running and is left behind is listed as abandoned, once. One that has finished never is.

mod blackboard;
mod choice;
mod component;
mod leaf;
mod saved;

use serde::{Deserialize, Serialize};

pub use self::blackboard::{EntryRule, Operator, PlainBlackboard};
pub(crate) use self::component::Phase;
pub use self::component::{SavedTree, TreeComponent, TreeLayout};
pub use self::leaf::{ActorAction, ActorLeaf, Blackboard, Entry, HOME, LAST_SEEN, Leaf, TARGET, Way};
pub use self::saved::StateError;
use super::Timestamp;
use crate::base::hash::derive;

pub const MAX_NODES: usize = 10_000;
pub const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// None is 0, which is what a script that errors gives.
    Success = 1,
    Failure,
    Running,
}

impl From<bool> for Status {
    fn from(holds: bool) -> Self {
        if holds { Self::Success } else { Self::Failure }
    }
}

/// Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Sequence {
        reactive: bool,
    },
    Selector {
        reactive: bool,
    },
    /// It succeeds with its first child that does, or else only with all.
    Parallel {
        needs_one: bool,
    },
    /// A selector that tries its children in a random order, which their weights sway.
    RandomSelector,
    /// The host says which child runs next.
    Composite,
    /// The host says whether its child may run, and what comes of that child's status.
    Decorator,
    Timeout {
        seconds: f32,
    },
    /// 0 attempts is no limit.
    Retry {
        attempts: u32,
    },
    Inverter,
    /// 0 times is for ever.
    Repeat {
        times: u32,
    },
    Cooldown {
        seconds: f32,
    },
    Wait {
        seconds: f32,
    },
    /// The host runs it.
    Leaf,
}

impl Kind {
    pub fn max_children(self) -> usize {
        match self {
            Self::Sequence { .. }
            | Self::Selector { .. }
            | Self::Parallel { .. }
            | Self::RandomSelector
            | Self::Composite => usize::MAX,
            Self::Inverter
            | Self::Repeat { .. }
            | Self::Cooldown { .. }
            | Self::Decorator
            | Self::Timeout { .. }
            | Self::Retry { .. } => 1,
            Self::Wait { .. } | Self::Leaf => 0,
        }
    }
}

/// All that a node keeps between ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
struct Memory {
    /// What it last gave. `None` once it is abandoned.
    status: Option<Status>,
    /// The runs that a repeat or a retry has finished, the seed of a random order, or which child a composite has chosen.
    count: u32,
    /// When a wait, a timeout or a cooldown began.
    began: Timestamp,
}

#[derive(Clone, Debug)]
struct Node {
    kind: Kind,
    parent: u32,
    /// The index after its last descendant.
    end: u32,
    /// The tick on which it last gave a status.
    ticked: u32,
    memory: Memory,
    /// Its chance under a random selector.
    weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Run this leaf, and [answer](Tree::answer).
    Leaf {
        index: usize,
        is_fresh: bool,
    },
    /// Ask a scripted branch, and [reply](Tree::reply).
    Ask(usize, Question),
    Done(Status),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// The answer is success for yes.
    CanRun,
    /// What a decorator makes of its child's status.
    Decorate(Status),
    /// With the place and the status of the child that has just finished, if one has.
    NextChild(Option<(usize, Status)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Status(Status),
    /// A composite's next child, by its place among them.
    Child(usize),
}

impl From<Status> for Answer {
    fn from(status: Status) -> Self {
        Self::Status(status)
    }
}

enum Move {
    Enter(usize),
    Leave(usize, Status),
    Ask(usize, Question),
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    nodes: Vec<Node>,
    abandoned: Vec<usize>,
    ticks: u32,
    now: f64,
    /// What the random selectors that start on this tick go by.
    pub seed: u64,
}

impl Tree {
    /// Adds a node and gives its index. Add them depth first: only the root has no parent.
    pub fn push(&mut self, kind: Kind, parent: Option<usize>) -> usize {
        let index = self.nodes.len();
        let parent = parent.unwrap_or(0) as u32;
        self.nodes.push(Node { kind, parent, end: 0, ticked: 0, memory: Memory::default(), weight: 1.0 });
        let mut holder = index;
        while holder > 0 {
            self.nodes[holder].end = index as u32 + 1;
            holder = self.nodes[holder].parent as usize;
        }
        self.nodes[0].end = index as u32 + 1;
        index
    }

    /// Carries on from `old`, of which this is an edit. `sources` has the old index of each node that had one. Old
    /// leaves that were running and are gone are left in its own list of the abandoned.
    pub fn inherit(&mut self, old: &mut Self, sources: &[Option<usize>]) {
        for (node, source) in self.nodes.iter_mut().zip(sources) {
            if let Some(source) = source.map(|index| &mut old.nodes[index]) {
                (node.memory, node.ticked) = (std::mem::take(&mut source.memory), source.ticked);
            }
        }
        self.ticks = old.ticks;
        old.halt_all();
        self.halt_orphans();
    }

    /// What a node gave on the latest tick, if it was run.
    pub fn status_of(&self, index: usize) -> Option<Status> {
        let node = &self.nodes[index];
        node.memory.status.filter(|_| node.ticked == self.ticks)
    }

    /// Begins a tick.
    pub fn start(&mut self, now: f64) -> Step {
        (self.now, self.ticks) = (now, self.ticks.wrapping_add(1));
        if self.nodes.is_empty() { Step::Done(Status::Failure) } else { self.run(Move::Enter(0)) }
    }

    pub fn answer(&mut self, leaf: usize, status: Status) -> Step {
        self.run(Move::Leave(leaf, status))
    }

    /// Records a leaf's answer, for a tick that goes no further.
    pub fn conclude(&mut self, index: usize, status: Status) {
        let node = &mut self.nodes[index];
        (node.memory.status, node.ticked) = (Some(status), self.ticks);
    }

    /// The next leaf to interrupt.
    pub fn take_abandoned(&mut self) -> Option<usize> {
        (!self.abandoned.is_empty()).then(|| self.abandoned.remove(0))
    }

    /// Abandons whatever runs in a branch. Cooldowns go on.
    pub fn halt(&mut self, index: usize) {
        self.halt_between(index, self.nodes[index].end as usize);
    }

    pub fn halt_all(&mut self) {
        self.halt_between(0, self.nodes.len());
    }

    fn halt_between(&mut self, start: usize, end: usize) {
        for (index, node) in (start..).zip(&mut self.nodes[start..end]) {
            if node.memory.status.take_if(|status| *status == Status::Running).is_some()
                && node.kind == Kind::Leaf
            {
                self.abandoned.push(index);
            }
        }
    }

    fn halt_orphans(&mut self) {
        for index in 1..self.nodes.len() {
            if self.is_running(index) && !self.is_running(self.nodes[index].parent as usize) {
                self.halt(index);
            }
        }
    }

    fn is_running(&self, index: usize) -> bool {
        self.nodes[index].memory.status == Some(Status::Running)
    }

    /// The children of `parent`, from `first` on.
    fn children_from(&self, parent: usize, first: usize) -> impl Iterator<Item = usize> {
        let within = move |index: usize| (index < self.nodes[parent].end as usize).then_some(index);
        std::iter::successors(within(first), move |&index| within(self.nodes[index].end as usize))
    }

    fn run(&mut self, mut next: Move) -> Step {
        loop {
            next = match next {
                Move::Enter(index) if self.nodes[index].kind == Kind::Leaf => {
                    return Step::Leaf { index, is_fresh: !self.is_running(index) };
                }
                Move::Enter(index) => self.enter(index),
                Move::Ask(index, question) => return Step::Ask(index, question),
                Move::Leave(index, status) => {
                    self.conclude(index, status);
                    if index == 0 {
                        return Step::Done(status);
                    }
                    self.resume(index, status)
                }
            };
        }
    }

    fn enter(&mut self, index: usize) -> Move {
        let (is_fresh, first, now, seed) = (!self.is_running(index), index + 1, self.now, self.seed);
        let Node { kind, end, memory, .. } = &mut self.nodes[index];
        let end = *end as usize;
        match *kind {
            Kind::Wait { seconds } => {
                if is_fresh {
                    memory.began = Timestamp::at(now);
                }
                let is_over = memory.began.age(now) >= seconds;
                return Move::Leave(index, if is_over { Status::Success } else { Status::Running });
            }
            Kind::Sequence { .. } | Kind::Parallel { needs_one: false } if first == end => {
                return Move::Leave(index, Status::Success);
            }
            _ if first == end => return Move::Leave(index, Status::Failure),
            Kind::Cooldown { seconds } if is_fresh && memory.began.age(now) < seconds => {
                return Move::Leave(index, Status::Failure);
            }
            Kind::Repeat { .. } | Kind::Retry { .. } if is_fresh => memory.count = 0,
            Kind::Timeout { .. } if is_fresh => memory.began = Timestamp::at(now),
            Kind::Timeout { seconds } if memory.began.age(now) >= seconds => {
                return self.finish(index, Status::Failure);
            }
            Kind::Decorator => return Move::Ask(index, Question::CanRun),
            Kind::Composite if is_fresh => return Move::Ask(index, Question::NextChild(None)),
            Kind::Composite => return self.enter_chosen(index),
            Kind::RandomSelector => {
                if is_fresh {
                    memory.count = derive(seed, index as u64) as u32;
                }
                let running = self.children_from(index, first).find(|&child| self.is_running(child));
                return running.map_or_else(|| self.try_next_at_random(index, None), Move::Enter);
            }
            Kind::Sequence { reactive: false } | Kind::Selector { reactive: false } if !is_fresh => {
                let running = self.children_from(index, first).find(|&child| self.is_running(child));
                return Move::Enter(running.unwrap_or(first));
            }
            Kind::Parallel { .. } => {
                if is_fresh {
                    for node in &mut self.nodes[first..end] {
                        node.memory.status.take_if(|status| *status != Status::Running);
                    }
                }
                return self.go_on_in_parallel(index, first);
            }
            _ => {}
        }
        Move::Enter(first)
    }

    /// What the parent of `child` does with its status.
    fn resume(&mut self, child: usize, status: Status) -> Move {
        let (index, next) = (self.nodes[child].parent as usize, self.nodes[child].end as usize);
        let Node { kind, end, memory, .. } = &mut self.nodes[index];
        let end = *end as usize;
        let result = match (*kind, status) {
            (Kind::Sequence { .. }, Status::Success) | (Kind::Selector { .. }, Status::Failure)
                if next < end =>
            {
                return Move::Enter(next);
            }
            (Kind::Sequence { .. } | Kind::Selector { .. }, _) => {
                if memory.status == Some(Status::Running) {
                    self.halt_between(next, end);
                }
                status
            }
            (Kind::Parallel { needs_one }, _) if status == needs_one.into() => {
                self.halt(index);
                status
            }
            (Kind::Parallel { .. }, _) => return self.go_on_in_parallel(index, next),
            (Kind::Inverter, Status::Success | Status::Failure) => (status == Status::Failure).into(),
            // One run a tick, so that a child that never waits cannot hang the game.
            (Kind::Repeat { times }, Status::Success) => {
                memory.count = memory.count.saturating_add(1);
                if times > 0 && memory.count >= times { status } else { Status::Running }
            }
            (Kind::Retry { attempts }, Status::Failure) => {
                memory.count = memory.count.saturating_add(1);
                if attempts > 0 && memory.count >= attempts { status } else { Status::Running }
            }
            (Kind::RandomSelector, Status::Failure) => return self.try_next_at_random(index, Some(child)),
            (Kind::Decorator, _) => return Move::Ask(index, Question::Decorate(status)),
            (Kind::Composite, Status::Success | Status::Failure) => {
                let place = self.children_from(index, index + 1).take_while(|&it| it != child).count();
                return Move::Ask(index, Question::NextChild(Some((place, status))));
            }
            (Kind::Cooldown { .. }, Status::Success) => {
                memory.began = Timestamp::at(self.now);
                status
            }
            _ => status,
        };
        Move::Leave(index, result)
    }

    /// Enters the next child that has not finished since the parallel began, or else ends the parallel's turn.
    fn go_on_in_parallel(&self, index: usize, from: usize) -> Move {
        let is_open = |&child: &usize| self.nodes[child].memory.status.is_none_or(|it| it == Status::Running);
        if let Some(child) = self.children_from(index, from).find(is_open) {
            return Move::Enter(child);
        }
        let is_busy = self.children_from(index, index + 1).any(|child| is_open(&child));
        let needs_all = self.nodes[index].kind == Kind::Parallel { needs_one: false };
        Move::Leave(index, if is_busy { Status::Running } else { needs_all.into() })
    }
}
