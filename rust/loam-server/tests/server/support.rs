use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use loam_core::net::{Hello, Report, Request, Snapshot, Welcome};
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder, Message, WebSocket};

pub const SERVER: &str = env!("CARGO_BIN_EXE_loam-server");

/// Nothing here should take this long, even on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub struct Server {
    pub process: Child,
    pub address: SocketAddr,
    pub metrics: SocketAddr,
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

fn get(address: SocketAddr, path: &str) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: test\r\n\r\n").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

/// Serves HTTP on a port of its own. `answer` is given the method and the path, and then the body. `None` is an error.
pub fn mock(mut answer: impl FnMut(&str, &str) -> Option<String> + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let mut serve = move |stream: TcpStream| {
        let mut reader = BufReader::new(&stream);
        let head: Vec<_> =
            reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let length = head.iter().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
        let mut body = String::new();
        reader.take(length.unwrap_or(0)).read_to_string(&mut body).ok()?;
        let (status, text) =
            answer(head.first()?.split(" HTTP").next()?, &body).map_or((503, String::new()), |it| (200, it));
        write!(&stream, "HTTP/1.1 {status} Whatever\r\nContent-Length: {}\r\n\r\n{text}", text.len()).ok()
    };
    thread::spawn(move || listener.incoming().flatten().for_each(|stream| _ = serve(stream)));
    port
}

impl Server {
    pub fn start(arguments: &[&str]) -> Self {
        Self::start_by(Command::new(SERVER), arguments)
    }

    pub fn start_by(mut command: Command, arguments: &[&str]) -> Self {
        let mut process = command
            .args(["--bind", "127.0.0.1:0", "--metrics-bind", "127.0.0.1:0"])
            .args(arguments)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let [address, metrics] = [(); 2].map(|()| {
            let line = lines.next().unwrap();
            line.split_once("://").and_then(|(_, rest)| rest.split_once('/')).expect(&line).0.parse().unwrap()
        });
        thread::spawn(move || lines.count());
        Self { process, address, metrics }
    }

    pub fn dial(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    pub fn get(&self, path: &str) -> String {
        get(self.address, path)
    }

    pub fn metric(&self, name: &str) -> f64 {
        get(self.metrics, "/metrics")
            .lines()
            .find_map(|line| line.strip_prefix(name)?.trim().parse().ok())
            .unwrap_or(0.0)
    }

    pub fn open(&self) -> Client {
        self.open_for("")
    }

    fn open_for(&self, forwarded: &str) -> Client {
        let request = ClientRequestBuilder::new(format!("ws://{}/ws", self.address).parse().unwrap());
        Client(tungstenite::client(request.with_header("X-Forwarded-For", forwarded), self.dial()).unwrap().0)
    }

    pub fn join(&self, token: &str) -> Result<(Client, Welcome), Closed> {
        self.join_for("", token)
    }

    /// As a proxy would.
    pub fn join_for(&self, forwarded: &str, token: &str) -> Result<(Client, Welcome), Closed> {
        static GUESTS: AtomicU64 = AtomicU64::new(0);
        let guest_key = u128::from(GUESTS.fetch_add(1, Ordering::Relaxed)).to_le_bytes();
        let mut client = self.open_for(forwarded);
        client.send(Hello { guest_key, token: token.into() }.encode());
        let Report::Welcome(welcome) = client.next()? else { panic!("no welcome") };
        Ok((client, welcome))
    }

    pub fn check_ends_well(&mut self) {
        wait_until("it ends", || self.process.try_wait().unwrap().is_some());
        assert!(self.process.wait().unwrap().success());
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
