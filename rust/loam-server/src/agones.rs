//! The life of a game server under Agones, through the REST interface of its sidecar.

use std::time::{Duration, Instant};

use hyper::Method;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use crate::{Fallible, Shared, fetch};

/// The fleet's `periodSeconds` must be longer.
const INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Sidecar {
    pub port: u16,
    pub max_players: u32,
    pub idle_time: Duration,
}

impl Sidecar {
    fn url(self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// Says whether the sidecar took it.
    pub async fn post(self, path: &str) -> bool {
        let answer = fetch::send(Method::POST, self.url(path), "{}".into()).await;
        answer.inspect_err(|error| warn!(path, %error, "a call to Agones failed")).is_ok()
    }

    /// The sidecar may start later than the server. A simulation that hangs stops the health calls, and so gets replaced.
    pub async fn report_health(self, shared: &Shared) {
        loop {
            if shared.metrics.is_ticking() {
                self.post("/health").await;
            }
            sleep(INTERVAL).await;
        }
    }

    /// Agones may scale down a server that is Ready, so one with a player allocates itself. This returns once the server has been
    /// allocated and empty for `idle_time`.
    pub async fn run_session(self, mut players: watch::Receiver<usize>) {
        while !self.post("/ready").await {
            sleep(INTERVAL).await;
        }
        info!("Agones knows that the server is ready");
        let (mut last_use, mut last_allocation, mut published, mut has_warned) =
            (Instant::now(), None, None, false);
        loop {
            let count = *players.borrow_and_update();
            if count > 0 {
                last_use = Instant::now();
            }
            match self.allocation().await {
                Ok(None) if count > 0 => _ = self.post("/allocate").await,
                Ok(allocation) if allocation != last_allocation => {
                    (last_allocation, last_use) = (allocation, Instant::now())
                }
                Ok(Some(_)) if *players.borrow() == 0 && last_use.elapsed() > self.idle_time => return,
                Ok(_) => {}
                Err(error) => warn!(%error, "cannot read the server's state from Agones"),
            }
            if published != Some(count) {
                match self.publish(count).await {
                    Ok(_) => published = Some(count),
                    Err(_) if has_warned => {}
                    Err(error) => {
                        has_warned = true;
                        warn!(%error, "cannot publish the player count. The fleet needs a counter named players");
                    }
                }
            }
            _ = timeout(INTERVAL, players.wait_for(|&now| count == 0 && now > 0)).await.map(drop);
        }
    }

    /// When it was last allocated, if it is now. A matchmaker can send more players to a server that it has allocated before.
    async fn allocation(self) -> Fallible<Option<Value>> {
        let server: Value = serde_json::from_str(&fetch::get(self.url("/gameserver")).await?)?;
        let time = &server["object_meta"]["annotations"]["agones.dev/last-allocated"];
        Ok((server["status"]["state"] == "Allocated").then(|| time.clone()))
    }

    async fn publish(self, count: usize) -> Fallible<String> {
        let counter = json!({"count": count.to_string(), "capacity": self.max_players.to_string()});
        fetch::send(Method::PATCH, self.url("/v1beta1/counters/players"), counter.to_string()).await
    }
}
