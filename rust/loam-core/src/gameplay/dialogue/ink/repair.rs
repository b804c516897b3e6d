//! Repairs what `bladeink-compiler` 2.1 gets wrong in a compiled story. It recurses as deep as the compiler did.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// The fields that hold a path.
const TARGETS: [&str; 4] = ["->", "->t->", "^->", "CNT?"];

/// The path of each named container, by its knot and its name. A knot's own knot is empty.
type Labels = FxHashMap<(String, String), String>;

pub(super) fn parse(json: &str) -> Option<Value> {
    let mut reader = serde_json::Deserializer::from_str(json);
    reader.disable_recursion_limit();
    Value::deserialize(&mut reader).ok()
}

pub(super) fn repair(json: &str) -> Option<String> {
    let mut story = parse(json)?;
    let (lists, mut labels) = (story["listDefs"].clone(), Labels::default());
    visit(&mut story["root"], "", &mut |items, path| {
        repair_sequence(items);
        let (knot, name) = path.split_once('.').unwrap_or(("", path));
        labels
            .entry((knot.into(), name.rsplit('.').next().unwrap_or(name).into()))
            .or_insert_with(|| path.into());
    });
    visit(&mut story["root"], "", &mut |items, path| {
        let count = items.len().saturating_sub(1);
        for fields in items[..count].iter_mut().filter_map(Value::as_object_mut) {
            repair_target(fields, path.split('.').next().unwrap_or_default(), &labels);
            if let Some(list) = fields.get_mut("list").and_then(Value::as_object_mut) {
                repair_list(list, &lists);
            }
        }
    });
    Some(story.to_string())
}

/// Calls `work` with each container and its path, inner ones first.
pub(super) fn visit(container: &mut Value, path: &str, work: &mut impl FnMut(&mut [Value], &str)) {
    let Some(items) = container.as_array_mut() else { return };
    let Some((named, content)) = items.split_last_mut() else { return };
    let below = |name: &str| if path.is_empty() { name.into() } else { format!("{path}.{name}") };
    for (index, item) in content.iter_mut().enumerate().filter(|(_, it)| it.is_array()) {
        let name = item.as_array().and_then(|it| it.last()?["#n"].as_str());
        let path = below(name.unwrap_or(&index.to_string()));
        visit(item, &path, work);
    }
    named.as_object_mut().into_iter().flatten().for_each(|(name, item)| visit(item, &below(name), work));
    work(items, path);
}

/// A `pop` is put before each branch `s0`, `s1`... after the paths in that were numbered. This moves it to a container of its own.
fn repair_sequence(items: &mut [Value]) {
    let [_, second, tests @ .., Value::Object(branches)] = items else { return };
    for target in tests.iter_mut().filter(|_| second == "visit").filter_map(|it| it.get_mut("->")) {
        let Some((path, name)) = target.as_str().and_then(|it| it.rsplit_once('.')) else { continue };
        if let Some(branch) = branches.get_mut(name).and_then(Value::as_array_mut) {
            branch.remove(0);
            branches.insert(format!("{name}-0"), json!(["pop", { "->": format!(".^.^.{name}") }, null]));
            *target = format!("{path}.{name}-0").into();
        }
    }
}

/// A bare name that is no knot is a label elsewhere in this knot, or else a variable.
fn repair_target(fields: &mut Map<String, Value>, knot: &str, labels: &Labels) -> Option<()> {
    let (field, name) =
        TARGETS.into_iter().find_map(|it| Some((it, fields.get(it)?.as_str()?.to_owned())))?;
    let find = |knot: &str| labels.get(&(knot.into(), name.clone()));
    (!name.contains('.') && !fields.contains_key("var") && find("").is_none()).then_some(())?;
    match find(knot) {
        Some(path) => fields[field] = path.as_str().into(),
        None if field == "^->" => *fields = Map::from_iter([("VAR?".into(), name.into())]),
        None => {}
    }
    Some(())
}

/// The items in a `VAR`'s first value lack their lists and their numbers.
fn repair_list(items: &mut Map<String, Value>, lists: &Value) {
    let complete = |(item, number): (String, Value)| {
        let mut all = lists.as_object().into_iter().flatten();
        all.find_map(|(list, it)| Some((format!("{list}.{item}"), it.get(&item)?.clone()))).unwrap_or_else(
            || {
                let known = item.split_once('.').and_then(|(list, name)| lists.get(list)?.get(name)).cloned();
                (item, known.unwrap_or(number))
            },
        )
    };
    *items = std::mem::take(items).into_iter().map(complete).collect();
}
