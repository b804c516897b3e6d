use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use loam_core::net::{Hello, Report, Request, Snapshot, Welcome};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

pub const SERVER: &str = env!("CARGO_BIN_EXE_loam-server");

/// Nothing here should take this long, even on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub struct Server {
    pub process: Child,
    pub address: SocketAddr,
}

pub struct Client(pub WebSocket<TcpStream>);

/// A closing frame's code and words.
pub type Closed = (u16, String);

pub fn file(name: &str, text: &str) -> String {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, text).unwrap();
    path.to_str().unwrap().into()
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "never: {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

impl Server {
    pub fn start(arguments: &[&str]) -> Self {
        let mut process = Command::new(SERVER)
            .args(["--bind", "127.0.0.1:0"])
            .args(arguments)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let first = lines.next().unwrap();
        let address = first.split_once("ws://").and_then(|(_, rest)| rest.split_once("/ws")).expect(&first).0;
        thread::spawn(move || lines.count());
        Self { process, address: address.parse().unwrap() }
    }

    pub fn dial(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    pub fn get(&self, path: &str) -> String {
        let (mut stream, mut answer) = (self.dial(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nHost: test\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    pub fn metric(&self, name: &str) -> f64 {
        self.get("/metrics")
            .lines()
            .find_map(|line| line.strip_prefix(name)?.trim().parse().ok())
            .unwrap_or(0.0)
    }

    pub fn open(&self) -> Client {
        Client(tungstenite::client(format!("ws://{}/ws", self.address), self.dial()).unwrap().0)
    }

    pub fn join(&self, token: &str) -> Result<(Client, Welcome), Closed> {
        static GUESTS: AtomicU64 = AtomicU64::new(0);
        let guest_key = u128::from(GUESTS.fetch_add(1, Ordering::Relaxed)).to_le_bytes();
        let mut client = self.open();
        client.send(Hello { guest_key, token: token.into() }.encode());
        let Report::Welcome(welcome) = client.next()? else { panic!("no welcome") };
        Ok((client, welcome))
    }

    pub fn guest(&self) -> Client {
        self.join("").unwrap().0
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl Client {
    /// The server may have closed already.
    pub fn send(&mut self, bytes: Vec<u8>) {
        _ = self.0.send(Message::binary(bytes));
    }

    pub fn ask(&mut self, request: Request) {
        self.send(request.encode());
    }

    pub fn next(&mut self) -> Result<Report, Closed> {
        loop {
            match self.0.read().unwrap() {
                Message::Binary(bytes) => return Ok(Report::decode(&bytes).unwrap()),
                Message::Close(Some(frame)) => return Err((frame.code.into(), frame.reason.to_string())),
                _ => {}
            }
        }
    }

    pub fn find<T>(&mut self, pick: impl Fn(Report) -> Option<T>) -> T {
        (0..600).find_map(|_| pick(self.next().unwrap())).expect("it never came")
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.find(|report| if let Report::Snapshot(it) = report { Some(it) } else { None })
    }

    pub fn notice(&mut self) -> String {
        self.find(|report| if let Report::Notice(it) = report { Some(it) } else { None })
    }

    pub fn closed(&mut self) -> Closed {
        (0..600).find_map(|_| self.next().err()).expect("it was not closed")
    }
}
