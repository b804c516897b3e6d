//! One client's WebSocket, from its hello to its closing frame.

use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use hyper::body::Bytes;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use loam_core::net::{DisconnectReason, Hello, MAX_REQUEST_BYTES, Request};
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until, timeout, timeout_at};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};
use tracing::info;

use crate::Shared;
use crate::admission::{Claim, Ticket};
use crate::meter::{MESSAGES, Metered, TokenBucket};
use crate::ticker::{Event, Link, Newcomer, OutgoingPacket};

/// A ping goes this long after the last was answered, and must be answered within the second. The system's buffers would hide a
/// client that does not read for many minutes, and it cannot answer without reading.
const PING_INTERVAL: Duration = Duration::from_secs(2);
const PING_TIMEOUT: Duration = Duration::from_secs(10);

/// Ticks' worth of messages that may wait for the socket.
const OUTBOX: usize = 64;

/// How long a client is given to read why it is closed, and how much of what it is still sending is read meanwhile.
pub const PARTING: Duration = Duration::from_secs(1);
const PARTING_BYTES: u64 = 4 << 20;

/// `None` if the client has left by itself.
type Ending = Option<DisconnectReason>;

pub struct Arrival<'a> {
    /// For the hello.
    pub deadline: Instant,
    /// `None` if its address has too many connections.
    pub claim: Option<Claim<'a>>,
    /// Held until it has a seat.
    pub ticket: Option<Ticket<'a>>,
}

struct Connection<'a> {
    socket: WebSocketStream<Metered<'a, TokioIo<Upgraded>>>,
    bucket: TokenBucket,
    link: Link,
    shared: &'a Shared,
}

fn ending_of(error: Error) -> Ending {
    match error {
        Error::Capacity(_) => Some(DisconnectReason::Oversized),
        Error::Io(error) if error.kind() == ErrorKind::QuotaExceeded => Some(DisconnectReason::Flooding),
        Error::Protocol(ProtocolError::ResetWithoutClosingHandshake | ProtocolError::SendAfterClosing) => {
            None
        }
        Error::Protocol(_) | Error::Utf8(_) => Some(DisconnectReason::Malformed),
        _ => None,
    }
}

pub async fn run(stream: TokioIo<Upgraded>, mut arrival: Arrival<'_>, shared: &Shared) {
    static LINKS: AtomicU64 = AtomicU64::new(0);
    let limit = Some(MAX_REQUEST_BYTES);
    let config =
        WebSocketConfig::default().read_buffer_size(512).max_message_size(limit).max_frame_size(limit);
    let socket =
        WebSocketStream::from_raw_socket(Metered::new(stream, &shared.metrics), Role::Server, Some(config))
            .await;
    let link = LINKS.fetch_add(1, Ordering::Relaxed);
    let mut connection = Connection { socket, bucket: TokenBucket::new(MESSAGES), link, shared };
    let Err(ending) = connection.serve(&mut arrival).await;
    shared.tell(Event::Left(link));
    if let Some(disconnect_reason) = ending {
        shared.metrics.dropped.with_label_values(&[disconnect_reason.label()]).inc();
        info!("closed: {disconnect_reason}");
    }
    _ = timeout(PARTING, connection.part(ending)).await;
}

impl Connection<'_> {
    async fn serve(&mut self, arrival: &mut Arrival<'_>) -> Result<std::convert::Infallible, Ending> {
        arrival.claim.as_ref().ok_or(DisconnectReason::Crowded)?;
        let hello =
            timeout_at(arrival.deadline, self.hello()).await.map_err(|_| DisconnectReason::NoHello)??;
        if self.shared.is_draining.load(Ordering::Relaxed) {
            return Err(Some(DisconnectReason::Closing));
        }
        let ((identity, name), (outbox, mut packets)) =
            (self.shared.accounts.identify(&hello).await?, mpsc::channel(OUTBOX));
        self.shared.tell(Event::Joined(Newcomer { link: self.link, identity, name, outbox }));
        let mut alarm = std::pin::pin!(sleep_until(Instant::now() + PING_INTERVAL));
        let mut challenge: Option<Bytes> = None;
        loop {
            tokio::select! {
                message = self.next() => match message? {
                    Message::Binary(bytes) => self.shared.tell(Event::Asked(self.link, Request::decode(&bytes)?)),
                    Message::Pong(answer) if challenge.take_if(|it| *it == answer).is_some() => {
                        alarm.as_mut().reset(Instant::now() + PING_INTERVAL);
                    }
                    _ => {}
                },
                packet = packets.recv() => match packet.ok_or(DisconnectReason::NotReading)? {
                    OutgoingPacket::Messages(messages) => {
                        arrival.ticket = None;
                        self.send(messages.into_iter().map(Message::Binary)).await?;
                    }
                    OutgoingPacket::DisconnectReason(disconnect_reason) => return Err(Some(disconnect_reason)),
                },
                () = &mut alarm => {
                    let unguessable = Bytes::from(RandomState::new().hash_one(self.link).to_le_bytes().to_vec());
                    challenge.replace(unguessable.clone()).map_or(Ok(()), |_| Err(DisconnectReason::NotReading))?;
                    alarm.as_mut().reset(Instant::now() + PING_TIMEOUT);
                    self.send([Message::Ping(unguessable)].into_iter()).await?;
                }
            }
        }
    }

    async fn hello(&mut self) -> Result<Hello, Ending> {
        loop {
            if let Message::Binary(bytes) = self.next().await? {
                return Ok(Hello::decode(&bytes)?);
            }
        }
    }

    /// A binary message, a ping or a pong.
    async fn next(&mut self) -> Result<Message, Ending> {
        match self.socket.next().await.ok_or(None)?.map_err(ending_of)? {
            Message::Close(_) => Err(None),
            Message::Text(_) => Err(Some(DisconnectReason::Malformed)),
            _ if !self.bucket.take(1) => Err(Some(DisconnectReason::Flooding)),
            message => Ok(message),
        }
    }

    async fn send(&mut self, messages: impl Iterator<Item = Message>) -> Result<(), Ending> {
        let write = async {
            for message in messages {
                self.socket.feed(message).await?;
            }
            self.socket.flush().await
        };
        timeout(PING_TIMEOUT, write).await.map_err(|_| DisconnectReason::NotReading)?.map_err(ending_of)
    }

    /// Closing a socket with unread bytes resets it, and the client would lose the reason. So it waits for the client to close.
    async fn part(mut self, ending: Ending) -> Option<()> {
        let Some(disconnect_reason) = ending else { return self.socket.flush().await.ok() };
        let frame = CloseFrame {
            code: disconnect_reason.code().into(),
            reason: disconnect_reason.to_string().into(),
        };
        self.socket.close(Some(frame)).await.ok()?;
        let mut rest = self.socket.get_mut().inner().take(PARTING_BYTES);
        tokio::io::copy(&mut rest, &mut tokio::io::sink()).await.ok().map(drop)
    }
}
