//! The components of one entity.

use godot::prelude::*;
use loam_core::gameplay::ecs::Step;

use super::LoamEntities;
use super::variants::{to_dictionary, to_variant};
use crate::support::convert::OptionalDictionary;

#[godot_api(secondary)]
impl LoamEntities {
    /// Gives an entity a component, with the defaults of any fields that `values` leaves out. If it has one already, only those
    /// values are set.
    #[func(gd_self)]
    fn add_component(
        this: Gd<Self>,
        id: i64,
        component: StringName,
        #[opt(default = OptionalDictionary::EMPTY)] values: OptionalDictionary,
    ) {
        let values = values.get().to_variant();
        Self::edit(&this, "add_component", |call| {
            let (selection, component) = (call.set().select(&[id])?, call.component(&component)?);
            call.steps(component, &values, false)
                .and_then(|steps| call.set_mut().add(&selection, component, steps))
        });
    }

    /// Takes a component from an entity, if it has one.
    #[func(gd_self)]
    fn remove_component(this: Gd<Self>, id: i64, component: StringName) {
        Self::edit(&this, "remove_component", |call| {
            let (selection, component) = (call.set().select(&[id])?, call.component(&component)?);
            call.set_mut().remove(&selection, component)
        });
    }

    /// Returns true if an entity has a component.
    #[func]
    fn has_component(&mut self, id: i64, component: StringName) -> bool {
        self.read("has_component", |call| {
            let component = call.component(&component)?;
            Ok(call.set().all_have(&call.set().select(&[id])?, component))
        })
        .unwrap_or_default()
    }

    /// Returns the names of an entity's components.
    #[func]
    fn get_component_names(&mut self, id: i64) -> PackedStringArray {
        self.read("get_component_names", |call| {
            Ok(call
                .set()
                .components_of(id)?
                .into_iter()
                .map(|it| GString::from(call.set().name_of(it)))
                .collect())
        })
        .unwrap_or_default()
    }

    /// Returns a copy of the values of an entity's component. To change them, use `set_component()` or `set_value()`.
    #[func]
    fn get_component(&mut self, id: i64, component: StringName) -> VarDictionary {
        self.read("get_component", |call| {
            let (selection, component) = (call.set().select(&[id])?, call.component(&component)?);
            call.refresh(&selection, component);
            Ok(to_dictionary(call.set().fields(component), &call.set().read_component(id, component)?))
        })
        .unwrap_or_default()
    }

    /// Sets some of the values of a component that the entity has.
    #[func(gd_self)]
    fn set_component(this: Gd<Self>, id: i64, component: StringName, values: AnyDictionary) {
        let values = values.to_variant();
        Self::edit(&this, "set_component", |call| {
            let (selection, component) = (call.set().select(&[id])?, call.component(&component)?);
            call.steps(component, &values, false)
                .and_then(|steps| call.set_mut().update(&selection, component, steps))
        });
    }

    /// Returns one of an entity's values. `field` is `"component.field"`. An array or a dictionary is a copy.
    #[func]
    fn get_value(&mut self, id: i64, field: StringName) -> Variant {
        self.read("get_value", |call| {
            let selection = call.set().select(&[id])?;
            let field = call.readable_field(&selection, &field)?;
            call.set().read(&selection, field).map(|it| to_variant(&it.kind, &it.values, 0))
        })
        .unwrap_or_default()
    }

    /// Sets one of an entity's values. `field` is `"component.field"`.
    #[func(gd_self)]
    fn set_value(this: Gd<Self>, id: i64, field: StringName, value: Variant) {
        Self::edit(&this, "set_value", |call| {
            let (selection, field) = (call.set().select(&[id])?, call.field(&field)?);
            let step = Step::set(field.1, call.one(field, &value)?);
            call.set_mut().update(&selection, field.0, vec![step])
        });
    }
}
