//! Moves items within a bag and between two. None is ever made or lost.

use super::{Bag, Inventory, Refusal, Rules, Stack};

/// What a sale costs in all.
#[derive(Clone, Copy, Debug)]
pub struct Price<'a> {
    pub currency: &'a str,
    pub amount: u64,
}

impl Inventory {
    /// Makes a new stack, just after the old one, of some but not all of it.
    pub fn split(&mut self, rules: &Rules, index: usize, count: u32) -> Result<(), Refusal> {
        self.stacks.get(index).filter(|it| (1..it.count).contains(&count)).ok_or(Refusal::Missing)?;
        if self.stacks.len() >= rules.capacity {
            return Err(Refusal::NoRoom);
        }
        self.take(index, count).map(|part| self.stacks.insert(index + 1, part))
    }

    /// Tops up the stack at `to`, if that is of the same item and has room. Otherwise the stack takes that place in the order,
    /// or the last.
    pub fn move_stack(&mut self, rules: &Rules, from: usize, to: usize) -> Result<(), Refusal> {
        let own = self.stacks.get(from).ok_or(Refusal::Missing)?;
        let other = self.stacks.get(to).filter(|it| from != to && it.is_like(&own.item, &own.data));
        match other.map_or(0, |it| rules.kind(&own.item).max_stack.saturating_sub(it.count).min(own.count)) {
            0 => {
                let stack = self.stacks.remove(from);
                self.stacks.insert(to.min(self.stacks.len()), stack);
                Ok(())
            }
            count => {
                self.stacks[to].count += count;
                self.take(from, count).map(drop)
            }
        }
    }
}

impl Bag {
    /// Moves as many of a stack as fit, up to `count`, and returns how many that was. A bag with no catalog takes anything, and
    /// stacks it as this one does.
    pub fn transfer(&mut self, index: usize, count: u32, other: &mut Self) -> Result<u32, Refusal> {
        let Stack { item, count: held, data } = self.inventory.stacks.get(index).ok_or(Refusal::Missing)?;
        let lent = other
            .rules
            .kinds
            .is_empty()
            .then(|| Rules { kinds: self.rules.kinds.clone(), ..other.rules.clone() });
        if lent.is_none() && !other.rules.kinds.contains_key(item) {
            return Err(Refusal::Unwanted);
        }
        let rules = lent.as_ref().unwrap_or(&other.rules);
        let moved = other.inventory.add_with(rules, item, count.min(*held).into(), data) as u32;
        self.inventory.take(index, moved).map(|_| moved)
    }

    /// Moves all that fits, in order, and returns how many items that was.
    pub fn transfer_all(&mut self, other: &mut Self) -> u64 {
        let (mut index, mut moved) = (0, 0);
        while let Some(held) = self.inventory.stacks.get(index).map(|it| it.count) {
            let count = self.transfer(index, held, other).unwrap_or(0);
            (index, moved) = (index + usize::from(count < held), moved + u64::from(count));
        }
        moved
    }

    /// Sells exactly `count` of a stack. Either the goods and the money both change hands, or neither does.
    pub fn sell(&mut self, index: usize, count: u32, buyer: &mut Self, price: Price) -> Result<(), Refusal> {
        if buyer.inventory.count(price.currency) < price.amount {
            return Err(Refusal::CannotPay);
        }
        // Each side gives up its part first, which may make the room for what it gets.
        let (mut after, mut buyer_after) = (self.clone(), buyer.clone());
        let mut goods = self.holding(vec![after.inventory.take(index, count)?]);
        let (mut money, mut owed) = (Vec::new(), price.amount);
        while owed > 0 {
            let stacks = &buyer_after.inventory.stacks;
            let index = stacks.iter().rposition(|it| it.item == price.currency).ok_or(Refusal::CannotPay)?;
            let part = owed.min(stacks[index].count.into());
            money.push(buyer_after.inventory.take(index, part as u32)?);
            owed -= part;
        }
        goods.empty_into(&mut buyer_after)?;
        buyer.holding(money).empty_into(&mut after)?;
        (*self, *buyer) = (after, buyer_after);
        Ok(())
    }

    fn holding(&self, stacks: Vec<Stack>) -> Self {
        Self { inventory: Inventory { stacks, ..Inventory::default() }, rules: self.rules.clone() }
    }

    fn empty_into(&mut self, other: &mut Self) -> Result<(), Refusal> {
        for index in (0..self.inventory.stacks.len()).rev() {
            self.transfer(index, u32::MAX, other)?;
        }
        if self.inventory.stacks.is_empty() { Ok(()) } else { Err(Refusal::NoRoom) }
    }
}
