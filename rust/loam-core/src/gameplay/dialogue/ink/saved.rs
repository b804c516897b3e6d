//! What a save keeps of a story, and how that meets a story which has been edited since.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::player::guarded;
use super::{InkLine, Player};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedStory {
    /// In ink's own format.
    state: String,
    shape: u64,
    line: Option<InkLine>,
}

impl SavedStory {
    /// What the story has done so far stays done.
    pub fn end_conversation(&mut self) {
        self.line = None;
    }
}

impl Player {
    /// `None` for a story that is as it began. In the middle of an action, this is the story at the line before.
    pub fn save(&self) -> Option<SavedStory> {
        Some(SavedStory {
            state: self.state.clone()?,
            shape: self.script.outline.shape,
            line: self.line.clone(),
        })
    }

    /// If more than the story's words have changed, it keeps its variables and what has been visited, and the conversation ends.
    /// The error says what was lost.
    pub fn restore(&mut self, saved: Option<&SavedStory>) -> Result<(), String> {
        (self.state, self.preview) = (None, None);
        self.roll_back();
        let Some(SavedStory { state, shape, line }) = saved else { return Ok(()) };
        if *shape == self.script.outline.shape && self.load(state) {
            self.line = line.clone().filter(|it| !it.options.is_empty());
            return Ok(());
        }
        let kept = serde_json::from_str(state).ok().and_then(|old| self.carried_over(&old));
        match kept.is_some_and(|it| self.load(&it)) {
            true if line.is_none() => Ok(()),
            true => Err("the story has changed since the save, so its conversation has ended".into()),
            false => Err("the save's story cannot be read, so the story starts again".into()),
        }
    }

    fn load(&mut self, state: &str) -> bool {
        let is_loaded = guarded(|| self.story.load_state(state)).is_ok();
        if is_loaded {
            self.state = Some(state.into())
        } else {
            self.roll_back()
        }
        is_loaded
    }

    /// A fresh state, with as much of an old one as this story has a place for.
    fn carried_over(&self, old: &Value) -> Option<String> {
        let mut new: Value = serde_json::from_str(&self.fresh_state).ok()?;
        let has = |table, name: &str| match table {
            "variablesState" => self.story.get_variable(name).is_some(),
            _ => self.has_knot(name),
        };
        for table in ["variablesState", "visitCounts", "turnIndices"] {
            let kept = old.get(table)?.as_object()?.iter().filter(|(name, _)| has(table, name));
            new[table] = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
        }
        for number in ["turnIdx", "storySeed", "previousRandom"] {
            new[number] = old.get(number)?.clone();
        }
        Some(new.to_string())
    }
}
