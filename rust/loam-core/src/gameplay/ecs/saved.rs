//! A set in a save, and one page of it on the network. Both name their fields, so they outlast a change of those.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::bindings::{BOUND, Bindings, BoundState, GONE};
use super::change::{Operand, Step};
use super::links::{MAX_LINKS, starting_in};
use super::rows::Selection;
use super::schema::{Field, MAX_NAMES, check_fields, check_name, misfits};
use super::values::{Given, Kind, Values};
use super::{EntitySet, Id, MAX_ENTITIES, Outcome, PAGE};
use crate::base::{EntityId, References, State, require};

/// Ids stay exact as floats, and pages fit their slots.
const MAX_ID: Id = 1 << 53;
const ALL: RangeInclusive<Id> = 0..=MAX_ID;

/// Ids in order, each as its step from the one before.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
struct Steps(Vec<u64>);

impl Steps {
    fn of(ids: Vec<Id>) -> Self {
        let mut last = 0;
        Self(ids.into_iter().map(|id| (id - std::mem::replace(&mut last, id)) as u64).collect())
    }

    fn ids(&self) -> Vec<Id> {
        let mut last: Id = 0;
        self.0.iter().map(|&step| (last = last.saturating_add_unsigned(step), last).1).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct SavedSet {
    /// The last id that has been given.
    issued: Id,
    ids: Steps,
    components: Vec<SavedComponent>,
    /// Each relation, with its sources and targets.
    links: Vec<(String, Vec<(Id, Id)>)>,
    bindings: Vec<SavedBinding>,
    /// The game microseconds that had passed since its systems' last turn.
    #[serde(default)]
    pub owed: u64,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
struct SavedComponent {
    name: String,
    ids: Steps,
    fields: Vec<SavedField>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
struct SavedField {
    name: String,
    kind: Kind,
    default: Values,
    values: Values,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
struct SavedBinding {
    id: Id,
    /// `None` if it had gone, and the entity was about to follow.
    node: Option<String>,
    agent: Option<i64>,
}

impl SavedComponent {
    fn schema(&self) -> Vec<Field> {
        self.fields
            .iter()
            .map(|it| Field {
                name: it.name.clone(),
                default: Given::new(it.kind.clone(), it.default.clone()),
            })
            .collect()
    }
}

impl SavedSet {
    pub fn is_empty(&self) -> bool {
        self.ids.0.is_empty()
    }

    /// The names of the nodes that its entities are bound to.
    pub fn node_names(&self) -> impl Iterator<Item = &String> {
        self.bindings.iter().filter_map(|it| it.node.as_ref())
    }

    /// The JSON of each of its values that only the host can read, with the name of its type.
    pub fn data(&self) -> BTreeSet<(&str, &str)> {
        let mut all = BTreeSet::new();
        for field in self.components.iter().flat_map(|it| &it.fields) {
            if let (Kind::Data(name), Values::Texts(default), Values::Texts(values)) =
                (&field.kind, &field.default, &field.values)
            {
                all.extend(default.iter().chain(values).map(|text| (name.as_str(), &**text)));
            }
        }
        all
    }

    /// Only a page's links may lead out of it.
    fn check(&self, range: &RangeInclusive<Id>) -> Outcome<()> {
        let (ids, is_unique) = (self.ids.ids(), |names: Vec<&String>| {
            names.iter().collect::<BTreeSet<_>>().len() == names.len()
        });
        let has = |id: &Id| ids.binary_search(id).is_ok();
        require(ids.len() <= MAX_ENTITIES && ALL.contains(&self.issued), "a set has too many entities")?;
        require(
            !self.ids.0.contains(&0) && ids.iter().all(|id| range.contains(id) && *id <= self.issued),
            "an entity's id is out of range",
        )?;
        require(
            self.components.len() < MAX_NAMES && self.links.len() <= MAX_NAMES,
            "a set has too many components or relations",
        )?;
        require(
            is_unique(self.components.iter().map(|it| &it.name).collect())
                && is_unique(self.links.iter().map(|it| &it.0).collect()),
            "a set lists a component or a relation twice",
        )?;
        for component @ SavedComponent { name, ids: own, fields } in &self.components {
            check_fields(name, &component.schema())?;
            let is_whole = |it: &SavedField| {
                it.values.slice(0..0) == it.kind.no_values()
                    && it.values.len() == own.0.len() * it.kind.width()
            };
            let is_sound = !own.0.contains(&0) && own.ids().iter().all(has) && fields.iter().all(is_whole);
            require(is_sound, &format!("the values of '{name}' do not match its entities"))?;
        }
        for (name, links) in &self.links {
            check_name(name)?;
            let is_sound = |(source, target): &(Id, Id)| {
                has(source) && (has(target) || !range.contains(target) && *range != ALL)
            };
            require(
                links.len() <= MAX_LINKS && links.iter().all(is_sound),
                &format!("a link of '{name}' lacks one of its ends"),
            )?;
        }
        require(
            self.bindings.iter().all(|it| has(&it.id) && it.agent.is_none_or(|it| it >= 0)),
            "a binding lacks its entity",
        )
    }
}

fn ids_of(page: Id) -> RangeInclusive<Id> {
    page * PAGE..=(page + 1) * PAGE - 1
}

impl EntitySet {
    /// As [`State::save`], for a host that knows which nodes have gone since the last tick.
    pub fn save_without(
        &self,
        is_gone: &dyn Fn(EntityId) -> bool,
        references: &mut dyn References,
    ) -> SavedSet {
        SavedSet { issued: self.issued, ..self.excerpt(&ALL, is_gone, references) }
    }

    pub fn save_page(&self, page: Id, references: &mut dyn References) -> SavedSet {
        self.excerpt(&ids_of(page), &|_| false, references)
    }

    fn excerpt(
        &self,
        range: &RangeInclusive<Id>,
        is_gone: &dyn Fn(EntityId) -> bool,
        references: &mut dyn References,
    ) -> SavedSet {
        let selection = self.rows.between(range);
        let components = self.tables.iter().skip(BOUND + 1).filter_map(|table| {
            let own = Some(selection.within(&table.mask)).filter(|it| !it.is_empty())?;
            let field = |(index, Field { name, default }): (usize, &Field)| SavedField {
                name: name.clone(),
                kind: default.kind.clone(),
                default: default.values.clone(),
                values: table.read(&own, index),
            };
            Some(SavedComponent {
                name: table.name.clone(),
                ids: Steps::of(self.ids(&own)),
                fields: table.fields.iter().enumerate().map(field).collect(),
            })
        });
        let links = self
            .relations
            .iter()
            .map(|it| (it.name.clone(), it.forward.range(starting_in(range)).copied().collect::<Vec<_>>()));
        let bound = self.bindings.targets.range(range.clone()).filter_map(|(&id, &(node, agent))| {
            let node = if node == GONE || is_gone(node) { None } else { Some(references.name_of(node)?) };
            Some(SavedBinding { id, node, agent })
        });
        let waiting = self.bindings.waiting.range(range.clone()).map(|(&id, (name, agent))| SavedBinding {
            id,
            node: Some(name.clone()),
            agent: *agent,
        });
        let ids = self.ids(&selection);
        SavedSet {
            issued: ids.last().copied().unwrap_or(0),
            ids: Steps::of(ids),
            components: components.collect(),
            links: links.filter(|it| !it.1.is_empty()).collect(),
            bindings: bound.chain(waiting).collect(),
            owed: 0,
        }
    }

    /// The saved fields whose values the present fields of their names cannot take.
    pub fn misfits(&self, saved: &SavedSet) -> Vec<String> {
        let of = |it: &SavedComponent| {
            Some(misfits(&it.name, &it.schema(), self.fields(self.find_component(&it.name)?)))
        };
        saved.components.iter().filter_map(of).flatten().collect()
    }

    /// Takes on a host's pages, which are in order. Observers hear of the differences, unless `is_first`, when all else goes too.
    pub fn follow(
        &mut self,
        pages: &[(Id, SavedSet)],
        is_first: bool,
        references: &mut dyn References,
    ) -> Outcome<()> {
        require(pages.iter().all(|it| (0..MAX_ID / PAGE).contains(&it.0)), "a page is out of range")?;
        let parts: Vec<_> = pages.iter().map(|(page, saved)| (ids_of(*page), saved)).collect();
        parts.iter().try_for_each(|(range, saved)| saved.check(range))?;
        self.is_replica = true;
        if is_first { self.replace(&parts, references) } else { self.merge(&parts, references) }
    }

    fn replace(
        &mut self,
        parts: &[(RangeInclusive<Id>, &SavedSet)],
        references: &mut dyn References,
    ) -> Outcome<()> {
        self.touch(&self.rows.all(), true);
        (self.rows, self.bindings) = (Default::default(), Bindings::default());
        self.tables.iter_mut().for_each(|it| it.clear());
        self.relations.iter_mut().for_each(|it| (it.forward, it.backward, it.waiting) = Default::default());
        self.notices.queue.clear();
        self.notices.is_muted = true;
        let outcome = self.merge(parts, references);
        self.notices.is_muted = false;
        outcome
    }

    /// Makes each range of ids as its checked part has it.
    fn merge(
        &mut self,
        parts: &[(RangeInclusive<Id>, &SavedSet)],
        references: &mut dyn References,
    ) -> Outcome<()> {
        let ids: Vec<_> = parts.iter().flat_map(|it| it.1.ids.ids()).collect();
        let present = parts.iter().flat_map(|it| self.rows.between(&it.0).rows().collect::<Vec<_>>());
        let gone: Selection = present.filter(|&row| ids.binary_search(&self.rows.id(row)).is_err()).collect();
        self.erase(&gone);
        let added: Vec<_> = ids.into_iter().filter(|&id| !self.is_alive(id)).collect();
        require(added.len() <= MAX_ENTITIES - self.len(), "a set has too many entities")?;
        match added.first() {
            Some(&first) if first <= self.rows.last_id() => self.rearrange(&added),
            _ => _ = self.rows.append(added.iter().copied()),
        }
        self.touch(&self.select(&added)?, true);
        for (range, saved) in parts {
            // An id that this game has given is never given again, even after an earlier game is loaded.
            self.issued = self.issued.max(saved.issued);
            self.merge_components(range, saved)?;
            self.merge_bindings(range, saved, references)?;
        }
        parts.iter().try_for_each(|(range, saved)| self.merge_links(range, saved))?;
        for relation in 0..self.relations.len() {
            let rows = &self.rows;
            let ready: Vec<_> =
                self.relations[relation].waiting.extract_if(.., |it| rows.find(it.1).is_some()).collect();
            ready.into_iter().for_each(|link| self.set_link(relation, link, true));
        }
        Ok(())
    }

    fn merge_components(&mut self, range: &RangeInclusive<Id>, saved: &SavedSet) -> Outcome<()> {
        let mut kept = vec![Vec::new(); self.tables.len()];
        for own in &saved.components {
            let (component, ids) = (self.adopt(&own.name, &own.schema())?, own.ids.ids());
            let table = &mut self.tables[component];
            if !table.is_declared && table.all().is_empty() && *table.fields != own.schema() {
                table.fields = own.schema().into();
                table.clear();
                self.versions.schema += 1;
            }
            let step = |it: &SavedField| {
                let field = self.tables[component].field_named(&it.name)?;
                let kind = self.kind_of((component, field));
                let values = Given::new(it.kind.clone(), it.values.clone()).migrated(kind)?;
                Some(Step::set(field, Operand::Each(Given::new(kind.clone(), values))))
            };
            let steps: Vec<_> = own.fields.iter().filter_map(step).collect();
            self.carry_out(&self.select(&ids)?, component, &steps);
            kept.get_mut(component).into_iter().for_each(|it| it.clone_from(&ids));
        }
        let all = self.rows.between(range);
        for (component, ids) in kept.iter().enumerate().skip(BOUND + 1) {
            let had = all.within(&self.tables[component].mask);
            self.strip(
                &had.rows().filter(|&row| ids.binary_search(&self.rows.id(row)).is_err()).collect(),
                component,
            );
        }
        Ok(())
    }

    fn merge_links(&mut self, range: &RangeInclusive<Id>, saved: &SavedSet) -> Outcome<()> {
        saved.links.iter().try_for_each(|it| self.relation(&it.0).map(drop))?;
        for relation in 0..self.relations.len() {
            let own = &mut self.relations[relation];
            let mut wanted: BTreeSet<_> = saved
                .links
                .iter()
                .filter(|it| it.0 == own.name)
                .flat_map(|it| it.1.iter().copied())
                .collect();
            let unwanted: Vec<_> =
                own.forward.range(starting_in(range)).filter(|it| !wanted.remove(it)).copied().collect();
            own.waiting.extract_if(starting_in(range), |_| true).for_each(drop);
            own.waiting.extend(wanted);
            unwanted.into_iter().for_each(|link| self.set_link(relation, link, false));
        }
        Ok(())
    }

    fn merge_bindings(
        &mut self,
        range: &RangeInclusive<Id>,
        saved: &SavedSet,
        references: &mut dyn References,
    ) -> Outcome<()> {
        let mut find = |it: &SavedBinding| {
            Some((it.node.as_ref().map_or(Some(GONE), |name| references.entity_named(name))?, it.agent))
        };
        let found: Vec<_> = saved.bindings.iter().map(|it| (it, find(it))).collect();
        let wanted: BTreeSet<_> = found.iter().filter_map(|(it, target)| Some((it.id, (*target)?))).collect();
        let bound = self
            .bindings
            .targets
            .range(range.clone())
            .filter(|it| !wanted.contains(&(*it.0, *it.1)))
            .map(|it| *it.0);
        let stale: Vec<_> = bound.chain(self.bindings.waiting.range(range.clone()).map(|it| *it.0)).collect();
        self.unbind(&self.select(&stale)?);
        for (&SavedBinding { id, ref node, agent }, target) in found {
            // Its node may still be another page's.
            if target.is_none_or(|target| self.bind(id, target, BoundState::default()).is_err()) {
                self.bindings.waiting.extend(node.clone().map(|name| (id, (name, agent))));
            }
        }
        Ok(())
    }
}

impl State for EntitySet {
    type Saved = SavedSet;
    /// The last id that has been given, which a replay must give again.
    type Working = Id;

    fn save(&self, references: &mut dyn References) -> SavedSet {
        self.save_without(&|_| false, references)
    }

    /// Observers hear nothing of it.
    fn restore(&mut self, saved: &SavedSet, references: &mut dyn References) {
        // It fails only where the save's names and the set's own are together past their limit.
        _ = self.replace(&[(ALL, saved)], references);
    }

    fn working(&self) -> Id {
        self.issued
    }

    fn resume(&mut self, issued: Id) {
        self.issued = issued.clamp(self.rows.last_id(), MAX_ID);
    }

    fn check(saved: &SavedSet) -> Result<(), String> {
        saved.check(&ALL)
    }
}
