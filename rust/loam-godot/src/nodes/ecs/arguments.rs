//! One call's view of a set. It turns a script's arguments into the core's, and remembers names and queries between calls.

use std::collections::VecDeque;
use std::sync::Arc;

use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::ecs::{
    BOUND, ComponentId, EntitySet, Field, FieldId, Kind, Operand, Outcome, Selection, Step, Term, Versions,
};
use loam_core::sim::Simulation;
use rustc_hash::FxHashMap;

use super::variants::{to_column, to_given, type_name};
use crate::support::GodotScene;

/// So many results are kept, for as long as they hold.
const CACHED_QUERIES: usize = 32;

#[derive(Default)]
pub struct Cache {
    versions: Versions,
    components: FxHashMap<StringName, ComponentId>,
    fields: FxHashMap<StringName, FieldId>,
    queries: VecDeque<([Vec<Term>; 2], PackedInt64Array, Arc<Selection>)>,
}

pub struct Call<'a> {
    pub sim: &'a mut Simulation,
    pub owner: EntityId,
    pub cache: &'a mut Cache,
}

pub fn to_name(value: &Variant) -> Outcome<StringName> {
    match value.get_type() {
        VariantType::STRING_NAME => Ok(value.to()),
        VariantType::STRING => Ok(StringName::from(&value.to::<GString>())),
        _ => Err(format!("a name must be a String or a StringName, not {}", type_name(value))),
    }
}

pub fn to_fields(component: &str, defaults: &AnyDictionary) -> Outcome<Vec<Field>> {
    let field = |(name, default)| {
        let name = to_name(&name)?.to_string();
        let default =
            to_given(&default).map_err(|fault| format!("the default of '{component}.{name}' is {fault}"))?;
        Ok(Field { name, default })
    };
    defaults.iter_shared().map(field).collect()
}

impl Call<'_> {
    pub fn set(&self) -> &EntitySet {
        self.sim.entities.sets.get(self.owner).expect("a node has its set from the start")
    }

    pub fn set_mut(&mut self) -> &mut EntitySet {
        self.sim.entities.sets.get_or_default(self.owner)
    }

    /// Drops what is out of date.
    pub fn check_cache(&mut self) {
        let now = self.set().versions();
        let then = std::mem::replace(&mut self.cache.versions, now);
        if now.schema != then.schema {
            self.cache.fields.clear();
        }
        if now.structure != then.structure {
            self.cache.queries.clear();
        }
    }

    pub fn component(&mut self, name: &StringName) -> Outcome<ComponentId> {
        if let Some(&known) = self.cache.components.get(name) {
            return Ok(known);
        }
        self.set()
            .component(&name.to_string())
            .inspect(|&it| _ = self.cache.components.insert(name.clone(), it))
    }

    pub fn field(&mut self, path: &StringName) -> Outcome<FieldId> {
        if let Some(&known) = self.cache.fields.get(path) {
            return Ok(known);
        }
        self.set().field(&path.to_string()).inspect(|&it| _ = self.cache.fields.insert(path.clone(), it))
    }

    /// Before a component is read.
    pub fn refresh(&mut self, selection: &Selection, component: ComponentId) {
        if component == BOUND {
            self.sim.refresh_bound(&GodotScene, self.owner, selection);
        }
    }

    pub fn readable_field(&mut self, selection: &Selection, path: &StringName) -> Outcome<FieldId> {
        self.field(path).inspect(|field| self.refresh(selection, field.0))
    }

    /// A query's result needs no search. While the cache shares its buffer, a script that changes it changes a copy.
    pub fn select(&self, ids: &PackedInt64Array) -> Outcome<Arc<Selection>> {
        let known = self.cache.queries.iter().find(|it| std::ptr::eq(it.1.as_slice(), ids.as_slice()));
        known.map_or_else(|| self.set().select(ids.as_slice()).map(Arc::new), |it| Ok(it.2.clone()))
    }

    pub fn ids(&self, selection: &Selection) -> PackedInt64Array {
        let mut ids = PackedInt64Array::new();
        ids.resize(selection.len());
        self.set().write_ids(selection, ids.as_mut_slice());
        ids
    }

    fn term(&mut self, term: &Variant) -> Outcome<Term> {
        let Ok(pair) = term.try_to::<AnyArray>() else {
            let name = to_name(term)?;
            return self.component(&name).map(Term::Has).or_else(|_| self.set().term(&name.to_string()));
        };
        let (name, target) = pair
            .get(0)
            .zip(pair.get(1).and_then(|it| it.try_to::<i64>().ok()))
            .filter(|_| pair.len() == 2)
            .ok_or_else(|| format!("a term is a name or [relation, target], unlike {term}"))?;
        self.set().select(&[target])?;
        Ok(Term::Links(self.set_mut().relation(&to_name(&name)?.to_string())?, Some(target)))
    }

    pub fn query(&mut self, lists: [&AnyArray; 2]) -> Outcome<(PackedInt64Array, Arc<Selection>)> {
        let [all, none] =
            lists.map(|list| list.iter_shared().map(|it| self.term(&it)).collect::<Outcome<Vec<_>>>());
        let terms = [all?, none?];
        if let Some((_, ids, selection)) = self.cache.queries.iter().find(|it| it.0 == terms) {
            return Ok((ids.clone(), selection.clone()));
        }
        let selection = Arc::new(self.set().query(&terms[0], &terms[1]));
        let ids = self.ids(&selection);
        self.cache.queries.truncate(CACHED_QUERIES - 1);
        self.cache.queries.push_front((terms, ids.clone(), selection.clone()));
        Ok((ids, selection))
    }

    fn blame(&self, field: FieldId, fault: String) -> String {
        format!("the value for '{}' is {fault}", self.set().path_of(field))
    }

    pub fn one(&self, field: FieldId, value: &Variant) -> Outcome<Operand> {
        to_given(value).map(Operand::One).map_err(|fault| self.blame(field, fault))
    }

    /// An array has a value for each entity, unless it is a packed one of the field's own type.
    pub fn one_or_each(&self, field: FieldId, value: &Variant, spreads: bool) -> Outcome<Operand> {
        let kind = self.set().kind_of(field);
        let is_one = matches!(kind, Kind::Data(name) if *name == type_name(value) && value.get_type() != VariantType::ARRAY);
        match (!is_one).then(|| to_column(value, kind, spreads)).flatten() {
            Some(column) => column.map(Operand::Each).map_err(|fault| self.blame(field, fault)),
            None => self.one(field, value),
        }
    }

    /// The same, but text is another field's name, unless this field holds text.
    pub fn operand(
        &mut self,
        selection: &Selection,
        field: FieldId,
        value: &Variant,
        spreads: bool,
    ) -> Outcome<Operand> {
        let is_text = matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME);
        match is_text && !matches!(self.set().kind_of(field), Kind::String | Kind::StringName) {
            true => self.readable_field(selection, &to_name(value)?).map(Operand::Field),
            false => self.one_or_each(field, value, spreads),
        }
    }

    /// `values` is a dictionary or null.
    pub fn steps(&self, component: ComponentId, values: &Variant, is_bulk: bool) -> Outcome<Vec<Step>> {
        let values = match values.get_type() {
            VariantType::NIL => return Ok(Vec::new()),
            VariantType::DICTIONARY => values.to::<AnyDictionary>(),
            _ => {
                let name = self.set().name_of(component);
                return Err(format!(
                    "the values of '{name}' must be a Dictionary or a LoamComponent, not {}",
                    type_name(values)
                ));
            }
        };
        let step = |(name, value): (Variant, Variant)| {
            let field = self.set().field_of(component, &to_name(&name)?.to_string())?;
            let operand = if is_bulk {
                self.one_or_each((component, field), &value, false)
            } else {
                self.one((component, field), &value)
            };
            Ok(Step::set(field, operand?))
        };
        values.iter_shared().map(step).collect()
    }
}
