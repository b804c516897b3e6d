//! Items are never made or lost, and no rule of the bag is ever broken.

use loam_core::gameplay::inventory::{Inventory, Kind, Rules};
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
