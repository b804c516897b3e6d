//! Who a player is, and what others see them called.

use sha2::{Digest, Sha256};

use crate::base::hash::derive;

const MAX_NAME_CHARS: usize = 32;

/// One who joins with the same identity as another takes their place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    Guest([u8; 16]),
    /// A token's subject.
    Account(String),
}

/// `Anon-XXXX`. Each `attempt` gives another.
pub(super) fn guest_name(key: [u8; 16], attempt: u64) -> String {
    let key = u128::from_le_bytes(key);
    format!("Anon-{:04X}", derive(key as u64, (key >> 64) as u64).wrapping_add(attempt) as u16)
}

/// What a save calls the player with this key. The key cannot be told from it.
pub fn player_tag(key: [u8; 16]) -> String {
    Sha256::digest(key)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// On one line, and without the marks that would turn round the text beside it. The rest stays as it was written.
pub(super) fn tidy_name(name: &str) -> String {
    let is_shown =
        |it: &char| !it.is_control() && !matches!(it, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let words: Vec<_> = name.split_whitespace().collect();
    words.join(" ").chars().filter(is_shown).take(MAX_NAME_CHARS).collect::<String>().trim().into()
}
