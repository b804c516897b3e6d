//! One bag of stacks that any number of wearers share, and what each of them has in each slot. An operation that is
//! refused changes nothing.

mod loot;
mod moves;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::loot::{LootEntry, LootError, LootTable, MAX_LOOT_DEPTH, Prize};
pub use self::moves::Price;
use crate::base::{References, State, require};
use crate::stats::{Amounts, Modifiers};

pub const DEFAULT_CAPACITY: usize = 40;
pub const MAX_CAPACITY: usize = 10_000;
/// Ten items of 0.1 fit a limit of 1, though their sum in binary may be a little more.
const WEIGHT_SLACK: f64 = 1.0e-9;

/// What the rules need to know of an item.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kind {
    pub max_stack: u32,
    /// Empty for what cannot be worn.
    pub slot: String,
    pub requires_surgery: bool,
    pub weight: f64,
    /// What it does while it is worn.
    pub modifiers: Modifiers,
}

impl Default for Kind {
    fn default() -> Self {
        Self {
            max_stack: 99,
            slot: String::new(),
            requires_surgery: false,
            weight: 0.0,
            modifiers: Modifiers::default(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    /// The most stacks.
    pub capacity: usize,
    /// Of the bag and all that is worn. 0 is no limit.
    pub max_weight: f64,
    /// An item that is not here is of the default kind.
    pub kinds: BTreeMap<String, Kind>,
}

impl Rules {
    /// With no catalog, it admits anything.
    pub fn admits(&self, item: &str) -> bool {
        self.kinds.is_empty() || self.kinds.contains_key(item)
    }

    fn kind(&self, item: &str) -> &Kind {
        static PLAIN: LazyLock<Kind> = LazyLock::new(Kind::default);
        self.kinds.get(item).unwrap_or(&PLAIN)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NeedsSurgery = 1,
    NoRoom,
    /// It is not in the bag, or the slot is empty.
    Missing,
    NotEquipment,
    /// The one who pays has too little.
    CannotPay,
    /// The bag's catalog does not have the item.
    Unwanted,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Stack {
    pub item: String,
    pub count: u32,
    #[serde(default, skip_serializing_if = "ItemData::is_empty")]
    pub data: ItemData,
}

/// What one item has that others of its kind do not. Items share a stack only if theirs are equal.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ItemData {
    /// The game's own, as its host writes them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, Value>,
    /// These count as well as its kind's.
    #[serde(skip_serializing_if = "Modifiers::is_empty")]
    pub modifiers: Modifiers,
}

impl ItemData {
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.modifiers.is_empty()
    }
}

impl Stack {
    fn is_like(&self, item: &str, data: &ItemData) -> bool {
        self.item == item && self.data == *data
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Inventory {
    stacks: Vec<Stack>,
    /// By wearer, and then by slot.
    worn: BTreeMap<String, BTreeMap<String, String>>,
    /// The same, for the worn items that have data.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    worn_data: BTreeMap<String, BTreeMap<String, ItemData>>,
    /// The most stacks, if that has been changed during play.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capacity: Option<usize>,
    /// The same for the weight limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_weight: Option<f64>,
}

impl Inventory {
    pub fn stacks(&self) -> &[Stack] {
        &self.stacks
    }

    /// Each slot that is filled, and its item.
    pub fn worn_by(&self, wearer: &str) -> impl Iterator<Item = (&String, &String)> {
        self.worn.get(wearer).into_iter().flatten()
    }

    pub fn wearer_count(&self) -> usize {
        self.worn.len()
    }

    /// In the bag.
    pub fn count(&self, item: &str) -> u64 {
        self.stacks.iter().filter(|stack| stack.item == item).map(|stack| u64::from(stack.count)).sum()
    }

    /// Of the bag and all that is worn.
    pub fn weight(&self, rules: &Rules) -> f64 {
        let worn = self.worn.values().flat_map(BTreeMap::values).map(|item| (item, 1));
        let all = self.stacks.iter().map(|it| (&it.item, it.count)).chain(worn);
        all.fold(0.0, |sum, (item, count)| sum + rules.kind(item).weight * f64::from(count))
    }

    /// `None` if the slot is empty.
    pub fn worn_data(&self, wearer: &str, slot: &str) -> Option<ItemData> {
        self.worn.get(wearer)?.get(slot)?;
        Some(self.worn_data.get(wearer).and_then(|slots| slots.get(slot)).cloned().unwrap_or_default())
    }

    /// The data of every item, worn or not.
    pub fn all_data(&self) -> impl Iterator<Item = &ItemData> {
        self.stacks.iter().map(|it| &it.data).chain(self.worn_data.values().flat_map(BTreeMap::values))
    }

    pub(crate) fn rename(&mut self, old: &str, new: &str) {
        let names = self
            .stacks
            .iter_mut()
            .map(|it| &mut it.item)
            .chain(self.worn.values_mut().flat_map(BTreeMap::values_mut));
        names.filter(|it| *it == old).for_each(|it| *it = new.into());
    }

    pub(crate) fn amounts_mut(&mut self) -> impl Iterator<Item = &mut Amounts> {
        let worn = self.worn_data.values_mut().flat_map(BTreeMap::values_mut);
        self.stacks
            .iter_mut()
            .map(|it| &mut it.data)
            .chain(worn)
            .flat_map(|it| [&mut it.modifiers.adds, &mut it.modifiers.multipliers])
    }

    pub fn set_worn_data(&mut self, wearer: &str, slot: &str, data: ItemData) -> Result<(), Refusal> {
        self.worn_data(wearer, slot).ok_or(Refusal::Missing)?;
        let slots = self.worn_data.entry(wearer.into()).or_default();
        _ = if data.is_empty() { slots.remove(slot) } else { slots.insert(slot.into(), data) };
        self.worn_data.retain(|_, slots| !slots.is_empty());
        Ok(())
    }

    /// For every item of a stack.
    pub fn set_data(&mut self, index: usize, data: ItemData) -> Result<(), Refusal> {
        self.stacks.get_mut(index).map(|it| it.data = data).ok_or(Refusal::Missing)
    }

    /// Fills its stacks, and then starts new ones. Gives how many fitted.
    pub fn add(&mut self, rules: &Rules, item: &str, count: u64) -> u64 {
        self.add_with(rules, item, count, &ItemData::default())
    }

    pub fn add_with(&mut self, rules: &Rules, item: &str, count: u64, data: &ItemData) -> u64 {
        let each = rules.kind(item).weight;
        let bearable = match rules.max_weight > 0.0 && each > 0.0 {
            true => ((rules.max_weight * (1.0 + WEIGHT_SLACK) - self.weight(rules)) / each) as u64,
            false => count,
        };
        self.stow(rules, item, count.min(bearable), data)
    }

    /// The same, whatever they weigh.
    fn stow(&mut self, rules: &Rules, item: &str, count: u64, data: &ItemData) -> u64 {
        let (max_stack, mut left) = (rules.kind(item).max_stack.max(1), count);
        let mut take = |room: u32| {
            let taken = left.min(room.into());
            left -= taken;
            taken as u32
        };
        for stack in self.stacks.iter_mut().filter(|stack| stack.is_like(item, data)) {
            stack.count += take(max_stack.saturating_sub(stack.count));
        }
        let counts =
            (self.stacks.len()..rules.capacity).map(|_| take(max_stack)).take_while(|&count| count > 0);
        self.stacks.extend(counts.map(|count| Stack { item: item.into(), count, data: data.clone() }));
        count - left
    }

    /// Takes exactly this many from one stack.
    pub fn take(&mut self, index: usize, count: u32) -> Result<Stack, Refusal> {
        let stack = self.stacks.get_mut(index).filter(|it| count <= it.count).ok_or(Refusal::Missing)?;
        stack.count -= count;
        Ok(Stack { count, ..if stack.count == 0 { self.stacks.remove(index) } else { stack.clone() } })
    }

    /// All of them or none, from the last stack first.
    pub fn remove(&mut self, item: &str, count: u64) -> Result<(), Refusal> {
        if self.count(item) < count {
            return Err(Refusal::Missing);
        }
        let mut left = count;
        for stack in self.stacks.iter_mut().rev().filter(|stack| stack.item == item) {
            let taken = left.min(stack.count.into());
            (left, stack.count) = (left - taken, stack.count - taken as u32);
        }
        self.stacks.retain(|stack| stack.count > 0);
        Ok(())
    }

    /// Moves one from the bag to its slot, and what was there to the bag. It comes from the item's last stack.
    pub fn equip(
        &mut self,
        rules: &Rules,
        wearer: &str,
        item: &str,
        by_surgery: bool,
    ) -> Result<(), Refusal> {
        let refusal = if rules.kind(item).slot.is_empty() { Refusal::NotEquipment } else { Refusal::Missing };
        let index = self.stacks.iter().rposition(|it| it.item == item).ok_or(refusal)?;
        self.equip_stack(rules, wearer, index, by_surgery)
    }

    pub fn equip_stack(
        &mut self,
        rules: &Rules,
        wearer: &str,
        index: usize,
        by_surgery: bool,
    ) -> Result<(), Refusal> {
        let mut after = self.clone();
        let Stack { item, data, .. } = after.take(index, 1)?;
        let slot = Some(&rules.kind(&item).slot).filter(|it| !it.is_empty()).ok_or(Refusal::NotEquipment)?;
        if after.worn_by(wearer).any(|(filled, _)| filled == slot) {
            after.unequip(rules, wearer, slot, by_surgery)?;
        }
        after.worn.entry(wearer.into()).or_default().insert(slot.clone(), item);
        after.set_worn_data(wearer, slot, data)?;
        *self = after;
        Ok(())
    }

    pub fn unequip(
        &mut self,
        rules: &Rules,
        wearer: &str,
        slot: &str,
        by_surgery: bool,
    ) -> Result<(), Refusal> {
        let item = self.worn.get(wearer).and_then(|slots| slots.get(slot)).ok_or(Refusal::Missing)?.clone();
        if rules.kind(&item).requires_surgery && !by_surgery {
            return Err(Refusal::NeedsSurgery);
        }
        if self.stow(rules, &item, 1, &self.worn_data(wearer, slot).unwrap_or_default()) == 0 {
            return Err(Refusal::NoRoom);
        }
        self.set_worn_data(wearer, slot, ItemData::default())?;
        self.worn.entry(wearer.into()).or_default().remove(slot);
        Ok(())
    }
}

/// The inventory component.
#[derive(Clone, Debug)]
pub struct Bag {
    pub inventory: Inventory,
    pub rules: Rules,
}

impl Default for Bag {
    fn default() -> Self {
        Self {
            inventory: Inventory::default(),
            rules: Rules { capacity: DEFAULT_CAPACITY, ..Rules::default() },
        }
    }
}

impl Bag {
    /// What a wearer has on, or with `None` what everyone has: each item's name, and its kind's modifiers or its own.
    pub fn modifiers_of(&self, wearer: Option<&str>) -> Vec<(String, Modifiers)> {
        let mut all = Vec::new();
        for (name, slots) in
            self.inventory.worn.iter().filter(|it| wearer.is_none_or(|wearer| wearer == it.0))
        {
            for (slot, item) in slots {
                let own = self.inventory.worn_data(name, slot).unwrap_or_default().modifiers;
                let both = [self.rules.kind(item).modifiers.clone(), own].into_iter();
                all.extend(both.filter(|it| !it.is_empty()).map(|it| (item.clone(), it)));
            }
        }
        all
    }
}

impl State for Bag {
    type Saved = Inventory;
    type Working = ();

    fn save(&self, _: &mut dyn References) -> Inventory {
        self.inventory.clone()
    }

    fn restore(&mut self, saved: &Inventory, _: &mut dyn References) {
        self.inventory.clone_from(saved);
    }

    fn working(&self) {}

    fn resume(&mut self, (): ()) {}

    fn check(saved: &Inventory) -> Result<(), String> {
        require(saved.capacity <= Some(MAX_CAPACITY), "an inventory is too large")?;
        saved.all_data().try_for_each(|it| it.modifiers.check())
    }
}
