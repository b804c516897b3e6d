//! What a save holds of a dungeon. Its furnishings are saved as nodes of their own.

use serde::{Deserialize, Serialize};

use super::Plan;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct SavedDungeon {
    /// It tells one plan from another, and edits do not change it.
    pub identity: u64,
    /// The whole text of a generated plan, which so outlasts any change to the settings that made it. Any other is the game's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
    pub furnishing_seed: i64,
    /// The indices of rooms.
    pub explored: Vec<usize>,
}

impl SavedDungeon {
    pub fn check(&self) -> Result<(), String> {
        let parse =
            |json| Plan::parse(json).map(drop).map_err(|error| format!("a dungeon is unreadable: {error}"));
        self.plan.as_deref().map_or(Ok(()), parse)
    }
}
