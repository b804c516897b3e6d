//! A replica of a script's entities, under any order of pages, and saves with any numbers in them. The engine's tests have the model.

use std::collections::BTreeSet;

use loam_core::base::State;
use loam_core::gameplay::ecs::{
    BoundState, Change, EntitySet, Field, Given, Kind, Operand, RelationRules, SavedSet, Step, Term, Values,
};
use loam_core::net::{Feed, Ledger, PagePublisher, Replica, read_pages};
use loam_core::sim::SameIds;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{numbers_in, seeded};

fn int(value: i64) -> Given {
    Given::new(Kind::Int, Values::Ints(vec![value]))
}

fn host() -> (EntitySet, usize) {
    let mut set = EntitySet::default();
    let component = set.define("c", vec![Field { name: "n".into(), default: int(0) }]).unwrap();
    set.define_relation("part_of", RelationRules { cascades: true, is_exclusive: false }).unwrap();
    (set, component)
}

type Move = (usize, prop::sample::Index, prop::sample::Index, i64);

fn play(set: &mut EntitySet, component: usize, (kind, first, second, number): Move) {
    let (ids, steps) = (set.ids(&set.query(&[], &[])), vec![Step::set(0, Operand::One(int(number)))]);
    if kind == 0 || ids.is_empty() {
        set.spawn(number as usize, vec![(component, steps)]).unwrap();
        return;
    }
    let some = set
        .select(&ids[first.index(ids.len())..].iter().copied().take(number as usize).collect::<Vec<_>>())
        .unwrap();
    let (first, second) = (*first.get(&ids), *second.get(&ids));
    match kind {
        1 => set.despawn(&some),
        2 => set.add(&some, component, steps).unwrap(),
        3 => set.remove(&some, component).unwrap(),
        4 => set.link(first, ["part_of", "likes"][number as usize % 2], second).unwrap(),
        5 => set.unlink(first, "likes", None).unwrap(),
        _ => {
            let target = (1 + number as u64 % 3, None);
            set.entity_of(target).inspect(|&old| set.unbind(&set.select(&[old]).unwrap()));
            set.bind(first, target, BoundState::default()).unwrap();
        }
    }
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    prop::collection::vec(
        (0..7usize, any::<prop::sample::Index>(), any::<prop::sample::Index>(), 1..300i64),
        1..60,
    )
}

/// Without the last id, and with its relations in one order.
fn contents(set: &EntitySet) -> Value {
    let mut saved = json!(set.save(&mut SameIds));
    saved["issued"].take();
    saved["links"].as_array_mut().unwrap().sort_by_key(Value::to_string);
    saved
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_replica_ends_as_its_host_and_its_observers_can_keep_count(moves in moves(), budget in 20..600usize) {
        let ((mut set, component), (mut copy, _)) = (host(), host());
        let (mut ledger, mut feed, mut replica, mut publisher): (Ledger, Feed, Replica, PagePublisher) = Default::default();
        let (mut moves, mut counted) = (moves.into_iter(), BTreeSet::new());
        [Change::Added, Change::Removed].into_iter().for_each(|it| copy.watch(component, it));
        loop {
            publisher.publish(&mut set, (&mut ledger, 7), budget, &mut SameIds);
            if let Some(news) = feed.write(&ledger, [].iter(), 1 << 20) {
                let slots: Vec<_> = replica.read(&news).unwrap().changed.into_iter().map(|it| it.1).collect();
                let (pages, is_first) = read_pages(&replica, 7, &slots).unwrap();
                copy.follow(&pages, is_first, &mut SameIds).unwrap();
                copy.resolve(|_, _| true, &mut SameIds);
            }
            ledger.end_snapshot();
            copy.begin_delivery();
            while let Some(notice) = copy.next_notice().unwrap() {
                let is_news = if notice.change == Change::Added { counted.insert(notice.id) } else { counted.remove(&notice.id) };
                prop_assert!(is_news);
            }
            match moves.next() {
                Some(next) => play(&mut set, component, next),
                None if !set.has_dirty_pages() => break,
                None => {}
            }
        }
        prop_assert_eq!(contents(&copy), contents(&set));
        prop_assert_eq!(Vec::from_iter(counted), set.ids(&set.query(&[Term::Has(component)], &[])));
    }

    #[test]
    fn a_save_with_any_numbers_is_refused_or_opens(moves in moves(), edits in prop::collection::vec((any::<prop::sample::Index>(), 0..6usize), 0..3)) {
        let (mut set, component) = host();
        moves.into_iter().for_each(|it| play(&mut set, component, (it.0, it.1, it.2, 1 + it.3 % 4)));
        let mut file = json!(set.save(&mut SameIds));
        let mut numbers = numbers_in(&mut file);
        edits.iter().for_each(|(index, which)| **index.get_mut(&mut numbers) = json!([0, 1, 200, -1, 1_i64 << 53, i64::MAX])[which].clone());
        let saved = serde_json::from_value::<SavedSet>(file).ok().filter(|it| EntitySet::check(it).is_ok());
        prop_assert!(saved.is_some() || !edits.is_empty());
        if let Some(saved) = saved {
            let mut copy = host().0;
            copy.restore(&saved, &mut SameIds);
            prop_assert!(!edits.is_empty() || contents(&copy) == contents(&set));
            copy.spawn(1, Vec::new()).unwrap();
            copy.despawn(&copy.query(&[], &[]));
            prop_assert!(copy.is_empty());
        }
    }
}
