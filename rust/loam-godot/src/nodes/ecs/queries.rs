//! Finding entities.

use godot::prelude::*;
use loam_core::gameplay::ecs::Comparison;

use super::LoamEntities;
use crate::support::convert::OptionalArray;

#[godot_api(secondary)]
impl LoamEntities {
    /// Returns the ids of the entities that match every term in `all`, and no term in `none`, oldest first.
    ///
    /// A term is a component's name, a relation's name for the sources of any of its links, or `[relation, target]`.
    #[func]
    fn query(
        &mut self,
        all: AnyArray,
        #[opt(default = OptionalArray::EMPTY)] none: OptionalArray,
    ) -> PackedInt64Array {
        self.read("query", |call| call.query([&all, &none.get()])).map(|it| it.0).unwrap_or_default()
    }

    /// Returns those of `ids` whose field passes a comparison with `operand`, which is as in `set_column()`. `comparison` is one of
    /// `<`, `<=`, `==`, `!=`, `>=` and `>`.
    #[func]
    fn filter(
        &mut self,
        ids: PackedInt64Array,
        field: StringName,
        comparison: String,
        operand: Variant,
    ) -> PackedInt64Array {
        self.read("filter", |call| {
            let (selection, comparison) = (call.select(&ids)?, Comparison::parse(&comparison)?);
            let field = call.readable_field(&selection, &field)?;
            let operand = call.operand(&selection, field, &operand, false)?;
            Ok(call.ids(&call.set().filter(&selection, field, comparison, operand)?))
        })
        .unwrap_or_default()
    }

    /// Returns those of `ids` whose vector in a field is within `radius` of `center`, which is an operand as in `set_column()`.
    #[func]
    fn filter_near(
        &mut self,
        ids: PackedInt64Array,
        field: StringName,
        center: Variant,
        radius: f32,
    ) -> PackedInt64Array {
        self.read("filter_near", |call| {
            let selection = call.select(&ids)?;
            let field = call.readable_field(&selection, &field)?;
            let center = call.operand(&selection, field, &center, false)?;
            Ok(call.ids(&call.set().filter_near(&selection, field, center, radius)?))
        })
        .unwrap_or_default()
    }
}

/// The terms that a node's two lists of names give.
pub fn terms_of(lists: [&PackedStringArray; 2]) -> [AnyArray; 2] {
    lists.map(|names| {
        names.as_slice().iter().map(GString::to_variant).collect::<VarArray>().upcast_any_array()
    })
}
