//! Relations between entities. Both ends of a link are always alive.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::notices::{Change, Notice};
use super::rows::{Mask, Selection};
use super::schema::{MAX_NAMES, check_name};
use super::{EntitySet, Id, MAX_ENTITIES, Outcome};

/// In one relation.
pub(super) const MAX_LINKS: usize = MAX_ENTITIES;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RelationRules {
    /// Despawning a target despawns its sources.
    pub cascades: bool,
    /// A source's new link replaces its others.
    pub is_exclusive: bool,
}

#[derive(Default)]
pub(super) struct Relation {
    pub name: String,
    rules: RelationRules,
    /// Each source with a target, and the same the other way round.
    pub forward: BTreeSet<(Id, Id)>,
    pub backward: BTreeSet<(Id, Id)>,
    /// On a replica, the links whose targets are not here.
    pub waiting: BTreeSet<(Id, Id)>,
}

/// The pairs that begin with one of these ids.
pub(super) fn starting_in(ids: &RangeInclusive<Id>) -> RangeInclusive<(Id, Id)> {
    (*ids.start(), Id::MIN)..=(*ids.end(), Id::MAX)
}

fn ends_of(pairs: &BTreeSet<(Id, Id)>, id: Id) -> impl Iterator<Item = Id> {
    pairs.range(starting_in(&(id..=id))).map(|it| it.1)
}

impl EntitySet {
    pub fn find_relation(&self, name: &str) -> Option<usize> {
        self.relations.iter().position(|it| it.name == name)
    }

    /// A relation exists from when it is first named.
    pub fn relation(&mut self, name: &str) -> Outcome<usize> {
        if let Some(relation) = self.find_relation(name) {
            return Ok(relation);
        }
        check_name(name)?;
        if self.relations.len() >= MAX_NAMES {
            return Err(format!("a set has at most {MAX_NAMES} relations, so it cannot take '{name}'"));
        }
        self.relations.push(Relation { name: name.into(), ..Relation::default() });
        Ok(self.relations.len() - 1)
    }

    pub fn relation_names(&self) -> impl Iterator<Item = &str> {
        self.relations.iter().map(|it| it.name.as_str())
    }

    pub fn define_relation(&mut self, name: &str, rules: RelationRules) -> Outcome<()> {
        self.relation(name).map(|relation| self.relations[relation].rules = rules)
    }

    pub fn link(&mut self, source: Id, name: &str, target: Id) -> Outcome<()> {
        self.select(&[source, target])?;
        let relation = self.relation(name)?;
        let Relation { forward, rules, .. } = &self.relations[relation];
        let replaced: Vec<_> =
            ends_of(forward, source).take_while(|_| rules.is_exclusive).filter(|&it| it != target).collect();
        if forward.len() - replaced.len() >= MAX_LINKS && !forward.contains(&(source, target)) {
            return Err(format!("the relation '{name}' has at most {MAX_LINKS} links"));
        }
        replaced.into_iter().for_each(|old| self.set_link(relation, (source, old), false));
        self.set_link(relation, (source, target), true);
        Ok(())
    }

    /// With no target, it removes all of the source's.
    pub fn unlink(&mut self, source: Id, name: &str, target: Option<Id>) -> Outcome<()> {
        self.select(&[source, target.unwrap_or(source)])?;
        let targets = target.map_or_else(|| self.targets(source, name), |it| Ok(vec![it]))?;
        if let Some(relation) = self.find_relation(name) {
            targets.into_iter().for_each(|target| self.set_link(relation, (source, target), false));
        }
        Ok(())
    }

    /// Oldest first.
    pub fn targets(&self, id: Id, name: &str) -> Outcome<Vec<Id>> {
        self.select(&[id])?;
        Ok(self
            .find_relation(name)
            .into_iter()
            .flat_map(|it| ends_of(&self.relations[it].forward, id))
            .collect())
    }

    pub fn sources(&self, id: Id, name: &str) -> Outcome<Vec<Id>> {
        self.select(&[id])?;
        Ok(self
            .find_relation(name)
            .into_iter()
            .flat_map(|it| ends_of(&self.relations[it].backward, id))
            .collect())
    }

    /// The oldest target of each, or -1.
    pub fn first_targets(&self, selection: &Selection, name: &str) -> Vec<Id> {
        let pairs = self.find_relation(name).map(|it| &self.relations[it].forward);
        selection
            .rows()
            .map(|row| pairs.and_then(|it| ends_of(it, self.rows.id(row)).next()).unwrap_or(-1))
            .collect()
    }

    pub(super) fn sources_mask(&self, relation: usize, target: Option<Id>) -> Mask {
        let Relation { forward, backward, .. } = &self.relations[relation];
        match target {
            Some(target) => ends_of(backward, target).filter_map(|id| self.rows.find(id)).collect(),
            None => forward.iter().filter_map(|it| self.rows.find(it.0)).collect(),
        }
    }

    pub(super) fn set_link(&mut self, relation: usize, (source, target): (Id, Id), is_there: bool) {
        let Relation { forward, backward, .. } = &mut self.relations[relation];
        let (is_news, change) = match is_there {
            true => (forward.insert((source, target)) && backward.insert((target, source)), Change::Linked),
            false => {
                (forward.remove(&(source, target)) && backward.remove(&(target, source)), Change::Unlinked)
            }
        };
        if is_news {
            self.touch(&self.rows.find(source).into_iter().collect(), true);
            if self.notices.is_watched(relation, change) {
                self.notices.push(Notice {
                    change,
                    subject: relation,
                    id: source,
                    target,
                    fields: Default::default(),
                    values: Vec::new(),
                });
            }
        }
    }

    /// Each once, oldest first, with all that goes with them.
    pub(super) fn with_dependants(&self, selection: &Selection) -> Selection {
        let cascading: Vec<_> =
            self.relations.iter().filter(|it| it.rules.cascades && !it.backward.is_empty()).collect();
        let (mut all, mut open) =
            (selection.clone(), if cascading.is_empty() { Vec::new() } else { self.ids(selection) });
        let mut seen: FxHashSet<_> = open.iter().copied().collect();
        while let Some(target) = open.pop() {
            for source in
                cascading.iter().flat_map(|it| ends_of(&it.backward, target)).filter(|&it| seen.insert(it))
            {
                self.rows.find(source).inspect(|&row| all.push(row));
                open.push(source);
            }
        }
        all.sorted()
    }

    pub(super) fn unlink_all(&mut self, selection: &Selection) {
        for relation in 0..self.relations.len() {
            let Relation { forward, backward, .. } = &self.relations[relation];
            let links_of = |id| {
                ends_of(forward, id)
                    .map(move |target| (id, target))
                    .chain(ends_of(backward, id).map(move |source| (source, id)))
            };
            let ids = selection.rows().take_while(|_| !forward.is_empty()).map(|row| self.rows.id(row));
            ids.flat_map(links_of)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|link| self.set_link(relation, link, false));
        }
    }
}
