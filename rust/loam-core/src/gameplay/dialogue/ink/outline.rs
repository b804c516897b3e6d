//! What can be told from a compiled story without running it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::tag_value;
use crate::base::hash::derive;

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
}

impl Outline {
    pub fn of(json: &str) -> Result<Self, String> {
        let story: Value =
            serde_json::from_str(json).map_err(|error| format!("the story cannot be read: {error}"))?;
        let (root, mut outline) =
            (story["root"].as_array().ok_or("the compiled story has no \"root\"")?, Self::default());
        let named = root.last().unwrap_or(&Value::Null);
        // These run as the story is opened, where nothing could stop a loop.
        if named.get("global decl").is_some_and(has_jump) {
            return Err("a VAR must start as a plain value".into());
        }
        outline.shape = outline.read(root);
        outline.externals.iter_mut().for_each(|(name, usage)| usage.has_fallback = named.get(name).is_some());
        let (mut top, mut seen) = (Vec::new(), FxHashSet::default());
        read_leading_tags(root, &mut top);
        outline.speaker = top.iter().rev().find_map(|it| tag_value(it, "speaker")).unwrap_or_default().into();
        outline.messages.retain(|it| it.contains(char::is_alphanumeric) && seen.insert(it.clone()));
        Ok(outline)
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
