//! A sign-in service's public keys, kept up to date from its JSON Web Key Set.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jsonwebtoken::jwk::{AlgorithmParameters, EllipticCurve, Jwk, KeyAlgorithm, PublicKeyUse};
use jsonwebtoken::{Algorithm, DecodingKey};
use loam_core::net::DisconnectReason;
use parking_lot::RwLock;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use tracing::warn;

use crate::{Fallible, fetch};

/// Tokens that name unknown keys cause at most one fetch in this time.
const MIN_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Key {
    pub key: Arc<DecodingKey>,
    /// The only one that it verifies.
    pub algorithm: Algorithm,
    pub id: Option<String>,
}

pub struct KeySet {
    url: String,
    period: Duration,
    keys: RwLock<Vec<Key>>,
    /// When the last fetch began, and whether it worked. It is locked during one.
    last_fetch: Mutex<Option<(Instant, bool)>>,
}

#[derive(Deserialize)]
struct Document {
    keys: Vec<Value>,
}

/// A set may also hold keys for encryption, and of other kinds.
fn signing_key(entry: Value) -> Option<Key> {
    let jwk: Jwk = serde_json::from_value(entry).ok()?;
    let algorithm = match (&jwk.algorithm, jwk.common.key_algorithm) {
        _ if jwk.common.public_key_use.as_ref().is_some_and(|it| *it != PublicKeyUse::Signature) => {
            return None;
        }
        (AlgorithmParameters::RSA(_), None | Some(KeyAlgorithm::RS256)) => Algorithm::RS256,
        (AlgorithmParameters::EllipticCurve(it), None | Some(KeyAlgorithm::ES256))
            if it.curve == EllipticCurve::P256 =>
        {
            Algorithm::ES256
        }
        _ => return None,
    };
    Some(Key { key: DecodingKey::from_jwk(&jwk).ok()?.into(), algorithm, id: jwk.common.key_id })
}

impl KeySet {
    pub fn new(url: String, period: Duration) -> Self {
        Self { url, period, keys: RwLock::default(), last_fetch: Mutex::default() }
    }

    /// So that a key that has been withdrawn stops working.
    pub async fn keep_fresh(&self) {
        loop {
            self.refresh().await;
            tokio::time::sleep(self.period).await;
        }
    }

    /// A token is refused for good only by a set that was fetched after it came. Otherwise its key may just be new.
    pub async fn find(self: &Arc<Self>, id: Option<&str>) -> Result<Key, DisconnectReason> {
        let known = || match &self.keys.read()[..] {
            [only] if id.is_none() => Some(only.clone()),
            keys => keys.iter().find(|key| key.id.as_deref() == id).cloned(),
        };
        if let Some(key) = known() {
            return Ok(key);
        }
        // A task of its own, so that a client that hangs up cannot cut a fetch short.
        let (asked, this) = (Instant::now(), self.clone());
        let fetched = tokio::spawn(async move { this.refresh().await }).await.ok().flatten();
        known().ok_or(match fetched {
            Some(time) if time >= asked => {
                DisconnectReason::Token("is not signed with a key of this server's sign-in service")
            }
            _ => DisconnectReason::NoKeys,
        })
    }

    /// Gives the time of the latest fetch, if that worked. One that fails leaves the keys as they were.
    async fn refresh(&self) -> Option<Instant> {
        let mut last = self.last_fetch.lock().await;
        if last.is_none_or(|(time, _)| time.elapsed() >= MIN_INTERVAL.min(self.period)) {
            let began = Instant::now();
            let outcome = self
                .fetch()
                .await
                .inspect_err(|error| warn!(url = self.url, %error, "cannot fetch the sign-in keys"));
            *last = Some((began, outcome.is_ok()));
        }
        last.and_then(|(time, worked)| worked.then_some(time))
    }

    async fn fetch(&self) -> Fallible<()> {
        let Document { keys } = serde_json::from_str(&fetch::get(self.url.clone()).await?)?;
        let keys: Vec<_> = keys.into_iter().filter_map(signing_key).collect();
        if keys.is_empty() {
            warn!(url = self.url, "the set has no RS256 or ES256 key");
        }
        *self.keys.write() = keys;
        Ok(())
    }
}
