use std::net::TcpListener;
use std::process::Command;

use loam_core::net::{Report, Request, TICK, Timeline, is_pet};

use crate::support::{Client, SERVER, Server, file, wait_until};

#[cfg(unix)]
fn terminate(server: &Server) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -TERM {}", server.process.id())])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn it_serves_a_seed_or_a_world_and_tells_of_its_health() {
    let world = concat!(env!("CARGO_MANIFEST_DIR"), "/../../godot/tests/fixtures/world_1.json");
    for (arguments, seed, start) in [
        (&["--seed", "-9223372036854775807"][..], -i64::MAX, 0.0),
        (&["--world", world], 7, 30_600.0),
        (&["--world", world, "--seed", "8"], 8, 30_600.0),
    ] {
        let server = Server::start(arguments);
        let (_client, welcome) = server.join("").unwrap();
        assert_eq!((welcome.seed, welcome.generator_version, welcome.clock.start_seconds), (seed, 1, start));
        wait_until("it counts the player", || server.metric("loam_players") == 1.0);
        assert!(
            server.metric("loam_tick_seconds_count") > 0.0
                && server.metric("process_resident_memory_bytes") > 1e6
        );
        let statuses = ["/healthz", "/ws", "/metrics"].map(|path| server.get(path)[9..12].to_owned());
        assert_eq!(statuses, ["200", "400", "404"]);
    }
}

#[test]
fn it_keeps_to_loopback_unless_told() {
    let help = String::from_utf8(Command::new(SERVER).arg("--help").output().unwrap().stdout).unwrap();
    assert!(help.contains("[default: 127.0.0.1:7777]"), "{help}");
}

#[test]
fn it_says_why_it_cannot_start() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    for (arguments, words) in [
        (["--metrics-bind", &address], "cannot listen on"),
        (["--seed", "many"], "invalid digit"),
        (["--world", "nowhere.json"], "cannot read the world nowhere.json"),
        (["--world", &file("cut.json", "{\"seed\": 1")], "not valid JSON"),
        (
            ["--world", &file("wall.json", r#"{"walls": [{"shape": {"height": 0}}]}"#)],
            "in wall 1: height must be",
        ),
        (["--jwt-key-file", &file("short.key", "secret")], "32 to 4096 bytes"),
        (["--jwks-url", "https://127.0.0.1:1/keys"], "--jwt-issuer"),
        (["--jwks-url", "http://keys.invalid/keys"], "must begin with https://"),
        (["--trusted-proxy", "nginx"], "an IP address or a network"),
    ] {
        let output = Command::new(SERVER).args(["--bind", "127.0.0.1:0"]).args(arguments).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && said.contains(words), "{said}");
    }
}

#[test]
fn it_decides_the_limit_of_pets() {
    let server = Server::start(&["--max-pets", "1"]);
    let mut client = server.guest();
    let mut timeline = Timeline::new(0, TICK, 0.0);
    let mut listen_until = |client: &mut Client, wanted: &[bool], words: &str| {
        let mut said = String::new();
        let is_so = (0..600).any(|_| {
            match client.next().unwrap() {
                Report::Snapshot(it) => timeline.add(&it, 0.0).unwrap(),
                Report::Notice(it) => said = it,
                _ => {}
            }
            said.contains(words) && timeline.remotes.keys().map(|&id| is_pet(id)).eq(wanted.iter().copied())
        });
        assert!(is_so, "{wanted:?} {said}");
    };
    (0..2).for_each(|_| client.ask(Request::DeployPet { chassis: 0 }));
    listen_until(&mut client, &[true], "The limit is 1");
    client.ask(Request::RecallPets);
    listen_until(&mut client, &[], "");
}

#[cfg(unix)]
#[test]
fn sigterm_keeps_newcomers_out_and_ends_it_when_the_last_has_left() {
    let mut server = Server::start(&["--drain-seconds", "600"]);
    let mut client = server.guest();
    terminate(&server);
    assert_eq!(client.notice(), "The server shuts down in 600 s.");
    assert!(server.get("/healthz").starts_with("HTTP/1.1 503"));
    assert_eq!(server.join("").err(), Some((1001, "The server is shutting down.".into())));
    (0..10).for_each(|_| _ = client.snapshot());
    drop(client);
    server.check_ends_well();
}

#[cfg(unix)]
#[test]
fn those_who_stay_through_the_drain_are_told_why_it_ends() {
    let mut server = Server::start(&["--drain-seconds", "1"]);
    let mut client = server.guest();
    terminate(&server);
    assert_eq!(client.closed(), (1001, "The server is shutting down.".into()));
    server.check_ends_well();
}

/// Whether they meet their budget is for the benchmark.
#[test]
fn the_load_tool_walks_its_bots_on_sockets_and_in_process() {
    let server = Server::start(&[]);
    for arguments in [format!("--server {} --metrics {}", server.address, server.metrics), "--seed 1".into()]
    {
        let mut tool = Command::new(env!("CARGO_BIN_EXE_loam-load"));
        let output =
            tool.args(["--bots", "8", "--seconds", "1"]).args(arguments.split(' ')).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let speed =
            said.split_once(" m/s").and_then(|(start, _)| start.rsplit(' ').next()?.parse::<f32>().ok());
        assert!(said.contains("8 bots") && !said.contains("NaN") && speed > Some(0.5), "{said}");
    }
}
