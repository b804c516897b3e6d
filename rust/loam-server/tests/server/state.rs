//! `--state`, with two accounts that trade a coin for a gem over and over.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use loam_core::base::hash::Rng;
use loam_core::net::{Action, Argument, Id, NodeRecord, Replica, Report, Request, from_record, slot};
use loam_core::sim::Part;
use rusqlite::Connection;
use serde_json::json;

use crate::accounts::{KEY, token};
use crate::support::{Client, SERVER, Server, file, wait_until};

const YARD: &str = include_str!("../../../../godot/tests/fixtures/world_3.json");

/// Version 1, as `sqlite3` dumps it. It must open in every release.
const STATE_1: &str = include_str!("../../../../godot/tests/fixtures/state_1.sql");

/// Of each item, in each new bag.
const STOCK: u64 = 1500;

struct Site {
    state: PathBuf,
    arguments: Vec<String>,
}

struct Trader {
    client: Client,
    id: Id,
    replica: Replica,
    /// Its coins and its gems.
    bag: Option<[u64; 2]>,
}

impl Site {
    fn new(name: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir(&folder).unwrap();
        let stacks = json!(["coin", "gem"].map(|item| json!({"item": item, "count": STOCK})));
        let world = YARD.replace(r#"[{"item":"coin","count":10}]"#, &stacks.to_string());
        let (state, world, key) = (
            folder.join("state.db"),
            file(&format!("{name}/world.json"), &world),
            file(&format!("{name}/key"), KEY),
        );
        Self {
            arguments: ["--world", &world, "--jwt-key-file", &key, "--state", state.to_str().unwrap()]
                .map(String::from)
                .into(),
            state,
        }
    }

    fn start_by(&self, command: Command) -> Server {
        Server::start_by(command, &self.arguments.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn start(&self) -> Server {
        self.start_by(Command::new(SERVER))
    }

    fn command(&self) -> Command {
        let mut command = Command::new(SERVER);
        command.args(["--bind", "127.0.0.1:0"]).args(&self.arguments);
        command
    }

    fn refusal(&self) -> String {
        let output = self.command().output().unwrap();
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    }

    fn run_sql(&self, sql: &str) {
        Connection::open(&self.state).unwrap().execute_batch(sql).unwrap();
    }
}

impl Trader {
    fn pair(server: &Server) -> [Self; 2] {
        let mut pair = ["ada", "bea"].map(|name| {
            let (client, welcome) = server.join(&token(json!({ "sub": name }))).unwrap();
            Self { client, id: welcome.id, replica: Replica::default(), bag: None }
        });
        pair.iter_mut().for_each(|it| it.wait_for_bag());
        pair
    }

    fn wait_for_bag(&mut self) {
        let before = self.bag;
        while self.bag == before {
            let Report::News(news) = self.client.next().unwrap() else { continue };
            for key in self.replica.read(&news).unwrap().changed.into_iter().filter(|it| it.1 == slot::PART) {
                let parent = self
                    .replica
                    .get((key.0, slot::NODE))
                    .and_then(from_record::<NodeRecord>)
                    .map(|it| it.parent);
                if let Some(Part::Inventory(bag)) =
                    self.replica.get(key).and_then(Part::from_record).filter(|_| parent == Some(self.id))
                {
                    self.bag = Some(["coin", "gem"].map(|it| bag.count(it)));
                }
            }
        }
    }
}

/// How many trades there have been. It fails unless each was made on both sides.
fn trades([ada, bea]: &[Trader; 2]) -> u64 {
    let count = STOCK - ada.bag.unwrap()[0];
    assert_eq!(
        [ada.bag, bea.bag],
        [Some([STOCK - count, STOCK + count]), Some([STOCK + count, STOCK - count])]
    );
    count
}

fn offer(pair: &mut [Trader; 2]) {
    let one = |item| json!({ "Dictionary": ["Nil", "Nil", [item, 1]] });
    for (own, [given, wanted]) in [["coin", "gem"], ["gem", "coin"]].into_iter().enumerate() {
        let arguments = [json!(pair[1 - own].id), one(given), one(wanted)]
            .map(|it| Argument::Value(it.to_string()))
            .into();
        pair[own].client.ask(Request::Action(Action {
            node: 0,
            verb: "@offer".into(),
            arguments,
            seen: 0.0,
        }));
    }
}

fn trade(pair: &mut [Trader; 2]) -> u64 {
    offer(pair);
    pair.iter_mut().for_each(Trader::wait_for_bag);
    trades(pair)
}

fn terminate(server: &Server) {
    assert!(Command::new("kill").arg(server.process.id().to_string()).status().unwrap().success());
}

/// Most fall round the first transaction, some in the start, and one late enough to show what is lost.
fn kill_twenty_times(lane: u64) -> u64 {
    let (site, mut dice, mut safe, mut made) = (Site::new(&format!("kills{lane}")), Rng(lane), 0, 0);
    for round in 0..20 {
        if round % 5 == 0 {
            let mut process = site.command().stderr(Stdio::null()).spawn().unwrap();
            thread::sleep(Duration::from_secs_f64(0.06 * dice.unit()));
            process.kill().and_then(|()| process.wait()).unwrap();
            continue;
        }
        let server = site.start();
        let end =
            Instant::now() + Duration::from_secs_f64(if round == 1 { 6.5 } else { 0.95 + 0.1 * dice.unit() });
        let mut pair = Trader::pair(&server);
        assert!((safe..=made + 1).contains(&trades(&pair)), "{} trades, not {safe} to {made}", trades(&pair));
        (safe, made) = (trades(&pair), trades(&pair));
        while Instant::now() + Duration::from_millis(50) < end {
            made = trade(&mut pair);
            safe = if Instant::now() + Duration::from_secs(5) < end { made } else { safe };
        }
        offer(&mut pair);
        thread::sleep(end.saturating_duration_since(Instant::now()));
        drop(server);
    }
    trades(&Trader::pair(&site.start()))
}

#[test]
fn two_hundred_kills_double_nothing_and_lose_at_most_five_seconds() {
    let lanes: Vec<_> = (0..10).map(|lane| thread::spawn(move || kill_twenty_times(lane))).collect();
    assert!(lanes.into_iter().all(|it| it.join().unwrap() > 0));
}

#[test]
#[cfg(unix)]
fn a_server_that_is_stopped_loses_nothing() {
    let mut site = Site::new("stopped");
    site.arguments.extend(["--drain-seconds".into(), "0".into()]);
    let mut server = site.start();
    let mut pair = Trader::pair(&server);
    trade(&mut pair);
    terminate(&server);
    server.check_ends_well();
    assert_eq!(trades(&Trader::pair(&site.start())), 1);
}

/// A limit on the size of its files stands in for the disk, since mounting a small one needs root.
#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_holds_up_nothing_and_the_file_catches_up_when_there_is_room() {
    let (mut site, mut shell) = (Site::new("full"), Command::new("sh"));
    site.arguments.extend(["--drain-seconds".into(), "0".into()]);
    shell.args(["-c", r#"trap '' XFSZ; exec "$0" "$@""#, SERVER]);
    let mut server = site.start_by(shell);
    let limit = |server: &Server, bytes| {
        rlimit::prlimit(
            server.process.id() as i32,
            rlimit::Resource::FSIZE,
            Some((bytes, rlimit::INFINITY)),
            None,
        )
        .unwrap()
    };
    let mut pair = Trader::pair(&server);
    for (bytes, is_failing) in [(0, 1.0), (rlimit::INFINITY, 0.0)] {
        limit(&server, bytes);
        wait_until("the metric", || (trade(&mut pair), server.metric("loam_state_failing")).1 == is_failing);
        assert!(server.get("/healthz").contains("200 OK"));
    }
    let saved = trades(&pair);
    thread::sleep(Duration::from_secs(3));
    limit(&server, 0);
    trade(&mut pair);
    terminate(&server);
    assert!(!server.process.wait().unwrap().success());
    assert_eq!(trades(&Trader::pair(&site.start())), saved);
}

#[test]
#[cfg(unix)]
fn a_second_server_is_refused_by_any_path_and_a_backup_is_not() {
    let (site, other) = (Site::new("first"), Site::new("second"));
    let server = site.start();
    let mut pair = Trader::pair(&server);
    std::os::unix::fs::symlink(&site.state, &other.state).unwrap();
    assert!([&site, &other].iter().all(|it| it.refusal().contains("state.db: another server is using it")));
    trade(&mut pair);
    let copy = Site::new("copy");
    wait_until("a backup with the trade", || {
        _ = std::fs::remove_file(&copy.state);
        site.run_sql(&format!("VACUUM INTO '{}'", copy.state.display()));
        Connection::open(&copy.state)
            .unwrap()
            .query_row("SELECT 1 FROM accounts WHERE data LIKE '%1499%'", [], |_| Ok(()))
            .is_ok()
    });
    assert_eq!(trades(&Trader::pair(&copy.start())), 1);
}

#[test]
fn a_file_that_is_not_this_servers_is_refused_and_left_as_it_is() {
    let newer = format!("{STATE_1} PRAGMA user_version = 2;");
    for (sql, words) in [
        ("CREATE TABLE notes (text)", "another program's"),
        (&newer, "it has version 2"),
        ("", "not a database"),
    ] {
        let site = Site::new("foreign");
        if sql.is_empty() {
            std::fs::write(&site.state, YARD).unwrap()
        } else {
            site.run_sql(sql)
        }
        let before = std::fs::read(&site.state).unwrap();
        assert!(site.refusal().contains(words), "{}", site.refusal());
        assert!(std::fs::read(&site.state).unwrap() == before);
    }
}

#[test]
fn version_1_opens_and_a_damaged_account_keeps_out_only_its_player() {
    let site = Site::new("version_1");
    site.run_sql(&format!("{STATE_1} INSERT INTO accounts VALUES ('cy', '{{\"feet\": 7}}');"));
    let server = site.start();
    assert_eq!(
        server.join(&token(json!({"sub": "cy"}))).err().unwrap().1,
        "The server cannot read this account's character."
    );
    assert_eq!(trades(&Trader::pair(&server)), 3);
    drop(server);
    site.run_sql("UPDATE objects SET data = '[]' WHERE key = '/Gate'");
    assert!(site.refusal().contains("the object '/Gate' is damaged"));
}
