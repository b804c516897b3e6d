//! What can be told from a compiled story without running it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::Value;

use super::tag_value;
use crate::base::hash::derive;
use crate::base::spelling::suggestion;

/// Of the compiled format.
const OLDEST_VERSION: u64 = 18;
/// Of the JSON. Each gather lies two levels inside the one before.
const MAX_DEPTH: usize = 600;

/// How a story calls one of its host's functions.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    /// Somewhere as a statement, and somewhere for its result.
    pub is_action: bool,
    pub is_query: bool,
    /// Somewhere for a result that is not the condition of a choice.
    pub is_in_flow: bool,
    /// Whether the story has a function of that name, to run if the host has none.
    pub has_fallback: bool,
}

#[derive(Debug, Default)]
pub(super) struct Outline {
    pub externals: BTreeMap<String, Usage>,
    /// The variables that are the game's flags.
    pub flags: BTreeSet<String>,
    /// From the tags at the top of the story.
    pub speaker: String,
    pub messages: Vec<String>,
    /// A hash of all but its words. A position in one story means the same in another of the same shape.
    pub shape: u64,
    /// The variables that it uses, and those that it declares.
    used_names: BTreeSet<String>,
    declared_names: BTreeSet<String>,
}

impl Outline {
    pub fn of(json: &str) -> Result<Self, String> {
        if depth_of(json) > MAX_DEPTH {
            return Err(format!(
                "a knot has more than about {} gathers in a row. Split it into stitches",
                MAX_DEPTH / 2
            ));
        }
        let mut reader = serde_json::Deserializer::from_str(json);
        reader.disable_recursion_limit();
        let story =
            Value::deserialize(&mut reader).map_err(|error| format!("the story cannot be read: {error}"))?;
        if story["inkVersion"].as_u64().is_some_and(|it| it < OLDEST_VERSION) {
            return Err("an old ink compiled this story. Use its .ink source, or compile it again".into());
        }
        let (root, mut outline) =
            (story["root"].as_array().ok_or("the compiled story has no \"root\"")?, Self::default());
        let named = root.last().unwrap_or(&Value::Null);
        // These run as the story is opened, where nothing could stop a loop.
        if named.get("global decl").is_some_and(has_jump) {
            return Err("a VAR must start as a plain value".into());
        }
        outline.shape = outline.read(root);
        outline.externals.iter_mut().for_each(|(name, usage)| usage.has_fallback = named.get(name).is_some());
        for (list, items) in story["listDefs"].as_object().into_iter().flatten() {
            let items = items.as_object().into_iter().flat_map(|it| it.keys());
            outline.declared_names.extend(items.flat_map(|item| [item.clone(), format!("{list}.{item}")]));
        }
        let (mut top, mut seen) = (Vec::new(), FxHashSet::default());
        read_leading_tags(root, &mut top);
        outline.speaker = top.iter().rev().find_map(|it| tag_value(it, "speaker")).unwrap_or_default().into();
        outline.messages.retain(|it| it.contains(char::is_alphanumeric) && seen.insert(it.clone()));
        Ok(outline)
    }

    /// Says which variable it uses and never declares. The compiler lets that pass.
    pub fn check_names(&self) -> Result<(), String> {
        let Some(name) = self.used_names.difference(&self.declared_names).next() else { return Ok(()) };
        Err(format!(
            "there is no variable '{name}'.{}",
            suggestion(name, self.declared_names.iter().map(String::as_str))
        ))
    }

    /// Returns the container's shape.
    fn read(&mut self, container: &[Value]) -> u64 {
        let mut shape = 0;
        for (index, item) in container.iter().enumerate() {
            let own = match item {
                Value::Array(inner) => self.read(inner),
                Value::String(text) if text.starts_with('^') => {
                    self.read_text(&text[1..], index > 0 && container[index - 1] == "#");
                    0
                }
                Value::Object(fields) => {
                    item["x()"].as_str().inspect(|name| self.read_call(name, &container[index + 1..]));
                    self.used_names.extend(item["VAR?"].as_str().map(Into::into));
                    self.used_names.extend(item["VAR="].as_str().map(Into::into));
                    let declared = ["VAR=", "temp="]
                        .into_iter()
                        .filter(|_| item["re"] != true)
                        .find_map(|it| item[it].as_str());
                    self.declared_names.extend(declared.map(Into::into));
                    let field = |(name, value): (&String, &Value)| {
                        derive(
                            hash_of(name),
                            value.as_array().map_or_else(|| hash_of(&value.to_string()), |it| self.read(it)),
                        )
                    };
                    fields.iter().map(field).fold(0, u64::wrapping_add)
                }
                other => other.as_str().map_or(1, hash_of),
            };
            shape = derive(shape, own);
        }
        shape
    }

    fn read_text(&mut self, text: &str, is_tag: bool) {
        let flags =
            tag_value(text, "flags").filter(|_| is_tag).into_iter().flat_map(|it| it.split([',', ' ']));
        self.flags.extend(flags.filter(|it| !it.is_empty()).map(Into::into));
        self.messages
            .extend(if is_tag { tag_value(text, "speaker") } else { Some(text.trim()) }.map(Into::into));
    }

    fn read_call(&mut self, name: &str, rest: &[Value]) {
        let (usage, is_action) =
            (self.externals.entry(name.into()).or_default(), rest.first().is_some_and(|it| it == "pop"));
        let is_condition =
            rest.iter().skip_while(|&it| it != "/ev").nth(1).is_some_and(|it| it.get("*").is_some());
        usage.is_action |= is_action;
        usage.is_query |= !is_action;
        usage.is_in_flow |= !is_action && !is_condition;
    }
}

fn depth_of(json: &str) -> usize {
    let (mut depth, mut deepest, mut is_text, mut bytes) = (0_usize, 0, false, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_text = !is_text,
            b'[' | b'{' if !is_text => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            b']' | b'}' if !is_text => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    deepest
}

fn hash_of(text: &str) -> u64 {
    text.bytes().map(u64::from).fold(0, derive)
}

fn has_jump(item: &Value) -> bool {
    let is_jump = ["->", "f()", "->t->", "x()", "*"].iter().any(|key| item.get(key).is_some());
    is_jump || item.as_array().is_some_and(|items| items.iter().any(has_jump))
}

/// `None` once it has met anything else.
fn read_leading_tags<'a>(container: &'a [Value], tags: &mut Vec<&'a str>) -> Option<()> {
    for (index, item) in container.iter().enumerate() {
        match item {
            Value::Array(inner) => read_leading_tags(inner, tags)?,
            Value::String(text) if index > 0 && container[index - 1] == "#" => {
                tags.extend(text.strip_prefix('^'))
            }
            Value::String(text) if ["#", "/#", "\n"].contains(&text.as_str()) => {}
            _ => (index + 1 == container.len()).then_some(())?,
        }
    }
    Some(())
}
