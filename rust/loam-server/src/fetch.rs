//! One plain HTTP request, for the Agones sidecar and for the load tool.

use std::net::SocketAddr;
use std::time::Duration;

use http_body_util::{BodyExt, Limited};
use hyper::header::{CONTENT_TYPE, HOST};
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

use crate::Fallible;

const TIMEOUT: Duration = Duration::from_secs(2);
const MAX_BYTES: usize = 1 << 20;

/// It is a POST if there is JSON to send.
pub async fn fetch(address: SocketAddr, path: &str, json: Option<&str>) -> Fallible<(StatusCode, String)> {
    let request = Request::builder()
        .method(if json.is_some() { Method::POST } else { Method::GET })
        .uri(path)
        .header(HOST, address.to_string())
        .header(CONTENT_TYPE, "application/json")
        .body(json.unwrap_or_default().to_owned())?;
    let exchange = async {
        let stream = TokioIo::new(TcpStream::connect(address).await?);
        let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await?;
        tokio::spawn(connection);
        let (head, body) = sender.send_request(request).await?.into_parts();
        Ok((
            head.status,
            String::from_utf8(Limited::new(body, MAX_BYTES).collect().await?.to_bytes().into())?,
        ))
    };
    tokio::time::timeout(TIMEOUT, exchange).await?
}
