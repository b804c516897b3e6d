//! Where scattered things stand.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use loam_core::geometry::mesh::INSTANCE_FLOATS;
use loam_core::terrain::scatter::{Item, Rule, Scatter};
use loam_core::terrain::{Biome, ChunkKey, Landscape, Pad, Source};
use proptest::prelude::*;

use crate::support::{landscape, scatter, seeded};

const WOOD: Vec2 = Vec2::new(-130.0, -350.0);

fn place(item: &Item) -> Vec2 {
    item.transform.translation.xz()
}

fn of_rules(land: Landscape, rules: &[Rule]) -> Scatter {
    Scatter::new(Arc::new(land), rules, Arc::default(), 1.0)
}

#[test]
fn a_rule_keeps_to_its_biome() {
    let rule = Rule { in_steppe: 1.0, spacing: 12.0, ..Rule::nothing() };
    let items = of_rules(landscape(0), &[rule]).items_near(Vec2::ZERO, 3000.0, None).unwrap();
    let land = landscape(0);
    let climates: Vec<_> =
        items.iter().map(place).map(|at| land.climate_at(at.x.into(), at.y.into()).unwrap()).collect();
    assert!(
        climates.len() > 500 && climates.iter().all(|climate| climate.shares[Biome::Steppe as usize] > 0.0)
    );
}

#[test]
fn a_pad_is_bare_and_moves_nothing_beyond_it() {
    let pad =
        Pad { centre: WOOD.extend(26.0).xzy(), size: Vec2::splat(30.0), falloff: 0.0, ..Pad::default() };
    let [before, after] = [landscape(0), Landscape { pads: vec![pad].into(), ..landscape(0) }]
        .map(|land| scatter(land).items_near(WOOD, 60.0, None).unwrap());
    let outside = |item: &Item| (place(item) - WOOD).abs().max_element() - 15.0;
    assert!(before.iter().any(|item| outside(item) < 0.0) && after.iter().all(|item| outside(item) > 0.0));
    assert!(before.iter().filter(|item| outside(item) > 4.0).all(|item| after.contains(item)));
}

#[test]
fn ids_do_not_depend_on_the_order_of_rules_and_twins_do_not_coincide() {
    let ids = |rules: &[Rule]| -> BTreeSet<i64> {
        of_rules(landscape(0), rules)
            .items_near(WOOD, 80.0, None)
            .unwrap()
            .iter()
            .map(|item| item.id)
            .collect()
    };
    let [trees, _, shrubs, ..] = Rule::presets();
    assert_eq!(ids(&[trees, shrubs]), ids(&[shrubs, trees]));
    let twins = of_rules(landscape(0), &[trees, trees]).items_near(WOOD, 80.0, None).unwrap();
    assert!(twins.windows(2).all(|pair| place(&pair[0]) != place(&pair[1])));
    assert!(ids(&[trees, trees]).is_superset(&ids(&[trees])) && twins.len() > ids(&[trees]).len());
}

#[test]
fn a_removed_item_goes_from_its_own_chunks_alone() {
    let (whole, mut felled) = (scatter(landscape(0)), scatter(landscape(0)));
    let tree = whole.items_near(WOOD, 30.0, Some(0)).unwrap()[0];
    felled.removed = Arc::new([tree.id].into());
    let count = |scatter: &Scatter, key| {
        scatter.build(key).iter().map(|batch| batch.instances.len() / INSTANCE_FLOATS).sum::<usize>()
    };
    for key in [0, 3].map(|level| ChunkKey::containing(level, place(&tree))) {
        assert_eq!(count(&whole, key), count(&felled, key) + 1);
        assert_ne!(whole.fingerprint_of(key), felled.fingerprint_of(key));
        for other in [ChunkKey { x: key.x + 2, ..key }, ChunkKey { z: key.z - 2, ..key }] {
            assert_eq!(whole.fingerprint_of(other), felled.fingerprint_of(other));
        }
    }
    assert_eq!(felled.item(tree.id), Some(tree));
}

#[test]
fn a_chunk_has_the_trees_of_its_four_children() {
    let scatter = scatter(landscape(0));
    let trees = |key| -> Vec<[u32; 2]> {
        let instances =
            scatter.build(key).into_iter().filter(|batch| batch.rule < 2).flat_map(|batch| batch.instances);
        instances
            .collect::<Vec<_>>()
            .chunks(INSTANCE_FLOATS)
            .map(|it| [it[3], it[11]].map(f32::to_bits))
            .collect()
    };
    let parent = ChunkKey::containing(2, WOOD);
    let children = [0, 1, 2, 3]
        .map(|i| trees(ChunkKey { level: 1, x: parent.x * 2 + i % 2, z: parent.z * 2 + i / 2 }))
        .concat();
    assert!(children.len() > 20 && children.len() == trees(parent).len());
    assert_eq!(HashSet::<[u32; 2]>::from_iter(children), HashSet::from_iter(trees(parent)));
}

#[test]
fn a_search_that_is_too_wide_or_names_no_rule_is_refused() {
    let scatter = scatter(landscape(0));
    for (radius, rule) in
        [(201.0, None), (f32::NAN, Some(0)), (-1.0, Some(0)), (5.0, Some(5)), (5.0, Some(usize::MAX))]
    {
        assert!(scatter.items_near(WOOD, radius, rule).is_err());
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_item_keeps_its_rule_and_is_found_by_its_id(seed: i64, x in -9000.0..9000.0_f32, index in 0..5_usize) {
        let (land, scatter, rule) = (landscape(seed), scatter(landscape(seed)), Rule::presets()[index]);
        let items = scatter.items_near(Vec2::new(x, -x), 40.0 * rule.spacing, Some(index)).unwrap();
        for (i, item) in items.iter().enumerate() {
            let at = Vec3::from(item.transform.translation);
            prop_assert!((land.height_at(at.x.into(), at.z.into()).unwrap() - at.y).abs() < 0.01);
            prop_assert!((rule.min_above_water..=rule.max_above_water).contains(&at.y));
            prop_assert!(land.normal_at(at.x.into(), at.z.into()).unwrap().y > rule.max_slope.cos() - 0.02);
            prop_assert!(item.transform.matrix3.determinant() > 0.0);
            prop_assert!(items[..i].iter().all(|other| place(other).distance(at.xz()) > rule.spacing - 0.002));
            prop_assert_eq!(scatter.item(item.id), Some(*item));
        }
    }

    #[test]
    fn any_number_is_safe_as_an_id(id: i64, variation in 0..7_i64) {
        let scatter = scatter(landscape(0));
        for id in [id, variation << 48 | id & ((1 << 48) - 1)] {
            prop_assert!(scatter.item(id).is_none_or(|item| item.id == id));
        }
    }
}
