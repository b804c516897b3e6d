use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::{Server, mock, wait_until};

/// What the sidecar knows.
#[derive(Default)]
struct GameServer {
    states: Vec<&'static str>,
    allocations: usize,
    counter: Value,
    pings: usize,
    has_started: bool,
}

impl GameServer {
    fn answer(&mut self, call: &str, body: &str) -> Option<String> {
        match call {
            "POST /ready" if !std::mem::replace(&mut self.has_started, true) => return None,
            "POST /ready" => self.states.push("Ready"),
            "POST /allocate" => self.states.push("Allocated"),
            "POST /shutdown" => self.states.push("Shutdown"),
            "POST /health" => self.pings += 1,
            "PATCH /v1beta1/counters/players" => self.counter = serde_json::from_str(body).unwrap(),
            _ => assert_eq!(call, "GET /gameserver"),
        }
        let annotations = json!({"agones.dev/last-allocated": self.allocations.to_string()});
        Some(
            json!({"object_meta": {"annotations": annotations}, "status": {"state": self.states.last()}})
                .to_string(),
        )
    }
}

/// It has been ready and empty for longer than it may idle.
fn start() -> (Server, Arc<Mutex<GameServer>>) {
    let known = Arc::new(Mutex::new(GameServer::default()));
    let port = mock({
        let known = known.clone();
        move |call, body| known.lock().answer(call, body)
    });
    let server = Server::start(&["--agones", &port.to_string(), "--idle-seconds", "2", "--max-players", "9"]);
    wait_for_pings(&known, 5, |_| {});
    assert_eq!(known.lock().states, ["Ready"]);
    (server, known)
}

fn wait_for_pings(known: &Mutex<GameServer>, count: usize, meanwhile: impl Fn(&mut GameServer)) {
    let first = known.lock().pings;
    wait_until("it reports its health", || {
        meanwhile(&mut known.lock());
        known.lock().pings >= first + count
    });
}

#[test]
fn a_player_allocates_the_server_and_it_shuts_down_once_empty() {
    let (mut server, known) = start();
    let client = server.guest();
    wait_until("it counts", || known.lock().counter == json!({"count": "1", "capacity": "9"}));
    wait_for_pings(&known, 4, |_| {});
    assert_eq!(known.lock().states, ["Ready", "Allocated"]);
    drop(client);
    server.check_ends_well();
    let known = known.lock();
    assert_eq!((&known.states[2..], &known.counter["count"]), (&["Shutdown"][..], &json!("0")));
}

#[test]
fn a_server_that_a_matchmaker_allocates_waits_for_players_and_then_gives_up() {
    let (mut server, known) = start();
    known.lock().states.push("Allocated");
    wait_for_pings(&known, 5, |it| it.allocations += 1);
    server.check_ends_well();
    assert_eq!(known.lock().states, ["Ready", "Allocated", "Shutdown"]);
}
