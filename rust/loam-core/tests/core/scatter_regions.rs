//! Scatter along a path and within an area, and rules that keep clear of each other.

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};
use loam_core::terrain::scatter::{Item, Placement, Region, Rule, Scatter};
use loam_core::terrain::{ChunkKey, Source};

use crate::support::landscape;

fn scatter_of(rules: &[Rule], region: Option<Region>) -> Scatter {
    let placement = region.map(|region| Arc::new(Placement::new(region, rules[0].spacing).unwrap()));
    Scatter::new(landscape(0).into(), rules, Arc::default(), 1.0).with_placements(vec![placement])
}

fn place(item: &Item) -> Vec2 {
    item.transform.translation.xz()
}

#[test]
fn a_path_has_an_item_at_every_spacing_on_each_side_and_each_is_drawn_once() {
    let region = Region::Path {
        points: vec![Vec2::new(-30.0, 0.0), Vec2::ZERO, Vec2::new(30.0, 0.0)],
        offset: 2.0,
        is_mirrored: true,
        turn: 0.0,
    };
    let mut scatter = scatter_of(&[Rule::default()], Some(region));
    let items = scatter.items_near(Vec2::ZERO, 100.0, None).unwrap();
    assert_eq!(items.len(), 22);
    for item in &items {
        let (at, forward) = (place(item), -item.transform.z_axis.xz().normalize());
        assert!((at.x / 6.0 - (at.x / 6.0).round()).abs() < 1e-4 && at.y.abs() == 2.0, "{at}");
        assert!(forward.distance(Vec2::X * at.y.signum()) < 1e-4);
        assert_eq!(scatter.item(item.id), Some(*item));
    }
    let keys = [(-1, -1), (-1, 0), (0, -1), (0, 0)].map(|(x, z)| ChunkKey { level: 0, x, z });
    let drawn = |scatter: &Scatter| {
        keys.iter().flat_map(|&key| scatter.build(key)).map(|it| it.instances.len() / 16).sum::<usize>()
    };
    let before = keys.map(|key| scatter.fingerprint_of(key));
    assert_eq!(drawn(&scatter), 22);
    scatter.removed = Arc::new([items[5].id].into());
    assert_eq!(drawn(&scatter), 21);
    assert_eq!(
        keys.iter().zip(before).filter(|(key, before)| scatter.fingerprint_of(**key) != *before).count(),
        1
    );
}

#[test]
fn an_area_holds_just_the_items_that_would_stand_inside_its_outline() {
    let rule = Rule { spacing: 2.0, ..Rule::default() }.with_share(1.0);
    let outline =
        [[0.0, 0.0], [40.0, 0.0], [40.0, 10.0], [10.0, 10.0], [10.0, 40.0], [0.0, 40.0]].map(Vec2::from);
    let [free, kept] = [None, Some(Region::Area(outline.into()))]
        .map(|it| scatter_of(&[rule], it).items_near(Vec2::ZERO, 80.0, None).unwrap());
    let is_inside = |at: Vec2| at.min_element() > 0.0 && at.max_element() < 40.0 && at.min_element() < 10.0;
    assert!(kept.len() > 20);
    assert_eq!(kept, free.into_iter().filter(|it| is_inside(place(it))).collect::<Vec<_>>());
}

#[test]
fn exclusive_rules_never_overlap_in_any_order_and_every_id_stays_good() {
    let rule = |variation, spacing, footprint| {
        Rule { variation, spacing, footprint, ..Rule::default() }.with_share(1.0)
    };
    let plain = [rule(1, 3.0, 1.0), rule(2, 5.0, 2.0), rule(3, 1.0, 0.3)];
    let mut rules = plain.map(|it| Rule { is_exclusive: it.variation != 3, ..it });
    let items =
        |rules: &[Rule]| scatter_of(rules, None).items_near(Vec2::new(0.0, 60.0), 40.0, None).unwrap();
    let overlaps = |items: &[Item]| {
        let radius = |it: &Item| plain[it.rule].footprint * it.transform.y_axis.length();
        let pairs = items.iter().flat_map(|a| items.iter().map(move |b| (a, b)));
        pairs
            .filter(|(a, b)| a.rule < b.rule && place(a).distance(place(b)) < radius(a) + radius(b) - 1e-3)
            .count()
    };
    let (before, after, scatter) = (items(&plain), items(&rules), scatter_of(&rules, None));
    assert!(overlaps(&before) > 50 && after.len() > before.len() / 2);
    assert_eq!(overlaps(&after), 0);
    assert!(before.iter().all(|item| scatter.item(item.id) == Some(*item)));
    rules.reverse();
    assert!(items(&rules).iter().map(|it| it.id).eq(after.iter().map(|it| it.id)));
}

#[test]
fn a_curve_that_is_not_finite_or_would_hold_too_many_is_refused() {
    let path = |end: f32| Region::Path {
        points: vec![Vec2::ZERO, Vec2::X * end],
        offset: 0.0,
        is_mirrored: false,
        turn: 0.0,
    };
    for (region, words) in [
        (path(f32::NAN), "coordinate"),
        (path(9.0e5), "number of items"),
        (Region::Area(vec![Vec2::ZERO; 2000]), "points"),
    ] {
        assert!(Placement::new(region, 1.0).unwrap_err().to_string().contains(words));
    }
    assert!(
        scatter_of(&[Rule::default()], Some(path(0.0)))
            .items_near(Vec2::ZERO, 50.0, None)
            .unwrap()
            .is_empty()
    );
}
