//! The blackboard of a host with no scripts.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Blackboard, Entry, LAST_SEEN};
use crate::base::EntityId;
use crate::gameplay::ai::TargetInfo;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    IsTrue,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Set,
}

/// What a [`Leaf::Entry`](super::Leaf::Entry) does.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct EntryRule {
    pub key: String,
    pub operator: Operator,
    pub value: Value,
}

#[derive(Default)]
pub struct PlainBlackboard {
    /// Entities and points.
    pub targets: BTreeMap<String, Entry>,
    pub values: BTreeMap<String, Value>,
    /// By their leaves' indices.
    pub rules: BTreeMap<usize, EntryRule>,
}

/// As GDScript compares them.
fn compare(first: &Value, second: &Value) -> Option<Ordering> {
    match (first, second) {
        (Value::Number(a), Value::Number(b)) => a.as_f64()?.partial_cmp(&b.as_f64()?),
        (Value::String(a), Value::String(b)) => Some(a.cmp(b)),
        _ => (first == second).then_some(Ordering::Equal),
    }
}

fn is_true(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(it) => *it,
        Value::Number(it) => it.as_f64() != Some(0.0),
        Value::String(it) => !it.is_empty(),
        Value::Array(it) => !it.is_empty(),
        Value::Object(it) => !it.is_empty(),
    }
}

impl PlainBlackboard {
    /// Three numbers are a point.
    pub fn set(&mut self, key: &str, value: &Value) {
        self.targets.remove(key);
        self.values.remove(key);
        match Vec3::deserialize(value).ok().filter(|it| it.length() < 1.0e6) {
            Some(point) => _ = self.targets.insert(key.into(), Entry::Point(point)),
            None if value.is_null() => {}
            None => _ = self.values.insert(key.into(), value.clone()),
        }
    }

    /// For a value that may stand for an entity.
    pub fn set_or_refer(&mut self, key: &str, value: &Value, entity: Option<EntityId>) {
        match entity {
            Some(entity) => _ = self.targets.insert(key.into(), Entry::Entity(entity)),
            None => self.set(key, value),
        }
    }
}

impl Blackboard for PlainBlackboard {
    fn run(&mut self, leaf: usize) -> bool {
        let Some(EntryRule { key, operator, value }) = self.rules.get(&leaf) else { return false };
        let found = match self.targets.get(key) {
            Some(Entry::Point(point)) => &serde_json::json!(point),
            Some(Entry::Entity(entity)) => &serde_json::json!({ "node": entity }),
            _ => self.values.get(key).unwrap_or(&Value::Null),
        };
        let order = compare(found, value);
        match operator {
            Operator::IsTrue => is_true(found),
            Operator::Equal => order.is_some_and(Ordering::is_eq),
            Operator::NotEqual => order.is_none_or(Ordering::is_ne),
            Operator::Less => order.is_some_and(Ordering::is_lt),
            Operator::LessOrEqual => order.is_some_and(Ordering::is_le),
            Operator::Greater => order.is_some_and(Ordering::is_gt),
            Operator::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
            Operator::Set => {
                let (key, value) = (key.clone(), value.clone());
                self.set(&key, &value);
                true
            }
        }
    }

    fn get(&self, _: usize, key: &str) -> Option<Entry> {
        self.targets.get(key).copied().or_else(|| self.values.contains_key(key).then_some(Entry::Other))
    }

    fn remember(&mut self, _: usize, key: &str, target: &TargetInfo) {
        self.values.retain(|it, _| it != key && it != LAST_SEEN);
        self.targets.extend([
            (key.into(), Entry::Entity(target.id)),
            (LAST_SEEN.into(), Entry::Point(target.origin)),
        ]);
    }
}
