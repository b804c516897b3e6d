//! Reads the files that people write.

use godot::classes::FileAccess;
use godot::classes::file_access::ModeFlags;
use godot::global::{Error, error_string};
use godot::prelude::*;

/// Stops one byte past `limit`, which is enough for a parser to refuse the file. `noun` names it in the message.
pub fn read_file(path: &GString, noun: &str, limit: usize) -> Result<PackedByteArray, (Error, String)> {
    let mut file = FileAccess::open(path, ModeFlags::READ).ok_or_else(|| {
        let error = FileAccess::get_open_error();
        (error, format!("cannot read the {noun} '{path}': {}.", error_string(error.ord().into()).to_lower()))
    })?;
    let length = file.get_length().min(limit as u64 + 1);
    Ok(file.get_buffer(length as i64))
}
