//! One world, served over WebSocket. One thread ticks the core's host, and tokio has a task for each connection. They meet only
//! in bounded or rationed queues, so no client can hold up the tick.

pub mod fetch;
pub mod options;

mod accounts;
mod agones;
mod connection;
mod http;
mod meter;
mod metrics;
mod ticker;

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use loam_core::net::Host;
use tokio::net::TcpSocket;
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tracing::info;

use self::accounts::Accounts;
use self::metrics::Metrics;
use self::options::Options;
use self::ticker::Event;

/// Connections beyond the players', for those who are joining and for `/healthz` and `/metrics`.
const SPARE_CONNECTIONS: usize = 1024;

pub type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// What every connection can reach.
struct Shared {
    accounts: Accounts,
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

/// Serves until a signal has come, and the players have gone.
pub async fn serve(options: Options) -> Fallible<()> {
    let (world, accounts) = (options.world.load()?, Accounts::new(&options)?);
    let host =
        Host::new(&world, options.limits()).map_err(|error| format!("cannot build the world: {error}"))?;
    let capacity = options.max_players as usize + SPARE_CONNECTIONS;
    rlimit::increase_nofile_limit(capacity as u64 + 64)?;
    let mut signals = Signals::new()?;
    let socket = if options.bind.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(options.bind).map_err(|error| format!("cannot listen on {}: {error}", options.bind))?;
    let listener = socket.listen(SPARE_CONNECTIONS as u32)?;

    let (events, inbox) = mpsc::channel();
    let shared =
        Arc::new(Shared { accounts, events, metrics: Metrics::new()?, is_draining: AtomicBool::new(false) });
    let (players, mut count) = watch::channel(0);
    let mut ticker = tokio::task::spawn_blocking({
        let shared = shared.clone();
        move || ticker::run(host, &inbox, &shared.metrics, &players)
    });
    info!(seed = world.seed, "listening at ws://{}/ws", listener.local_addr()?);
    let slots = Arc::new(Semaphore::new(capacity));
    tokio::spawn(http::accept(listener, slots.clone(), shared.clone()));
    let sidecar = options.agones.map(|port| tokio::spawn(agones::attend(port, shared.clone())));

    let is_patient = tokio::select! {
        is_patient = signals.next() => is_patient,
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
    ticker.await??;
    _ = timeout(connection::PARTING, slots.acquire_many(capacity as u32)).await;
    sidecar.inspect(|task| task.abort());
    if let Some(port) = options.agones {
        agones::call(port, "/shutdown").await;
    }
    info!("stopped");
    Ok(())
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
