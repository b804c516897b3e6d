//! Conversations: lines, the options that lead on from them, and the flags that both depend on.
//!
//! A script that has been read has no broken link. Only choosing an option changes a flag, so any line can be shown
//! before its conversation begins.

pub mod ink;

mod condition;
mod file;

use std::collections::BTreeMap;

use self::condition::Condition;
pub use self::file::{DialogueError, MAX_DIALOGUE_BYTES};

/// Whole numbers by name. True is 1, and a flag that has not been set is 0.
pub type Flags = BTreeMap<String, i64>;

/// What a line with nothing else to choose offers, if it leads on and if it does not.
const GO_ON: &str = "Continue";
const LEAVE: &str = "Goodbye";
pub const LAST_RESORTS: [&str; 2] = [GO_ON, LEAVE];

#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub text: String,
    /// For the game to act on.
    pub event: Option<String>,
    /// The index of a line. With none the conversation ends.
    pub goto: Option<usize>,
    condition: Option<Condition>,
    set: Vec<(String, i64)>,
    add: Vec<(String, i64)>,
}

impl Choice {
    pub fn apply(&self, flags: &mut Flags) {
        flags.extend(self.set.iter().cloned());
        for (name, amount) in &self.add {
            let value = flags.entry(name.clone()).or_default();
            *value = value.saturating_add(*amount);
        }
    }
}

#[derive(Clone, Debug)]
pub struct Line {
    pub id: String,
    pub speaker: String,
    pub text: String,
    /// What must hold, and the line that is said instead if it does not.
    branch: Option<(Condition, usize)>,
    options: Vec<Choice>,
    last_resort: Choice,
}

impl Line {
    /// Never none, so that nobody is trapped.
    pub fn choices(&self, flags: &Flags) -> Vec<&Choice> {
        let is_open = |choice: &&Choice| choice.condition.as_ref().is_none_or(|it| it.holds(flags));
        let open: Vec<_> = self.options.iter().filter(is_open).collect();
        if open.is_empty() { vec![&self.last_resort] } else { open }
    }
}

/// It has a line or more, and opens with the first.
#[derive(Clone, Debug)]
pub struct Script {
    lines: Vec<Line>,
}

impl Script {
    pub fn line(&self, index: usize) -> &Line {
        &self.lines[index]
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.lines.iter().position(|line| line.id == id)
    }

    /// The line that is said on going to this one.
    pub fn arrive(&self, mut index: usize, flags: &Flags) -> usize {
        while let Some((_, other)) = self.lines[index].branch.as_ref().filter(|(it, _)| !it.holds(flags)) {
            index = *other;
        }
        index
    }

    /// All that a player may read, for translators.
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        let all = self.lines.iter().flat_map(|line| {
            let choices = line.options.iter().chain([&line.last_resort]).map(|choice| &choice.text);
            [&line.speaker, &line.text].into_iter().chain(choices)
        });
        all.map(String::as_str).filter(|text| !text.is_empty())
    }
}
