//! What a client may do with an inventory. The host checks each request here, and then makes the call that the client did.

use godot::classes::PhysicsBody3D;
use godot::prelude::*;
use loam_core::gameplay::inventory::{Bag, Inventory};
use loam_core::net::game::{Access, BagSpec};
use serde_json::{Map, Value};

use super::{LoamInventory, LoamItem, LoamLootTable};
use crate::support::convert::lineage;
use crate::support::sharing::{Refusal, Request};

impl LoamInventory {
    /// For a world file. A server rolls the starting loot itself, so a bag that has some goes back to its starting items.
    pub fn describe(&self, values_of: impl Fn(Gd<Object>) -> Map<String, Value>) -> Result<BagSpec, String> {
        self.refresh_rules();
        let Bag { inventory: mut contents, rules } = self.bag.with(|it| it.clone());
        if !self.is_stocked || self.starting_loot.is_some() {
            contents = Inventory::default();
            self.starting_items
                .iter_shared()
                .for_each(|(item, count)| _ = contents.add(&rules, &item.to_string(), count.max(0) as u64));
        }
        let access = match self.access {
            Self::ACCESS_CHEST => Access::Chest,
            Self::ACCESS_SHOP => Access::Shop {
                currency: self.shop_currency.to_string(),
                buy_factor: self.shop_buy_factor,
                sell_factor: self.shop_sell_factor,
            },
            _ => Access::Automatic,
        };
        let describe = |item: Gd<LoamItem>| {
            let mut values = values_of(item.clone().upcast());
            values.insert("base_price".into(), item.bind().base_price.into());
            (item.bind().id.to_string(), values)
        };
        let loot = self.starting_loot.as_ref().map(LoamLootTable::describe).transpose()?;
        Ok(BagSpec {
            rules,
            contents,
            loot,
            access,
            allows_surgery: self.clients_may_operate,
            items: self.items().map(describe).collect(),
        })
    }

    pub fn answer(this: Gd<Self>, request: &Request) -> Result<(), Refusal> {
        let is_sale = request.verb == "@sell";
        Self::check_access(&this, request, is_sale)?;
        let by_surgery = |index| match request.get(index)? {
            true if !this.bind().clients_may_operate => {
                Err(Refusal::from("Surgery is not allowed. The host sets clients_may_operate."))
            }
            is_asked => Ok(is_asked),
        };
        let other = |index| {
            let other =
                request.get::<Gd<Self>>(index).ok().filter(|it| *it != this).ok_or(Refusal::MALFORMED)?;
            Self::check_access(&other, request, is_sale).map(|()| other)
        };
        // Its index and its item.
        let stack = || {
            let (index, item): (i64, String) = (request.get(0)?, request.get(1)?);
            let is_there = this
                .bind()
                .bag
                .with(|it| it.inventory.stacks().get(index as usize).is_some_and(|it| it.item == item));
            is_there
                .then(|| (index, StringName::from(&item)))
                .ok_or(Refusal::from("That item is no longer there."))
        };
        let (count, own) = (|index| request.get::<u32>(index).map(i64::from), this.clone());
        match request.verb {
            "@equip" => {
                _ = Self::equip(own, Self::wearer(&this, request, 0)?, request.get(1)?, by_surgery(2)?)
            }
            "@unequip" => _ = Self::unequip(own, request.get(0)?, request.get(1)?, by_surgery(2)?),
            "@equip_stack" => {
                _ = Self::equip_stack(own, Self::wearer(&this, request, 2)?, stack()?.0, by_surgery(3)?)
            }
            "@split_stack" => _ = Self::split_stack(own, stack()?.0, count(2)?),
            "@move_stack" => Self::move_stack(own, stack()?.0, request.get(2)?),
            "@transfer" => _ = Self::transfer(own, stack()?.0, other(2)?, count(3)?),
            "@transfer_all" => _ = Self::transfer_all(own, other(0)?),
            "@sell" => {
                let ((index, item), buyer, count, currency, price) =
                    (stack()?, other(2)?, count(3)?, request.get(4)?, count(5)?);
                Self::check_price([&this, &buyer], (&item, count), (&currency, price))?;
                Self::sell(own, index, count, buyer, currency, price);
            }
            _ => return Err(Refusal::MALFORMED),
        }
        Ok(())
    }

    /// Equipment takes no room in the bag, so a client cannot make up wearers without end.
    fn wearer(this: &Gd<Self>, request: &Request, index: usize) -> Result<StringName, Refusal> {
        const MAX_WEARERS: usize = 16;
        let name: String = request.get(index)?;
        let is_allowed = this.bind().bag.with(|it| {
            it.inventory.worn_by(&name).next().is_some() || it.inventory.wearer_count() < MAX_WEARERS
        });
        is_allowed
            .then(|| StringName::from(&name))
            .ok_or(Refusal::from("That inventory has too many wearers."))
    }

    fn check_access(this: &Gd<Self>, request: &Request, is_sale: bool) -> Result<(), Refusal> {
        let (node, access) = (this.clone().upcast::<Node>(), this.bind().access);
        let is_under_a_body = || lineage(node.get_parent()).any(|it| it.try_cast::<PhysicsBody3D>().is_ok());
        match access {
            _ if request.player.is_ancestor_of(&node) => Ok(()),
            Self::ACCESS_SHOP if !is_sale => Err("That inventory is a shop.".into()),
            Self::ACCESS_AUTOMATIC if is_under_a_body() => {
                Err("That inventory is private. Set its access to Chest or Shop.".into())
            }
            Self::ACCESS_AUTOMATIC => Ok(()),
            _ => request.check_reach(&node),
        }
    }

    fn check_price(
        [seller, buyer]: [&Gd<Self>; 2],
        (item, count): (&StringName, i64),
        (currency, price): (&StringName, i64),
    ) -> Result<(), Refusal> {
        let worth = [seller, buyer]
            .into_iter()
            .find_map(|it| it.bind().find(item))
            .map_or(0, |it| it.bind().base_price) as f64
            * count as f64;
        let is_shop = |it: &Self| {
            it.access == Self::ACCESS_SHOP && it.shop_currency == *currency && currency != item && worth > 0.0
        };
        let (seller, buyer, price) = (seller.bind(), buyer.bind(), price as f64);
        let is_fair = match (seller.access, buyer.access) {
            (Self::ACCESS_SHOP, Self::ACCESS_SHOP) => false,
            (Self::ACCESS_SHOP, _) => is_shop(&seller) && price >= worth * seller.shop_buy_factor - 1e-3,
            _ => is_shop(&buyer) && price <= worth * buyer.shop_sell_factor + 1e-3,
        };
        let is_known = !currency.is_empty() && (buyer.catalog.is_empty() || buyer.find(currency).is_some());
        (is_fair && is_known)
            .then_some(())
            .ok_or("The shop does not trade at that price, or in that currency.".into())
    }
}
