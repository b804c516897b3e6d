//! State whose node is not where its record says. It goes to a renamed node where only one fits, and is otherwise kept for a
//! node that comes later, and reported.

use std::collections::BTreeMap;
use std::rc::Rc;

use godot::prelude::*;
use loam_core::save::{Record, plain_matches};
use loam_core::sim::Part;
use serde_json::Value;

use super::PersistenceTracker;
use super::identity::Kind;
use crate::persistence::waiting::{self, DeferredRestore};
use crate::persistence::{labelling, level_state, parts, store};
use crate::support::labels;
use crate::support::report::name_of;

#[derive(Default)]
pub(super) struct Unclaimed {
    parts: BTreeMap<String, Part>,
    properties: Vec<(String, Value)>,
    /// The paths of those parts that do not look as if their level were yet to come.
    doubtful: Vec<String>,
}

impl Unclaimed {
    pub fn add_to(&self, record: &mut Record) {
        for (path, part) in &self.parts {
            // A node that has just come at this path is about to be given it.
            if record.parts.get(path).is_none_or(|own| own.is_like(part) || *own == Part::Gone) {
                record.parts.insert(path.clone(), part.clone());
            }
        }
        record.properties.extend(self.properties.iter().cloned());
    }
}

fn property_name(entry: &str) -> Option<&str> {
    entry.split_once(':').map(|(_, name)| name)
}

impl PersistenceTracker {
    /// The record, by the names that its nodes have now, and without what none of them takes.
    pub(super) fn match_renamed(self: &Rc<Self>, record: &Record, initial: &Record) -> Option<Record> {
        let (holder, listed, mut record) = (self.holder()?, self.listed(), record.clone());
        let has_a_node = |path: &str, part: &Part| match initial.parts.get(path) {
            Some(own) => own.is_like(part),
            None => labels::follow(&holder, path).is_some_and(|node| parts::has_part(&node)),
        };
        let is_lost = |path: &String, part: &mut Part| !part.is_blank() && !has_a_node(path, part);
        let mut lost: Vec<_> = record.parts.extract_if(.., is_lost).collect();
        lost.retain(|(path, _)| !record.passing.contains(path) && !labelling::has_generated_name(path));
        let mut unlisted: Vec<_> =
            record.properties.extract_if(.., |(entry, _)| !listed.contains(entry)).collect();
        let mut doubtful = Vec::new();
        if !record.is_recent {
            let bare: Vec<_> =
                initial.parts.iter().filter(|(path, _)| !record.parts.contains_key(*path)).collect();
            for (own, other) in
                plain_matches(&lost, &bare, |own, other| own.1.is_like(other.1)).into_iter().rev()
            {
                record.parts.insert(bare[other].0.clone(), lost.remove(own).1);
            }
            let has_a_parent = |path: &str| {
                path.rsplit_once('/').is_none_or(|(above, _)| labels::follow(&holder, above).is_some())
            };
            let in_doubt = lost
                .iter()
                .filter(|(path, part)| has_a_parent(path) || bare.iter().any(|it| it.1.is_like(part)));
            doubtful = in_doubt.map(|(path, _)| path.clone()).collect();
            let bare: Vec<_> =
                listed.iter().filter(|entry| record.properties.iter().all(|it| it.0 != **entry)).collect();
            let fits = |own: &(String, Value), other: &&String| {
                property_name(&own.0).is_some_and(|it| Some(it) == property_name(other))
            };
            for (own, other) in plain_matches(&unlisted, &bare, fits).into_iter().rev() {
                record.properties.push((bare[other].clone(), unlisted.remove(own).1));
            }
            waiting::schedule(DeferredRestore::Match(self.clone()));
        }
        self.unclaimed.replace(Unclaimed {
            parts: lost.into_iter().collect(),
            properties: unlisted,
            doubtful,
        });
        Some(record)
    }

    /// For a node with a part that has come after its holder's state was put back.
    pub fn offer_unclaimed(&self, node: &Gd<Node>) -> Option<()> {
        let is_eligible = !self.unclaimed.borrow().parts.is_empty() && !level_state::is_in_late_actor(node);
        let (holder, own) = is_eligible.then(|| self.holder().zip(parts::capture(node).ok()?))??;
        let path = labels::path_between(&holder, node)?;
        let waiting = &mut self.unclaimed.borrow_mut().parts;
        let part =
            waiting.get(&path).is_some_and(|part| part.is_like(&own)).then(|| waiting.remove(&path))??;
        waiting::schedule(DeferredRestore::Relink(node.instance_id(), part, false));
        Some(())
    }

    /// Once all that is below it has come: pairs the persistent nodes there that have no record with the records there that
    /// have no node, and reports what is left.
    pub fn match_inner(&self) -> Option<()> {
        let (key, holder) = self.key().zip(self.holder()).filter(|_| self.is_present.get())?;
        let (mut lost, bare) = store::with(|store| {
            let is_anchor =
                |above: &str| store.present.contains_key(above) || store.absent.contains_key(above);
            let is_direct = |inner: &str| {
                !inner.match_indices('/').any(|(end, _)| end > key.len() && is_anchor(&inner[..end]))
            };
            let is_due = |it: &Record| !(it.is_recent || it.optional || it.moved_to.is_some());
            let lost = store
                .absent
                .range(store::inside(&key))
                .filter(|(key, it)| is_due(it) && !key.contains(':') && is_direct(key));
            let bare = store
                .present
                .range(store::inside(&key))
                .filter(|(key, it)| it.is_blank.get() && it.kind.get() == Kind::Placed && is_direct(key));
            let lost: Vec<_> = lost.map(|(key, record)| (key.clone(), record.clone())).collect();
            let bare: Vec<_> = bare
                .take_while(|_| !lost.is_empty())
                .map(|(key, tracker)| (key.clone(), tracker.clone()))
                .collect();
            (lost, bare)
        });
        let fits = |own: &(_, Record), other: &(_, Rc<Self>)| {
            // What code has destroyed leaves too little to tell it by.
            let is_telling = !own.1.destroyed || other.1.holder().is_some_and(|it| it.get_owner().is_some());
            is_telling && other.1.initial.borrow().as_ref().is_some_and(|start| own.1.is_like(start))
        };
        for (own, other) in plain_matches(&lost, &bare, fits).into_iter().rev() {
            hand_over(&lost.remove(own).0, &bare[other].0);
        }
        let inner = lost
            .iter()
            .filter(|(_, record)| !record.destroyed)
            .map(|(inner, _)| inner[key.len() + 1..].to_owned());
        let names: Vec<_> = self.unclaimed.borrow().doubtful.iter().cloned().chain(inner).collect();
        if !names.is_empty() && holder.is_instance_valid() {
            godot_warn!(
                "LoamSave: the save has state for '{}' under {}, but no node there clearly matches. The state is kept until a matching node is added; see LoamSave.get_unclaimed().",
                names.join("', '"),
                name_of(&holder)
            );
        }
        Some(())
    }

    /// Each by its path from the holder, or as its list had it.
    pub fn unclaimed(&self) -> Vec<String> {
        let unclaimed = self.unclaimed.borrow();
        unclaimed
            .parts
            .keys()
            .cloned()
            .chain(unclaimed.properties.iter().map(|(entry, _)| format!(":{entry}")))
            .collect()
    }

    pub fn discard_unclaimed(&self, name: &str) {
        let Unclaimed { parts, properties, .. } = &mut *self.unclaimed.borrow_mut();
        parts.remove(name);
        properties.retain(|(entry, _)| name.strip_prefix(':') != Some(entry));
    }
}

/// Gives the record with one key, and all that is inside that, to the nodes with another.
fn hand_over(old: &str, new: &str) {
    let rename = |key: &str| {
        Some(format!(
            "{new}{}",
            key.strip_prefix(old).filter(|rest| rest.is_empty() || rest.starts_with('/'))?
        ))
    };
    let takers: Vec<_> = store::with(|store| {
        let moved: Vec<_> = store.absent.extract_if(.., |key, _| rename(key).is_some()).collect();
        let keys: Vec<_> = moved.iter().filter_map(|(key, _)| rename(key)).collect();
        store.absent.extend(keys.iter().cloned().zip(moved.into_iter().map(|(_, record)| record)));
        for record in store.absent.values_mut() {
            let addresses =
                record.spawn.iter_mut().map(|spawn| &mut spawn.parent).chain(&mut record.moved_to);
            addresses
                .filter_map(|it| it.key.as_mut())
                .for_each(|key| *key = rename(key).unwrap_or_else(|| key.clone()));
        }
        keys.into_iter().filter_map(|key| Some((store.present.get(&key)?.clone(), key))).collect()
    });
    for (tracker, key) in takers {
        match store::with(|store| store.absent.get(&key).cloned()).filter(|_| tracker.is_present.get()) {
            Some(record) if tracker.belongs(Some(&record)) => {
                store::with(|store| store.take(&key));
                tracker.restore(Some(&record));
            }
            Some(_) => tracker.retire(),
            None => {}
        }
    }
}
