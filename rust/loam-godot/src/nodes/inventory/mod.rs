//! Items, and the bag that a party shares.

pub mod data;

mod access;
mod item;
mod loot;
mod stacks;

use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::inventory::{Bag, DEFAULT_CAPACITY, Inventory, MAX_CAPACITY, Refusal, Rules};
use loam_core::sim::Part;
use loam_core::stats::MAX_STAT;

use self::item::LoamItem;
pub use self::loot::LoamLootTable;
use crate::support::convert::{OptionalDictionary, retyped, retyped_entries};
use crate::support::report::{assign, name_of, warnings};
use crate::support::state::{Stateful, restore_component};
use crate::support::{Component, events, parent_after, sharing};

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
    /// The most that the bag and all equipment may weigh, by `LoamItem.unit_weight`. 0 is no limit. Lowering it removes no items.
    #[export(range = (0.0, 200.0, 0.1, or_greater))]
    #[var(get, set)]
    max_weight: PhantomVar<f64>,
    /// How many of each item the bag holds when it first becomes ready.
    #[export]
    starting_items: Dictionary<GString, i64>,
    /// A table that is rolled then too, as for a chest.
    #[export]
    starting_loot: Option<Gd<LoamLootTable>>,
    /// Which clients of a `LoamNetwork` may use it. Automatic is its own player, or everyone if it is under no body. Chest is any
    /// player within reach. Shop is the same, but only to buy and sell.
    #[export_group(name = "Multiplayer")]
    #[export(enum = (Automatic, Chest, Shop))]
    access: i64,
    /// The item that a shop takes as money from clients.
    #[export]
    shop_currency: StringName,
    /// The least share of `LoamItem.base_price` that a shop takes from a client.
    #[export(range = (0.0, 4.0, 0.05, or_greater))]
    #[init(val = 1.0)]
    shop_buy_factor: f64,
    /// The greatest share of it that a shop pays to one.
    #[export(range = (0.0, 1.0, 0.05, or_greater))]
    #[init(val = 0.5)]
    shop_sell_factor: f64,
    /// If true on the host, a client may equip and unequip by surgery.
    #[export]
    clients_may_operate: bool,
    is_stocked: bool,

    /// What it had when it was ready.
    #[init(val = DEFAULT_CAPACITY)]
    first_capacity: usize,
    first_max_weight: f64,

    #[init(val = Component::new(&base, |it| &mut it.bags))]
    bag: Component<Bag>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamInventory {
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        match property.to_string().as_str() {
            "catalog" => retyped(&value).map(|catalog| self.catalog = catalog).is_some(),
            "starting_items" => retyped_entries(&value).map(|items| self.starting_items = items).is_some(),
            _ => false,
        }
    }

    fn on_notification(&mut self, what: NodeNotification) {
        let (is_due, bag) =
            (what == NodeNotification::POST_ENTER_TREE && !self.is_stocked, self.bag.entity());
        let body = parent_after(what.into(), || self.base().get_parent());
        if let Some(this) = (is_due && !Engine::singleton().is_editor_hint()).then(|| self.to_gd()) {
            self.is_stocked = true;
            let _released = self.base_mut();
            Self::stock(this);
        } else if let Some(body) = body {
            let _released = self.base_mut();
            events::run(|sim, _| sim.attach_bag(bag, body));
        }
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
    /// The call has succeeded.
    #[constant]
    const RESULT_OK: i32 = 0;
    /// The item in the slot has `requires_surgery`.
    #[constant]
    const RESULT_NEEDS_SURGERY: i32 = Refusal::NeedsSurgery as i32;
    /// The bag has no room for the item.
    #[constant]
    const RESULT_NO_ROOM: i32 = Refusal::NoRoom as i32;
    /// The item is not in the bag, or the slot is empty.
    #[constant]
    const RESULT_MISSING: i32 = Refusal::Missing as i32;
    /// The item has no `slot`.
    #[constant]
    const RESULT_NOT_EQUIPMENT: i32 = Refusal::NotEquipment as i32;

    /// The buyer has too little of the currency.
    #[constant]
    const RESULT_CANNOT_PAY: i32 = Refusal::CannotPay as i32;
    /// The catalog of the inventory that would get an item does not have it.
    #[constant]
    const RESULT_UNWANTED: i32 = Refusal::Unwanted as i32;

    /// For `access`: only its own player, or everyone if it is under no body.
    #[constant]
    const ACCESS_AUTOMATIC: i64 = 0;
    /// For `access`: any player within reach.
    #[constant]
    const ACCESS_CHEST: i64 = 1;
    /// For `access`: any player within reach may buy and sell.
    #[constant]
    const ACCESS_SHOP: i64 = 2;

    /// Emitted when the bag or an equipment slot changes, for any reason.
    #[signal]
    fn changed();

    /// Adds items to the bag, and returns how many fitted. `data` is a dictionary of plain values that each of them carries.
    /// Only items with equal data share a stack. Its `stat_adds` and `stat_multipliers` count as a `LoamItem`'s do.
    #[func(gd_self)]
    fn add_item(
        this: Gd<Self>,
        item: StringName,
        #[opt(default = 1)] count: i64,
        #[opt(default = OptionalDictionary::EMPTY)] data: OptionalDictionary,
    ) -> i64 {
        let Some((count, data)) = this.bind().check(&item, count).zip(stacks::checked(&data.get())) else {
            return 0;
        };
        Self::edit(this, |core, rules| core.add_with(rules, &item.to_string(), count, &data) as i64)
    }

    /// Rolls a loot table into the bag. Returns what did not fit, as `LoamLootTable.roll()` does.
    #[func(gd_self)]
    fn add_loot(this: Gd<Self>, table: Gd<LoamLootTable>) -> Array<VarDictionary> {
        let mut drops = LoamLootTable::drops(&table, None);
        let are_known: Vec<_> =
            drops.iter().map(|it| this.bind().check(&StringName::from(&it.item), 0).is_some()).collect();
        Self::edit(this, |core, rules| {
            for (it, _) in drops.iter_mut().zip(are_known).filter(|(_, is_known)| *is_known) {
                it.count -= core.add_with(rules, &it.item, it.count.into(), &it.data) as u32;
            }
        });
        drops.retain(|it| it.count > 0);
        data::describe(&drops)
    }

    /// Returns the weight of the bag and all equipment.
    #[func]
    fn get_total_weight(&self) -> f64 {
        self.refresh_rules();
        self.bag.with(|bag| bag.inventory.weight(&bag.rules))
    }

    #[func]
    fn get_max_weight(&self) -> f64 {
        self.bag.with(|bag| bag.inventory.max_weight).unwrap_or(self.first_max_weight)
    }

    #[func]
    fn set_max_weight(&mut self, weight: f64) {
        let mut most = self.get_max_weight();
        assign("LoamInventory.max_weight", &mut most, weight, 0.0..=MAX_STAT);
        if !self.base().is_node_ready() {
            self.first_max_weight = most;
        }
        self.bag.with(|bag| bag.inventory.max_weight = Some(most).filter(|it| *it != self.first_max_weight));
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

    /// Returns the bag's stacks in order, with new ones last. Each is a dictionary with `item` and `count`.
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
        sharing::ask(this.instance_id(), "@equip", vslice![wearer, item, by_surgery]);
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
        sharing::ask(this.instance_id(), "@unequip", vslice![wearer, slot, by_surgery]);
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
        let mut rules = Rules {
            capacity: self.get_capacity() as usize,
            max_weight: self.get_max_weight(),
            ..Rules::default()
        };
        for item in self.items() {
            rules.kinds.entry(item.bind().id.to_string()).or_insert_with(|| item.bind().to_core());
        }
        self.bag.with(|bag| bag.rules = rules);
    }

    fn stock(this: Gd<Self>) {
        let (items, loot) =
            (this.bind().starting_items.duplicate_shallow(), this.bind().starting_loot.clone());
        for (item, count) in items.iter_shared() {
            let added =
                Self::add_item(this.clone(), StringName::from(&item), count, OptionalDictionary::EMPTY);
            if added < count {
                godot_warn!(
                    "LoamInventory {}: only {added} of its {count} starting '{item}' were added.",
                    name_of(&this)
                );
            }
        }
        loot.map(|table| Self::add_loot(this, table));
    }

    /// On a client it only works out the result that the host should come to.
    fn edit<T>(this: Gd<Self>, edit: impl FnOnce(&mut Inventory, &Rules) -> T) -> T {
        let entity = (this.bind().refresh_rules(), this.bind().bag.entity()).1;
        if sharing::is_client() {
            return this.bind().bag.with(|bag| edit(&mut bag.inventory.clone(), &bag.rules));
        }
        events::run(|sim, _| {
            let Bag { inventory, rules } = sim.entities.bags.get_or_default(entity);
            let (before, result) = (inventory.clone(), edit(inventory, rules));
            (*inventory != before).then(|| sim.report_bag(entity));
            result
        })
    }
}

impl Stateful for LoamInventory {
    /// Its wearers' sheets need the catalog.
    fn restore(this: Gd<Self>, part: &Part, _: bool) -> Option<()> {
        this.bind().refresh_rules();
        restore_component(this.upcast(), part)
    }
}
