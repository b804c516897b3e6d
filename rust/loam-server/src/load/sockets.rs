//! Bots on real sockets, all served by one thread. The server's own figures come from its `/metrics`, before and after.

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpStream};
use std::sync::{OnceLock, mpsc};
use std::thread::sleep;
use std::time::{Duration, Instant};

use loam_core::net::{Hello, Report, TICK};
use loam_server::wire::Wire;
use loam_server::{Fallible, fetch};
use tokio::runtime::Builder;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Error, Message, WebSocket};

use crate::{Bot, Measurements, Options, percentile};

/// Between one bot's joining and the next's, and from the last to the start of measuring.
const STAGGER: Duration = Duration::from_millis(1);
const SETTLING: Duration = Duration::from_secs(2);

/// The bots take their turns in this many groups, spread over each tick as real players' messages are.
const GROUPS: u32 = 10;

struct Walker {
    bot: Bot,
    socket: WebSocket<Wire>,
    is_batching: bool,
    /// The snapshots that it has got within the window, and the metres that they say it went.
    tally: [f64; 2],
}

impl Walker {
    fn join(server: SocketAddr, bot: Bot) -> Fallible<Self> {
        let stream = TcpStream::connect(server)?;
        stream.set_nodelay(true)?;
        let stream = tungstenite::client(format!("ws://{server}/ws"), stream)
            .map_err(|it| it.to_string())?
            .0
            .into_inner();
        stream.set_nonblocking(true)?;
        let config = WebSocketConfig::default().read_buffer_size(1024);
        let mut socket = WebSocket::from_raw_socket(Wire::new(stream), Role::Client, Some(config));
        socket.write(Message::binary(Hello { guest_key: bot.key(), token: String::new() }.encode()))?;
        Ok(Self { bot, socket, is_batching: false, tally: [0.0; 2] })
    }

    /// One read and one write, as a game makes on each tick, or on every other for a server that batches.
    fn take_turn(&mut self, round: usize, counts: bool) -> Fallible<()> {
        if self.is_batching && (round + (self.bot.number / GROUPS) as usize).is_multiple_of(2) {
            return Ok(());
        }
        self.socket.get_mut().begin_turn(usize::MAX);
        loop {
            let bytes = match self.socket.read() {
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => break,
                Ok(Message::Close(frame)) => {
                    return Err(frame.map_or("closed".into(), |it| it.reason.to_string()).into());
                }
                other => other?.into_data(),
            };
            if bytes.len() == 2
                && let Some(Report::Batching(is_on)) = Report::decode(&bytes)
            {
                self.is_batching = is_on;
            }
            let Some((tick, own)) = Report::peek_snapshot(&bytes) else { continue };
            let metres = self.bot.take_snapshot(tick, own.feet);
            self.tally = if counts { [self.tally[0] + 1.0, self.tally[1] + metres] } else { self.tally };
        }
        for request in
            self.bot.path.map(|_| self.bot.requests(1 + u32::from(self.is_batching))).into_iter().flatten()
        {
            self.socket.write(Message::binary(request.encode()))?;
        }
        self.socket.flush()?;
        Ok(self.socket.get_mut().send()?)
    }
}

/// Until no more can arrive. Gives them back.
fn walk(arrivals: mpsc::Receiver<Walker>, window: &OnceLock<[Instant; 2]>) -> Fallible<Vec<Walker>> {
    let (mut groups, mut due) = (Vec::from_iter((0..GROUPS).map(|_| Vec::new())), Instant::now());
    for turn in 0.. {
        match arrivals.try_recv() {
            Err(mpsc::TryRecvError::Disconnected) => break,
            first => first
                .into_iter()
                .chain(arrivals.try_iter())
                .for_each(|it| groups[(it.bot.number % GROUPS) as usize].push(it)),
        }
        let counts = window.get().is_some_and(|&[start, end]| (start..end).contains(&Instant::now()));
        for walker in &mut groups[turn % GROUPS as usize] {
            walker
                .take_turn(turn / GROUPS as usize, counts)
                .map_err(|error| format!("bot {} was lost: {error}", walker.bot.number))?;
        }
        due += Duration::from_secs_f64(TICK) / GROUPS;
        sleep(due.saturating_duration_since(Instant::now()));
    }
    Ok(groups.into_iter().flatten().collect())
}

/// Each series of Prometheus's text, in order.
fn read_metrics(server: SocketAddr, when: Instant) -> Fallible<Vec<(String, f64)>> {
    sleep(when.saturating_duration_since(Instant::now()));
    let text = Builder::new_current_thread()
        .build()?
        .block_on(fetch::get(format!("http://{server}/metrics")))
        .map_err(|error| format!("cannot read the metrics at {server}: {error}"))?;
    let series = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.rsplit_once(' '));
    series.map(|(name, value)| Ok((name.into(), value.parse()?))).collect()
}

pub fn measure(server: SocketAddr, metrics: SocketAddr, options: &Options) -> Fallible<Measurements> {
    rlimit::increase_nofile_limit(u64::from(options.bots) + 64)?;
    read_metrics(metrics, Instant::now())?;
    let (seconds, (joined, arrivals), window) =
        (f64::from(options.seconds), mpsc::channel(), OnceLock::new());
    let (walkers, readings) = std::thread::scope(|scope| {
        let walking = scope.spawn(|| walk(arrivals, &window));
        let read = || -> Fallible<_> {
            let joined = joined;
            for number in 0..options.bots {
                joined
                    .send(Walker::join(server, Bot::new(number, options))?)
                    .map_err(|_| "a bot was lost")?;
                sleep(STAGGER);
            }
            let start = Instant::now() + SETTLING;
            let &[start, end] = window.get_or_init(|| [start, start + Duration::from_secs_f64(seconds)]);
            let before = read_metrics(metrics, start)?;
            let quarter = read_metrics(metrics, start + (end - start) / 4)?;
            Ok([before, quarter, read_metrics(metrics, end)?])
        };
        let readings = read();
        (walking.join().expect("the bots do not panic"), readings)
    });
    let (walkers, [before, quarter, after]) = (walkers?, readings?);
    let value = |metrics: &[(String, f64)], name: &str| {
        metrics.iter().find(|it| it.0 == name).map_or(f64::NAN, |it| it.1)
    };
    let gain = |name: &str| value(&after, name) - value(&before, name);
    // The top of the bucket that it falls in, which is at most a fifth too high.
    let tick = |share: f64| {
        let bound = |name: &str| {
            name.strip_prefix("loam_tick_seconds_bucket{le=\"")?.strip_suffix("\"}")?.parse().ok()
        };
        let reaches = |name: &&String| gain(name) >= share * gain("loam_tick_seconds_count");
        after.iter().map(|it| &it.0).filter(reaches).find_map(|name| bound(name)).unwrap_or(f64::INFINITY)
    };
    let column = |index: usize| walkers.iter().map(|it| it.tally[index] / seconds).collect::<Vec<_>>();
    Ok(Measurements {
        ticks: [0.5, 0.99].map(tick),
        bytes: ["loam_sent_bytes_total", "loam_received_bytes_total"]
            .map(|name| gain(name) / seconds / f64::from(options.bots)),
        memory_bytes: value(&after, "process_resident_memory_bytes"),
        early_memory_bytes: value(&quarter, "process_resident_memory_bytes"),
        cpu_seconds: gain("process_cpu_seconds_total") / seconds / f64::from(options.bots),
        pets: value(&after, "loam_pets") as usize,
        is_batching: walkers.iter().any(|it| it.is_batching),
        snapshots_a_second: percentile(&mut column(0), 0.0),
        metres_a_second: percentile(&mut column(1), 0.5),
    })
}
