//! A component store keeps the order of insertion, whatever is removed.

use loam_core::base::Store;
use proptest::prelude::*;

use crate::support::seeded;

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_store_behaves_as_a_list_does(edits in prop::collection::vec((0..40_u64, any::<bool>()), 0..300)) {
        let (mut store, mut list) = (Store::default(), Vec::new());
        for (value, (entity, is_added)) in edits.into_iter().enumerate() {
            let old = list.iter().position(|(known, _)| *known == entity).map(|index| list.remove(index).1);
            prop_assert_eq!(store.get(entity).copied(), old);
            if is_added {
                store.insert(entity, value);
                list.push((entity, value));
            } else {
                prop_assert_eq!(store.remove(entity), old);
            }
            prop_assert_eq!(&store.iter().map(|(entity, value)| (entity, *value)).collect::<Vec<_>>(), &list);
        }
    }
}
