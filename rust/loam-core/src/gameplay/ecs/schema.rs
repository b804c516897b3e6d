//! Declares components, and finds them and their fields by name.

use super::bindings::BOUND;
use super::table::Table;
use super::values::Given;
use super::{EntitySet, Outcome};
use crate::base::spelling::meant_for;

/// Of components, and also of relations.
pub(super) const MAX_NAMES: usize = 1024;
const MAX_FIELDS: usize = 64;
const MAX_NAME_LETTERS: usize = 128;

pub type ComponentId = usize;

/// A component, and the index of one of its fields.
pub type FieldId = (ComponentId, usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    /// One value.
    pub default: Given,
}

pub(super) fn check_name(name: &str) -> Outcome<()> {
    match (1..=MAX_NAME_LETTERS).contains(&name.chars().count()) && !name.contains('.') {
        true => Ok(()),
        false => {
            Err(format!("a name must have 1 to {MAX_NAME_LETTERS} letters and no dot, unlike '{name:.200}'"))
        }
    }
}

pub(super) fn check_fields(component: &str, fields: &[Field]) -> Outcome<()> {
    check_name(component)?;
    if component == "bound" {
        return Err("the component 'bound' is Loam's own".into());
    }
    if fields.len() > MAX_FIELDS {
        return Err(format!("'{component}' has more than {MAX_FIELDS} fields"));
    }
    for (index, Field { name, default }) in fields.iter().enumerate() {
        check_name(name)?;
        if !default.has(1) || fields[..index].iter().any(|it| it.name == *name) {
            return Err(format!("'{component}.{name}' must have one default"));
        }
    }
    Ok(())
}

/// Describes each of a component's old fields whose values the new one of its name cannot take.
pub(super) fn misfits(component: &str, old: &[Field], new: &[Field]) -> Vec<String> {
    let misfit = |Field { name, default }: &Field| {
        let now = &new.iter().find(|it| it.name == *name)?.default.kind;
        default
            .clone()
            .migrated(now)
            .is_none()
            .then(|| format!("'{component}.{name}' was saved as {} and is now {now}", default.kind))
    };
    old.iter().filter_map(misfit).collect()
}

fn hint<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    meant_for(name, names).map(|it| format!("Perhaps you meant '{it}'"))
}

impl EntitySet {
    /// Declaring one again may only change its defaults. One that came from a save or a host takes these fields, and keeps the
    /// values of those that it had.
    pub fn define(&mut self, name: &str, fields: Vec<Field>) -> Outcome<ComponentId> {
        check_fields(name, &fields)?;
        let component = self.adopt(name, &fields)?;
        let old = &self.tables[component];
        let old_field = |new: &Field| old.field_named(&new.name).map(|it| (it, &old.fields[it].default.kind));
        let is_kept = |new: &Field| old_field(new).is_some_and(|it| *it.1 == new.default.kind);
        if old.is_declared && (old.fields.len() != fields.len() || !fields.iter().all(is_kept)) {
            return Err(format!("'{name}' is defined already, with other fields"));
        }
        let (all, mut table) = (old.all(), Table::new(name, fields[..].into(), true));
        table.insert(&all);
        for (index, new) in fields.iter().enumerate() {
            let kept = old_field(new).map(|(field, kind)| Given::new(kind.clone(), old.read(&all, field)));
            match kept.and_then(|it| it.migrated(&new.default.kind)) {
                Some(values) => table.write(&all, index, &values),
                None => table.write_default(&all, index),
            }
        }
        self.tables[component] = table;
        self.versions.schema += 1;
        self.touch(&all, false);
        Ok(component)
    }

    /// The values that [`define`](Self::define) would replace with defaults.
    pub fn misfits_of(&self, name: &str, fields: &[Field]) -> Vec<String> {
        let old = self
            .find_component(name)
            .map(|it| &self.tables[it])
            .filter(|it| !it.is_declared && !it.all().is_empty());
        old.map(|it| misfits(name, &it.fields, fields)).unwrap_or_default()
    }

    /// Finds a component, or adds it undeclared.
    pub(super) fn adopt(&mut self, name: &str, fields: &[Field]) -> Outcome<ComponentId> {
        if let Some(component) = self.find_component(name) {
            return Ok(component);
        }
        if self.tables.len() >= MAX_NAMES {
            return Err(format!("a set has at most {MAX_NAMES} components, so it cannot take '{name}'"));
        }
        self.tables.push(Table::new(name, fields.into(), false));
        self.versions.schema += 1;
        Ok(self.tables.len() - 1)
    }

    pub(super) fn find_component(&self, name: &str) -> Option<ComponentId> {
        self.tables.iter().position(|it| it.name == name)
    }

    pub fn component(&self, name: &str) -> Outcome<ComponentId> {
        self.find_component(name).ok_or_else(|| {
            let hint = hint(name, self.tables.iter().map(|it| it.name.as_str()));
            format!("there is no component '{name}'. {}", hint.unwrap_or("Declare it with define()".into()))
        })
    }

    pub fn field_of(&self, component: ComponentId, name: &str) -> Outcome<usize> {
        let table = &self.tables[component];
        table.field_named(name).ok_or_else(|| {
            let names: Vec<_> = table.fields.iter().map(|it| it.name.as_str()).collect();
            let list =
                if names.is_empty() { "It is a tag".into() } else { format!("It has {}", names.join(", ")) };
            format!("'{}' has no field '{name}'. {}", table.name, hint(name, names).unwrap_or(list))
        })
    }

    /// Takes `component.field`.
    pub fn field(&self, path: &str) -> Outcome<FieldId> {
        let (component, field) = path
            .split_once('.')
            .ok_or_else(|| format!("a field is named as 'component.field', unlike '{path}'"))?;
        let component = self.component(component)?;
        Ok((component, self.field_of(component, field)?))
    }

    pub fn name_of(&self, component: ComponentId) -> &str {
        &self.tables[component].name
    }

    pub fn path_of(&self, (component, field): FieldId) -> String {
        format!("{}.{}", self.name_of(component), self.tables[component].fields[field].name)
    }

    pub fn fields(&self, component: ComponentId) -> &[Field] {
        &self.tables[component].fields
    }

    pub(super) fn check_writable(component: ComponentId) -> Outcome<()> {
        match component {
            BOUND => {
                Err("'bound' shows an entity's node or agent, and only bind() and unbind() change it".into())
            }
            _ => Ok(()),
        }
    }
}
