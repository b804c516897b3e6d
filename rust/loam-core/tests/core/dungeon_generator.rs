//! Generated plans can be built, walked and solved, and are as their settings ask.

use std::collections::BTreeSet;

use glam::Vec3;
use loam_core::navigation::{Abilities, Order, Target};
use loam_core::structures::dungeon::{
    self, FloorSpace, Footprint, Plan, RoomGraph, Settings, generate, generate_floors,
};
use proptest::prelude::*;
use serde_json::json;

use crate::scene::Scene;
use crate::support::{hash, seeded, world_of};

fn names(count: usize) -> Vec<String> {
    (0..count).map(|it| format!("key {it}")).collect()
}

fn tagged(plan: &Plan, tag: &str) -> Vec<usize> {
    (0..plan.rooms.len()).filter(|&it| plan.rooms[it].tags.iter().any(|own| own == tag)).collect()
}

/// Two rooms with a dais, and a way in from the south and from the east.
fn shrine(tag: &str) -> Plan {
    let plan = json!({
        "rooms": [{"x": [-7, 7], "z": [-6, 0], "height": 6, "tags": [tag]}, {"x": [-2, 2], "z": [-11, -6.5], "floor": 1}],
        "doorways": [{"x": [3, 5], "z": [0, 1], "opens": "+z"}, {"x": [7, 7.5], "z": [-4, -2], "opens": "+x"}, {"x": [-1, 1], "z": [-6.5, -6], "floor": 1}],
        "ramps": [{"x": [-1, 1], "z": [-6, -4], "to": 1, "rises": "-z", "steps": true}],
        "pillars": [{"x": [-5, -4], "z": [-4, -3]}],
    });
    Plan::parse(&plan.to_string()).unwrap()
}

/// The rooms that can be reached from room 0 by one who takes every key but `withheld`.
fn solve(plan: &Plan, withheld: &str) -> BTreeSet<usize> {
    let (mut keys, mut reached) = (BTreeSet::from([""]), BTreeSet::new());
    loop {
        let mut open = plan.clone();
        open.doorways.retain(|it| keys.contains(it.lock.as_str()));
        let distances = RoomGraph::new(open.into()).unwrap().distances(0);
        let now: BTreeSet<usize> = (0..plan.rooms.len()).filter(|&it| distances[it].is_some()).collect();
        if now == reached {
            return reached;
        }
        keys.extend(
            now.iter().flat_map(|&it| &plan.rooms[it].keys).map(String::as_str).filter(|&it| it != withheld),
        );
        reached = now;
    }
}

fn settings() -> impl Strategy<Value = Settings> {
    let sizes = (2..8, 0..6, 0..14, 1..8, 0..5);
    (1..5_i64, 0..40_i64, 0..6_usize, 0..4_usize, 0.0..1.0_f32, sizes, any::<[bool; 2]>()).prop_map(
        |(
            floors,
            spare,
            keys,
            drawn,
            loops,
            (width, least, range, length, height),
            [descends, use_ramps],
        )| {
            let [width, least, range, length, height] =
                [width, least, range, length, height].map(|it| it as f32 / 2.0);
            Settings {
                room_count: floors + (keys + drawn) as i64 + spare,
                loops,
                floors,
                descends,
                use_ramps,
                room_size: [width + 1.0 + least, width + 1.0 + least + range],
                room_height: [2.5, 2.5 + height],
                corridor_width: width,
                corridor_length: length,
                pillar_chance: 0.7,
                pit_chance: 0.4,
                keys: names(keys),
                drawn_rooms: ["shrine", "goal", "shrine"].into_iter().take(drawn).map(shrine).collect(),
                ..Settings::default()
            }
        },
    )
}

#[test]
fn one_floor_gives_the_released_plan_and_more_keep_theirs() {
    assert_eq!(generate_floors(7, 300, 0.25, 1).unwrap(), generate(7, 300, 0.25).unwrap());
    let settings = Settings {
        floors: 3,
        room_count: 60,
        keys: names(3),
        pit_chance: 0.3,
        drawn_rooms: vec![shrine("goal")],
        ..Settings::default()
    };
    let hashes = [generate_floors(7, 300, 0.25, 3), settings.generate(7)]
        .map(|it| hash(it.unwrap().to_json().bytes().map(f32::from)));
    assert_eq!(hashes, [4991166247855474439, 8148416803072406259]);
}

#[test]
fn rooms_have_the_sizes_and_the_materials_that_are_asked_for() {
    let pairs = |list: &[(&str, &str)]| list.iter().map(|it| (it.0.to_owned(), it.1.to_owned())).collect();
    let settings = Settings {
        room_count: 200,
        room_size: [6.0, 7.5],
        room_height: [3.2, 4.2],
        corridor_width: 3.0,
        corridor_height: 2.2,
        corridor_length: 4.0,
        random_tags: vec![("library".into(), 0.25)],
        wall_materials: pairs(&[("", "stone"), ("goal", "gold"), ("library", "books")]),
        ..Settings::default()
    };
    let plan = settings.generate(2).unwrap();
    for room in &plan.rooms {
        let has = |tag: &str| room.tags.iter().any(|it| it == tag);
        assert!(
            [room.x, room.z].iter().all(|[low, high]| (6.0..=7.5).contains(&(high - low)))
                && [3.2, 3.7, 4.2].contains(&room.height),
            "{room:?}"
        );
        assert_eq!(
            room.wall_material,
            if has("goal") {
                "gold"
            } else if has("library") {
                "books"
            } else {
                "stone"
            }
        );
    }
    for it in &plan.doorways[1..] {
        let [a, b] = [it.x, it.z].map(|[low, high]| high - low);
        assert!(a.min(b) == 3.0 && a.max(b) >= 4.0 && it.height == 2.2, "{it:?}");
    }
    assert!((30..70).contains(&tagged(&plan, "library").len()));
}

#[test]
fn settings_that_cannot_be_met_are_named() {
    let base = Settings::default;
    let mut locked = shrine("a");
    locked.doorways[0].lock = "iron".into();
    let shut = Plan::parse(r#"{"rooms": [{"x": [0, 4], "z": [0, 4]}]}"#).unwrap();
    let mut buried = shrine("a");
    (buried.doorways[0].x, buried.doorways[0].z, buried.doorways[0].opens) =
        ([2.0, 2.5], [-9.0, -7.0], Some(dungeon::Side::PlusX));
    let cases = [
        (Settings { floors: 13, ..base() }, "room_count is 12, and floors = 13 needs at least 13 rooms"),
        (Settings { floors: 0, ..base() }, "floors must be from 1 to 100"),
        (Settings { keys: names(12), ..base() }, "12 keys on 1 floor need at least 13"),
        (Settings { keys: vec!["a".into(); 2], ..base() }, "keys lists 'a' twice"),
        (Settings { keys: vec![String::new()], ..base() }, "keys has an empty name"),
        (Settings { room_size: [9.0, 5.0], ..base() }, "room_size has its larger number first"),
        (Settings { room_size: [f32::NAN, 5.0], ..base() }, "room_size must be"),
        (Settings { corridor_width: 6.0, ..base() }, "a corridor_width of 6 m needs rooms of 7 m"),
        (Settings { corridor_height: 3.5, ..base() }, "corridor_height is 3.5 m"),
        (Settings { room_count: 50_000, room_size: [90.0, 100.0], ..base() }, "room_size and room_count"),
        (
            Settings { drawn_rooms: vec![shrine("a"); 8], ..base() },
            "8 drawn_rooms on 1 floor need at least 24",
        ),
        (Settings { drawn_rooms: vec![locked], ..base() }, "drawn_rooms[0] has a lock on doorway 1"),
        (Settings { drawn_rooms: vec![shrine("a"), shut], ..base() }, "drawn_rooms[1] has no entrance"),
        (
            Settings { drawn_rooms: vec![buried], ..base() },
            "drawn_rooms[0] has an entrance, doorway 1, that a corridor could not reach",
        ),
        (
            Settings { drawn_rooms: vec![Plan::default()], ..base() },
            "drawn_rooms[0] cannot be built: the plan has no rooms",
        ),
    ];
    for (settings, message) in cases {
        let found = settings.generate(1).unwrap_err().to_string();
        assert!(found.contains(message), "{found}");
    }
}

#[test]
fn the_largest_plans_and_the_most_drawn_rooms_can_be_built() {
    let crowded =
        Settings { room_count: 16 * 16 + 32, drawn_rooms: vec![shrine("a"); 32], ..Settings::default() };
    for plan in [generate_floors(1, 50_000, 1.0, 4), generate_floors(1, 100, 0.0, 100), crowded.generate(1)] {
        let plan = plan.unwrap();
        assert!(RoomGraph::new(plan.into()).unwrap().distances(0).iter().all(Option::is_some));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_plan_can_be_solved_and_needs_each_of_its_keys(seed: i64, settings in settings()) {
        let plan = settings.generate(seed).unwrap();
        dungeon::build(&plan).unwrap();
        prop_assert_eq!(plan.rooms.len(), settings.room_count as usize + settings.drawn_rooms.len());
        prop_assert_eq!(solve(&plan, "").len(), plan.rooms.len());
        prop_assert_eq!(plan.doorways.iter().filter(|it| !it.lock.is_empty()).count(), settings.keys.len());
        for key in &settings.keys {
            prop_assert!(solve(&plan, key).len() < plan.rooms.len(), "{key} is not needed");
        }
        prop_assert_eq!(Plan::parse(&plan.to_json()).unwrap(), plan);
    }

    #[test]
    fn its_marks_are_true_of_its_graph(seed: i64, settings in settings()) {
        let plan = settings.generate(seed).unwrap();
        let (graph, goal) = (RoomGraph::new(plan.clone().into()).unwrap(), tagged(&plan, "goal"));
        let (main, last) = (tagged(&plan, "main_path"), if settings.descends { 0 } else { settings.floors as usize - 1 });
        prop_assert_eq!((tagged(&plan, "start"), goal.len(), graph.floor_count()), (vec![0], 1, settings.floors as usize));
        prop_assert_eq!((graph.floor_of(goal[0]), graph.path(0, goal[0]).len()), (last, main.len()));
        let is_dead_end = |&it: &usize| it != 0 && it != goal[0] && graph.neighbours(it).len() == 1;
        prop_assert_eq!(tagged(&plan, "dead_end"), (0..plan.rooms.len()).filter(is_dead_end).collect::<Vec<_>>());
        let plots = &plan.rooms[..settings.room_count as usize];
        let gaps = plots.iter().map(|it| (it.floor - plots[plots.len() / 2].floor).abs());
        prop_assert!(gaps.into_iter().all(|it| it == 0.0 || it >= 3.5));
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn a_character_that_cannot_jump_walks_to_every_room(seed: i64, settings in settings()) {
        let plan = Settings { room_count: settings.room_count.min(14), ..settings }.generate(seed).unwrap();
        let graph = RoomGraph::new(plan.clone().into()).unwrap();
        let middle = |room| Vec3::from(FloorSpace::of(&graph, room).in_middle(&Footprint::round(0.5), 0.0).unwrap().translation);
        let mut scene = Scene::new(world_of(&dungeon::build(&plan).unwrap()), 60.0);
        scene.add_walker(0.4, middle(0), middle(0)).params.abilities = Abilities::default();
        for room in 0..plan.rooms.len() {
            scene.actors[0].agent.steering.give(Order::Arrive(Target::Point(middle(room))));
            scene.seconds_to_arrive(120.0, |_| ());
            prop_assert!(scene.feet()[0].distance(middle(room)) < 0.2, "{} is not room {room}, at {}", scene.feet()[0], middle(room));
        }
    }
}
