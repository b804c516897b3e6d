//! Items are never made or lost, and no rule of the bag is ever broken.

use std::collections::BTreeMap;

use loam_core::gameplay::inventory::{
    Bag, Inventory, ItemData, Kind, LootEntry, LootError, LootTable, Price, Prize, Rules,
};
use proptest::prelude::*;

use crate::support::seeded;

const ITEMS: [(&str, u32, &str, bool); 4] = [
    ("arrow", 5, "", false),
    ("axe", 1, "hand", false),
    ("heart", 2, "chest", true),
    ("pump", 1, "chest", false),
];
const WEARERS: [&str; 2] = ["ann", "bo"];

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_run_of_operations_keeps_every_item(steps in prop::collection::vec((0..4, 0..4_usize, 0..12_u64), 0..60)) {
        let kinds = ITEMS.map(|(id, max_stack, slot, requires_surgery)| (id.into(), Kind { max_stack, slot: slot.into(), requires_surgery, ..Kind::default() }));
        let (rules, mut bag, mut owned) = (Rules { capacity: 4, kinds: kinds.into(), ..Rules::default() }, Inventory::default(), [0; 4]);
        let worn = |bag: &Inventory, item: &str| WEARERS.iter().flat_map(|it| bag.worn_by(it)).filter(|it| it.1 == item).count() as u64;
        for (operation, index, count) in steps {
            let ((item, _, slot, _), wearer, before) = (ITEMS[index], WEARERS[count as usize % 2], bag.clone());
            let by_surgery = count > 8;
            let outcome = match operation {
                0 => {
                    owned[index] += bag.add(&rules, item, count);
                    Ok(())
                }
                1 => bag.remove(item, count).inspect(|()| owned[index] -= count),
                2 => bag.equip(&rules, wearer, item, by_surgery),
                _ => bag.unequip(&rules, wearer, slot, by_surgery),
            };
            prop_assert!(outcome.is_ok() || bag == before);
            prop_assert!(by_surgery || worn(&bag, "heart") >= worn(&before, "heart"));
            prop_assert_eq!(ITEMS.map(|(item, ..)| bag.count(item) + worn(&bag, item)), owned);
            prop_assert!(bag.stacks().len() <= 4);
            prop_assert!(bag.stacks().iter().all(|it| (1..=rules.kinds[&it.item].max_stack).contains(&it.count)));
        }
    }
}

/// How many there are of each item with each data, worn or not.
fn census(bags: &[Bag]) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for Bag { inventory, .. } in bags {
        let worn =
            inventory.worn_by("ann").map(|(slot, item)| (item, inventory.worn_data("ann", slot).unwrap(), 1));
        for (item, data, count) in
            inventory.stacks().iter().map(|it| (&it.item, it.data.clone(), it.count)).chain(worn)
        {
            *counts.entry(format!("{item} {data:?}")).or_default() += u64::from(count);
        }
    }
    counts
}

fn stocked_bags(stock: &[(usize, usize, u64, u8)]) -> [Bag; 3] {
    let kind = |(id, max_stack, slot, _): (&str, _, &str, _)| {
        (id.into(), Kind { max_stack, slot: slot.into(), weight: 0.1, ..Kind::default() })
    };
    let rules = |capacity, max_weight, kinds| Rules {
        capacity,
        max_weight,
        kinds: ITEMS.into_iter().take(kinds).map(kind).collect(),
    };
    let mut bags =
        [rules(5, 1.2, 4), rules(8, 0.0, 3), rules(4, 0.0, 0)].map(|rules| Bag { rules, ..Bag::default() });
    for &(bag, item, count, wear) in stock {
        let data = ItemData {
            fields: (wear > 0).then(|| ("wear".into(), wear.into())).into_iter().collect(),
            ..ItemData::default()
        };
        bags[bag].inventory.add_with(&bags[bag].rules, ITEMS[item].0, count, &data);
    }
    bags
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn no_run_of_moves_between_bags_makes_or_loses_an_item(
        stock in prop::collection::vec((0..3_usize, 0..4_usize, 1..9_u64, 0..3_u8), 4..14),
        moves in prop::collection::vec((0..7, 0..3_usize, 1..3_usize, 0..6_usize, 0..7_u32), 0..80),
    ) {
        let mut bags = stocked_bags(&stock);
        let owned = census(&bags);
        for (operation, from, offset, index, count) in moves {
            let before = bags.clone().map(|it| it.inventory);
            let [own, other] = bags.get_disjoint_mut([from, (from + offset) % 3]).unwrap();
            let outcome = match operation {
                0 => own.inventory.split(&own.rules, index, count),
                1 => own.inventory.move_stack(&own.rules, index, count as usize),
                2 => own.transfer(index, count, other).map(drop),
                3 => Ok(_ = own.transfer_all(other)),
                4 => own.sell(index, count.min(2), other, Price { currency: "arrow", amount: count.into() }),
                5 => own.inventory.equip_stack(&own.rules, "ann", index, false),
                _ => own.inventory.unequip(&own.rules, "ann", ITEMS[index % 4].2, false),
            };
            prop_assert_eq!(&census(&bags), &owned);
            prop_assert!(outcome.is_ok() || bags.clone().map(|it| it.inventory) == before);
            prop_assert!(bags[0].inventory.weight(&bags[0].rules) < 1.2001);
            for Bag { inventory, rules } in &bags {
                let most = |item| rules.kinds.get(item).map_or(99, |it: &Kind| it.max_stack);
                prop_assert!(inventory.stacks().len() <= rules.capacity);
                prop_assert!(inventory.stacks().iter().all(|it| (1..=most(&it.item)).contains(&it.count)));
            }
        }
    }
}

#[test]
fn loot_follows_its_weights_its_ranges_and_its_seed() {
    let item = |item: &str, range: Option<[i32; 2]>| Prize::Item {
        item: item.into(),
        data: ItemData::default(),
        rolled_adds: range.map(|it| ("might".into(), it)).into_iter().collect(),
    };
    let entry = |prize, weight, count| LootEntry { prize, weight, count };
    let rare =
        LootTable { draws: [1, 1], entries: vec![entry(item("axe", Some([1, 3])), Some(1.0), [1, 1])] };
    let entries = vec![
        entry(item("coin", None), None, [2, 4]),
        entry(Prize::Nothing, Some(3.0), [1, 1]),
        entry(Prize::Table(rare.into()), Some(1.0), [1, 1]),
        entry(item("never", None), Some(0.0), [1, 1]),
    ];
    let (table, mut tally) = (LootTable { draws: [1, 1], entries }, BTreeMap::<_, i32>::new());
    for stack in (0..12_000).flat_map(|seed| table.roll(seed).unwrap()) {
        *tally
            .entry((stack.item, stack.data.modifiers.adds.get("might").map_or(stack.count, |&it| it as u32)))
            .or_default() += 1;
    }
    let rounded: Vec<_> =
        tally.iter().map(|((item, size), count)| (item.as_str(), *size, (count + 125) / 250 * 250)).collect();
    assert_eq!(
        rounded,
        [
            ("axe", 1, 1000),
            ("axe", 2, 1000),
            ("axe", 3, 1000),
            ("coin", 2, 4000),
            ("coin", 3, 4000),
            ("coin", 4, 4000)
        ]
    );
    assert_eq!(table.roll(7), table.roll(7));
    assert_eq!(LootTable { draws: [u32::MAX; 2], ..table }.roll(1), Err(LootError::TooMany));
}
