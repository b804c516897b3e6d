//! Finds entities by what they have and by their values, and reads those.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::change::Operand;
use super::rows::{Mask, Selection};
use super::schema::{ComponentId, FieldId};
use super::values::{Given, Kind, Values};
use super::{EntitySet, Id, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Has(ComponentId),
    /// It is a source of this relation, with this target or with any.
    Links(usize, Option<Id>),
}

/// Which of less, equal and greater pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison([bool; 3]);

impl Comparison {
    pub fn parse(symbol: &str) -> Outcome<Self> {
        let is_known = ["<", "<=", "==", "!=", ">=", ">"].contains(&symbol);
        let passes = |sign| symbol.contains(sign) != symbol.contains('!');
        is_known
            .then(|| Self(['<', '=', '>'].map(passes)))
            .ok_or_else(|| format!("a comparison is one of <, <=, ==, !=, >= and >, not '{symbol}'"))
    }

    fn is_ordered(self) -> bool {
        self.0[0] != self.0[2]
    }

    /// NaN passes only `!=`.
    fn passes(self, order: Option<Ordering>) -> bool {
        order.map_or(self.0 == [true, false, true], |it| self.0[(it as i8 + 1) as usize])
    }

    /// `others` has one value, or as many.
    fn filter<T: PartialOrd>(
        self,
        selection: &Selection,
        [own, others]: [&[T]; 2],
        width: usize,
    ) -> Selection {
        let pairs = own.chunks_exact(width).zip(others.chunks_exact(width).cycle());
        selection
            .rows()
            .zip(pairs)
            .filter(|(_, (a, b))| self.passes(a.partial_cmp(b)))
            .map(|it| it.0)
            .collect()
    }
}

impl EntitySet {
    /// A component, or else a relation with any target.
    pub fn term(&self, name: &str) -> Outcome<Term> {
        self.component(name)
            .map(Term::Has)
            .or_else(|error| self.find_relation(name).map(|it| Term::Links(it, None)).ok_or(error))
    }

    /// Oldest first.
    pub fn query(&self, all: &[Term], none: &[Term]) -> Selection {
        let mask_of = |term: &Term| match *term {
            Term::Has(component) => Cow::Borrowed(&self.tables[component].mask),
            Term::Links(relation, target) => Cow::Owned(self.sources_mask(relation, target)),
        };
        let [all, none]: [Vec<Cow<Mask>>; 2] = [all, none].map(|terms| terms.iter().map(mask_of).collect());
        Selection::of_blocks(all.first().map_or(&self.rows.alive, |it| it).blocks().map(|(block, bits)| {
            let bits = all.iter().fold(bits, |bits, it| bits & it.word(block));
            (block, none.iter().fold(bits, |bits, it| bits & !it.word(block)))
        }))
    }

    pub fn kind_of(&self, (component, field): FieldId) -> &Kind {
        &self.fields(component)[field].default.kind
    }

    /// In the order in which they were defined.
    pub fn components_of(&self, id: Id) -> Outcome<Vec<ComponentId>> {
        let selection = self.select(&[id])?;
        Ok((0..self.tables.len()).filter(|&it| self.all_have(&selection, it)).collect())
    }

    pub fn all_have(&self, selection: &Selection, component: ComponentId) -> bool {
        selection.outside(&self.tables[component].mask).is_empty()
    }

    pub fn read(&self, selection: &Selection, field: FieldId) -> Outcome<Given> {
        self.require(selection, field.0)?;
        Ok(Given::new(self.kind_of(field).clone(), self.tables[field.0].read(selection, field.1)))
    }

    /// A value for each field.
    pub fn read_component(&self, id: Id, component: ComponentId) -> Outcome<Vec<Values>> {
        let selection = self.select(&[id])?;
        self.require(&selection, component)?;
        Ok(selection.rows().flat_map(|row| self.tables[component].read_row(row)).collect())
    }

    pub fn filter(
        &self,
        selection: &Selection,
        field: FieldId,
        comparison: Comparison,
        mut operand: Operand,
    ) -> Outcome<Selection> {
        let mut own = self.read(selection, field)?;
        if comparison.is_ordered() && !own.kind.is_number() {
            return Err(format!(
                "'{}' has the type {}, which has only == and !=",
                self.path_of(field),
                own.kind
            ));
        }
        if let Operand::Field(other) = operand {
            operand = Operand::Each(self.read(selection, other)?);
        }
        // An integer may be compared with a fraction.
        let is_mixed = own.kind == Kind::Int
            && matches!(&operand, Operand::One(it) | Operand::Each(it) if it.kind == Kind::Float);
        match &operand {
            Operand::One(it) if is_mixed && it.has(1) => _ = own.convert(&Kind::Float, false),
            Operand::Each(it) if is_mixed && it.has(selection.len()) => _ = own.convert(&Kind::Float, false),
            _ => self.prepare_operand((selection, selection.len()), field, &mut operand, false)?,
        }
        let (Operand::One(other) | Operand::Each(other)) = &operand else { unreachable!("it has been read") };
        let width = own.kind.width();
        Ok(match (&own.values, &other.values) {
            (Values::Ints(a), Values::Ints(b)) => comparison.filter(selection, [a, b], width),
            (Values::Reals(a), Values::Reals(b)) => comparison.filter(selection, [a, b], width),
            (Values::Floats(a), Values::Floats(b)) => comparison.filter(selection, [a, b], width),
            (Values::Texts(a), Values::Texts(b)) => comparison.filter(selection, [a, b], width),
            _ => unreachable!("the two have one kind"),
        })
    }

    /// Those whose vector is within `radius` of the operand.
    pub fn filter_near(
        &self,
        selection: &Selection,
        field: FieldId,
        mut center: Operand,
        radius: f32,
    ) -> Outcome<Selection> {
        let own = self.read(selection, field)?;
        let (Values::Floats(points), true) = (&own.values, own.kind.is_vector()) else {
            return Err(format!(
                "'{}' has the type {}, and a distance needs a vector",
                self.path_of(field),
                own.kind
            ));
        };
        if let Operand::Field(other) = center {
            center = Operand::Each(self.read(selection, other)?);
        }
        self.prepare_operand((selection, selection.len()), field, &mut center, false)?;
        let (Operand::One(Given { values: Values::Floats(centers), .. })
        | Operand::Each(Given { values: Values::Floats(centers), .. })) = &center
        else {
            unreachable!("the two have one kind")
        };
        let pairs = points.chunks_exact(own.kind.width()).zip(centers.chunks_exact(own.kind.width()).cycle());
        let is_near = |(a, b): (&[f32], &[f32])| {
            a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt() <= radius
        };
        Ok(selection.rows().zip(pairs).filter(|it| is_near(it.1)).map(|it| it.0).collect())
    }

    /// That of booleans is how many are true.
    pub fn sum(&self, selection: &Selection, field: FieldId) -> Outcome<Given> {
        let Given { kind, values } = self.read(selection, field)?;
        Ok(match values {
            Values::Ints(all) => {
                Given::new(Kind::Int, Values::Ints(vec![all.into_iter().fold(0, i64::wrapping_add)]))
            }
            Values::Reals(all) => {
                Given::new(kind, Values::Reals(vec![all.into_iter().fold(0.0, |sum, it| sum + it)]))
            }
            Values::Floats(all) if kind.is_vector() => {
                let sum = |part| {
                    all.iter().skip(part).step_by(kind.width()).fold(0.0, |sum, &it| sum + f64::from(it))
                        as f32
                };
                Given::new(kind.clone(), Values::Floats((0..kind.width()).map(sum).collect()))
            }
            _ => return Err(format!("'{}' has the type {kind}, which has no sum", self.path_of(field))),
        })
    }
}
