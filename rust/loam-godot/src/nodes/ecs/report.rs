//! The live entities, as the editor's debugger shows them.

use godot::prelude::*;
use loam_core::gameplay::ecs::{Id, Outcome};

use super::LoamEntities;
use super::arguments::Call;
use super::variants::to_variant;
use crate::support::NodeList;

/// What keeps a report small enough to send many times a second.
const MAX_ROWS: usize = 500;
const MAX_LETTERS: i64 = 200;

fn row(name: impl ToGodot, words: &str) -> Variant {
    varray![&name.to_variant(), &GString::from(words).left(MAX_LETTERS)].to_variant()
}

/// `filter` is the names of components, with `-` before any that must be missing.
fn list(call: &Call, filter: &str) -> Outcome<(String, VarArray)> {
    let (set, words) = (call.set(), filter.split([' ', ',']).filter(|it| !it.is_empty()));
    let all: Vec<_> =
        words.clone().filter(|it| !it.starts_with('-')).map(|it| set.term(it)).collect::<Outcome<_>>()?;
    let none: Vec<_> =
        words.filter_map(|it| it.strip_prefix('-')).map(|it| set.term(it)).collect::<Outcome<_>>()?;
    let ids = set.ids(&set.query(&all, &none));
    let describe = |&id: &Id| {
        Ok(row(id, &set.components_of(id)?.iter().map(|&it| set.name_of(it)).collect::<Vec<_>>().join(", ")))
    };
    let cut = if ids.len() > MAX_ROWS { format!(". The first {MAX_ROWS} are listed") } else { String::new() };
    Ok((
        format!("{} of {} entities match{cut}.", ids.len(), set.len()),
        ids.iter().take(MAX_ROWS).map(describe).collect::<Outcome<_>>()?,
    ))
}

fn details(call: &mut Call, id: Id) -> Outcome<VarArray> {
    let (selection, mut rows) = (call.set().select(&[id])?, VarArray::new());
    for component in call.set().components_of(id)? {
        call.refresh(&selection, component);
        let set = call.set();
        for (index, values) in set.read_component(id, component)?.iter().enumerate() {
            let field = (component, index);
            rows.push(&row(
                set.path_of(field),
                &to_variant(set.kind_of(field), values, 0).stringify().to_string(),
            ));
        }
    }
    for name in call.set().relation_names() {
        for (arrow, ids) in
            [("targets", call.set().targets(id, name)?), ("sources", call.set().sources(id, name)?)]
        {
            rows.extend((!ids.is_empty()).then(|| {
                row(format!("{name} ({arrow})"), &format!("{:?}", &ids[..ids.len().min(MAX_ROWS)]))
            }));
        }
    }
    Ok(rows)
}

impl LoamEntities {
    /// Each set's instance id and path; a line about one set; its entities, with their components; and one entity's values and links.
    pub fn report(watched: i64, filter: &str, id: Id) -> VarArray {
        let path = |it: Gd<Self>| {
            row(it.instance_id().to_i64(), it.get_path().to_string().trim_start_matches("/root/"))
        };
        let sets: VarArray = NodeList::<Self>::all().take(MAX_ROWS).map(path).collect();
        let read = |call: &mut Call| {
            (
                list(call, filter).unwrap_or_else(|fault| (format!("{fault}."), VarArray::new())),
                details(call, id).unwrap_or_default(),
            )
        };
        let set = NodeList::<Self>::all().find(|it| it.instance_id().to_i64() == watched);
        let ((summary, entities), values) = set.map(|it| Self::call_with(&it, read)).unwrap_or_default();
        varray![&sets, summary, &entities, &values]
    }
}
