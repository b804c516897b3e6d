//! The room graph, free places, furnishing and modules.

use glam::{Affine3A, Vec2, Vec3};
use loam_core::geometry::Solid;
use loam_core::navigation::Abilities;
use loam_core::structures::dungeon::{
    self, FloorSpace, Footprint, FurnishingRule, Kit, ModuleKind, Placement, Plan, RoomGraph, Settings,
    furnish, lay_modules,
};
use proptest::prelude::*;
use serde_json::json;

use crate::scene::Scene;
use crate::support::{Probe, add, seeded, world_of};

/// Room 0 leads by a bent corridor to 1, which is open to 2. A stair leads from 0 up to 3. Room 4 stands alone.
fn house() -> RoomGraph {
    let plan = json!({
        "rooms": [
            {"x": [0, 9], "z": [0, 6]}, {"x": [12, 18], "z": [8, 12]}, {"x": [18, 22], "z": [8, 12], "tags": ["store"]},
            {"x": [0, 9], "z": [0, 6], "floor": 4}, {"x": [40, 44], "z": [0, 4], "floor": 1},
        ],
        "doorways": [{"x": [8, 15], "z": [3, 5]}, {"x": [13, 15], "z": [5, 8], "height": 2}, {"x": [1, 4], "z": [6, 6.5], "opens": "+z"}],
        "ramps": [{"x": [1, 7], "z": [0, 2], "to": 4, "rises": "+x", "steps": true}],
        "pits": [{"x": [16, 18], "z": [10, 12], "depth": 2}],
        "pillars": [{"x": [19.5, 20.5], "z": [9.5, 10.5]}],
    });
    RoomGraph::new(Plan::parse(&plan.to_string()).unwrap().into()).unwrap()
}

fn rule(placement: Placement, count: u32, half: f32) -> FurnishingRule {
    let footprint =
        Footprint { bounds: [Vec3::new(-half, 0.0, -half), Vec3::new(half, 1.5, half)], is_solid: true };
    FurnishingRule {
        id: placement as u64 + u64::from(count) * 8,
        placement,
        tags: Vec::new(),
        excluded_tags: Vec::new(),
        count: [count; 2],
        chance: 1.0,
        height: 0.0,
        footprint,
    }
}

#[test]
fn a_point_is_in_the_room_whose_air_it_is_in() {
    let graph = house();
    let cases = [
        ([4.0, -0.01, 4.0], Some(0)),
        ([4.0, 3.99, 4.0], Some(3)),
        ([4.0, 3.3, 1.0], Some(0)),
        ([4.0, 3.3, 4.0], None),
        ([17.0, -2.0, 11.0], Some(1)),
        ([14.0, -2.0, 11.0], None),
        ([8.5, 1.0, 4.0], Some(0)),
        ([10.0, 1.0, 4.0], None),
        ([-0.2, 1.0, 4.0], None),
        ([f32::NAN, 1.0, 4.0], None),
        ([4.0, f32::NAN, 4.0], None),
        ([1e30, 1.0, 4.0], None),
    ];
    for (point, room) in cases {
        assert_eq!(graph.room_at(point.into()), room, "{point:?}");
    }
    assert_eq!(graph.doorway_at(Vec3::new(10.0, 1.0, 4.0)), Some(0));
}

#[test]
fn corridors_open_sides_and_stairs_join_rooms() {
    let graph = house();
    assert_eq!(
        [0, 1, 2, 3, 4].map(|it| graph.neighbours(it)),
        [vec![1, 3], vec![0, 2], vec![1], vec![0], vec![]]
    );
    assert_eq!(graph.distances(3), [Some(1), Some(2), Some(3), Some(0), None]);
    assert_eq!([graph.path(3, 2), graph.path(1, 1), graph.path(0, 4)], [vec![3, 0, 1, 2], vec![1], vec![]]);
    assert_eq!((graph.farthest(0), graph.doorways_of(1), graph.rooms_of(1)), (2, vec![0, 1], vec![0, 1]));
    assert_eq!((graph.floor_count(), [0, 3, 4].map(|it| graph.floor_of(it))), (2, [0, 1, 0]));
}

#[test]
fn a_door_stands_across_the_way_through() {
    let graph = house();
    let door = |it| {
        Some(graph.opening(it)).map(|it| {
            (it.transform.translation.to_array(), it.transform.z_axis.to_array(), it.size.to_array())
        })
    };
    assert_eq!(door(0), Some(([12.0, 0.0, 4.0], [-1.0, 0.0, 0.0], [2.0, 2.5])));
    assert_eq!(door(1), Some(([14.0, 0.0, 6.5], [0.0, 0.0, 1.0], [2.0, 2.0])));
    assert_eq!(door(2), Some(([2.5, 0.0, 6.25], [0.0, 0.0, 1.0], [3.0, 2.5])));
}

#[test]
fn free_points_have_floor_under_them_and_wall_points_wall_behind() {
    let graph = house();
    let world = world_of(&dungeon::draft(graph.plan()).unwrap().0);
    let reach = |from: Vec3, way: Vec3| world.probe(from, way, 9.0, 1).map_or(9.0, |it| it.distance);
    for (room, seed) in (0..5).flat_map(|room| (0..20).map(move |seed| (room, seed))) {
        let mut space = FloorSpace::of(&graph, room);
        let middle = space.reseed(seed, room).in_middle(&Footprint::round(0.5), 0.0);
        for place in [middle, space.on_floor(&Footprint::round(0.5), 0.0)] {
            let from = Vec3::from(place.unwrap().translation) + Vec3::Y * 0.1;
            assert_eq!(graph.room_at(from), Some(room));
            for way in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                assert!(
                    reach(from, way) > 0.499 && (reach(from + way * 0.49, Vec3::NEG_Y) - 0.1).abs() < 1e-3,
                    "{from}"
                );
            }
        }
        let place = space
            .on_wall(
                &Footprint { bounds: [Vec3::NEG_X * 0.3, Vec3::new(0.3, 0.0, 0.3)], is_solid: false },
                1.5,
            )
            .unwrap();
        for from in [-0.29, 0.29].map(|x| place.transform_point3(Vec3::new(x, 0.0, 0.2))) {
            assert!(
                (reach(from, -Vec3::from(place.z_axis)) - 0.2).abs() < 1e-3
                    && graph.room_at(from) == Some(room),
                "{from}"
            );
        }
    }
}

#[test]
fn rules_go_by_tag_and_an_edit_to_one_room_leaves_the_others_furnished_as_they_were() {
    let rules = [
        FurnishingRule { tags: vec!["store".into()], ..rule(Placement::Floor, 1, 0.1) },
        FurnishingRule { excluded_tags: vec!["store".into()], ..rule(Placement::Wall, 1, 0.1) },
    ];
    let rules =
        rules.map(|it| FurnishingRule { footprint: Footprint { is_solid: false, ..it.footprint }, ..it });
    let placed = |graph: &RoomGraph, seed| furnish(graph, &rules, seed, 99).0;
    let before = placed(&house(), 1);
    assert_eq!(
        before.iter().map(|it| (it.site, it.rule)).collect::<Vec<_>>(),
        [(0, 1), (1, 1), (2, 0), (3, 1), (4, 1)]
    );
    assert_ne!(before, placed(&house(), 2));
    let mut plan = Plan::clone(house().plan());
    plan.rooms[0].x[0] = -5.0;
    assert_eq!(before[1..], placed(&RoomGraph::new(plan.into()).unwrap(), 1)[1..]);
}

#[test]
fn modules_cover_each_floor_and_wall_once() {
    let graph = house();
    let (wall, floor) = (
        [Vec3::new(-2.0, 0.0, -0.5), Vec3::new(2.0, 4.0, 0.5)],
        [Vec3::new(0.0, -0.1, 0.0), Vec3::new(2.0, 0.05, 2.0)],
    );
    let kit =
        Kit { tags: Vec::new(), walls: vec![wall], floors: vec![floor], doorway: Some(Vec2::new(2.0, 2.5)) };
    let (modules, covers) =
        lay_modules(&graph, &[Kit { tags: vec!["store".into()], ..Kit::default() }, kit], 1, None).unwrap();
    let of = |kind| modules.iter().filter(move |it| it.kind == kind).map(|it| it.transform);
    // Rooms 0, 1, 3 and 4, less the stairwell and the pit, and the three doorways.
    let area: f32 = of(ModuleKind::Floor(0)).map(|it| 4.0 * it.matrix3.determinant()).sum();
    assert!((area - (54.0 + 20.0 + 42.0 + 16.0 + 12.0 + 6.0 + 1.5)).abs() < 1e-3, "{area}");
    assert_eq!(
        (Vec::from_iter(covers.iter().map(|it| it.floor)), of(ModuleKind::Doorway).count()),
        (vec![true, true, false, true, true, true, true, true], 3)
    );
    let world = world_of(&dungeon::draft(graph.plan()).unwrap().0);
    for place in of(ModuleKind::Wall(0)) {
        let (middle, back) = (place.transform_point3(Vec3::Y * 2.0), -Vec3::from(place.z_axis).normalize());
        assert!(world.probe(middle, back, 0.01, 1).is_some() && place.z_axis.length() <= 0.2, "{middle}");
    }
    let lone = of(ModuleKind::Wall(0))
        .filter(|it| it.translation.x > 30.0)
        .map(|it| 16.0 * it.x_axis.length() * it.y_axis.length());
    assert!((lone.sum::<f32>() - 48.0).abs() < 1e-3);
    assert!(
        of(ModuleKind::Floor(0))
            .all(|it| [0.0, 1.0, 4.0].iter().any(|y| (it.transform_point3(floor[1]).y - y).abs() < 1e-5))
    );
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn rooms_that_are_packed_with_solids_can_all_be_reached_and_so_can_the_keys(seed: i64, [wall, floor] in [0.2..0.9_f32, 0.2..0.9_f32]) {
        let plan = Settings { floors: 2, pit_chance: 0.3, keys: vec!["a".into(), "b".into()], ..Settings::default() }.generate(seed).unwrap();
        let (mut world, graph) = (world_of(&dungeon::build(&plan).unwrap()), RoomGraph::new(plan.into()).unwrap());
        let key = FurnishingRule { footprint: Footprint::round(0.5), ..rule(Placement::Key, 1, 0.0) };
        let rules = [rule(Placement::Wall, 50, wall), rule(Placement::Floor, 50, floor), rule(Placement::Middle, 1, floor), key];
        let (keys, solids): (Vec<_>, Vec<_>) = furnish(&graph, &rules, 1, 9999).0.into_iter().partition(|it| it.item.is_some());
        prop_assert!(solids.len() > 30 && keys.len() == 2, "{}", solids.len());
        for it in solids {
            let half_extents = rules[it.rule].footprint.bounds[1].with_y(0.75);
            add(&mut world, it.transform * Affine3A::from_translation(Vec3::Y * 0.75), Solid::Box { half_extents });
        }
        let doors = (0..graph.plan().doorways.len()).map(|it| graph.opening(it).transform);
        let goals: Vec<Vec3> = doors.chain(keys.iter().map(|it| it.transform)).map(|it| it.translation.into()).collect();
        let mut scene = Scene::new(world, 60.0);
        scene.add_walker(0.4, goals[0], goals[0]).params.abilities = Abilities::default();
        scene.run(0.1, |_| ());
        for goal in goals {
            prop_assert!(scene.find_path(goal).is_reachable, "{goal}");
        }
    }
}
