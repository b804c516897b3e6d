//! One bag of stacks that any number of wearers share, and what each of them has in each slot. An operation that is
//! refused changes nothing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::{References, State, require};

pub const DEFAULT_CAPACITY: usize = 40;
pub const MAX_CAPACITY: usize = 10_000;

/// What the rules need to know of an item.
#[derive(Clone, Debug, PartialEq)]
pub struct Kind {
    pub max_stack: u32,
    /// Empty for what cannot be worn.
    pub slot: String,
    pub requires_surgery: bool,
}

impl Default for Kind {
    fn default() -> Self {
        Self { max_stack: 99, slot: String::new(), requires_surgery: false }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// The most stacks.
    pub capacity: usize,
    /// An item that is not here is of the default kind.
    pub kinds: BTreeMap<String, Kind>,
}

impl Rules {
    fn kind(&self, item: &str) -> Kind {
        self.kinds.get(item).cloned().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NeedsSurgery = 1,
    NoRoom,
    /// It is not in the bag, or the slot is empty.
    Missing,
    NotEquipment,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Stack {
    pub item: String,
    pub count: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Inventory {
    stacks: Vec<Stack>,
    /// By wearer, and then by slot.
    worn: BTreeMap<String, BTreeMap<String, String>>,
    /// The most stacks, if that has been changed during play.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capacity: Option<usize>,
}

impl Inventory {
    pub fn stacks(&self) -> &[Stack] {
        &self.stacks
    }

    /// Each slot that is filled, and its item.
    pub fn worn_by(&self, wearer: &str) -> impl Iterator<Item = (&String, &String)> {
        self.worn.get(wearer).into_iter().flatten()
    }

    /// In the bag.
    pub fn count(&self, item: &str) -> u64 {
        self.stacks.iter().filter(|stack| stack.item == item).map(|stack| u64::from(stack.count)).sum()
    }

    /// Fills its stacks, and then starts new ones. Gives how many fitted.
    pub fn add(&mut self, rules: &Rules, item: &str, count: u64) -> u64 {
        let (max_stack, mut left) = (rules.kind(item).max_stack.max(1), count);
        let mut take = |room: u32| {
            let taken = left.min(room.into());
            left -= taken;
            taken as u32
        };
        for stack in self.stacks.iter_mut().filter(|stack| stack.item == item) {
            stack.count += take(max_stack.saturating_sub(stack.count));
        }
        let counts = (self.stacks.len()..rules.capacity).map(|_| take(max_stack));
        self.stacks
            .extend(counts.take_while(|&count| count > 0).map(|count| Stack { item: item.into(), count }));
        count - left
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

    /// Moves one from the bag to its slot, and what was there to the bag.
    pub fn equip(
        &mut self,
        rules: &Rules,
        wearer: &str,
        item: &str,
        by_surgery: bool,
    ) -> Result<(), Refusal> {
        let (slot, mut after) = (rules.kind(item).slot, self.clone());
        if slot.is_empty() {
            return Err(Refusal::NotEquipment);
        }
        after.remove(item, 1)?;
        if after.worn_by(wearer).any(|(filled, _)| *filled == slot) {
            after.unequip(rules, wearer, &slot, by_surgery)?;
        }
        after.worn.entry(wearer.into()).or_default().insert(slot, item.into());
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
        if self.add(rules, &item, 1) == 0 {
            return Err(Refusal::NoRoom);
        }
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
        require(saved.capacity <= Some(MAX_CAPACITY), "an inventory is too large")
    }
}
