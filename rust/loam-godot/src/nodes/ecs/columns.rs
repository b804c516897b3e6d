//! The components of many entities at once.

use godot::prelude::*;
use loam_core::gameplay::ecs::{Operation, Outcome, Step};

use super::LoamEntities;
use super::variants::{to_array, to_variant};
use crate::support::convert::OptionalDictionary;

#[godot_api(secondary)]
impl LoamEntities {
    /// As `add_component()`, for each of these entities. Each field takes one value for all, or an array with one for each.
    #[func(gd_self)]
    fn add_component_many(
        this: Gd<Self>,
        ids: PackedInt64Array,
        component: StringName,
        #[opt(default = OptionalDictionary::EMPTY)] values: OptionalDictionary,
    ) {
        let values = values.get().to_variant();
        Self::edit(&this, "add_component_many", |call| {
            let (selection, component) = (call.select(&ids)?, call.component(&component)?);
            call.steps(component, &values, true)
                .and_then(|steps| call.set_mut().add(&selection, component, steps))
        });
    }

    /// Takes a component from each of these entities that has it.
    #[func(gd_self)]
    fn remove_component_many(this: Gd<Self>, ids: PackedInt64Array, component: StringName) {
        Self::edit(&this, "remove_component_many", |call| {
            let (selection, component) = (call.select(&ids)?, call.component(&component)?);
            call.set_mut().remove(&selection, component)
        });
    }

    /// Returns a field's value for each of these entities, as a packed array. Booleans are bytes, and a type that has no packed
    /// array is in a plain one.
    #[func]
    fn get_column(&mut self, ids: PackedInt64Array, field: StringName) -> Variant {
        self.read("get_column", |call| {
            let selection = call.select(&ids)?;
            let field = call.readable_field(&selection, &field)?;
            call.set().read(&selection, field).map(|it| to_array(&it))
        })
        .unwrap_or_default()
    }

    /// Sets a field of each of these entities. `operand` is one value for all, an array with one for each, or the name of another of
    /// their fields. For a field that holds text, text is always a value.
    #[func(gd_self)]
    fn set_column(this: Gd<Self>, ids: PackedInt64Array, field: StringName, operand: Variant) {
        Self::calculate(&this, "set_column", (&ids, &field), &[(Operation::Set, operand)]);
    }

    /// Adds `operand` times `scale` to a field of each of these entities. `operand` is as in `set_column()`, and a number serves for
    /// each part of a vector.
    #[func(gd_self)]
    fn add_column(
        this: Gd<Self>,
        ids: PackedInt64Array,
        field: StringName,
        operand: Variant,
        #[opt(default = 1.0)] scale: f64,
    ) {
        Self::calculate(&this, "add_column", (&ids, &field), &[(Operation::Add(scale), operand)]);
    }

    /// Multiplies a field of each of these entities by `operand`, which is as in `add_column()`.
    #[func(gd_self)]
    fn multiply_column(this: Gd<Self>, ids: PackedInt64Array, field: StringName, operand: Variant) {
        Self::calculate(&this, "multiply_column", (&ids, &field), &[(Operation::Multiply, operand)]);
    }

    /// Keeps a field of each of these entities between two operands, which are as in `add_column()`.
    #[func(gd_self)]
    fn clamp_column(this: Gd<Self>, ids: PackedInt64Array, field: StringName, min: Variant, max: Variant) {
        Self::calculate(
            &this,
            "clamp_column",
            (&ids, &field),
            &[(Operation::AtLeast, min), (Operation::AtMost, max)],
        );
    }

    /// Moves a field of each of these entities a share of the way to `operand`, which is as in `add_column()`.
    #[func(gd_self)]
    fn lerp_column(this: Gd<Self>, ids: PackedInt64Array, field: StringName, operand: Variant, weight: f64) {
        Self::calculate(&this, "lerp_column", (&ids, &field), &[(Operation::Lerp(weight), operand)]);
    }

    /// Returns the sum of a field over these entities. For booleans it is how many are true.
    #[func]
    fn sum_column(&mut self, ids: PackedInt64Array, field: StringName) -> Variant {
        self.read("sum_column", |call| {
            let selection = call.select(&ids)?;
            let field = call.readable_field(&selection, &field)?;
            call.set().sum(&selection, field).map(|it| to_variant(&it.kind, &it.values, 0))
        })
        .unwrap_or_default()
    }
}

impl LoamEntities {
    fn calculate(
        this: &Gd<Self>,
        method: &str,
        (ids, field): (&PackedInt64Array, &StringName),
        steps: &[(Operation, Variant)],
    ) {
        Self::edit(this, method, |call| {
            let (selection, field) = (call.select(ids)?, call.field(field)?);
            let step = |&(operation, ref operand): &(Operation, Variant)| {
                let operand = call.operand(&selection, field, operand, operation != Operation::Set)?;
                Ok(Step { field: field.1, operation, operand })
            };
            let steps = steps.iter().map(step).collect::<Outcome<_>>()?;
            call.set_mut().update(&selection, field.0, steps)
        });
    }
}
