//! Finds what a mistyped name was meant to be.

/// The nearest of some names that differs from `name` by a slip of the hand. Names that differ only in their digits, as `slot1`
/// and `slot2` do, are taken to be meant.
pub fn meant_for<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (lower, length) = (name.to_lowercase(), name.chars().count());
    let most = match length {
        ..4 => 0,
        4..9 => 1,
        _ => 2,
    };
    let letters = |text: &str| text.replace(|it: char| it.is_ascii_digit(), "");
    let near = names
        .into_iter()
        .filter(|it| it.chars().count().abs_diff(length) <= most && letters(it) != letters(name));
    near.map(|it| (strsim::osa_distance(&lower, &it.to_lowercase()), it))
        .filter(|it| it.0 <= most)
        .min()
        .map(|it| it.1)
}

/// A sentence to end a message with, or nothing.
pub fn suggestion<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    meant_for(name, names).map(|it| format!(" Did you mean '{it}'?")).unwrap_or_default()
}
