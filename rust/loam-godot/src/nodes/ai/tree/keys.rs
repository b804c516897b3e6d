//! Finds blackboard keys that are misspelt. Any script may write an entry at any time, so a missing key is no fault by itself.
//! It is taken for one when it is a slip of the hand away from a key that exists.

use godot::prelude::*;
use loam_core::base::spelling::meant_for;
use loam_core::gameplay::ai::tree::{HOME, LAST_SEEN, TARGET};

use super::node::branches_of;

/// Those that work with no entry, and those that the nodes at or below one write.
pub fn written_below(top: &Node) -> Vec<String> {
    let (mut keys, mut open) =
        ([TARGET, LAST_SEEN, HOME].map(String::from).to_vec(), branches_of(top).collect::<Vec<_>>());
    while let Some(node) = open.pop() {
        keys.extend(node.dyn_bind().part().key().filter(|(_, is_written)| *is_written).map(|(key, _)| key));
        open.extend(branches_of(&node));
    }
    keys
}

pub fn with_entries(mut keys: Vec<String>, blackboard: &VarDictionary) -> Vec<String> {
    keys.extend(blackboard.iter_shared().map(|(key, _)| key.to_string()));
    keys
}

/// What to tell the user about a key that is read, if anything.
pub fn advice(key: &str, known: &[String]) -> Option<String> {
    let meant =
        meant_for(key, known.iter().map(String::as_str)).filter(|_| known.iter().all(|it| it != key))?;
    Some(format!("The blackboard has no '{key}'. Did you mean '{meant}'?"))
}
