//! What players may do with inventories: their own, chests, shops, and each other's in a trade.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::requests::{MALFORMED, Refusal};
use super::spec::{Access, BagSpec, Component, component};
use super::values::to_argument;
use super::{GameEvent, GameHost, GameRequest};
use crate::gameplay::inventory::{Bag, Price};
use crate::net::{Id, Report};
use crate::sim::Scene;

const MAX_WEARERS: usize = 16;

/// What a player gives, and what it wants: each item with its count.
pub type Terms = [BTreeMap<String, u32>; 2];

/// Takes the items from their last stacks.
fn withdraw(bag: &mut Bag, items: &BTreeMap<String, u32>) -> Option<Bag> {
    let mut goods = Bag { rules: bag.rules.clone(), ..Bag::default() };
    (goods.rules.capacity, goods.rules.max_weight) = (usize::MAX, 0.0);
    for (item, &count) in items {
        let mut left = count;
        while left > 0 {
            let index = bag.inventory.stacks().iter().rposition(|it| it.item == *item)?;
            left -= bag.transfer(index, left, &mut goods).ok().filter(|&it| it > 0)?;
        }
    }
    Some(goods)
}

/// Each side gives up its part first, which may make the room for what it gets.
fn exchange(first: &mut Bag, second: &mut Bag, [given, wanted]: &Terms) -> Result<(), Refusal> {
    let lack = "One of you no longer has those items.";
    let goods = [withdraw(first, given).ok_or(lack)?, withdraw(second, wanted).ok_or(lack)?];
    let has_room =
        |(mut goods, bag): (Bag, &mut Bag)| (goods.transfer_all(bag), goods.inventory.stacks().is_empty()).1;
    goods
        .into_iter()
        .zip([second, first])
        .all(has_room)
        .then_some(())
        .ok_or("One of you has no room for those items.")
}

/// What a client reads as a dictionary.
fn dictionary(items: &BTreeMap<String, u32>) -> Value {
    json!({ "Dictionary": ["Nil", "Nil", items.iter().flat_map(|(item, count)| [json!(item), json!(count)]).collect::<Value>()] })
}

impl GameHost {
    /// `None` if the node is no bag.
    pub(super) fn edit_bag<T>(&mut self, id: Id, edit: impl FnOnce(&mut Bag) -> T) -> Option<T> {
        let sim = &mut self.state.world.sim;
        let bag = sim.entities.bags.get_mut(id)?;
        let (before, result) = (bag.inventory.clone(), edit(bag));
        if bag.inventory != before {
            sim.report_bag(id);
            self.state.note_change(id);
        }
        Some(result)
    }

    /// On failure neither changes.
    fn edit_both<T, E>(
        &mut self,
        ids: [Id; 2],
        edit: impl FnOnce(&mut Bag, &mut Bag) -> Result<T, E>,
    ) -> Option<Result<T, E>> {
        let [first, second] = ids.map(|it| self.state.world.sim.entities.bags.get(it).cloned());
        let (mut first, mut second) = first.zip(second).filter(|_| ids[0] != ids[1])?;
        Some(edit(&mut first, &mut second).inspect(|_| {
            ids.into_iter().zip([first, second]).for_each(|(id, bag)| _ = self.edit_bag(id, |it| *it = bag))
        }))
    }

    fn bag_spec(&self, bag: Id) -> Result<&BagSpec, Refusal> {
        self.state
            .nodes
            .get(&bag)
            .and_then(|it| component!(it.spec, Component::Bag(it) => &**it))
            .ok_or(MALFORMED)
    }

    fn check_access(&self, player: Id, bag: Id, is_sale: bool) -> Result<(), Refusal> {
        let is_under_a_body =
            || self.state.lineage(bag).any(|it| self.state.world.sim.graph.kind(it).is_body());
        match (&self.bag_spec(bag)?.access, self.state.player_above(bag)) {
            (_, Some(owner)) => (owner == player).then_some(()).ok_or("That belongs to another player."),
            (Access::Shop { .. }, _) if !is_sale => Err("That inventory is a shop."),
            (Access::Automatic, _) if is_under_a_body() => {
                Err("That inventory is private. Set its access to Chest or Shop.")
            }
            (Access::Automatic, _) => Ok(()),
            _ => self.check_reach(player, bag),
        }
    }

    fn check_price(&self, bags: [Id; 2], (item, count): (&str, u32), price: Price) -> Result<(), Refusal> {
        let each = bags.into_iter().find_map(|it| self.state.item_value::<f64>(it, item, "base_price"));
        let (worth, amount) = (each.unwrap_or(0.0) * f64::from(count), price.amount as f64);
        let is_dealt = |currency: &str| currency == price.currency && currency != item && worth > 0.0;
        let is_fair = match [&self.bag_spec(bags[0])?.access, &self.bag_spec(bags[1])?.access] {
            [Access::Shop { .. }, Access::Shop { .. }] => false,
            [Access::Shop { currency, buy_factor, .. }, _] => {
                is_dealt(currency) && amount >= worth * buy_factor - 1e-3
            }
            [_, Access::Shop { currency, sell_factor, .. }] => {
                is_dealt(currency) && amount <= worth * sell_factor + 1e-3
            }
            _ => false,
        };
        is_fair.then_some(()).ok_or("The shop does not trade at that price, or in that currency.")
    }

    /// The client has worked out the result for itself, so only what it may not ask for is refused aloud.
    pub(super) fn use_bag(&mut self, request: &GameRequest) -> Result<(), Refusal> {
        let (&GameRequest { player, node: bag, .. }, is_sale) = (request, request.action == "@sell");
        self.check_access(player, bag, is_sale)?;
        let inventory = &self.state.world.sim.entities.bags.get(bag).ok_or(MALFORMED)?.inventory;
        let by_surgery = |index| match request.get(index)? {
            true if !self.bag_spec(bag)?.allows_surgery => {
                Err("Surgery is not allowed. Set clients_may_operate.")
            }
            is_asked => Ok(is_asked),
        };
        let wearer = |index| {
            let has_room = |name: &String| {
                name.len() <= 256
                    && (inventory.worn_by(name).next().is_some() || inventory.wearer_count() < MAX_WEARERS)
            };
            Some(request.get(index)?).filter(has_room).ok_or("That inventory has too many wearers.")
        };
        let other = |index| {
            let other = request.node_argument(index).ok_or(MALFORMED)?;
            self.check_access(player, other, is_sale).map(|()| [bag, other])
        };
        let stack = || {
            let (index, item): (usize, String) = (request.get(0)?, request.get(1)?);
            inventory
                .stacks()
                .get(index)
                .filter(|it| it.item == item)
                .map(|_| index)
                .ok_or("That item is no longer there.")
        };
        let done = match request.action.as_str() {
            "@equip" => {
                let (wearer, item, by_surgery) = (wearer(0)?, request.get::<String>(1)?, by_surgery(2)?);
                self.edit_bag(bag, |it| it.inventory.equip(&it.rules, &wearer, &item, by_surgery))
            }
            "@unequip" => {
                let (wearer, slot, by_surgery) =
                    (request.get::<String>(0)?, request.get::<String>(1)?, by_surgery(2)?);
                self.edit_bag(bag, |it| it.inventory.unequip(&it.rules, &wearer, &slot, by_surgery))
            }
            "@equip_stack" => {
                let (index, wearer, by_surgery) = (stack()?, wearer(2)?, by_surgery(3)?);
                self.edit_bag(bag, |it| it.inventory.equip_stack(&it.rules, &wearer, index, by_surgery))
            }
            "@split_stack" => {
                let (index, count) = (stack()?, request.get(2)?);
                self.edit_bag(bag, |it| it.inventory.split(&it.rules, index, count))
            }
            "@move_stack" => {
                let (index, to) = (stack()?, request.get::<i64>(2)?);
                self.edit_bag(bag, |it| it.inventory.move_stack(&it.rules, index, to as usize))
            }
            "@transfer" => {
                let (index, bags, count) = (stack()?, other(2)?, request.get(3)?);
                self.edit_both(bags, |own, other| own.transfer(index, count, other).map(drop))
            }
            "@transfer_all" => self.edit_both(other(0)?, |own, other| Ok(_ = own.transfer_all(other))),
            "@sell" => {
                let (index, bags, count, currency) =
                    (stack()?, other(2)?, request.get(3)?, request.get::<String>(4)?);
                let price = Price { currency: &currency, amount: request.get(5)? };
                self.check_price(bags, (&request.get::<String>(1)?, count), price)?;
                self.edit_both(bags, |own, buyer| own.sell(index, count, buyer, price))
            }
            _ => None,
        };
        done.map(drop).ok_or(MALFORMED)
    }

    /// The trade is made when two players have offered each other the same terms.
    pub(super) fn offer(&mut self, request: &GameRequest) -> Result<(), Refusal> {
        let (player, other) = (request.player, request.get::<Id>(0)?);
        let mut terms: Terms = [request.get(1)?, request.get(2)?];
        terms.iter_mut().for_each(|side| side.retain(|_, count| *count > 0));
        self.state.offers.remove(&player);
        if terms.iter().all(BTreeMap::is_empty) {
            return Ok(());
        }
        let bags =
            self.state.bag_of(player).zip(self.state.bag_of(other).filter(|_| self.state.is_player(other)));
        let bags = bags.filter(|it| it.0 != it.1).ok_or("There is no such player to trade with.")?;
        self.check_reach(player, other)?;
        let tell = |name: &str, arguments: &[Value]| {
            Report::Message { name: name.into(), arguments: arguments.iter().map(to_argument).collect() }
                .encode()
        };
        let is_matched =
            |(to, [given, wanted]): &(Id, Terms)| *to == player && [wanted, given] == [&terms[0], &terms[1]];
        if !self.state.offers.get(&other).is_some_and(is_matched) {
            terms[0]
                .iter()
                .all(|(item, &count)| self.state.count(bags.0, item) >= count.into())
                .then_some(())
                .ok_or("You do not have those items.")?;
            self.output.reports.push((
                other,
                tell("@trade_offered", &[json!(player), dictionary(&terms[0]), dictionary(&terms[1])]),
            ));
            self.state.offers.insert(player, (other, terms));
            return Ok(());
        }
        self.state.offers.remove(&other);
        self.edit_both(bags.into(), |own, others| exchange(own, others, &terms)).ok_or(MALFORMED)??;
        self.output
            .reports
            .extend([(player, tell("@traded", &[json!(other)])), (other, tell("@traded", &[json!(player)]))]);
        self.events.push_back(GameEvent::Traded { players: [other, player] });
        Ok(())
    }
}
