//! The calls to the REST interface of Agones's sidecar.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;
use tracing::{info, warn};

use crate::Shared;
use crate::fetch::fetch;

/// The fleet's `periodSeconds` must be longer.
const INTERVAL: Duration = Duration::from_secs(1);

/// Says whether the sidecar took it.
pub async fn call(port: u16, path: &str) -> bool {
    match fetch((Ipv4Addr::LOCALHOST, port).into(), path, Some("{}")).await {
        Ok((status, _)) if status.is_success() => return true,
        Ok((status, _)) => warn!(path, %status, "Agones refused a call"),
        Err(error) => warn!(path, %error, "Agones did not answer"),
    }
    false
}

/// The sidecar may start later than the server. A simulation that hangs stops the health calls, and so gets replaced.
pub async fn attend(port: u16, shared: Arc<Shared>) {
    while !call(port, "/ready").await {
        sleep(INTERVAL).await;
    }
    info!("Agones knows that the server is ready");
    loop {
        if shared.metrics.is_ticking() {
            call(port, "/health").await;
        }
        sleep(INTERVAL).await;
    }
}
