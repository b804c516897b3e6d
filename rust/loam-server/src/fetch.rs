//! One HTTP request, to the Agones sidecar, a sign-in service or a server's metrics.

use std::time::Duration;

use hyper::header::CONTENT_TYPE;
use hyper::{Method, Request};
use ureq::{Agent, Proxy};

use crate::Fallible;

const TIMEOUT: Duration = Duration::from_secs(3);
const MAX_BYTES: u64 = 1 << 20;

pub async fn get(url: String) -> Fallible<String> {
    exchange(Request::get(url).body(String::new())?).await
}

pub async fn send(method: Method, url: String, json: String) -> Fallible<String> {
    exchange(Request::builder().method(method).uri(url).header(CONTENT_TYPE, "application/json").body(json)?)
        .await
}

/// Plain HTTP is for this machine, so it takes no proxy. A redirect could lead to plain HTTP, so none is followed.
async fn exchange(request: Request<String>) -> Fallible<String> {
    let proxy = Proxy::try_from_env().filter(|_| request.uri().scheme_str() == Some("https"));
    let agent: Agent =
        Agent::config_builder().timeout_global(Some(TIMEOUT)).max_redirects(0).proxy(proxy).build().into();
    let run = move || {
        let (head, body) = request.into_parts();
        let mut response = if body.is_empty() {
            agent.run(Request::from_parts(head, ()))
        } else {
            agent.run(Request::from_parts(head, body))
        }?;
        if !response.status().is_success() {
            return Err(ureq::Error::StatusCode(response.status().as_u16()));
        }
        response.body_mut().with_config().limit(MAX_BYTES).read_to_string()
    };
    Ok(tokio::task::spawn_blocking(run).await??)
}
