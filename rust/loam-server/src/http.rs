//! Takes connections, and answers one HTTP request on each.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::{CONNECTION, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use loam_core::net::DisconnectReason;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tracing::{Instrument, info_span, warn};

use crate::Shared;
use crate::admission::Ticket;
use crate::connection::{self, Arrival};

/// From connecting to the end of the hello, or of any other request.
const GREETING: Duration = Duration::from_secs(5);
const MAX_HEADER_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Port {
    Players,
    Metrics,
}

/// Each connection holds one of `slots`.
pub async fn accept(listener: TcpListener, port: Port, slots: Arc<Semaphore>, shared: Arc<Shared>) {
    while let Ok(slot) = slots.clone().acquire_owned().await {
        let (stream, peer) = match listener.accept().await {
            Ok(connection) => connection,
            Err(error) => {
                warn!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let shared = shared.clone();
        tokio::spawn(async move {
            let (ticket, evicted) = shared.lobby.enter(peer.ip());
            tokio::select! {
                Ok(()) = evicted => shared.metrics.dropped.with_label_values(&["evicted"]).inc(),
                _ = attend(stream, peer.ip(), port, ticket, &shared) => {}
            }
            drop(slot);
        });
    }
}

async fn attend(
    stream: TcpStream,
    peer: IpAddr,
    port: Port,
    ticket: Ticket<'_>,
    shared: &Shared,
) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let (deadline, upgrade) = (Instant::now() + GREETING, Mutex::new(None));
    let service = service_fn(|mut request| {
        *upgrade.lock() =
            Some((shared.addresses.client(peer, request.headers()), hyper::upgrade::on(&mut request)));
        std::future::ready(Ok::<_, Infallible>(answer(&request, port, shared)))
    });
    let http =
        http1::Builder::new().max_buf_size(MAX_HEADER_BYTES).serve_connection(TokioIo::new(stream), service);
    let served = timeout_at(deadline, Box::pin(http.with_upgrades())).await;
    served
        .inspect_err(|_| shared.metrics.dropped.with_label_values(&[DisconnectReason::NoHello.label()]).inc())
        .ok()?
        .ok()?;
    let (client, upgrade) = upgrade.into_inner()?;
    let arrival = Arrival { deadline, claim: shared.addresses.claim(client), ticket: Some(ticket) };
    connection::run(upgrade.await.ok()?, arrival, shared).instrument(info_span!("client", %client)).await
}

fn answer(request: &Request<Incoming>, port: Port, shared: &Shared) -> Response<String> {
    let (status, text) = match request.uri().path() {
        "/ws" if port == Port::Players => match create_response_with_body(request, String::new) {
            Ok(response) => return response,
            Err(_) => (StatusCode::BAD_REQUEST, "This path accepts only WebSocket connections.\n".into()),
        },
        "/healthz" if shared.is_draining.load(Ordering::Relaxed) => {
            (StatusCode::SERVICE_UNAVAILABLE, "draining\n".into())
        }
        "/healthz" if !shared.metrics.is_ticking() => (StatusCode::SERVICE_UNAVAILABLE, "stalled\n".into()),
        "/healthz" => (StatusCode::OK, "ok\n".into()),
        "/metrics" if port == Port::Metrics => match shared.metrics.text() {
            Ok(text) => (StatusCode::OK, text),
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
        },
        _ => (
            StatusCode::NOT_FOUND,
            "Not found. The paths are /ws and /healthz, and /metrics at --metrics-bind.\n".into(),
        ),
    };
    let mut response = Response::new(text);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(prometheus::TEXT_FORMAT));
    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    response
}
