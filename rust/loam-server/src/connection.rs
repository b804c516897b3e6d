//! One client's connection before and after its time in the world: its hello, and its closing frame. Between the two, the ticker
//! has its socket.

use std::sync::atomic::Ordering;
use std::time::Duration;

use hyper::upgrade::{Parts, Upgraded};
use hyper_util::rt::TokioIo;
use loam_core::net::{DisconnectReason, Hello, Identity};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tracing::info;

use crate::Shared;
use crate::admission::{Claim, Ticket};
use crate::socket::{Ending, Socket};
use crate::ticker::{Event, Link, Newcomer};

/// Between two looks for the hello.
const HELLO_INTERVAL: Duration = Duration::from_millis(25);

/// How long a client is given to read why it is closed, and how much of what it is still sending is read meanwhile.
pub const PARTING: Duration = Duration::from_secs(1);
const PARTING_BYTES: u64 = 4 << 20;

pub struct Arrival<'a> {
    /// For the hello.
    pub deadline: Instant,
    /// `None` if its address has too many connections.
    pub claim: Option<Claim<'a>>,
    /// Held until it goes to the ticker.
    pub ticket: Option<Ticket<'a>>,
}

pub async fn run(upgraded: Upgraded, mut arrival: Arrival<'_>, shared: &Shared) -> Option<()> {
    let Parts { io, read_buf, .. } = upgraded.downcast::<TokioIo<TcpStream>>().ok()?;
    let mut socket = Box::new(Socket::new(io.into_inner().into_std().ok()?, read_buf.into()));
    let (socket, ending) = match greet(&mut socket, &arrival, shared).await {
        Ok((identity, name)) => {
            let (done, returned) = oneshot::channel();
            shared.tell(Event::Joined(Newcomer { link: Link { socket, done }, identity, name }));
            arrival.ticket = None;
            returned.await.ok()?
        }
        Err(ending) => (socket, ending),
    };
    if let Some(reason) = ending {
        shared.metrics.dropped.with_label_values(&[reason.label()]).inc();
        info!("closed: {reason}");
    }
    timeout(PARTING, part(socket, ending)).await.ok()?
}

async fn greet(
    socket: &mut Socket,
    arrival: &Arrival<'_>,
    shared: &Shared,
) -> Result<(Identity, String), Ending> {
    arrival.claim.as_ref().ok_or(DisconnectReason::Crowded)?;
    let hello =
        timeout_at(arrival.deadline, hello(socket)).await.map_err(|_| DisconnectReason::NoHello)??;
    if shared.is_draining.load(Ordering::Relaxed) {
        return Err(Some(DisconnectReason::Closing));
    }
    Ok(shared.accounts.identify(&hello).await?)
}

async fn hello(socket: &mut Socket) -> Result<Hello, Ending> {
    loop {
        socket.begin_turn(Instant::now().into_std());
        match socket.next()? {
            Some(bytes) => return Ok(Hello::decode(&bytes)?),
            None => sleep(HELLO_INTERVAL).await,
        }
    }
}

/// Closing a socket with unread bytes resets it, and the client would lose the reason. So it waits for the client to close.
async fn part(socket: Box<Socket>, ending: Ending) -> Option<()> {
    let (last, stream) = socket.close(ending);
    let mut stream = TcpStream::from_std(stream).ok()?;
    stream.write_all(&last).await.ok().and(ending)?;
    tokio::io::copy(&mut stream.take(PARTING_BYTES), &mut tokio::io::sink()).await.ok().map(drop)
}
