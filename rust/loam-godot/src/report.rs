//! Tells the user about bad input, in the name of the class that refused it.

use std::fmt::Display;
use std::ops::RangeInclusive;

use godot::prelude::*;

/// The value, or `None` after printing the error.
pub fn or_report<T>(class: &str, result: Result<T, impl Display>) -> Option<T> {
    result.inspect_err(|error| godot_error!("{class}: {error}.")).ok()
}

/// Stores `value` if it is in `range`; otherwise says so and leaves the property as it was.
pub fn assign(property: &str, slot: &mut f32, value: f32, range: RangeInclusive<f32>) {
    if range.contains(&value) {
        *slot = value;
    } else {
        godot_error!("{property} must be from {} to {}, not {value}.", range.start(), range.end());
    }
}

/// The configuration warnings whose conditions hold.
pub fn warnings<const N: usize>(checks: [(bool, &str); N]) -> PackedStringArray {
    checks.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| GString::from(text)).collect()
}
