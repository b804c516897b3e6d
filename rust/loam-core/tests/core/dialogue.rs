//! A dialogue that has been read has no broken link, and a fault is named by its place.

use loam_core::gameplay::dialogue::{Flags, Script};

const FERRY: &str = include_str!("../../../../godot/tests/fixtures/ferry.json");

fn fault_after(old: &str, new: &str) -> String {
    assert!(FERRY.contains(old), "{old}");
    Script::read(FERRY.replace(old, new).as_bytes()).unwrap_err().to_string()
}

#[test]
fn each_kind_of_fault_is_named() {
    for (old, new, words) in [
        (r#""else": "hello""#, r#""else": "helo""#, r#"The line 'again' has "else": "helo", and no line"#),
        (r#""goto": "hello""#, r#""goto": "Hello""#, r#"The line 'shrug' has "goto": "Hello""#),
        (r#""else": "hello""#, r#""else": "again""#, "'again' leads back to itself"),
        (r#", "else": "hello""#, "", "needs both"),
        (r#""id": "shrug""#, r#""id": "fare""#, "Two lines have the id 'fare'"),
        ("coins >= 3", "coin >= 3", "Option 1 of the line 'fare' uses the flag 'coin'"),
        ("coins >= 3", "coins = 3", "which is not a valid condition"),
        ("coins >= 3", "(paid or coins) and paid", "which is not a valid condition"),
        ("coins >= 3", "paid and", "which is not a valid condition"),
        (r#"{"coins": -3}"#, r#"{"coins": 1.5}"#, "sets 'coins' to 1.5"),
        (r#"["paid", "#, r#"["paid", "has key", "#, "'has key' is not a valid flag name"),
        (r#""event""#, r#""evnt""#, "in the line 'fare': unknown field `evnt`"),
        (r#""format": 1"#, r#""format": 2"#, "format 2"),
    ] {
        let fault = fault_after(old, new);
        assert!(fault.contains(words), "{fault}");
    }
    assert!(Script::read(br#"{"lines": []}"#).unwrap_err().to_string().contains("no lines"));
}

#[test]
fn every_broken_link_is_named_at_once() {
    assert_eq!(fault_after(r#""goto": ""#, r#""goto": "x"#).matches("no line has that id").count(), 4);
}

#[test]
fn conditions_hold_as_they_read() {
    let flags = Flags::from([("paid".into(), 1), ("coins".into(), -2)]);
    for (condition, holds) in [
        ("coins", true),
        ("not  paid", false),
        ("paid==true", true),
        ("coins<-2", false),
        ("coins <= -2 and coins != 0", true),
        ("not coins > -2", true),
        ("paid or paid and coins > 0", true),
        ("not paid and paid or coins >= 0", false),
    ] {
        let text = FERRY.replace(r#""if": "paid""#, &format!(r#""if": "{condition}""#));
        assert_eq!(Script::read(text.as_bytes()).unwrap().arrive(0, &flags) == 0, holds, "{condition}");
    }
}

#[test]
fn a_file_as_windows_or_godot_saves_it_is_the_same() {
    let read = |text: &str| format!("{:?}", Script::read(text.as_bytes()).unwrap());
    assert_eq!(read(&format!("\u{feff}{}", FERRY.replace('\n', "\r\n").replace("-3", "-3.0"))), read(FERRY));
}
