//! Comments and trailing commas change neither what a file means nor where its mistakes are reported.

use loam_core::gameplay::dialogue::Script;
use loam_core::gameplay::routine::read_stops;
use loam_core::structures::dungeon::Plan;

use crate::support::MEAT_PLANT;

const TIMETABLE: &str = include_str!("../../../../godot/scenes/timetables/bram.json");
const DIALOGUE: &str = include_str!("../../../../godot/tests/fixtures/ferry.json");

/// With comments of both kinds on every line, and a comma after the last item of the file.
fn annotated(text: &str) -> String {
    let body = text.trim_end().strip_suffix('}').unwrap();
    let body = body.replace('\n', " // \"Café\", [1,]\r\n/* it's\n** } */ ");
    format!("\u{feff}// A note\n{body}, /* last */ }} // The end")
}

fn error(text: &str) -> String {
    Plan::parse(text).unwrap_err().to_string()
}

#[test]
fn a_document_with_comments_and_trailing_commas_reads_as_a_clean_one() {
    let plan = annotated(&MEAT_PLANT.replace("]", ",]").replace("\"}", "\",}"));
    assert_eq!(Plan::parse(&plan).unwrap(), Plan::parse(MEAT_PLANT).unwrap());
    assert_eq!(
        read_stops(annotated(TIMETABLE).as_bytes()).unwrap(),
        read_stops(TIMETABLE.as_bytes()).unwrap()
    );
    let read = |text: &str| format!("{:?}", Script::read(text.as_bytes()).unwrap());
    assert_eq!(read(&annotated(DIALOGUE)), read(DIALOGUE));
}

#[test]
fn a_documents_strings_keep_what_looks_like_a_comment() {
    for name in ["http://x", "/* */", "# 1", "a,]", "\"// \\", "\\"] {
        let text = format!(r#"{{"rooms": [{{"name": {name:?}, /**/ "x": [0, 1], "z": [0, 1],}},]}}"#);
        assert_eq!(Plan::parse(&text).unwrap().rooms[0].name, name);
    }
}

#[test]
fn a_documents_mistakes_keep_their_line_and_item_after_a_comment() {
    let cases = [
        (r#"{"name": "loft", "x": [0, 1,], "z": "far"},]}"#, "in room 'loft': invalid type: string \"far\""),
        (r#"{"x": [0, 1] "z": [0, 1]}]}"#, "expected `,` or `}`"),
        (r#"{"x": [0,, 1]}]}"#, "expected value"),
        ("/ A note\n]}", "starts no comment"),
        ("/* Café\n\n]}", "has no */"),
    ];
    for (rest, message) in cases {
        let found =
            error(&format!("\u{feff}/* One,\ntwo. */ {{\"rooms\": [ // Three.\n/* Four,\n*/\n{rest}"));
        assert!(found.contains(message) && found.contains("at line 5"), "{found}");
    }
}

#[test]
fn a_document_that_nests_too_deeply_is_refused() {
    let deep = "[".repeat(100_000);
    let messages = [
        error(&format!("{{\n\"rooms\": {deep}")),
        read_stops(format!("{{\"stops\": [\n{{\"hour\": {deep}").as_bytes()).unwrap_err().to_string(),
        Script::read(format!("{{\n\"lines\": {deep}").as_bytes()).unwrap_err().to_string(),
    ];
    for message in messages {
        assert!(message.contains("too deeply at line 2"), "{message}");
    }
}
