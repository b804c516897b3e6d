//! Points scripts' variables at the nodes that a load has brought back, in place of the freed ones that they held.

use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use rustc_hash::FxHashMap;

use super::store::root;

/// The new nodes, by the ids of the old.
#[derive(Default)]
pub struct Successors(FxHashMap<InstanceId, InstanceId>);

impl Successors {
    pub fn add(&mut self, old: InstanceId, new: &Gd<Node>) {
        self.0.insert(old, new.instance_id());
    }

    pub fn of(&self, value: &Variant) -> Option<Variant> {
        Some(Gd::<Node>::try_from_instance_id(*self.0.get(&value.object_id_unchecked()?)?).ok()?.to_variant())
    }

    /// In every script's variable in the tree, and in any array or dictionary that one holds directly.
    pub fn relink(&self) {
        let mut open: Vec<_> = root().filter(|_| !self.0.is_empty()).into_iter().collect();
        while let Some(node) = open.pop() {
            if node.is_instance_valid() {
                open.extend(node.get_children().iter_shared());
                self.relink_in(node);
            }
        }
    }

    fn relink_in(&self, mut node: Gd<Node>) {
        let holders = [VariantType::NIL, VariantType::OBJECT, VariantType::ARRAY, VariantType::DICTIONARY]
            .map(|it| it.ord());
        let may_hold = |info: &VarDictionary| {
            info.at("usage").to::<i64>() as u64 & PropertyUsageFlags::SCRIPT_VARIABLE.ord() != 0
                && holders.contains(&info.at("type").to())
        };
        let variables = node.get_script().map(|script| script.get_script_property_list()).unwrap_or_default();
        for name in variables
            .iter_shared()
            .filter(may_hold)
            .map(|info| StringName::from(&info.at("name").stringify()))
        {
            let Some(value) = node.is_instance_valid().then(|| node.get(&name)) else { return };
            let entries: Vec<_> = match value.get_type() {
                VariantType::ARRAY => {
                    (0_i64..).map(|it| it.to_variant()).zip(value.to::<AnyArray>().iter_shared()).collect()
                }
                VariantType::DICTIONARY => value.to::<AnyDictionary>().iter_shared().collect(),
                _ => Vec::new(),
            };
            for (place, new) in entries.iter().filter_map(|(place, old)| Some((place, self.of(old)?))) {
                value.call("set", &[place.clone(), new]);
            }
            self.of(&value).inspect(|new| node.set(&name, new));
        }
    }
}
