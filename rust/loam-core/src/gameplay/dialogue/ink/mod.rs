//! Stories in inkle's ink, as source or as compiled JSON. `bladeink` compiles and runs them.
//!
//! A story can call only the functions that its host names, and cannot run for ever.

mod division;
mod outline;
mod player;
mod repair;
mod rewrite;
mod saved;
mod source;
mod value;

pub use self::player::{Functions, InkLine, InkOption, Player, Progress};
pub use self::saved::SavedStory;
pub use self::source::{InkError, InkScript, is_compiled_ink, is_ink_source};
pub use self::value::InkValue;

/// The value of a tag such as `speaker: Ada`.
pub fn tag_value<'a>(tag: &'a str, key: &str) -> Option<&'a str> {
    let (name, value) = tag.split_once(':').or_else(|| tag.trim().split_once(' '))?;
    name.trim().eq_ignore_ascii_case(key).then(|| value.trim())
}
