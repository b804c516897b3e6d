//! The properties that a persistent node lists. Only those are ever set, and never to an object: a cooldown is restored into
//! the one that is there.

use godot::prelude::*;
use loam_core::clock::Cooldown;
use serde_json::{Value, json};

use crate::nodes::clock::LoamCooldown;
use crate::support::convert::stored_names;
use crate::support::report::name_of;
use crate::support::runtime;
use crate::support::values::{decode, encode};

/// The key of a list of `[where in the property, start, end]`.
const COOLDOWNS: &str = "LoamCooldown";

/// `name`, or `path/to/node:name`. The error completes "cannot save it:".
pub fn locate(holder: &Gd<Node>, entry: &str) -> Result<(Gd<Node>, StringName), String> {
    let (path, name) = entry.trim().split_once(':').unwrap_or((".", entry.trim()));
    // Godot forgets unique names before it tells of a node that is being freed.
    let by_name = || holder.find_child_ex(path.strip_prefix('%')?).owned(false).done();
    let node =
        holder.get_node_or_null(path).or_else(by_name).ok_or_else(|| format!("there is no node '{path}'"))?;
    if name == "script" {
        return Err("a save never holds a script".into());
    }
    let exists = name.to_variant().evaluate(&node.to_variant(), VariantOperator::IN);
    let is_declared = || declared(&node).any(|info| info.at("name").stringify() == name);
    if exists.is_some_and(|it| it.booleanize()) || is_declared() {
        Ok((node, name.into()))
    } else {
        Err(format!("{} has no such property", node.get_name()))
    }
}

/// In the editor a script has no instance, and only it knows the variables that it does not export.
fn declared(node: &Gd<Node>) -> impl Iterator<Item = VarDictionary> {
    let list = node.get_script().map(|script| script.get_script_property_list()).unwrap_or_default();
    (0..list.len()).map(move |index| list.at(index))
}

/// For a cooldown, or an array or a dictionary of nothing else.
fn cooldowns_in(value: &Variant) -> Option<Vec<(Variant, Gd<LoamCooldown>)>> {
    let cast = |(place, it): (Variant, Variant)| Some((place, it.try_to().ok()?));
    let (found, element): (Vec<_>, _) = match value.get_type() {
        VariantType::OBJECT => return Some(vec![cast((Variant::nil(), value.clone()))?]),
        VariantType::ARRAY => {
            let places = (0_i64..).map(|index| index.to_variant());
            (
                places.zip(value.to::<AnyArray>().iter_shared()).map(cast).collect::<Option<_>>()?,
                "get_typed_class_name",
            )
        }
        VariantType::DICTIONARY => (
            value.to::<AnyDictionary>().iter_shared().map(cast).collect::<Option<_>>()?,
            "get_typed_value_class_name",
        ),
        _ => return None,
    };
    (!found.is_empty() || value.call(element, &[]).stringify() == COOLDOWNS).then_some(found)
}

pub fn capture(holder: &Gd<Node>, entry: &str) -> Result<Value, String> {
    let (node, name) = locate(holder, entry)?;
    let value = node.get(&name);
    let row = |(place, timer): (Variant, Gd<LoamCooldown>)| {
        let [start, end] = timer.bind().cooldown.span();
        Ok(json!([encode(&place)?, start, end]))
    };
    let encoded = match cooldowns_in(&value) {
        Some(all) => {
            all.into_iter().map(row).collect::<Result<Value, String>>().map(|rows| json!({ COOLDOWNS: rows }))
        }
        None => encode(&value),
    };
    encoded.map_err(|fault| format!("it holds {fault}"))
}

pub enum Saved {
    Plain(Variant),
    Cooldowns(Vec<(Variant, Cooldown)>),
}

pub fn read(value: &Value) -> Option<Saved> {
    let Some(rows) = value.get(COOLDOWNS) else { return decode(value).map(Saved::Plain) };
    let row = |row: &Value| {
        Some((decode(row.get(0)?)?, Cooldown::from_span([row[1].as_i64()?, row[2].as_i64()?])?))
    };
    rows.as_array()?.iter().map(row).collect::<Option<_>>().map(Saved::Cooldowns)
}

/// Whether a scene file could hold it, so that its setter works before `_ready`.
pub fn is_stored(holder: &Gd<Node>, entry: &str) -> bool {
    stored_names(&holder.get_property_list()).any(|name| name == entry.trim())
}

pub fn restore(holder: &Gd<Node>, entry: &str, value: &Value) {
    let (Ok((mut node, name)), Some(saved)) = (locate(holder, entry), read(value)) else { return };
    let current = node.get(&name);
    let is_taken = match (saved, cooldowns_in(&current)) {
        (Saved::Cooldowns(saved), timers) => {
            let (mut timers, now) = (timers.unwrap_or_default(), runtime::clock().now());
            for (place, timer) in &mut timers {
                timer.bind_mut().cooldown =
                    saved.iter().find(|it| it.0 == *place).map(|it| it.1).unwrap_or_default();
            }
            if saved
                .iter()
                .any(|(place, cooldown)| !cooldown.is_ready(now) && timers.iter().all(|it| it.0 != *place))
            {
                godot_warn!(
                    "LoamPersistent: '{name}' of {} lacks a LoamCooldown that was running in the save. Loading never creates objects, so create each cooldown by the end of _ready().",
                    name_of(&node)
                );
            }
            true
        }
        (Saved::Plain(_), _) if current.object_id().is_some() && !value.is_null() => false,
        (Saved::Plain(saved), _) => {
            node.set(&name, &saved);
            // A setter may change a value, and Godot converts between numbers. It drops any other mismatch in silence.
            let is_number = |it: &Variant| [VariantType::INT, VariantType::FLOAT].contains(&it.get_type());
            let fits =
                |now: Variant| now.get_type() == saved.get_type() || (is_number(&now) && is_number(&saved));
            !node.is_instance_valid() || saved.is_nil() || fits(node.get(&name))
        }
    };
    if !is_taken {
        godot_warn!(
            "LoamPersistent: {} keeps its current '{name}', because the saved value is of another type.",
            name_of(&node)
        );
    }
}
