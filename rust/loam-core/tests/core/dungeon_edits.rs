//! An edit builds only the sections that it touches, and gives the level that a new build would.

use std::sync::Arc;

use glam::Vec3;
use loam_core::structures::dungeon::{DungeonBuilder, Look, Pillar, Plan, RoomGraph, draft, generate_floors};
use loam_core::structures::{Level, Section};
use proptest::prelude::*;

use crate::support::{GRID_1000, pool, seeded};
use crate::surfaces::triangles;

fn build(builder: &mut DungeonBuilder, plan: &Plan) -> Level {
    builder.draft(plan, &Look::default()).unwrap().0
}

/// With materials by name, since a builder keeps the numbers that it has given.
fn described(level: &Level) -> Vec<String> {
    let describe = |section: &Arc<Section>| {
        let mut surfaces: Vec<_> = section
            .surfaces
            .iter()
            .map(|(&id, mesh)| (&level.materials[id as usize], mesh.triangle_count()))
            .collect();
        surfaces.sort_unstable();
        let mut solids: Vec<_> = section.solids.iter().map(|it| format!("{it:?}")).collect();
        solids.sort_unstable();
        format!("{surfaces:?} {solids:?}")
    };
    level.sections.iter().map(describe).collect()
}

#[test]
fn an_edit_to_one_room_of_a_thousand_keeps_all_but_a_few_sections() {
    let (mut plan, mut builder) = (Plan::parse(GRID_1000).unwrap(), DungeonBuilder::default());
    let mut before = build(&mut builder, &plan);
    for room in [0, 333, 500, 999] {
        (plan.rooms[room].height, plan.rooms[room].wall_material) = (9.0, format!("moss {room}"));
        let after = build(&mut builder, &plan);
        let new = after
            .sections
            .iter()
            .filter(|it| !before.sections.iter().any(|old| Arc::ptr_eq(old, it)))
            .count();
        // Its own, and at most the eight round it.
        assert!((1..=9).contains(&new) && after.sections.len() > 50, "{new} of {}", after.sections.len());
        before = after;
    }
}

#[test]
fn the_level_is_the_same_on_any_number_of_threads() {
    let plan = generate_floors(3, 200, 0.25, 2).unwrap();
    assert!(pool(1).install(|| draft(&plan)) == pool(5).install(|| draft(&plan)));
}

#[test]
fn a_cutaway_draws_nothing_over_its_floor_but_the_way_up() {
    let plan = Arc::new(generate_floors(1, 15, 0.25, 3).unwrap());
    let graph = RoomGraph::new(plan.clone()).unwrap();
    let room = (0..15).find(|&it| graph.floor_of(it) == 1).unwrap();
    let cutaway = graph.cutaway(graph.bounds(room)[0] + Vec3::splat(0.1), 2.0).unwrap();
    let level = DungeonBuilder::default()
        .draft(&plan, &Look { cutaway: Some(cutaway), ..Look::default() })
        .unwrap()
        .0;
    let above = triangles(&level).into_iter().filter(|(corners, _)| corners.iter().any(|it| it.y > 7.0));
    assert!((2..=7).contains(&above.count()), "only one ramp reaches higher");
    assert!(
        triangles(&level).iter().any(|(corners, normal)| corners[0].y == 7.0 && normal.y == 1.0),
        "the walls have no tops"
    );
    assert_eq!(
        [0.0, 5.0, 8.5, 10.0].map(|it| graph.is_cut_away(cutaway, Vec3::new(0.0, it, -6.0))),
        [true, false, false, true]
    );
    let below =
        triangles(&level).into_iter().filter(|(corners, normal)| corners[0].y == 0.0 && normal.y == 1.0);
    assert!(
        below.clone().count() > 0
            && below.flat_map(|it| it.0).all(|it| graph
                .room_at(it)
                .is_none_or(|room| plan.rooms[room].tags.contains(&"stairs".into())))
    );
    assert!(graph.cutaway(Vec3::new(0.0, 1.0, 50.0), 2.0).is_none());
}

#[test]
fn a_cutaway_of_a_balcony_shows_the_hall_that_it_overlooks() {
    let plan =
        r#"{"rooms": [{"x": [0, 9], "z": [0, 9], "height": 8}, {"x": [9, 12], "z": [0, 9], "floor": 4}]}"#;
    let graph = RoomGraph::new(Plan::parse(plan).unwrap().into()).unwrap();
    let cutaway = graph.cutaway(Vec3::new(10.0, 4.0, 4.0), 2.0).unwrap();
    let level = DungeonBuilder::default()
        .draft(graph.plan(), &Look { cutaway: Some(cutaway), ..Look::default() })
        .unwrap()
        .0;
    assert!(triangles(&level).iter().any(|(corners, normal)| corners[0].y == 0.0 && normal.y == 1.0));
    assert!(!graph.is_cut_away(cutaway, Vec3::new(4.0, 0.0, 4.0)));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn after_any_edits_the_level_is_that_of_a_new_build(seed: i64, edits in prop::collection::vec((0..90_usize, 0..6, 1..5), 1..8)) {
        let (mut plan, mut builder) = (generate_floors(seed, 100, 0.3, 2).unwrap(), DungeonBuilder::default());
        build(&mut builder, &plan);
        for (index, kind, amount) in edits {
            let (room, amount) = (&mut plan.rooms[index], f64::from(amount));
            match kind {
                0 => room.height += amount,
                1 => room.x[1] += amount,
                2 => room.z = room.z.map(|it| it - 10.0 * amount),
                3 => room.floor_material = format!("moss {amount}"),
                4 => plan.pillars.push(Pillar { x: [room.x[0], room.x[0] + 1.0], z: room.z, floor: room.floor, height: 0.0 }),
                _ => drop(plan.rooms.remove(index)),
            }
            prop_assert!(described(&build(&mut builder, &plan)) == described(&draft(&plan).unwrap().0));
        }
    }
}
