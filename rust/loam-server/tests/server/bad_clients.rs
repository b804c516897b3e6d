//! Each is dropped with its reason, while a good client beside it misses no snapshot.

use std::io::{Read, Write};
use std::thread;

use glam::Vec3;
use loam_core::movement::{Input, InputFlags};
use loam_core::net::{Action, Inputs, MAX_REQUEST_BYTES, Request};
use tokio_tungstenite::tungstenite::Message;

use crate::support::{Client, Server, wait_until};

fn beside_a_good_client(misbehave: impl FnOnce(&Server) + Send) {
    let server = Server::start(&[]);
    let mut good = server.guest();
    let first = good.snapshot();
    thread::scope(|scope| {
        let (bad, mut last) = (scope.spawn(|| misbehave(&server)), first.clone());
        while !bad.is_finished() || last.tick < first.tick + 20 {
            good.ask(Request::Inputs(Inputs::new(
                3 * last.tick as u32,
                [Input::new(Vec3::X * 9.0, InputFlags::empty()); 3].into_iter(),
                last.tick,
            )));
            let next = good.snapshot();
            assert_eq!(next.tick, last.tick + 1);
            last = next;
        }
        assert!(last.own.feet.x > first.own.feet.x + 1.0);
    });
    wait_until("only the good one is left", || {
        good.snapshot().tick > 0 && server.metric("loam_players") == 1.0
    });
}

fn check_dropped(
    server: &Server,
    mut client: Client,
    act: impl FnOnce(&mut Client),
    words: &str,
    reason: &str,
) {
    let series = format!("loam_dropped_total{{reason=\"{reason}\"}}");
    let before = server.metric(&series);
    act(&mut client);
    let (_, said) = client.closed();
    assert!(said.contains(words), "{words}: {said}");
    assert_eq!(server.metric(&series), before + 1.0, "{reason}");
}

#[test]
fn oversized_malformed_and_nan_messages() {
    beside_a_good_client(|server| {
        let check = |client, bytes: Vec<u8>, words, reason| {
            check_dropped(server, client, |it| it.send(bytes), words, reason)
        };
        check(server.guest(), vec![0; MAX_REQUEST_BYTES + 1], "longer than", "oversized");
        check(server.open(), vec![0; 1 << 20], "longer than", "oversized");
        check(server.guest(), vec![9, 9, 9], "could not read", "malformed");
        check(server.guest(), Vec::new(), "could not read", "malformed");
        check(server.open(), Request::DeployPet { chassis: 0 }.encode(), "could not read", "malformed");
        check(server.open(), b"LOAM\x09\0".into(), "uses protocol 9", "version");
        check(
            server.open(),
            [&b"LOAM\x01\0"[..], &[7; 16], b"\0"].concat(),
            "uses protocol 1, and the server uses 3",
            "version",
        );
        let action =
            Request::Action(Action { node: 1, verb: "fire".into(), arguments: Vec::new(), seen: f64::NAN });
        check(server.guest(), action.encode(), "could not read", "malformed");
        check_dropped(
            server,
            server.guest(),
            |it| it.0.send(Message::text("hi")).unwrap(),
            "could not read",
            "malformed",
        );
    });
}

#[test]
fn floods_of_messages_pings_bytes_and_empty_fragments() {
    beside_a_good_client(|server| {
        let check = |act: fn(&mut Client)| check_dropped(server, server.guest(), act, "too fast", "flooding");
        check(|it| (0..2000).for_each(|_| it.ask(Request::DeployPet { chassis: 0 })));
        check(|it| (0..2000).for_each(|_| _ = it.0.send(Message::Ping(Default::default()))));
        check(|it| {
            (0..200).for_each(|_| {
                it.ask(Request::Inputs(Inputs::new(
                    0,
                    (0..32).map(|it| Input::new(Vec3::splat(it as f32), InputFlags::empty())),
                    0,
                )))
            })
        });
        check(|it| {
            _ =
                it.0.get_mut()
                    .write_all(&[&[2, 128, 0, 0, 0, 0][..], &[0, 128, 0, 0, 0, 0].repeat(20_000)].concat())
        });
    });
}

#[test]
fn one_that_never_says_hello_or_never_ends_its_request() {
    beside_a_good_client(|server| {
        let (mut mute, mut slow) = (server.dial(), server.dial());
        slow.write_all(b"GET /ws HTTP/1.1\r\n").unwrap();
        assert_eq!(server.open().closed(), (1008, "The game did not send its handshake in time.".into()));
        assert_eq!([mute.read(&mut [0]).unwrap(), slow.read(&mut [0]).unwrap()], [0, 0]);
        assert_eq!(server.metric("loam_dropped_total{reason=\"no_hello\"}"), 3.0);
    });
}

#[test]
fn one_that_never_reads_though_it_talks_and_guesses_at_pings() {
    beside_a_good_client(|server| {
        let mut deaf = server.guest();
        wait_until("it is dropped", || {
            _ = deaf.0.send(Message::Pong(vec![0; 8].into()));
            server.metric("loam_dropped_total{reason=\"not_reading\"}") == 1.0
        });
    });
}
