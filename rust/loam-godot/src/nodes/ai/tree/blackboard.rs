//! A tree's dictionary, as the core's leaves read and write it.

use godot::builtin::VariantOperator;
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::ai::TargetInfo;
use loam_core::gameplay::ai::tree::{Blackboard, Entry, LAST_SEEN, Operator};

use crate::support::convert::{ToCore, ToEngine, node_of, to_place};
use crate::support::events::argument;

/// `None` asks whether a value is true.
#[derive(Clone, Copy)]
pub struct Comparison(Option<VariantOperator>);

impl Comparison {
    pub const ALL: [Self; 7] = [
        Self(None),
        Self(Some(VariantOperator::EQUAL)),
        Self(Some(VariantOperator::NOT_EQUAL)),
        Self(Some(VariantOperator::LESS)),
        Self(Some(VariantOperator::LESS_EQUAL)),
        Self(Some(VariantOperator::GREATER)),
        Self(Some(VariantOperator::GREATER_EQUAL)),
    ];

    pub fn to_core(self) -> Operator {
        use Operator::*;
        let index = Self::ALL.iter().position(|it| it.0 == self.0).unwrap_or(0);
        [IsTrue, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual][index]
    }

    fn holds(self, found: &Variant, value: &Variant) -> bool {
        let Some(operator) = self.0 else { return found.booleanize() };
        found.evaluate(value, operator).map_or(operator == VariantOperator::NOT_EQUAL, |it| it.booleanize())
    }
}

/// What one of a tree's nodes does with the dictionary. Each begins with its key.
pub enum Access {
    None,
    Target(Variant),
    Compare(Variant, Comparison, Variant),
    Set(Variant, Variant),
}

pub struct SharedBlackboard<'a> {
    pub tree: EntityId,
    pub entries: &'a mut VarDictionary,
    /// By the nodes' indices.
    pub accesses: &'a [Access],
    /// Dropping an object may run its script, so what is overwritten waits here until the simulation is free.
    pub overwritten: &'a mut Vec<Variant>,
}

impl SharedBlackboard<'_> {
    /// False for a blackboard that is a constant.
    fn write(&mut self, key: &Variant, value: &Variant) -> bool {
        if self.entries.is_read_only() {
            return false;
        }
        let old = self.entries.get_or_nil(key);
        self.entries.set(key, value);
        self.overwritten.extend((old.get_type().ord() >= VariantType::OBJECT.ord()).then_some(old));
        true
    }
}

impl Blackboard for SharedBlackboard<'_> {
    fn run(&mut self, leaf: usize) -> bool {
        match &self.accesses[leaf] {
            Access::Compare(key, test, value) => test.holds(&self.entries.get_or_nil(key), value),
            Access::Set(key, value) => self.write(key, value),
            Access::None | Access::Target(_) => false,
        }
    }

    fn get(&self, leaf: usize, _: &str) -> Option<Entry> {
        let Access::Target(key) = &self.accesses[leaf] else { return None };
        let value = self.entries.get_or_nil(key);
        let entity = |node: Gd<Node>| Entry::Entity(node.instance_id().to_core());
        let entry = match value.get_type() {
            VariantType::NIL => return None,
            VariantType::NODE_PATH => {
                node_of::<Node>(self.tree)?.get_node_or_null(&value.to::<NodePath>()).map(entity)
            }
            VariantType::OBJECT => value.try_to().ok().map(entity),
            _ => value.try_to_relaxed().ok().and_then(|point| to_place(point).ok()).map(Entry::Point),
        };
        Some(entry.unwrap_or(Entry::Other))
    }

    fn remember(&mut self, leaf: usize, _: &str, target: &TargetInfo) {
        if let Access::Target(key) = &self.accesses[leaf] {
            self.write(key, &argument(target.id));
            self.write(&LAST_SEEN.to_variant(), &target.origin.to_engine().to_variant());
        }
    }
}
