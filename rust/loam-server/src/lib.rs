//! One world, served over WebSocket. One thread ticks the core's host and serves the players' sockets, which never block.
//! Tokio has the connections that are coming or going.
//!
//! A game with rules of its own implements [`Game`], and calls [`run`] or [`serve`].

pub mod fetch;
pub mod options;
pub mod wire;

mod accounts;
mod admission;
mod agones;
mod connection;
mod http;
mod key_set;
mod metrics;
mod socket;
mod state_file;
mod storage;
mod ticker;

use std::error::Error;
use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use clap::Parser;
use futures_util::future::OptionFuture;
pub use loam_core::net::game::{Game, GameCommand, GameEvent, GameState, StandardGame};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::{Semaphore, oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tracing::info;
use tracing_appender::non_blocking::NonBlockingBuilder;
pub use {glam, loam_core, serde_json};

use self::accounts::Accounts;
use self::admission::{Addresses, LOBBY_SIZE, Lobby};
use self::agones::Sidecar;
use self::http::Port;
use self::metrics::Metrics;
use self::options::Options;
use self::ticker::{Event, Ticker};

/// How long a server that is stopping waits for its tick to end.
const LAST_TICK: Duration = Duration::from_secs(10);

pub type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// What every connection can reach.
struct Shared {
    accounts: Accounts,
    lobby: Lobby,
    addresses: Addresses,
    events: mpsc::Sender<Event>,
    metrics: Metrics,
    is_draining: AtomicBool,
}

impl Shared {
    fn tell(&self, event: Event) {
        // It fails only once the ticker has stopped, and then the process is ending.
        _ = self.events.send(event);
    }
}

fn listen(address: SocketAddr) -> Fallible<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address).map_err(|error| format!("cannot listen on {address}: {error}"))?;
    Ok(socket.listen(LOBBY_SIZE as u32)?)
}

/// The whole of a server's `main`: it reads the command line, logs to standard error, and [serves](serve).
pub fn run(game: impl Game + 'static) -> ExitCode {
    let options = Options::parse();
    // Lines are dropped if nothing reads them, where a plain write would stop the tick.
    let (log, _flush) = NonBlockingBuilder::default().buffered_lines_limit(8192).finish(std::io::stderr());
    tracing_subscriber::fmt().with_writer(log).with_target(false).with_max_level(options.log).init();
    let outcome = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(serve(options, game));
        // Dropping it would wait for a tick that has hung.
        runtime.shutdown_background();
        outcome
    });
    outcome
        .inspect_err(|error| eprintln!("loam-server: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Serves until a signal has come or Agones has no more use for it, and the players have gone.
pub async fn serve(options: Options, game: impl Game + 'static) -> Fallible<()> {
    let (world, accounts) = (options.world.load()?, Accounts::new(&options)?);
    let options = Arc::new(options);
    // Players, the lobby, and as many again that are being closed.
    let capacity = 2 * (options.max_players as usize + LOBBY_SIZE);
    rlimit::increase_nofile_limit(capacity as u64 + 64)?;
    let mut signals = Signals::new()?;
    let (listener, metrics_listener) = (listen(options.bind)?, options.metrics_bind.map(listen).transpose()?);

    let (events, inbox) = mpsc::channel();
    let shared = Arc::new(Shared {
        accounts,
        lobby: Lobby::default(),
        addresses: Addresses::new(options.max_per_address as usize, options.trusted_proxy.clone()),
        events,
        metrics: Metrics::new()?,
        is_draining: AtomicBool::new(false),
    });
    let (players, mut count) = watch::channel(0);
    let (seed, (built, is_built)) = (world.seed, oneshot::channel());
    let mut ticker = tokio::task::spawn_blocking({
        let (options, shared) = (options.clone(), shared.clone());
        move || {
            let ticker = Ticker::new(&world, &options, Box::new(game), &shared)?;
            drop(world);
            _ = built.send(());
            ticker.run(&inbox, &shared, &players)
        }
    });
    if is_built.await.is_err() {
        return ticker.await?;
    }
    info!(seed, "listening at ws://{}/ws", listener.local_addr()?);
    let slots = Arc::new(Semaphore::new(capacity));
    let mut tasks = JoinSet::new();
    tasks.spawn(http::accept(listener, Port::Players, slots.clone(), shared.clone()));
    if let Some(listener) = metrics_listener {
        info!("metrics are at http://{}/metrics", listener.local_addr()?);
        tasks.spawn(http::accept(listener, Port::Metrics, slots.clone(), shared.clone()));
    }
    if let Some(keys) = shared.accounts.key_set.clone() {
        tasks.spawn(async move { keys.keep_fresh().await });
    }
    let idle_time = Duration::from_secs(options.idle_seconds.into());
    let sidecar = options.agones.map(|port| Sidecar { port, max_players: options.max_players, idle_time });
    if let Some(sidecar) = sidecar {
        let shared = shared.clone();
        tasks.spawn(async move { sidecar.report_health(&shared).await });
    }
    let session = OptionFuture::from(sidecar.map(|it| it.run_session(count.clone())));

    let outcome: Fallible<()> = async {
        let is_patient = tokio::select! {
            is_patient = signals.next() => is_patient,
            Some(()) = session => true,
            ended = &mut ticker => return Err(format!("the simulation stopped: {ended:?}").into()),
        };
        shared.is_draining.store(true, Ordering::Relaxed);
        if is_patient {
            info!(players = *count.borrow(), seconds = options.drain_seconds, "draining");
            shared.tell(Event::Announce(format!("The server shuts down in {} s.", options.drain_seconds)));
            tokio::select! {
                _ = count.wait_for(|&players| players == 0) => {}
                _ = signals.next() => {}
                () = sleep(Duration::from_secs(options.drain_seconds.into())) => {}
            }
        }
        shared.tell(Event::Stop);
        timeout(LAST_TICK, ticker).await.map_err(|_| "the simulation has hung")??
    }
    .await;
    tasks.shutdown().await;
    _ = timeout(connection::PARTING, slots.acquire_many(capacity as u32)).await;
    if let Some(sidecar) = sidecar {
        sidecar.post("/shutdown").await;
    }
    outcome.inspect(|()| info!("stopped"))
}

struct Signals {
    #[cfg(unix)]
    terminate: tokio::signal::unix::Signal,
}

impl Signals {
    fn new() -> std::io::Result<Self> {
        Ok(Self {
            #[cfg(unix)]
            terminate: tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?,
        })
    }

    /// True for SIGTERM, and false for Ctrl-C.
    async fn next(&mut self) -> bool {
        #[cfg(unix)]
        let terminate = self.terminate.recv();
        #[cfg(not(unix))]
        let terminate = std::future::pending::<()>();
        tokio::select! {
            _ = terminate => true,
            _ = tokio::signal::ctrl_c() => false,
        }
    }
}
