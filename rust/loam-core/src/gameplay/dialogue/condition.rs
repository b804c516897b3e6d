//! Conditions such as `met and not paid or coins >= 3`. `and` binds more tightly than `or`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::Flags;

/// The longer first, since each of the last two begins one of those.
const COMPARISONS: [(&str, &[Ordering]); 6] = [
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
];

#[derive(Clone, Debug)]
struct Test {
    flag: String,
    passes: &'static [Ordering],
    number: i64,
    is_negated: bool,
}

#[derive(Clone, Debug)]
pub struct Condition(Vec<Vec<Test>>);

pub fn is_name(text: &str) -> bool {
    !["", "and", "or", "not", "true", "false"].contains(&text)
        && !text.starts_with(|first: char| first.is_ascii_digit())
        && text.chars().all(|letter| letter.is_alphanumeric() || "_.".contains(letter))
}

impl Test {
    fn parse(words: &[&str]) -> Option<Self> {
        let is_negated = words.first() == Some(&"not");
        let text = words[usize::from(is_negated)..].join(" ");
        let split = |&(sign, passes)| text.split_once(sign).map(|(flag, number)| (flag, passes, number));
        let (flag, passes, number) =
            COMPARISONS.iter().find_map(split).unwrap_or((&text, &[Less, Greater], "0"));
        let number = number.trim().parse().or_else(|_| number.trim().parse::<bool>().map(i64::from)).ok()?;
        is_name(flag.trim()).then(|| Self { flag: flag.trim().into(), passes, number, is_negated })
    }

    fn holds(&self, flags: &Flags) -> bool {
        self.passes.contains(&flags.get(&self.flag).unwrap_or(&0).cmp(&self.number)) != self.is_negated
    }
}

impl Condition {
    pub fn parse(text: &str) -> Option<Self> {
        let words: Vec<_> = text.split_whitespace().collect();
        let all_of = |words: &[&str]| words.split(|&word| word == "and").map(Test::parse).collect();
        words.split(|&word| word == "or").map(all_of).collect::<Option<_>>().map(Self)
    }

    pub fn holds(&self, flags: &Flags) -> bool {
        self.0.iter().any(|tests| tests.iter().all(|test| test.holds(flags)))
    }

    pub fn flags(&self) -> impl Iterator<Item = &String> {
        self.0.iter().flatten().map(|test| &test.flag)
    }
}
