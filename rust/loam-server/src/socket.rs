//! One client's WebSocket, with its rations and its pings. Nothing here waits.

use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use hyper::body::Bytes;
use loam_core::net::{DisconnectReason, MAX_REQUEST_BYTES};
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message, WebSocket};

use crate::wire::Wire;

/// A second's worth, and the most at once. A game sends 20 messages and 700 bytes a second. Bytes are counted under WebSocket,
/// where endless empty fragments show too.
const MESSAGES: [f32; 2] = [60.0, 240.0];
const BYTES: [f32; 2] = [8192.0, 32_768.0];

/// A ping goes this long after the last was answered, and must be answered within the second. The system's buffers would hide a
/// client that does not read for many minutes, and it cannot answer without reading. That also bounds what waits for it.
const PING_INTERVAL: Duration = Duration::from_secs(2);
const PING_TIMEOUT: Duration = Duration::from_secs(10);

/// `None` if the client has left by itself.
pub type Ending = Option<DisconnectReason>;

struct TokenBucket {
    limits: [f32; 2],
    left: f32,
}

pub struct Socket {
    socket: WebSocket<Wire>,
    messages: TokenBucket,
    bytes: TokenBucket,
    read_at: Instant,
    /// When the next ping is due, or the answer to this one.
    alarm: Instant,
    challenge: Option<Bytes>,
}

impl TokenBucket {
    fn new(limits: [f32; 2]) -> Self {
        Self { limits, left: limits[1] }
    }

    fn earn(&mut self, seconds: f32) {
        self.left = (self.left + self.limits[0] * seconds).min(self.limits[1]);
    }

    fn spend(&mut self, amount: usize) -> Result<(), Ending> {
        self.left -= amount as f32;
        if self.left < 0.0 { Err(Some(DisconnectReason::Flooding)) } else { Ok(()) }
    }
}

fn ending_of(error: Error) -> Ending {
    match error {
        Error::Capacity(_) => Some(DisconnectReason::Oversized),
        Error::Protocol(ProtocolError::ResetWithoutClosingHandshake | ProtocolError::SendAfterClosing) => {
            None
        }
        Error::Protocol(_) | Error::Utf8(_) => Some(DisconnectReason::Malformed),
        _ => None,
    }
}

impl Socket {
    /// `stream` must not block, and `read` is what has been read of it since the HTTP request.
    pub fn new(stream: TcpStream, read: Vec<u8>) -> Self {
        let (limit, now) = (Some(MAX_REQUEST_BYTES), Instant::now());
        let config =
            WebSocketConfig::default().read_buffer_size(512).max_message_size(limit).max_frame_size(limit);
        let socket = WebSocket::from_partially_read(Wire::new(stream), read, Role::Server, Some(config));
        let [messages, bytes] = [MESSAGES, BYTES].map(TokenBucket::new);
        Self { socket, messages, bytes, read_at: now, alarm: now + PING_INTERVAL, challenge: None }
    }

    pub fn wire(&mut self) -> &mut Wire {
        self.socket.get_mut()
    }

    /// Before each round of [`next`](Self::next).
    pub fn begin_turn(&mut self, now: Instant) {
        let seconds = now.saturating_duration_since(std::mem::replace(&mut self.read_at, now)).as_secs_f32();
        self.messages.earn(seconds);
        self.bytes.earn(seconds);
        self.socket.get_mut().begin_turn(self.bytes.left as usize + 1);
    }

    /// `None` when it has no more for now.
    pub fn next(&mut self) -> Result<Option<Bytes>, Ending> {
        loop {
            let (before, message) = (self.wire().received, self.socket.read());
            let count = self.wire().received - before;
            self.bytes.spend(count)?;
            let message = match message {
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
                other => other.map_err(ending_of)?,
            };
            self.messages.spend(1)?;
            match message {
                Message::Binary(bytes) => return Ok(Some(bytes)),
                Message::Close(_) => return Err(None),
                Message::Text(_) => return Err(Some(DisconnectReason::Malformed)),
                Message::Pong(answer) if self.challenge.take_if(|it| *it == answer).is_some() => {
                    self.alarm = self.read_at + PING_INTERVAL
                }
                _ => {}
            }
        }
    }

    /// Sends what it has been given, with a ping if one is due.
    pub fn end_turn(&mut self) -> Result<(), Ending> {
        if self.read_at >= self.alarm {
            let unguessable = Bytes::from(RandomState::new().hash_one(self.read_at).to_le_bytes().to_vec());
            self.challenge
                .replace(unguessable.clone())
                .map_or(Ok(()), |_| Err(DisconnectReason::NotReading))?;
            self.alarm = self.read_at + PING_TIMEOUT;
            self.socket.send(Message::Ping(unguessable)).map_err(ending_of)?;
        }
        self.wire().send().map_err(|_| None)
    }

    /// Gives its stream, and the last bytes for that.
    pub fn close(mut self, ending: Ending) -> (Vec<u8>, TcpStream) {
        _ = self
            .socket
            .close(ending.map(|it| CloseFrame { code: it.code().into(), reason: it.to_string().into() }));
        (self.wire().take_unsent(), self.socket.into_inner().stream)
    }
}
