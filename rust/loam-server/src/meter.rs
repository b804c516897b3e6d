//! Rations what a client sends. Bytes are counted under WebSocket, where endless empty fragments show too.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::metrics::Metrics;

/// A second's worth, and the most at once. A game sends 20 messages and 700 bytes a second.
pub const MESSAGES: [f32; 2] = [60.0, 240.0];
const BYTES: [f32; 2] = [8192.0, 32_768.0];

pub struct TokenBucket {
    limits: [f32; 2],
    left: f32,
    counted_at: Instant,
}

impl TokenBucket {
    pub fn new(limits: [f32; 2]) -> Self {
        Self { limits, left: limits[1], counted_at: Instant::now() }
    }

    /// Says whether there was that much.
    pub fn take(&mut self, amount: usize) -> bool {
        let ([rate, most], now) = (self.limits, Instant::now());
        let earned = rate * (now - std::mem::replace(&mut self.counted_at, now)).as_secs_f32();
        self.left = (self.left + earned).min(most) - amount as f32;
        self.left >= 0.0
    }
}

/// Reading past the ration fails with `QuotaExceeded`.
pub struct Metered<'a, S> {
    stream: S,
    bucket: TokenBucket,
    metrics: &'a Metrics,
}

impl<'a, S> Metered<'a, S> {
    pub fn new(stream: S, metrics: &'a Metrics) -> Self {
        Self { stream, bucket: TokenBucket::new(BYTES), metrics }
    }

    pub fn inner(&mut self) -> &mut S {
        &mut self.stream
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Metered<'_, S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        let count = buffer.filled().len() - before;
        self.metrics.received_bytes.inc_by(count as u64);
        Poll::Ready(if self.bucket.take(count) { Ok(()) } else { Err(io::ErrorKind::QuotaExceeded.into()) })
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Metered<'_, S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let count = ready!(Pin::new(&mut self.stream).poll_write(context, bytes))?;
        self.metrics.sent_bytes.inc_by(count as u64);
        Poll::Ready(Ok(count))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
