//! What a script can do with one stack, by its index in `get_stacks()`.

use godot::prelude::*;
use loam_core::gameplay::inventory::{Bag, ItemData, Price, Refusal, Stack};

use super::{LoamInventory, data, to_result};
use crate::support::report::{name_of, or_report};
use crate::support::{events, runtime, sharing};

#[godot_api(secondary)]
impl LoamInventory {
    /// Returns a copy of the data that each item in a stack has, such as its wear.
    #[func]
    fn get_stack_data(&self, index: i64) -> VarDictionary {
        self.stack(index).map(|(_, stack)| data::to_engine(&stack.data)).unwrap_or_default()
    }

    /// Replaces the data of every item in a stack. To change one item of several, split it off first.
    #[func(gd_self)]
    fn set_stack_data(this: Gd<Self>, index: i64, data: AnyDictionary) {
        let found = this.bind().stack(index).zip(checked(&data));
        found.map(|((index, _), data)| Self::edit(this, |core, _| core.set_data(index, data)));
    }

    /// Returns a copy of the data of the item in a wearer's slot. It is empty if the slot is.
    #[func]
    fn get_equipment_data(&self, wearer: StringName, slot: StringName) -> VarDictionary {
        let worn = self.bag.with(|it| it.inventory.worn_data(&wearer.to_string(), &slot.to_string()));
        data::to_engine(&worn.unwrap_or_default())
    }

    /// Replaces the data of the item in a wearer's slot. Returns false if the slot is empty.
    #[func(gd_self)]
    fn set_equipment_data(this: Gd<Self>, wearer: StringName, slot: StringName, data: AnyDictionary) -> bool {
        let set = |data| {
            Self::edit(this, |core, _| core.set_worn_data(&wearer.to_string(), &slot.to_string(), data))
        };
        checked(&data).is_some_and(|data| set(data).is_ok())
    }

    /// Like `equip()`, with an item from one particular stack.
    #[func(gd_self)]
    pub(super) fn equip_stack(
        this: Gd<Self>,
        wearer: StringName,
        index: i64,
        #[opt(default = false)] by_surgery: bool,
    ) -> i32 {
        let Some((index, _)) = this.bind().stack(index) else { return Self::RESULT_MISSING };
        Self::ask_about(&this, index, "@equip_stack", vslice![wearer, by_surgery]);
        to_result(Self::edit(this, |core, rules| {
            core.equip_stack(rules, &wearer.to_string(), index, by_surgery)
        }))
    }

    /// Removes `count` items from a stack, or all of it, and returns true. If it has too few, it removes none.
    #[func(gd_self)]
    fn remove_from_stack(this: Gd<Self>, index: i64, #[opt(default = -1)] count: i64) -> bool {
        let Some((index, count)) = this.bind().part_of(index, count) else { return false };
        Self::edit(this, |core, _| core.take(index, count).is_ok())
    }

    /// Moves `count` items of a stack to a new stack just after it. Returns a `RESULT_` constant.
    #[func(gd_self)]
    pub(super) fn split_stack(this: Gd<Self>, index: i64, count: i64) -> i32 {
        let Some((index, count)) = this.bind().part_of(index, count) else { return Self::RESULT_MISSING };
        Self::ask_about(&this, index, "@split_stack", vslice![count]);
        to_result(Self::edit(this, |core, rules| core.split(rules, index, count)))
    }

    /// Moves a stack to the index `to`, or to the end if that is past it. If the stack there holds the same item and has
    /// room, it is filled instead.
    #[func(gd_self)]
    pub(super) fn move_stack(this: Gd<Self>, from: i64, to: i64) {
        let found = this.bind().stack(from);
        found.map(|(from, _)| {
            Self::ask_about(&this, from, "@move_stack", vslice![to]);
            Self::edit(this, |core, rules| core.move_stack(rules, from, to.try_into().unwrap_or(usize::MAX)))
        });
    }

    /// Moves up to `count` items of a stack, or all of it, to another inventory. Returns how many fitted there. The rest stay.
    #[func(gd_self)]
    pub(super) fn transfer(this: Gd<Self>, index: i64, to: Gd<Self>, #[opt(default = -1)] count: i64) -> i64 {
        let Some((index, count)) = this.bind().part_of(index, count) else { return 0 };
        Self::ask_about(&this, index, "@transfer", vslice![to, count]);
        Self::edit_both([this, to], |own, other| own.transfer(index, count, other)).map_or(0, i64::from)
    }

    /// Moves all that fits from the bag to another inventory, and returns how many items that was.
    #[func(gd_self)]
    pub(super) fn transfer_all(this: Gd<Self>, to: Gd<Self>) -> i64 {
        sharing::ask(this.instance_id(), "@transfer_all", vslice![to]);
        Self::edit_both([this, to], |own, other| Ok(own.transfer_all(other))).map_or(0, |it| it as i64)
    }

    /// Sells `count` items of a stack to `buyer`, who pays `price` of the item `currency` in all. Both sides change or neither
    /// does. Returns a `RESULT_` constant.
    #[func(gd_self)]
    pub(super) fn sell(
        this: Gd<Self>,
        index: i64,
        count: i64,
        buyer: Gd<Self>,
        currency: StringName,
        price: i64,
    ) -> i32 {
        let found = this.bind().part_of(index, count).zip(buyer.bind().check(&currency, price));
        let Some(((index, count), amount)) = found else { return Self::RESULT_MISSING };
        Self::ask_about(&this, index, "@sell", vslice![buyer, count, currency, price]);
        let price = Price { currency: &currency.to_string(), amount };
        to_result(Self::edit_both([this, buyer], |own, buyer| own.sell(index, count, buyer, price)))
    }
}

pub(super) fn checked(data: &AnyDictionary) -> Option<ItemData> {
    or_report("LoamInventory", data::to_core(data))
}

impl LoamInventory {
    /// `None` after printing an error.
    fn stack(&self, index: i64) -> Option<(usize, Stack)> {
        let (found, count) = self
            .bag
            .with(|it| (it.inventory.stacks().get(index as usize).cloned(), it.inventory.stacks().len()));
        let found =
            found.ok_or_else(|| format!("it has {count} stacks, so the index {index} is out of range"));
        Some((index as usize, or_report(&format!("LoamInventory {}", name_of(&self.base())), found)?))
    }

    /// A request names the stack's item too, since another player may have moved it meanwhile.
    fn ask_about(this: &Gd<Self>, index: usize, verb: &str, rest: &[Variant]) {
        if sharing::is_client() {
            let item = this.bind().bag.with(|it| it.inventory.stacks()[index].item.clone());
            sharing::ask(this.instance_id(), verb, &[vslice![index as i64, item], rest].concat());
        }
    }

    /// A count of -1 is the whole stack.
    fn part_of(&self, index: i64, count: i64) -> Option<(usize, u32)> {
        let (index, stack) = self.stack(index)?;
        let count =
            if count == -1 { stack.count.into() } else { self.check(&StringName::from(&stack.item), count)? };
        Some((index, count.try_into().unwrap_or(u32::MAX)))
    }

    /// Both have changed before either emits a signal.
    fn edit_both<T>(
        pair: [Gd<Self>; 2],
        edit: impl FnOnce(&mut Bag, &mut Bag) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        if pair[0] == pair[1] {
            godot_error!("LoamInventory {}: it cannot trade with itself.", name_of(&pair[0]));
            return Err(Refusal::NoRoom);
        }
        let entities = pair.each_ref().map(|it| (it.bind().refresh_rules(), it.bind().bag.entity()).1);
        let [mut own, mut other] =
            runtime::simulation(|sim| entities.map(|it| sim.entities.bags.get_or_default(it).clone()));
        let result = edit(&mut own, &mut other);
        if sharing::is_client() {
            return result;
        }
        events::run(|sim, _| {
            for (entity, bag) in entities.into_iter().zip([own, other]) {
                let known = sim.entities.bags.get_or_default(entity);
                (std::mem::replace(&mut known.inventory, bag.inventory) != known.inventory)
                    .then(|| sim.report_bag(entity));
            }
        });
        result
    }
}
