//! Which scripts take a name that a native class could otherwise have.

use loam_core::base::gdscript::declares;

#[test]
fn a_class_an_enum_or_a_member_takes_its_name() {
    for source in [
        "class_name Stats",
        "\u{feff}@tool\r\nextends Node\r\nclass_name\tStats\r\n",
        "@icon(\"res://#1.svg\") class_name Stats extends Resource",
        "func f():\n\tpass\nenum Stats {STRENGTH}",
        "const Stats = preload('stats.gd')",
        "var quote = \"\\\"\"\n@onready var Stats := $Stats",
        "class Stats:\n\tpass",
        "class Hero:\n\tfunc f():\n\t\tpass\n\n\tconst Stats := 1",
    ] {
        assert!(declares(source, "Stats"), "{source}");
    }
}

#[test]
fn a_use_a_local_a_comment_or_a_string_does_not() {
    for source in [
        "var bonus := Stats.bonus(13)",
        "class_name StatsPanel\nenum PlayerStats {STRENGTH}",
        "# class_name Stats",
        "const TEMPLATE := \"\"\"\nclass_name Stats\n\"\"\"",
        "func f():\n\tvar Stats := 1",
        "class Hero:\n\tfunc f():\n\t\tconst Stats := 1",
        "var unfinished = 'class_name Stats\\",
    ] {
        assert!(!declares(source, "Stats"), "{source}");
    }
}
