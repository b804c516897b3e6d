//! Ink stories as conversations.

use std::cell::RefCell;
use std::rc::Rc;

use loam_core::gameplay::dialogue::Flags;
use loam_core::gameplay::dialogue::ink::{Functions, InkError, InkScript, InkValue, Player, Progress};

/// It has every function but `unknown` and `spare`, lists the calls for results, and answers each with 3.
#[derive(Default)]
struct Host(RefCell<Vec<String>>);

impl Functions for Host {
    fn has(&self, name: &str) -> bool {
        !["unknown", "spare"].contains(&name)
    }

    fn ask(&self, name: &str, _: &[InkValue]) -> Result<Option<InkValue>, String> {
        self.0.borrow_mut().push(name.into());
        Ok(Some(InkValue::Int(3)))
    }
}

struct Talk {
    player: Player,
    flags: Flags,
    host: Rc<Host>,
}

/// The first file is the main one.
fn open(files: &[(&str, &str)]) -> Result<Talk, InkError> {
    let read = |path: &str| {
        files.iter().find(|it| it.0 == path).map(|it| it.1.into()).ok_or(format!("cannot read {path}"))
    };
    let (script, host) =
        (InkScript::read(files[0].0, files[0].1.as_bytes(), &read)?, Rc::new(Host::default()));
    Ok(Talk { player: Player::new(script.into(), 1, host.clone())?, flags: Flags::new(), host })
}

fn story(text: &str) -> Talk {
    open(&[("a.ink", text)]).unwrap()
}

impl Talk {
    /// All that happens on the way to the next line, and that line.
    fn go(&mut self) -> String {
        let mut words = Vec::new();
        loop {
            match self.player.run(&mut self.flags) {
                Ok(Progress::Action(name, arguments)) => words.push(format!("{name}{arguments:?}")),
                Ok(Progress::Line(events)) => break words.extend(events),
                Ok(Progress::Ended) => break,
                Err(error) => return error.to_string(),
            }
        }
        words.push(self.player.line().map_or("end".into(), |line| {
            let options: Vec<_> = line.options.iter().map(|it| it.text.as_str()).collect();
            format!("{}: {} [{}]", line.speaker, line.text, options.join("|"))
        }));
        words.join(" ")
    }

    fn start(&mut self, knot: &str) -> String {
        self.player.start(knot).map_or_else(|error| error.to_string(), |()| self.go())
    }

    fn choose(&mut self, index: usize) -> String {
        self.player.choose(index).unwrap().into_iter().map(|it| it + " ").collect::<String>() + &self.go()
    }
}

const FERRY: &str = "# speaker: Ferryman
# flags: coins, paid
VAR coins = 0
VAR paid = false
EXTERNAL ring(times)
EXTERNAL luck()
-> dock
== dock ==
~ ring(1)
{dock > 1: You again.|Three coins.}
+ {coins >= 3} Pay # event: pay
  ~ coins -= 3
  ~ paid = true
  ~ ring(coins)
  Mind the gap. # speaker: Boy
  Off we go. # event: sail
  -> END
* {luck() > 2} [Haggle] -> dock
+ [Leave] -> END
";

#[test]
fn a_story_plays_with_its_speakers_events_flags_and_functions() {
    let mut talk = story(FERRY);
    assert_eq!(talk.start(""), "ring[Int(1)] Ferryman: Three coins. [Haggle|Leave]");
    talk.flags.insert("coins".into(), 5);
    assert_eq!(talk.choose(0), "ring[Int(1)] Ferryman: Three coins. [Pay|Leave]");
    assert_eq!(talk.player.line().unwrap().id, "dock");
    assert_eq!(talk.choose(0), "pay Ferryman: Pay [Continue]");
    assert_eq!(talk.choose(0), "ring[Int(2)] Boy: Mind the gap. [Continue]");
    assert_eq!([talk.choose(0), talk.choose(0)], ["sail Boy: Off we go. [Goodbye]", "end"]);
    assert_eq!(talk.flags, [("coins".into(), 2), ("paid".into(), 1)].into());
    assert_eq!(talk.start("dock"), "ring[Int(1)] Ferryman: You again. [Leave]");
}

#[test]
fn looking_at_the_opening_changes_nothing() {
    let mut talk = story(&FERRY.replace("~ ring(1)", "~ ring(1)\n~ coins++"));
    talk.flags.insert("coins".into(), 2);
    for _ in 0..3 {
        let line = talk.player.opening("", &talk.flags).unwrap().unwrap();
        assert_eq!((line.text.as_str(), line.options.len()), ("Three coins.", 3));
    }
    assert_eq!((talk.player.save(), talk.player.variable("coins")), (None, Some(InkValue::Int(0))));
    assert_eq!(talk.start(""), "ring[Int(1)] Ferryman: Three coins. [Pay|Haggle|Leave]");
}

#[test]
fn a_function_whose_result_is_used_runs_once_and_only_when_its_line_is_reached() {
    let mut talk = story(
        "EXTERNAL pay()\nEXTERNAL spare()\nWell?\n~ temp left = pay()\n{left} left, {spare()} spare.\n== function spare ==\n~ return 7",
    );
    assert_eq!((talk.start(""), talk.host.0.take()), (": Well? [Continue]".into(), vec![]));
    assert_eq!(
        (talk.choose(0), talk.host.0.take()),
        (": 3 left, 7 spare. [Goodbye]".into(), vec!["pay".into()])
    );
}

#[test]
fn a_save_resumes_and_outlives_an_edit_of_the_story() {
    let mut talk = story(FERRY);
    talk.start("");
    talk.flags.insert("coins".into(), 3);
    talk.choose(0);
    let saved = serde_json::from_str(&serde_json::to_string(&talk.player.save()).unwrap()).unwrap();
    let mut reworded = story(&FERRY.replace("+ {coins >= 3} Pay", "+ {coins >= 3} Pay up"));
    assert_eq!((reworded.player.restore(Some(&saved)), reworded.player.line()), (Ok(()), talk.player.line()));
    assert_eq!(reworded.choose(0), "pay Ferryman: Pay up [Continue]");
    let mut rebuilt = story(&FERRY.replace("* {luck() > 2} [Haggle] -> dock\n", ""));
    assert!(rebuilt.player.restore(Some(&saved)).unwrap_err().contains("has changed"));
    assert_eq!(rebuilt.start(""), "ring[Int(1)] Ferryman: You again. [Pay|Leave]");
}

#[test]
fn includes_start_from_the_main_file_and_come_once() {
    let mut talk = open(&[
        ("res://talk/main.ink", "\u{feff}INCLUDE people/ada.ink\r\nINCLUDE ../common.ink // Shared.\r\n/*\r\nINCLUDE old.ink */\r\n# speaker: Ada\r\n-> ada"),
        ("res://talk/people/ada.ink", "INCLUDE ../common.ink\nINCLUDE main.ink\n== ada\nI have {count}.\n-> END"),
        ("res://common.ink", "VAR count = 2"),
    ])
    .unwrap();
    assert_eq!([talk.start(""), talk.start("ada")], ["Ada: I have 2. [Goodbye]"; 2]);
}

#[test]
fn an_error_names_its_file_and_line() {
    let deep = "{".repeat(5000);
    for (text, words) in [
        ("Hi.\n\n-> nowhere", "b.ink:3: "),
        ("INCLUDE c.ink\nThe gold is here.\nYou have {gold}.", "b.ink:3: "),
        ("INCLUDE c.ink\n\nINCLUDE d.ink", "b.ink:3: cannot read d.ink"),
        ("INCLUDE c.ink\n\n~ temp x = (1 +", "b.ink:3: "),
        ("VAR gold = 1\nHi.\n~ glod = 5", "b.ink:3: there is no variable 'glod'"),
        ("== one\nHi.\n== one\nHo.", "b.ink:3: "),
        ("Hi.\n\n/* open", "b.ink:3: this comment has no */"),
        (&format!("\n\n{deep}"), "b.ink:3: brackets or choices nest"),
    ] {
        let error = open(&[("a.ink", "INCLUDE b.ink"), ("b.ink", text), ("c.ink", "VAR x = 1")])
            .err()
            .map(|it| it.to_string());
        assert!(error.as_ref().is_some_and(|it| it.starts_with(words)), "{text:.40}: {error:?}");
    }
}

#[test]
fn a_story_that_goes_wrong_ends_in_an_error_and_can_be_played_again() {
    for (body, words) in [
        ("- (again)\n~ count++\n-> again", "endless loop"),
        ("~ count = deeper(1)", "endless loop"),
        ("- (again)\n~ ring()\n-> again", "endless loop"),
        ("~ unknown()", "calls unknown(), which the game has not bound"),
        ("{1 / count}", "divides by 0"),
        ("{1 % count}", "divides by 0"),
    ] {
        let head = "EXTERNAL ring()\nEXTERNAL unknown()\nVAR count = 0\nHello.\n+ [Go] -> bad\n== bad";
        let mut talk = story(&format!("{head}\n{body}\n-> END\n== function deeper(it)\n~ return deeper(it)"));
        talk.start("");
        let error = talk.choose(0);
        assert!(error.starts_with("a.ink:") && error.contains(words), "{error:.200}");
        assert_eq!((talk.player.line(), talk.player.variable("count")), (None, Some(InkValue::Int(0))));
        assert_eq!(
            [talk.start("nowhere"), talk.start("")],
            ["a.ink:1: there is no knot or stitch 'nowhere'.", ": Hello. [Go]"]
        );
    }
}

#[test]
fn a_long_story_opens() {
    let weave: String = (0..280).map(|it| format!("Line {it}.\n* [Yes]\n* [No]\n- ")).collect();
    let mut talk = story(&(weave + "Done."));
    talk.start("");
    assert_eq!((0..280).map(|it| talk.choose(it % 2)).last().unwrap(), ": Done. [Goodbye]");
    let error = open(&[("a.ink", &"Hm.\n* [Yes]\n- ".repeat(2000))]).err().unwrap();
    assert!(error.to_string().contains("Split it into stitches"), "{error}");
}

/// The expected lines are those that ink's own compiler gives.
#[test]
fn what_the_compiler_gets_wrong_by_itself_comes_out_right() {
    let cases = [
        ("* \"Cold[.\"],\" I said.", ":  [\"Cold.\"] / : \"Cold,\" I said. [Goodbye]"),
        ("* Un[do]tie it", ":  [Undo] / : Untie it [Goodbye]"),
        ("* On <>\n- wards", ":  [On] / : On wards [Goodbye]"),
        ("* Go -> b\n== b\nhome", ":  [Go] / : Go home [Goodbye]"),
        ("* [Go] Off.\n-> b\n== b\nHome.", ":  [Go] / : Off. [Continue] / : Home. [Goodbye]"),
        ("* {true}\n  [Go]\n  Off.", ":  [Go] / : Off. [Goodbye]"),
        ("* No. \\#1 \\[sic\\]", ":  [No. #1 [sic]] / : No. #1 [sic] [Goodbye]"),
        ("A {true:big }dog {&{a|b}x |y}z", ": A big dog ax z [Goodbye]"),
        ("{cycle:a|b},-> b\n== b\nc", ": a, c [Goodbye]"),
        ("VAR n = 7\n{n / 2} {n % 4} {n / 2.0} \"/\"", ": 3 3 3.5 \"/\" [Goodbye]"),
        (
            "VAR\u{a0}n\u{a0}= \"a\u{a0}b\"\r{n}\u{a0}!\rBye.",
            ": a\u{a0}b\u{a0}! [Continue] / : Bye. [Goodbye]",
        ),
        ("{false:\nYes\n-else :\nNo\n}", ": No [Goodbye]"),
        ("TODO: later\n  LIST pets = cat,\n  dog\n  VAR mine = (dog)\n  {mine}", ": dog [Goodbye]"),
        ("A -> t -> b\n== t\nB <>\n->->\n== b\nC", ": A B C [Goodbye]"),
        ("-> t ->\n== t\n->-> b\n== b\nB\n->->", "error"),
        ("-> k.s\n== k\n- (top) Top\n-> END\n= s\n-> top", ": Top [Goodbye]"),
    ];
    for (source, wanted) in cases {
        let mut talk = story(source);
        let mut lines = vec![talk.start("")];
        while talk.player.line().is_some_and(|it| it.options[0].text != "Goodbye") {
            lines.push(talk.choose(0));
        }
        let found = lines.join(" / ");
        assert_eq!(if found.starts_with("a.ink:") { "error" } else { &found }, wanted, "{source}");
    }
}

#[test]
fn json_from_an_old_ink_is_refused_with_the_remedy() {
    let error = open(&[("a.json", r#"{"inkVersion":11,"root":[]}"#)]).err().unwrap();
    assert!(error.to_string().contains("compile it again"), "{error}");
}

#[test]
fn a_line_comes_once_with_its_choices_whatever_is_called_between_them() {
    let head = "EXTERNAL ring()\nEXTERNAL coins()\n";
    let cases = [
        ("Hello. # event: wave\n~ ring()\n+ [Go]", "ring[] wave : Hello. [Go]"),
        ("You have {coins()}.\n+ {coins() > 2} [Pay]\n+ [Go]", ": You have 3. [Pay|Go]"),
        ("Hello.\n{coins() == 3: Rich!}\n+ [Go]", ": Hello.\nRich! [Go]"),
        ("Hello.\n~ ring()\nAgain.\n+ [Go]", ": Hello. [Continue]"),
        ("Bye.\n~ ring()\n-> END", ": Bye. [Continue]"),
    ];
    for (body, wanted) in cases {
        assert_eq!(story(&format!("{head}{body}")).start(""), wanted);
    }
}
