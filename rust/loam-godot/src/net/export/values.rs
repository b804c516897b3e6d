//! Scripts' exported variables as plain JSON, for a server's rules to read.

use godot::classes::Resource;
use godot::prelude::*;
use loam_core::net::game::to_plain;
use serde_json::{Map, Value, json};

use super::game::Exporter;
use crate::nodes::inventory::LoamLootTable;
use crate::nodes::sheet::LoamEffect;
use crate::persistence::{persistent_of, properties};
use crate::support::convert::{ToCore, exports_of};
use crate::support::values::encode;

/// Resources and containers that lie deeper are null, which also ends any that hold themselves.
const MAX_DEPTH: usize = 4;

impl Exporter {
    /// With those that its `LoamPersistent` lists.
    pub fn values_of_node(&self, node: &Gd<Node>) -> Map<String, Value> {
        let listed = persistent_of(node).map(|it| it.bind().properties.clone()).unwrap_or_default();
        let is_plain =
            |name: &String| !name.contains([':', '/']) && node.get(name).get_type() != VariantType::OBJECT;
        let listed = listed.as_slice().iter().map(GString::to_string).filter(is_plain);
        let mut values = self.values_of(node.clone().upcast(), 0);
        values.extend(
            listed.filter_map(|name| properties::capture(node, &name).ok().map(|it| (name, to_plain(&it)))),
        );
        values
    }

    pub fn values_of(&self, object: Gd<Object>, depth: usize) -> Map<String, Value> {
        let read = |name: String| (self.to_json(&object.get(&name), depth), name);
        exports_of(&object)
            .into_iter()
            .map(read)
            .filter(|it| !it.0.is_null())
            .map(|(value, name)| (name, value))
            .collect()
    }

    pub fn to_json(&self, value: &Variant, depth: usize) -> Value {
        let inner = |it: Variant| self.to_json(&it, depth + 1);
        match value.get_type() {
            VariantType::OBJECT | VariantType::ARRAY | VariantType::DICTIONARY if depth >= MAX_DEPTH => Value::Null,
            VariantType::ARRAY => value.to::<AnyArray>().iter_shared().map(inner).collect(),
            VariantType::DICTIONARY => value.to::<AnyDictionary>().iter_shared().map(|(key, it)| (key.to_string(), inner(it))).collect(),
            VariantType::OBJECT => value.try_to::<Gd<Object>>().map_or(Value::Null, |object| match_class! { object,
                it @ Node => self.index_of(it.instance_id().to_core()).map_or(Value::Null, |index| json!({ "node": index })),
                it @ LoamLootTable => json!(LoamLootTable::describe(&it).ok()),
                mut it @ LoamEffect => json!(it.bind_mut().shared()),
                it @ Resource => it.get_script().map_or(Value::Null, |_| self.values_of(it.upcast(), depth + 1).into()),
                _ => Value::Null,
            }),
            _ => encode(value).map_or(Value::Null, |it| to_plain(&it)),
        }
    }
}
