//! Takes connections, and answers one HTTP request on each.

use std::convert::Infallible;
use std::net::SocketAddr;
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
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tracing::{Instrument, info_span, warn};

use crate::{Shared, connection};

/// From connecting to the end of the hello, or of any other request.
const GREETING: Duration = Duration::from_secs(5);
const MAX_HEADER_BYTES: usize = 16 << 10;

pub async fn accept(listener: TcpListener, slots: Arc<Semaphore>, shared: Arc<Shared>) {
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => match slots.clone().try_acquire_owned() {
                Ok(slot) => {
                    let shared = shared.clone();
                    tokio::spawn(async move {
                        attend(stream, peer, &shared).await;
                        drop(slot);
                    });
                }
                Err(_) => shared.metrics.dropped.with_label_values(&[DisconnectReason::Full.label()]).inc(),
            },
            Err(error) => {
                warn!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn attend(stream: TcpStream, peer: SocketAddr, shared: &Shared) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let (deadline, upgrade) = (Instant::now() + GREETING, std::sync::Mutex::new(None));
    let service = service_fn(|mut request| {
        _ = upgrade.lock().map(|mut slot| *slot = Some(hyper::upgrade::on(&mut request)));
        std::future::ready(Ok::<_, Infallible>(answer(&request, shared)))
    });
    let http =
        http1::Builder::new().max_buf_size(MAX_HEADER_BYTES).serve_connection(TokioIo::new(stream), service);
    let served = timeout_at(deadline, Box::pin(http.with_upgrades())).await;
    served
        .inspect_err(|_| shared.metrics.dropped.with_label_values(&[DisconnectReason::NoHello.label()]).inc())
        .ok()?
        .ok()?;
    let upgraded = upgrade.into_inner().ok()??.await.ok()?;
    connection::run(TokioIo::new(upgraded), deadline, shared).instrument(info_span!("client", %peer)).await;
    Some(())
}

fn answer(request: &Request<Incoming>, shared: &Shared) -> Response<String> {
    let (status, text) = match request.uri().path() {
        "/ws" => match create_response_with_body(request, String::new) {
            Ok(response) => return response,
            Err(_) => (StatusCode::BAD_REQUEST, "This path accepts only WebSocket connections.\n".into()),
        },
        "/healthz" if shared.is_draining.load(Ordering::Relaxed) => {
            (StatusCode::SERVICE_UNAVAILABLE, "draining\n".into())
        }
        "/healthz" if !shared.metrics.is_ticking() => (StatusCode::SERVICE_UNAVAILABLE, "stalled\n".into()),
        "/healthz" => (StatusCode::OK, "ok\n".into()),
        "/metrics" => match shared.metrics.text() {
            Ok(text) => (StatusCode::OK, text),
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
        },
        _ => (StatusCode::NOT_FOUND, "Not found. The paths are /ws, /healthz and /metrics.\n".into()),
    };
    let mut response = Response::new(text);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(prometheus::TEXT_FORMAT));
    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    response
}
