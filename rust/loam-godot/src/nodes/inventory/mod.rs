//! Items, and the bag that a party shares.

mod item;

use godot::prelude::*;
use loam_core::gameplay::inventory::{Bag, DEFAULT_CAPACITY, Inventory, MAX_CAPACITY, Refusal, Rules};

use self::item::LoamItem;
use crate::support::convert::retyped;
use crate::support::report::{assign, name_of, warnings};
use crate::support::state::Stateful;
use crate::support::{Component, Operation};

/// An inventory: one bag of item stacks, and the equipment slots of every wearer that shares it.
///
/// Items and wearers are identified by name. A wearer needs no setup, and has a slot for each `LoamItem.slot`. A call
/// that is refused changes nothing.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamInventory {
    /// Every item type that the inventory can hold. If empty, any name is accepted as a plain item that stacks to 99.
    #[export]
    catalog: Array<Option<Gd<LoamItem>>>,
    /// The maximum number of stacks in the bag. Equipped items do not count. Lowering it removes no items.
    #[export(range = (0.0, 200.0, 1.0, or_greater))]
    #[var(get, set)]
    capacity: PhantomVar<i64>,

    /// What it had when it was ready.
    #[init(val = DEFAULT_CAPACITY)]
    first_capacity: usize,

    #[init(val = Component::new(&base, |it| &mut it.bags))]
    bag: Component<Bag>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamInventory {
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        property == "catalog" && retyped(&value).map(|catalog| self.catalog = catalog).is_some()
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut ids: Vec<_> = self.items().map(|item| item.bind().id.to_string()).collect();
        ids.sort();
        let twice =
            ids.windows(2).find(|pair| pair[0] == pair[1] && !pair[0].is_empty()).map(|pair| &pair[0]);
        warnings([
            (ids.first().is_some_and(String::is_empty), "An item in Catalog has no Id."),
            (twice.is_some(), &format!("Two items in Catalog have the Id '{}'.", twice.map_or("", |id| id))),
        ])
    }
}

#[godot_api]
impl LoamInventory {
    /// Returned by `equip()` and `unequip()` on success.
    #[constant]
    const RESULT_OK: i32 = 0;
    /// The item in the slot has `requires_surgery`.
    #[constant]
    const RESULT_NEEDS_SURGERY: i32 = Refusal::NeedsSurgery as i32;
    /// The bag has no room for the item in the slot.
    #[constant]
    const RESULT_NO_ROOM: i32 = Refusal::NoRoom as i32;
    /// The item is not in the bag, or the slot is empty.
    #[constant]
    const RESULT_MISSING: i32 = Refusal::Missing as i32;
    /// The item has no `slot`.
    #[constant]
    const RESULT_NOT_EQUIPMENT: i32 = Refusal::NotEquipment as i32;

    /// Emitted when the bag or an equipment slot changes, for any reason.
    #[signal]
    fn changed();

    /// Adds items to the bag, and returns how many fitted.
    #[func(gd_self)]
    fn add_item(this: Gd<Self>, item: StringName, #[opt(default = 1)] count: i64) -> i64 {
        let Some(count) = this.bind().check(&item, count) else { return 0 };
        Self::edit(this, |core, rules| core.add(rules, &item.to_string(), count) as i64)
    }

    /// Removes items from the bag, and returns true. If the bag has too few, it removes none and returns false.
    #[func(gd_self)]
    fn remove_item(this: Gd<Self>, item: StringName, #[opt(default = 1)] count: i64) -> bool {
        let Some(count) = this.bind().check(&item, count) else { return false };
        Self::edit(this, |core, _| core.remove(&item.to_string(), count).is_ok())
    }

    /// Returns how many of an item are in the bag. Equipped items do not count.
    #[func]
    fn get_count(&self, item: StringName) -> i64 {
        self.bag.with(|bag| bag.inventory.count(&item.to_string())) as i64
    }

    /// Returns the bag's stacks, oldest first. Each is a dictionary with `item` and `count`.
    #[func]
    fn get_stacks(&self) -> Array<VarDictionary> {
        let stacks = self.bag.with(|bag| bag.inventory.stacks().to_vec());
        stacks
            .iter()
            .map(|it| vdict! { "item" => &StringName::from(&it.item), "count" => it.count })
            .collect()
    }

    /// Returns the catalog's entry for an item, or a plain `LoamItem` if there is none.
    #[func]
    fn get_catalog_item(&self, item: StringName) -> Gd<LoamItem> {
        self.find(&item).unwrap_or_else(|| LoamItem::plain(&item))
    }

    /// Moves an item from the bag to a wearer's slot, and the slot's previous item to the bag. Returns a `RESULT_`
    /// constant.
    #[func(gd_self)]
    fn equip(
        this: Gd<Self>,
        wearer: StringName,
        item: StringName,
        #[opt(default = false)] by_surgery: bool,
    ) -> i32 {
        to_result(Self::edit(this, |core, rules| {
            core.equip(rules, &wearer.to_string(), &item.to_string(), by_surgery)
        }))
    }

    /// Moves the item in a wearer's slot to the bag. Returns a `RESULT_` constant.
    #[func(gd_self)]
    fn unequip(
        this: Gd<Self>,
        wearer: StringName,
        slot: StringName,
        #[opt(default = false)] by_surgery: bool,
    ) -> i32 {
        to_result(Self::edit(this, |core, rules| {
            core.unequip(rules, &wearer.to_string(), &slot.to_string(), by_surgery)
        }))
    }

    /// Returns a dictionary from each of a wearer's filled slots to the item in it.
    #[func]
    fn get_equipment(&self, wearer: StringName) -> VarDictionary {
        let mut equipment = VarDictionary::new();
        for (slot, item) in self.bag.with(|bag| bag.inventory.clone()).worn_by(&wearer.to_string()) {
            equipment.set(&StringName::from(slot), &StringName::from(item));
        }
        equipment
    }

    #[func]
    fn get_capacity(&self) -> i64 {
        self.bag.with(|bag| bag.inventory.capacity).unwrap_or(self.first_capacity) as i64
    }

    #[func]
    fn set_capacity(&mut self, stacks: i64) {
        let mut capacity = self.get_capacity();
        assign("LoamInventory.capacity", &mut capacity, stacks, 0..=MAX_CAPACITY as i64);
        if !self.base().is_node_ready() {
            self.first_capacity = capacity as usize;
        }
        self.bag.with(|bag| {
            bag.inventory.capacity = Some(capacity as usize).filter(|it| *it != self.first_capacity)
        });
    }
}

fn to_result(outcome: Result<(), Refusal>) -> i32 {
    outcome.map_or_else(|refusal| refusal as i32, |()| LoamInventory::RESULT_OK)
}

impl LoamInventory {
    fn items(&self) -> impl Iterator<Item = Gd<LoamItem>> {
        self.catalog.iter_shared().flatten()
    }

    fn find(&self, id: &StringName) -> Option<Gd<LoamItem>> {
        self.items().find(|item| item.bind().id == *id)
    }

    /// What an old save holds stays usable after the catalog has lost it.
    pub fn check(&self, item: &StringName, count: i64) -> Option<u64> {
        let is_known =
            self.catalog.is_empty() || self.find(item).is_some() || self.get_count(item.clone()) > 0;
        if item.is_empty() || !is_known {
            godot_error!(
                "LoamInventory {}: its catalog has no item with the id '{item}'.",
                name_of(&self.base())
            );
            return None;
        }
        let refuse = |_: &_| godot_error!("LoamInventory: a count must be 0 or more, not {count}.");
        u64::try_from(count).inspect_err(refuse).ok()
    }

    /// Gives the component its capacity and its catalog, which may change with no signal.
    pub fn refresh_rules(&self) {
        let mut rules = Rules { capacity: self.get_capacity() as usize, ..Rules::default() };
        for item in self.items() {
            rules.kinds.entry(item.bind().id.to_string()).or_insert_with(|| item.bind().to_core());
        }
        self.bag.with(|bag| bag.rules = rules);
    }

    fn edit<T>(mut this: Gd<Self>, edit: impl FnOnce(&mut Inventory, &Rules) -> T) -> T {
        let _operation = Operation::begin();
        this.bind().refresh_rules();
        let (result, has_changed) = this.bind().bag.with(|Bag { inventory, rules }| {
            let before = inventory.clone();
            (edit(inventory, rules), *inventory != before)
        });
        if has_changed {
            this.emit_signal("changed", &[]);
        }
        result
    }
}

impl Stateful for LoamInventory {}
