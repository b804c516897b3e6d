//! Adds, changes and removes the components of selected entities. All is checked before anything is written.

use super::notices::Change;
use super::rows::{BLOCK, Run, Selection};
use super::schema::{ComponentId, FieldId};
use super::table::Pairing;
use super::values::{Given, Kind, Values};
use super::{EntitySet, Outcome};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Set,
    /// The operand is multiplied by this first.
    Add(f64),
    Multiply,
    AtLeast,
    AtMost,
    /// By this share of the way.
    Lerp(f64),
}

#[derive(Clone, Debug)]
pub enum Operand {
    /// The same for all.
    One(Given),
    /// In the order of the selection.
    Each(Given),
    /// Another of each entity's fields.
    Field(FieldId),
}

/// What is done to one field of a component.
#[derive(Clone, Debug)]
pub struct Step {
    pub field: usize,
    pub operation: Operation,
    pub operand: Operand,
}

impl Step {
    pub fn set(field: usize, operand: Operand) -> Self {
        Self { field, operation: Operation::Set, operand }
    }
}

/// Integers wrap, as GDScript's do.
fn calculate<F: Fn(Run) -> usize>(
    pairing: &Pairing<F>,
    operation: Operation,
    column: &mut Values,
    source: &Values,
) {
    macro_rules! fractional {
        ($own:ident, $other:ident, $type:ty) => {
            match operation {
                Operation::Add(scale) => pairing.combine($own, $other, move |a, b| *a += b * scale as $type),
                Operation::Multiply => pairing.combine($own, $other, |a, b| *a *= b),
                Operation::AtLeast => {
                    pairing.combine($own, $other, |a, b| *a = if *a < *b { *b } else { *a })
                }
                Operation::AtMost => pairing.combine($own, $other, |a, b| *a = if *a > *b { *b } else { *a }),
                Operation::Lerp(weight) => {
                    pairing.combine($own, $other, move |a, b| *a += (b - *a) * weight as $type)
                }
                Operation::Set => unreachable!("it is copied"),
            }
        };
    }
    match (operation, column, source) {
        (Operation::Set, column, _) => pairing.copy(column, source),
        (_, Values::Reals(own), Values::Reals(other)) => fractional!(own, other, f64),
        (_, Values::Floats(own), Values::Floats(other)) => fractional!(own, other, f32),
        (_, Values::Ints(own), Values::Ints(other)) => pairing.combine(own, other, |a, &b| {
            *a = match operation {
                Operation::Add(scale) => a.wrapping_add(b.wrapping_mul(scale as i64)),
                Operation::Multiply => a.wrapping_mul(b),
                Operation::AtLeast => b.max(*a),
                _ => b.min(*a),
            }
        }),
        _ => unreachable!("only numbers and vectors pass the check"),
    }
}

impl EntitySet {
    /// Those that lack the component get it first, with its defaults.
    pub fn add(
        &mut self,
        selection: &Selection,
        component: ComponentId,
        mut steps: Vec<Step>,
    ) -> Outcome<()> {
        self.prepare((selection, selection.len()), component, &mut steps)?;
        self.carry_out(selection, component, &steps);
        Ok(())
    }

    /// All must have the component.
    pub fn update(&mut self, selection: &Selection, component: ComponentId, steps: Vec<Step>) -> Outcome<()> {
        self.require(selection, component)?;
        self.add(selection, component, steps)
    }

    /// It passes over those that lack it.
    pub fn remove(&mut self, selection: &Selection, component: ComponentId) -> Outcome<()> {
        Self::check_writable(component)?;
        self.strip(&selection.sorted(), component);
        Ok(())
    }

    pub(super) fn require(&self, selection: &Selection, component: ComponentId) -> Outcome<()> {
        match selection.outside(&self.tables[component].mask).rows().next() {
            Some(row) => {
                Err(format!("the entity {} has no '{}'", self.rows.id(row), self.name_of(component)))
            }
            None => Ok(()),
        }
    }

    /// Checks steps for `count` entities, and converts their operands. The selection is empty if they are yet to be made.
    pub(super) fn prepare(
        &self,
        (selection, count): (&Selection, usize),
        component: ComponentId,
        steps: &mut [Step],
    ) -> Outcome<()> {
        Self::check_writable(component)?;
        for Step { field, operation, operand } in steps {
            let (kind, path) =
                (&self.fields(component)[*field].default.kind, || self.path_of((component, *field)));
            match *operation {
                Operation::Set => {}
                _ if !kind.is_number() && !kind.is_vector() => {
                    return Err(format!(
                        "'{}' has the type {kind}, and arithmetic needs a number, a vector or a colour",
                        path()
                    ));
                }
                Operation::Add(scale) if *kind != Kind::Int || scale.fract() == 0.0 => {}
                Operation::Add(_) | Operation::Lerp(_) if *kind == Kind::Int => {
                    return Err(format!(
                        "'{}' has the type int, and cannot take fractions. Give it a default such as 0.0",
                        path()
                    ));
                }
                _ => {}
            }
            self.prepare_operand(
                (selection, count),
                (component, *field),
                operand,
                *operation != Operation::Set,
            )?;
        }
        Ok(())
    }

    pub(super) fn prepare_operand(
        &self,
        (selection, count): (&Selection, usize),
        target: FieldId,
        operand: &mut Operand,
        spreads: bool,
    ) -> Outcome<()> {
        let kind = self.kind_of(target);
        if let Operand::Field(source) = *operand {
            self.require(selection, source.0)?;
            if source == target || self.kind_of(source) != kind || selection.len() != count {
                *operand = Operand::Each(self.read(selection, source)?);
            }
        }
        let (given, wanted) = match operand {
            Operand::One(given) => (given, 1),
            Operand::Each(given) => (given, count),
            Operand::Field(_) => return Ok(()),
        };
        if given.convert(kind, spreads).is_none() {
            let hint = if (kind, &given.kind) == (&Kind::Int, &Kind::Float) {
                ". For fractions, give it a default such as 0.0"
            } else {
                ""
            };
            return Err(format!("'{}' has the type {kind}, not {}{hint}", self.path_of(target), given.kind));
        }
        match given.has(wanted) {
            true => Ok(()),
            false => Err(format!(
                "'{}' was given {} values for {wanted} entities",
                self.path_of(target),
                given.values.len() / kind.width()
            )),
        }
    }

    /// The steps have been prepared.
    pub(super) fn carry_out(&mut self, selection: &Selection, component: ComponentId, steps: &[Step]) {
        let table = &mut self.tables[component];
        let added = selection.outside(&table.mask);
        let watched = self
            .notices
            .is_watched(component, Change::Changed)
            .then(|| selection.sorted().within(&table.mask));
        let before: Vec<_> =
            watched.iter().flat_map(|had| steps.iter().map(|it| table.read(had, it.field))).collect();
        if !added.is_empty() {
            table.insert(&added);
            let is_set = |field: &usize| {
                steps.iter().find(|it| it.field == *field).is_some_and(|it| it.operation == Operation::Set)
            };
            (0..table.fields.len())
                .filter(|it| !is_set(it))
                .for_each(|field| table.write_default(&added, field));
        }
        steps.iter().for_each(|step| self.take_step(selection, component, step));
        self.touch(selection, !added.is_empty());
        if self.notices.is_watched(component, Change::Added) {
            self.announce(&added.sorted(), component, Change::Added);
        }
        if let Some(had) = watched {
            let table = &self.tables[component];
            let after: Vec<_> = steps
                .iter()
                .map(|it| (table.read(&had, it.field), table.fields[it.field].default.kind.width()))
                .collect();
            let differs = |index: usize| {
                before
                    .iter()
                    .zip(&after)
                    .any(|(old, (new, width))| !old.has_same(new, index * width..(index + 1) * width))
            };
            let changed = had.rows().enumerate().filter(|it| differs(it.0)).map(|it| it.1).collect();
            self.announce(&changed, component, Change::Changed);
        }
    }

    fn take_step(
        &mut self,
        selection: &Selection,
        component: ComponentId,
        &Step { field, operation, ref operand }: &Step,
    ) {
        let mut column = std::mem::take(&mut self.tables[component].columns[field]);
        let table = &self.tables[component];
        match operand {
            Operand::One(given) if selection.len() > 1 => calculate(
                &Pairing { table, field, selection, source_of: |_| 0 },
                operation,
                &mut column,
                &given.values.repeated(BLOCK),
            ),
            Operand::One(given) | Operand::Each(given) => calculate(
                &Pairing { table, field, selection, source_of: |run: Run| run.offset },
                operation,
                &mut column,
                &given.values,
            ),
            Operand::Field((other, other_field)) => {
                let other = &self.tables[*other];
                calculate(
                    &Pairing { table, field, selection, source_of: |run: Run| other.slot(run.row) },
                    operation,
                    &mut column,
                    &other.columns[*other_field],
                )
            }
        }
        self.tables[component].columns[field] = column;
    }

    /// None is listed twice.
    pub(super) fn strip(&mut self, selection: &Selection, component: ComponentId) {
        let had = selection.within(&self.tables[component].mask);
        if !had.is_empty() {
            self.announce(&had, component, Change::Removed);
            had.blocks().for_each(|(block, bits)| self.tables[component].mask.remove(block, bits));
            self.touch(&had, true);
        }
    }
}
