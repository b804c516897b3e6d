//! The dialogue, format 1, as it is written, and the check of its links.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use super::condition::{Condition, is_name};
use super::{Choice, GO_ON, LEAVE, Line, Script};
use crate::base::document::{self, Document, DocumentError};

pub const MAX_DIALOGUE_BYTES: usize = 8 << 20;

/// One for each number key.
const MAX_OPTIONS: usize = 9;

const MAX_FAULTS_SHOWN: usize = 20;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DialogueError {
    #[error(transparent)]
    Document(#[from] DocumentError),
    #[error("the dialogue is larger than {} MiB. Split it.", MAX_DIALOGUE_BYTES >> 20)]
    TooLarge,
    #[error("{}", .0.join(" "))]
    Faults(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a dialogue: an object with \"format\" and \"lines\"")]
struct File {
    format: Option<f64>,
    speaker: Option<String>,
    flags: Option<Vec<String>>,
    lines: Vec<WrittenLine>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a line: an object with \"id\" and \"text\"")]
struct WrittenLine {
    id: String,
    speaker: Option<String>,
    text: String,
    r#if: Option<String>,
    r#else: Option<String>,
    goto: Option<String>,
    options: Option<Vec<WrittenOption>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an option: an object with \"text\"")]
struct WrittenOption {
    text: String,
    r#if: Option<String>,
    goto: Option<String>,
    set: Option<BTreeMap<String, Value>>,
    add: Option<BTreeMap<String, Value>>,
    event: Option<String>,
}

impl Document for File {
    const NOUN: &'static str = "dialogue";

    fn format(&self) -> Option<f64> {
        self.format
    }

    fn culprit(file: &Value, message: &str) -> Option<String> {
        let index = document::find_failing::<WrittenLine>(&file["lines"], message)?;
        let id = file["lines"][index]["id"].as_str();
        Some(id.map_or_else(|| format!("entry {} of \"lines\"", index + 1), |id| format!("the line '{id}'")))
    }
}

/// Turns names into indices, and lists all that is wrong on the way.
struct Linker<'a> {
    indices: FxHashMap<&'a str, usize>,
    flags: FxHashSet<&'a str>,
    faults: Vec<String>,
}

impl Linker<'_> {
    fn link(&mut self, place: &str, key: &str, id: &Option<String>) -> Option<usize> {
        let id = id.as_deref()?;
        if !self.indices.contains_key(id) {
            self.faults.push(format!("{place} has \"{key}\": \"{id}\", and no line has that id."));
        }
        self.indices.get(id).copied()
    }

    fn flag(&mut self, place: &str, name: &str) {
        if !self.flags.contains(name) {
            self.faults
                .push(format!("{place} uses the flag '{name}', which is not in the file's \"flags\"."));
        }
    }

    fn condition(&mut self, place: &str, text: &Option<String>) -> Option<Condition> {
        let text = text.as_deref()?;
        let condition = Condition::parse(text);
        match &condition {
            Some(condition) => condition.flags().for_each(|name| self.flag(place, name)),
            None => self.faults.push(format!(
                "{place} has \"if\": \"{text}\", which is not a valid condition. Write it like \"met and not paid or coins >= 3\"."
            )),
        }
        condition
    }

    fn numbers(&mut self, place: &str, values: &Option<BTreeMap<String, Value>>) -> Vec<(String, i64)> {
        let read = |(name, value): (&String, &Value)| {
            self.flag(place, name);
            // Godot writes 3 as 3.0.
            let whole = value.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < 1e15).map(|it| it as i64);
            let number = value.as_i64().or(whole).or(value.as_bool().map(i64::from));
            if number.is_none() {
                self.faults
                    .push(format!("{place} sets '{name}' to {value}. Use true, false or a whole number."));
            }
            Some((name.clone(), number?))
        };
        values.iter().flatten().filter_map(read).collect()
    }

    fn option(&mut self, place: &str, written: &WrittenOption) -> Choice {
        Choice {
            text: written.text.clone(),
            event: written.event.clone(),
            goto: self.link(place, "goto", &written.goto),
            condition: self.condition(place, &written.r#if),
            set: self.numbers(place, &written.set),
            add: self.numbers(place, &written.add),
        }
    }

    fn line(&mut self, written: &WrittenLine, speaker: &Option<String>) -> Line {
        let (id, options) = (&written.id, written.options.as_deref().unwrap_or_default());
        let place = format!("The line '{id}'");
        if written.r#if.is_some() != written.r#else.is_some() {
            self.faults.push(format!("{place} needs both \"if\" and \"else\", or neither."));
        }
        if options.len() > MAX_OPTIONS {
            self.faults
                .push(format!("{place} has {} options, and the limit is {MAX_OPTIONS}.", options.len()));
        }
        let goto = self.link(&place, "goto", &written.goto);
        Line {
            id: id.clone(),
            speaker: written.speaker.clone().or(speaker.clone()).unwrap_or_default(),
            text: written.text.clone(),
            branch: self.condition(&place, &written.r#if).zip(self.link(&place, "else", &written.r#else)),
            options: (options.iter().zip(1..))
                .map(|(option, number)| self.option(&format!("Option {number} of the line '{id}'"), option))
                .collect(),
            last_resort: Choice {
                text: if goto.is_some() { GO_ON } else { LEAVE }.into(),
                goto,
                ..Choice::default()
            },
        }
    }
}

/// A line from which `else` leads back to itself.
fn find_circle(lines: &[Line]) -> Option<&Line> {
    let mut first_reached_from = vec![None; lines.len()];
    (0..lines.len()).find_map(|start| {
        let mut path = std::iter::successors(Some(start), |&index| Some(lines[index].branch.as_ref()?.1));
        let met = path.find(|&index| {
            let is_known = first_reached_from[index].is_some();
            first_reached_from[index].get_or_insert(start);
            is_known
        })?;
        (first_reached_from[met] == Some(start)).then(|| &lines[met])
    })
}

impl Script {
    pub fn read(bytes: &[u8]) -> Result<Self, DialogueError> {
        if bytes.len() > MAX_DIALOGUE_BYTES {
            return Err(DialogueError::TooLarge);
        }
        let file: File = document::parse(document::decode::<File>(bytes)?)?;
        let (mut indices, mut faults) = (FxHashMap::default(), Vec::new());
        for (index, line) in file.lines.iter().enumerate() {
            if line.id.is_empty() {
                faults.push(format!("Entry {} of \"lines\" has an empty id.", index + 1));
            } else if indices.insert(line.id.as_str(), index).is_some() {
                faults.push(format!("Two lines have the id '{}'.", line.id));
            }
        }
        let flags = file.flags.iter().flatten().map(String::as_str);
        faults.extend(flags.clone().filter(|name| !is_name(name)).map(|name| {
            format!(
                "'{name}' is not a valid flag name. Use letters, digits, _ and ., and start with a letter."
            )
        }));
        faults.extend(file.lines.is_empty().then(|| "The dialogue has no lines.".into()));
        let mut linker = Linker { indices, flags: flags.collect(), faults };
        let lines: Vec<_> = file.lines.iter().map(|line| linker.line(line, &file.speaker)).collect();
        let mut faults = linker.faults;
        faults.extend(find_circle(&lines).map(|line| {
            format!("The line '{}' leads back to itself by \"else\". End that chain with a line that has no \"if\".", line.id)
        }));
        if faults.len() > MAX_FAULTS_SHOWN {
            let more = faults.drain(MAX_FAULTS_SHOWN..).count();
            faults.push(format!("{more} more errors are not listed."));
        }
        if faults.is_empty() { Ok(Self { lines }) } else { Err(DialogueError::Faults(faults)) }
    }
}
