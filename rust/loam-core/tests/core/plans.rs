//! Plans as people write them: the same level as a clean file, or a message that names the cause.

use loam_core::structures::dungeon::{MAX_PLAN_BYTES, Plan};
use serde_json::json;

use crate::support::{MEAT_PLANT, try_build};

fn errors(text: &str) -> String {
    try_build(text).map(|level| level.box_count()).unwrap_err().join("\n")
}

#[test]
fn the_way_that_a_file_is_saved_does_not_change_the_level() {
    let clean = try_build(MEAT_PLANT).unwrap();
    let variants = [
        format!("\u{feff}{MEAT_PLANT}"),
        MEAT_PLANT.replace('\n', "\r\n"),
        MEAT_PLANT.replace("[-6,6]", "[6,-6]"),
        MEAT_PLANT.replace(".0,", ","),
        MEAT_PLANT.replace("\"format\":1", "\"format\":1.0"),
        MEAT_PLANT.replace("boiler", "котельная 锅炉"),
        MEAT_PLANT
            .replace("\"floor\":0.0,", "")
            .replace(",\"height\":2.5", "")
            .replace("\"cell_size\":0.5,", ""),
    ];
    for text in variants {
        assert_ne!(text, MEAT_PLANT);
        assert!(try_build(&text).unwrap() == clean);
    }
}

#[test]
fn each_mistake_is_named() {
    let cases = [
        ("\"name\":\"office\",", "\"name\":\"office\"", "expected `,` or `}` at line 7"),
        (
            "\"height\":7.0",
            "\"hieght\":7.0",
            "in room 'cutting_floor': unknown field `hieght`, expected one of `name`",
        ),
        ("\"format\":1", "\"format\":3,\"new\":0", "format 3, and this release of Loam reads format 2"),
        ("\"cell_size\":0.5", "\"cell_size\":0", "cell_size is 0"),
        ("[-6,6]", "[6,6]", "room 'intake' has no area"),
        ("[-6,6]", "[-6,6.2]", "room 'intake' has an edge at x = 6.2, off the 0.5 m grid. Move it to 6."),
        ("[-6,6]", "[-6,2e9]", "room 'intake' has x = 2000000000"),
        ("\"height\":7.0", "\"height\":-1", "room 'cutting_floor' has a height of -1"),
        ("[-6,6]", "[60,66]", "room 'intake' has no doorway to the rest of the plan"),
        ("[18,20]", "[88,90]", "doorway 11 (x [88.0, 90.0], z [-68.5, -68.0]) touches no room"),
        ("[2,14]", "[-10,-5]", "room 'office' lies wholly inside"),
        ("[-48,-42]", "[-48,-47]", "ramp 1 (x [-14.5, -10.5], z [-48.0, -47.0]) rises at 56.3°"),
        ("\"to\":1.5,\"rises\":\"+z\"", "\"to\":-1,\"rises\":\"+z\"", "goes from 0 to -1"),
        ("\"+z\"", "\"north\"", "in ramp 2: unknown variant `north`, expected one of `+x`"),
    ];
    for (right, wrong, message) in cases {
        let found = errors(&MEAT_PLANT.replacen(right, wrong, 1));
        assert!(found.contains(message), "{found}");
    }
    assert!(errors(r#"{"rooms": []}"#).contains("no rooms"));
    assert!(errors("").contains("line 1"));
    assert!(errors(r#"{"cell_size": "1"}"#).contains("string \"1\", expected a number at line 1"));
    assert!(Plan::decode(b"{\n\"caf\xe9\"").unwrap_err().to_string().contains("line 2 is not UTF-8"));
}

#[test]
fn plans_past_the_limits_are_refused() {
    let rooms = |count: i32, room: fn(i32) -> serde_json::Value| {
        json!({"rooms": (0..count).map(room).collect::<Vec<_>>()}).to_string()
    };
    assert!(errors(&" ".repeat(MAX_PLAN_BYTES + 1)).contains("larger than 32 MiB"));
    assert!(
        errors(&rooms(20, |i| json!({"x": [i, i + 1], "z": [-90_000, 90_000]}))).contains("rows of cells")
    );
    assert!(errors(&rooms(5000, |_| json!({"x": [0, 1], "z": [0, 1]}))).contains("meet or overlap"));
    assert!(
        errors(&rooms(99, |_| json!({"x": [0, 0], "z": [0, 1]})))
            .ends_with("79 more problems are not listed.")
    );
    let tower = |i| {
        if i == 0 {
            json!({"x": [1, 2], "z": [0, 1], "height": 9000})
        } else {
            json!({"x": [0, 1], "z": [0, 1], "floor": i * 4})
        }
    };
    assert!(errors(&rooms(900, tower)).contains("Stack fewer"));
}

#[test]
fn a_huge_sparse_plan_costs_no_more_than_a_small_one() {
    let plan = r#"{"rooms": [{"x": [-90000, 90000], "z": [0, 2]}, {"x": [0, 2], "z": [2, 90000]}]}"#;
    assert!(try_build(plan).unwrap().box_count() < 20);
}

#[test]
fn a_plan_is_written_in_format_2_only_if_it_needs_that() {
    let plain = json!({"rooms": [{"x": [0, 9], "z": [0, 9]}], "doorways": [{"x": [9, 10], "z": [0, 2]}], "ramps": [{"x": [0, 4], "z": [0, 2], "to": 1, "rises": "+x"}]});
    let rewritten = |plan: &serde_json::Value| Plan::parse(&plan.to_string()).unwrap().to_json();
    assert!(rewritten(&plain).contains("\"format\": 1"));
    let block = json!([{"x": [5, 6], "z": [5, 6]}]);
    let additions = [
        ("/rooms/0", "roof", json!(false)),
        ("/rooms/0", "tags", json!(["a"])),
        ("/rooms/0", "keys", json!(["a"])),
        ("/doorways/0", "tags", json!(["a"])),
        ("/doorways/0", "lock", json!("a")),
        ("/ramps/0", "steps", json!(true)),
        ("", "pillars", block.clone()),
        ("", "pits", block),
    ];
    for (item, key, value) in additions {
        let mut plan = plain.clone();
        plan.pointer_mut(item).unwrap()[key] = value;
        let text = rewritten(&plan);
        assert!(
            text.contains("\"format\": 2") && Plan::parse(&text) == Plan::parse(&plan.to_string()),
            "{text}"
        );
    }
}

#[test]
fn each_mistake_in_a_pillar_a_pit_or_a_stair_is_named() {
    let cases = [
        (
            "pillars",
            json!({"x": [20, 21], "z": [1, 2]}),
            "pillar 1 (x [20.0, 21.0], z [1.0, 2.0]) is on no room's floor",
        ),
        ("pillars", json!({"x": [1, 2], "z": [1, 2], "height": -1}), "has a height of -1"),
        ("pillars", json!({"x": [1, 2], "z": [1, 2], "depth": 1}), "in pillar 1: unknown field `depth`"),
        (
            "pits",
            json!({"x": [1, 2], "z": [1, 2], "floor": 1}),
            "pit 1 (x [1.0, 2.0], z [1.0, 2.0]) is on no room's floor",
        ),
        ("pits", json!({"x": [1, 2], "z": [1, 2], "depth": 0}), "has a depth of 0"),
        (
            "ramps",
            json!({"x": [0, 90_000], "z": [1, 2], "to": 80_000, "rises": "+x", "steps": true}),
            "more than 200000 steps",
        ),
    ];
    for (list, item, message) in cases {
        let found = errors(&json!({"rooms": [{"x": [0, 9], "z": [0, 9]}], list: [item]}).to_string());
        assert!(found.contains(message), "{found}");
    }
}
