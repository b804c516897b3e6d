//! Between a save's JSON, in which clients write their values, and plain JSON.

use glam::Vec3;
use serde_json::{Value, json};

use crate::clock::Cooldown;
use crate::net::Argument;

/// A larger number is no use to a game, and would be infinite in single precision.
const LARGEST: f64 = 1.0e19;

/// Drops the names of types, so that a vector is a list and a `StringName` is text. Dictionaries' keys become text.
pub fn to_plain(value: &Value) -> Value {
    let tagged = value.as_object().and_then(|it| it.iter().next()).map(|(kind, body)| (kind.as_str(), body));
    match (value, tagged) {
        (_, Some(("Array", body))) => to_plain(&body[1]),
        (_, Some(("Dictionary", body))) => {
            let entry = |[key, value]: &[Value; 2]| match to_plain(key) {
                Value::String(key) => (key, to_plain(value)),
                key => (key.to_string(), to_plain(value)),
            };
            body[2].as_array().into_iter().flat_map(|it| it.as_chunks().0).map(entry).collect()
        }
        (_, Some((_, body))) => to_plain(body),
        (Value::Array(items), _) => items.iter().map(to_plain).collect(),
        _ if value.as_f64().is_some_and(|it| it.abs() > LARGEST) => Value::Null,
        _ => value.clone(),
    }
}

/// What a client reads as a `Vector3`.
pub fn vector_value(vector: Vec3) -> Value {
    json!({ "Vector3": vector })
}

/// What a client reads into a `LoamCooldown`.
pub fn cooldown_value(cooldown: Cooldown) -> Value {
    let [start, end] = cooldown.span();
    json!({ "LoamCooldown": [[null, start, end]] })
}

pub(super) fn read_cooldown(value: &Value) -> Option<Cooldown> {
    let row = &value["LoamCooldown"][0];
    Cooldown::from_span([row[1].as_i64()?, row[2].as_i64()?])
}

/// `None` for what a sound client would not send.
pub(super) fn from_argument(argument: &Argument) -> Option<Value> {
    match argument {
        Argument::Value(text) => Some(to_plain(&serde_json::from_str(text).ok()?)),
        Argument::Node(node) => Some(json!({ "node": node })),
        Argument::Resource(_) => None,
    }
}

pub(super) fn to_argument(value: &Value) -> Argument {
    value["node"].as_u64().map_or_else(|| Argument::Value(value.to_string()), Argument::Node)
}
