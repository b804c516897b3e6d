//! A TCP stream that never waits, for a WebSocket that is served once a tick. With thousands of clients that each send and
//! receive on every tick, one read and one write apiece cost half of what a task and a wake-up do.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;

use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

/// What a buffer keeps after a large message.
const KEPT_BYTES: usize = 4096;

pub struct Wire {
    pub stream: TcpStream,
    outgoing: Vec<u8>,
    /// How many more bytes it may read on this turn. It is 0 once the socket has run dry.
    allowance: usize,
    /// In bytes, since they were last taken.
    pub received: usize,
    pub sent: usize,
}

impl Wire {
    /// `stream` must not block.
    pub fn new(stream: TcpStream) -> Self {
        Self { stream, outgoing: Vec::new(), allowance: 0, received: 0, sent: 0 }
    }

    /// Lets it read again, up to this many bytes.
    pub fn begin_turn(&mut self, allowance: usize) {
        self.allowance = allowance;
    }

    /// A server's binary message. Tungstenite would keep a buffer as large as the largest, for each client.
    pub fn add_message(&mut self, bytes: &[u8]) {
        let header = FrameHeader { opcode: OpCode::Data(Data::Binary), ..FrameHeader::default() };
        header.format(bytes.len() as u64, &mut self.outgoing).expect("a vector takes any bytes");
        self.outgoing.extend_from_slice(bytes);
    }

    /// Sends as much as the socket takes.
    pub fn send(&mut self) -> io::Result<()> {
        let count = match (!self.outgoing.is_empty()).then(|| self.stream.write(&self.outgoing)) {
            Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => 0,
            other => other.unwrap_or(Ok(0))?,
        };
        self.outgoing.drain(..count);
        self.outgoing.shrink_to(KEPT_BYTES.max(2 * self.outgoing.len()));
        self.sent += count;
        Ok(())
    }

    pub fn take_unsent(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.outgoing)
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = buffer.len().min(self.allowance);
        let count = if room == 0 {
            Err(ErrorKind::WouldBlock.into())
        } else {
            self.stream.read(&mut buffer[..room])
        }?;
        (self.allowance, self.received) =
            (if count < room { 0 } else { self.allowance - count }, self.received + count);
        Ok(count)
    }
}

/// It only gathers, until [`send`](Wire::send).
impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.outgoing.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
