//! World files.

use loam_core::net::game::StandardGame;
use loam_core::net::{Host, Identity, Limits, Report, Session, World};

use crate::support::pool;

/// Format 1, with one of everything. It must load, with this hash, in every release.
const VILLAGE: &str = include_str!("../../../../godot/tests/fixtures/world_1.json");

pub fn world(text: &str) -> World {
    World::from_bytes(text.as_bytes()).unwrap()
}

pub fn village() -> World {
    world(VILLAGE)
}

fn fault(text: &str) -> String {
    World::from_bytes(text.as_bytes()).and_then(|world| world.check()).unwrap_err().to_string()
}

#[test]
fn format_1_keeps_its_hash_however_it_is_saved() {
    assert_eq!(
        village().hash().0,
        [
            0x8ADB1DA2EFFFCA94,
            0x4B1A15AAFF9B62A6,
            0x90B70A39547BF367,
            0xA5A80F3332275582,
            0xA2DB63BBF7F9FB58,
            0xA01C3E800E8CB295
        ]
    );
    let windows = format!("\u{feff}{}", VILLAGE.replace('\n', "\r\n"));
    assert_eq!([world(&windows).hash(), world(&village().to_json()).hash()], [village().hash(); 2]);
    assert_eq!(
        world(&VILLAGE.replace(": 7,", ": 7.0,").replace("[13]", "[13.0]")).to_json(),
        village().to_json()
    );
    assert_eq!(world(r#"{"seed": -9223372036854775807}"#).seed, -i64::MAX);
}

#[test]
fn a_client_is_told_which_part_differs_and_takes_any_seed() {
    let mut host =
        Host::new(&World { seed: 99, ..village() }, Limits::default(), Box::new(StandardGame)).unwrap();
    host.join(Identity::Guest([0; 16]), "", None).unwrap();
    let bytes = host.tick(&pool(1)).packets[0].welcome.clone().unwrap();
    let Some(Report::Welcome(welcome)) = Report::decode(&bytes) else { panic!() };
    assert!(Session::new(&welcome, &village(), 0.0).is_ok());
    let edits: [(fn(&mut World), _); 7] = [
        (|it| it.terrain.as_mut().unwrap().generator_version = 2, "generator 1, and this game's uses 2"),
        (|it| it.terrain.as_mut().unwrap().settings.plains += 0.01, "its terrain."),
        (|it| it.terrain.as_mut().unwrap().pads[0].centre.y += 0.01, "its stamps."),
        (|it| _ = it.terrain.as_mut().unwrap().scatter[0].removed.insert(5), "its scatter."),
        (|it| it.plans[0].shape.rooms[0].height += 0.5, "its dungeons."),
        (|it| it.walls[0].shape.doorways.clear(), "its walls and floors."),
        (|it| it.colliders[0].transforms[0].translation.x += 0.01, "its colliders."),
    ];
    for (edit, words) in edits {
        let mut other = village();
        edit(&mut other);
        let refusal = Session::new(&welcome, &other, 0.0).err().unwrap();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_faulty_world_says_where() {
    for (text, words) in [
        ("", "not valid JSON"),
        (r#"{"format": 4, "novelty": 1}"#, "Update Loam"),
        (r#"{"terain": {}}"#, "unknown field `terain`"),
        (r#"{"seed": "7"}"#, r#"the world's "seed""#),
        (r#"{"seed": 4611686018427387905.0}"#, r#"the world's "seed""#),
        (r#"{"spawn": [1e30, 0, 0]}"#, r#"the world's "spawn""#),
        (r#"{"player": {"radius": 0}}"#, "radius must be"),
        (r#"{"clock": {"time_scale": -1}}"#, "time_scale must be"),
        (r#"{"terrain": {"generator_version": 9}}"#, "generator_version 9"),
        (r#"{"terrain": {"settings": {"plains": 2}}}"#, "plains must be"),
        (r#"{"terrain": {"pads": [{}, {"size": [-1, 1]}]}}"#, "in pad 2"),
        (r#"{"terrain": {"roads": [{"points": [[0, 0, 0], [1e9, 0, 0]]}]}}"#, "in road 1"),
        (
            r#"{"terrain": {"scatter": [{"species": [{"rule": {"spacing": 0}, "bodies": [null, null]}]}]}}"#,
            "spacing must be",
        ),
        (r#"{"plans": [{"shape": {"rooms": [{"x": [1, 1], "z": [0, 4]}]}}]}"#, "in plan 1"),
        (r#"{"walls": [{"shape": {"height": 1e30}}]}"#, "in wall 1"),
        (
            r#"{"colliders": [{"solids": [{"shape": {"ball": {"radius": -1}}}], "transforms": []}]}"#,
            "in collider 1",
        ),
    ] {
        assert!(fault(text).contains(words), "{text}: {}", fault(text));
    }
}
