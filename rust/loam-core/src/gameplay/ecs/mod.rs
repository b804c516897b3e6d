//! The entities that scripts make, with components that they declare at run time.
//!
//! A set keeps its entities in rows, oldest first, as a [`Store`](crate::base::Store) does, and never uses an id again. Each field of a
//! component is a column over those rows. A call that fails changes nothing.

mod bindings;
mod change;
mod links;
mod notices;
mod poses;
mod query;
mod rows;
mod saved;
mod schema;
mod table;
mod values;

use std::collections::BTreeSet;

use self::bindings::Bindings;
pub use self::bindings::{BOUND, BoundState, Target};
pub use self::change::{Operand, Operation, Step};
use self::links::Relation;
pub use self::links::RelationRules;
use self::notices::Notices;
pub use self::notices::{Change, Notice};
pub use self::poses::TRANSFORM;
pub use self::query::{Comparison, Term};
use self::rows::Rows;
pub use self::rows::Selection;
pub use self::saved::SavedSet;
pub use self::schema::{ComponentId, Field, FieldId};
use self::table::Table;
pub use self::values::{Given, Kind, Values};

/// One of a set's entities. The first is 1.
pub type Id = i64;

/// The error is for the author of a script.
pub type Outcome<T> = Result<T, String>;

pub const MAX_ENTITIES: usize = 4_000_000;

/// The ids in one page, which is the unit of replication.
pub const PAGE: Id = 128;

pub struct EntitySet {
    /// Whether it shows a host's set, and so is not for scripts to change.
    pub is_replica: bool,
    rows: Rows,
    issued: Id,
    tables: Vec<Table>,
    relations: Vec<Relation>,
    bindings: Bindings,
    notices: Notices,
    versions: Versions,
    /// While it is replicated, the pages that have changed since they were last sent.
    dirty_pages: Option<BTreeSet<Id>>,
}

/// Each rises with its kind of change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Versions {
    /// To the fields of a component. A [`FieldId`] lasts until then.
    pub schema: u64,
    /// To what a query returns. A [`Selection`] lasts until then.
    pub structure: u64,
    pub any: u64,
}

impl Default for EntitySet {
    fn default() -> Self {
        let (rows, relations, bindings, notices, versions) = Default::default();
        let tables = vec![bindings::table(), poses::table()];
        Self {
            is_replica: false,
            rows,
            issued: 0,
            tables,
            relations,
            bindings,
            notices,
            versions,
            dirty_pages: None,
        }
    }
}

impl EntitySet {
    pub fn len(&self) -> usize {
        self.rows.count()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn versions(&self) -> Versions {
        self.versions
    }

    pub fn is_alive(&self, id: Id) -> bool {
        self.rows.find(id).is_some()
    }

    /// In the order given, with any repeats.
    pub fn select(&self, ids: &[Id]) -> Outcome<Selection> {
        self.rows.select(ids).map_err(|id| match (1..=self.issued).contains(&id) {
            true => format!("the entity {id} has been despawned"),
            false => format!("there is no entity {id}"),
        })
    }

    /// `out` has room for just that many.
    pub fn write_ids(&self, selection: &Selection, out: &mut [Id]) {
        self.rows.write_ids(selection, out);
    }

    pub fn ids(&self, selection: &Selection) -> Vec<Id> {
        selection.rows().map(|row| self.rows.id(row)).collect()
    }

    /// Makes `count` entities, which have the ids from the one returned.
    pub fn spawn(&mut self, count: usize, mut components: Vec<(ComponentId, Vec<Step>)>) -> Outcome<Id> {
        if count > MAX_ENTITIES - self.len() {
            return Err(format!("a set has at most {MAX_ENTITIES} entities, so it cannot take {count} more"));
        }
        let nobody = Selection::default();
        components
            .iter_mut()
            .try_for_each(|(component, steps)| self.prepare((&nobody, count), *component, steps))?;
        let first = self.issued + 1;
        self.issued += count as Id;
        let selection = self.rows.append(first..=self.issued);
        self.touch(&selection, true);
        components.iter().for_each(|(component, steps)| self.carry_out(&selection, *component, steps));
        Ok(first)
    }

    /// Their links go too, and so do the sources of any relation that cascades.
    pub fn despawn(&mut self, selection: &Selection) {
        let selection = self.with_dependants(selection);
        self.erase(&selection);
    }

    fn erase(&mut self, selection: &Selection) {
        self.unlink_all(selection);
        self.forget_bindings(selection);
        (0..self.tables.len()).for_each(|component| self.strip(selection, component));
        self.touch(selection, true);
        self.rows.kill(selection);
        if self.rows.is_sparse() {
            self.rearrange(&[]);
        }
    }

    /// Drops the rows of the dead, and makes rows for these ids, which are in order.
    fn rearrange(&mut self, added: &[Id]) {
        let new_rows = self.rows.rearrange(added);
        self.tables.iter_mut().for_each(|table| table.rearrange(&new_rows));
        self.versions.structure += 1;
    }

    /// Notes that these have changed.
    fn touch(&mut self, selection: &Selection, is_structural: bool) {
        self.versions.any += 1;
        self.versions.structure += u64::from(is_structural);
        if let Some(pages) = &mut self.dirty_pages {
            let mut last = None;
            let touched = selection.rows().map(|row| self.rows.id(row) / PAGE);
            pages.extend(touched.filter(|&page| last.replace(page) != Some(page)));
        }
    }

    /// Begins or ends noting the pages that change. At the beginning all have.
    pub fn track_pages(&mut self, is_on: bool) {
        self.dirty_pages =
            is_on.then(|| self.ids(&self.rows.all()).into_iter().map(|id| id / PAGE).collect());
    }

    pub fn has_dirty_pages(&self) -> bool {
        self.dirty_pages.as_ref().is_some_and(|it| !it.is_empty())
    }

    /// Takes the first page that has changed, from this one on and then round again.
    pub fn take_dirty_page(&mut self, from: Id) -> Option<Id> {
        let pages = self.dirty_pages.as_mut()?;
        let page = *pages.range(from..).next().or(pages.first())?;
        pages.take(&page)
    }
}
