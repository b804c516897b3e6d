//! One component: which rows have it, and a column for each field. Only the blocks that have had it take room in the columns.

use std::sync::Arc;

use super::rows::{BLOCK, Mask, Run, Selection};
use super::schema::Field;
use super::values::{Values, each_type};

const NO_PLACE: u32 = u32::MAX;

pub(super) struct Table {
    pub name: String,
    pub fields: Arc<[Field]>,
    /// False while its fields are those of a save, of a host or of Loam, which a script's own replace.
    pub is_declared: bool,
    pub mask: Mask,
    pub columns: Vec<Values>,
    /// Where each block of rows is in the columns, in blocks.
    places: Vec<u32>,
    used: usize,
}

impl Table {
    pub fn new(name: &str, fields: Arc<[Field]>, is_declared: bool) -> Self {
        let columns = fields.iter().map(|it| it.default.kind.no_values()).collect();
        Self {
            name: name.into(),
            fields,
            is_declared,
            mask: Mask::default(),
            columns,
            places: Vec::new(),
            used: 0,
        }
    }

    pub fn all(&self) -> Selection {
        Selection::of_blocks(self.mask.blocks())
    }

    /// Of a row that has the component.
    #[inline]
    pub fn slot(&self, row: usize) -> usize {
        self.places[row / BLOCK] as usize * BLOCK + row % BLOCK
    }

    pub fn field_named(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|it| it.name == name)
    }

    /// Their values are then any.
    pub fn insert(&mut self, selection: &Selection) {
        let before = self.used;
        for (block, bits) in selection.blocks() {
            self.mask.add(block, bits);
            self.places.resize(self.places.len().max(block + 1), NO_PLACE);
            if self.places[block] == NO_PLACE {
                self.places[block] = self.used as u32;
                self.used += 1;
            }
        }
        for (column, field) in self.columns.iter_mut().zip(&*self.fields).filter(|_| self.used > before) {
            let len = self.used * BLOCK * field.default.kind.width();
            each_type!(column, items => items.resize(len, Default::default()));
        }
    }

    pub fn read(&self, selection: &Selection, field: usize) -> Values {
        let width = self.fields[field].default.kind.width();
        each_type!(&self.columns[field], items => Same({
            let mut out = Vec::with_capacity(selection.len() * width);
            selection.for_each_run(|run| out.extend_from_slice(&items[self.slot(run.row) * width..][..run.len * width]));
            out
        }))
    }

    /// Every field of one row.
    pub fn read_row(&self, row: usize) -> Vec<Values> {
        let read = |(column, field): (&Values, &Field)| {
            let (slot, width) = (self.slot(row), field.default.kind.width());
            column.slice(slot * width..(slot + 1) * width)
        };
        self.columns.iter().zip(&*self.fields).map(read).collect()
    }

    /// `source` has a value for each.
    pub fn write(&mut self, selection: &Selection, field: usize, source: &Values) {
        let mut column = std::mem::take(&mut self.columns[field]);
        Pairing { table: self, field, selection, source_of: |run: Run| run.offset }.copy(&mut column, source);
        self.columns[field] = column;
    }

    pub fn write_default(&mut self, selection: &Selection, field: usize) {
        let (mut column, default) =
            (std::mem::take(&mut self.columns[field]), &self.fields[field].default.values);
        let tiled = (selection.len() > 1).then(|| default.repeated(BLOCK));
        Pairing { table: self, field, selection, source_of: |_| 0 }
            .copy(&mut column, tiled.as_ref().unwrap_or(default));
        self.columns[field] = column;
    }

    pub fn clear(&mut self) {
        *self = Self::new(&self.name, self.fields.clone(), self.is_declared);
    }

    pub fn rearrange(&mut self, new_rows: &[u32]) {
        let old = self.all();
        let new = old.rows().map(|row| new_rows[row] as usize).collect();
        let columns: Vec<_> = (0..self.fields.len()).map(|field| self.read(&old, field)).collect();
        self.clear();
        self.insert(&new);
        columns.iter().enumerate().for_each(|(field, values)| self.write(&new, field, values));
    }
}

/// Matches the items of a column with those of a source.
pub(super) struct Pairing<'a, F> {
    pub table: &'a Table,
    pub field: usize,
    pub selection: &'a Selection,
    /// Gives the index of a run's first value in the source.
    pub source_of: F,
}

impl<F: Fn(Run) -> usize> Pairing<'_, F> {
    pub fn combine<T>(&self, column: &mut [T], source: &[T], combine: impl Fn(&mut T, &T)) {
        let width = self.table.fields[self.field].default.kind.width();
        self.selection.for_each_run(|run| {
            let own = &mut column[self.table.slot(run.row) * width..][..run.len * width];
            let other = &source[(self.source_of)(run) * width..][..run.len * width];
            own.iter_mut().zip(other).for_each(|(own, other)| combine(own, other));
        });
    }

    pub fn copy(&self, column: &mut Values, source: &Values) {
        match (column, source) {
            (Values::Ints(own), Values::Ints(other)) => self.combine(own, other, Clone::clone_from),
            (Values::Reals(own), Values::Reals(other)) => self.combine(own, other, Clone::clone_from),
            (Values::Floats(own), Values::Floats(other)) => self.combine(own, other, Clone::clone_from),
            (Values::Texts(own), Values::Texts(other)) => self.combine(own, other, Clone::clone_from),
            _ => unreachable!("a source is converted to its field's kind"),
        }
    }
}
