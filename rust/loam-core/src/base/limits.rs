//! Checks numbers that a user gave.

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name} must be from {low} to {high}, not {value}")]
pub struct OutOfRange {
    name: &'static str,
    value: f32,
    low: f32,
    high: f32,
}

/// Each row is a name, its value, and the least and the most that it may be.
pub(crate) fn check(rows: &[(&'static str, f32, f32, f32)]) -> Result<(), OutOfRange> {
    let wrong = rows.iter().find(|(_, value, low, high)| !(low..=high).contains(&value));
    wrong.map_or(Ok(()), |&(name, value, low, high)| Err(OutOfRange { name, value, low, high }))
}
