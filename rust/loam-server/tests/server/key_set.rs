//! The keys in `tests/keys` were made for these tests, and protect nothing.

use std::sync::Arc;
use std::time::Instant;

use jsonwebtoken::Algorithm::{self, ES256, HS256, PS256, RS256};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::accounts::outcome;
use crate::support::{Server, file, mock, wait_until};

const SECRET: &str = "a key for tests that is long enough";

fn key(id: &str) -> (EncodingKey, Algorithm) {
    match id {
        "rsa" => (EncodingKey::from_rsa_der(include_bytes!("../keys/rsa.der")), RS256),
        "old" => (EncodingKey::from_ec_der(include_bytes!("../keys/ec1.der")), ES256),
        "new" => (EncodingKey::from_ec_der(include_bytes!("../keys/ec2.der")), ES256),
        _ => (EncodingKey::from_secret(SECRET.as_bytes()).unwrap(), HS256),
    }
}

fn entry(id: &str) -> Value {
    let (key, algorithm) = key(id);
    let mut entry = json!(Jwk::from_encoding_key(&key, algorithm).unwrap());
    entry["kid"] = id.into();
    entry
}

/// `changes` replaces claims, and a null removes one.
fn sign(id: &str, (key, algorithm): (EncodingKey, Algorithm), changes: Value) -> String {
    let mut claims =
        json!({"sub": "7", "iss": "service", "aud": ["game", "shop"], "exp": get_current_timestamp() + 600});
    let all = claims.as_object_mut().unwrap();
    all.extend(changes.as_object().unwrap().clone());
    all.retain(|_, value| !value.is_null());
    jsonwebtoken::encode(&Header { kid: Some(id.into()), ..Header::new(algorithm) }, &claims, &key).unwrap()
}

fn token(id: &str) -> String {
    sign(id, key(id), json!({}))
}

/// With no keys, it is down.
#[derive(Default)]
struct Service {
    keys: Vec<Value>,
    fetches: u64,
}

fn start(keys: Vec<Value>, arguments: &[&str]) -> (Server, Arc<Mutex<Service>>) {
    let service = Arc::new(Mutex::new(Service { keys, fetches: 0 }));
    let port = mock({
        let service = service.clone();
        move |_, _| {
            let mut service = service.lock();
            service.fetches += 1;
            (!service.keys.is_empty()).then(|| json!({"keys": service.keys}).to_string())
        }
    });
    let url = format!("http://127.0.0.1:{port}/keys");
    let required = ["--jwks-url", &url, "--jwt-issuer", "service", "--jwt-audience", "game", "--no-guests"];
    let server = Server::start(&[&required, arguments].concat());
    wait_until("it fetches", || service.lock().fetches > 0);
    (server, service)
}

#[test]
fn a_published_key_verifies_only_its_own_algorithm_issuer_and_audience() {
    let mut sealing = entry("new");
    sealing["use"] = "enc".into();
    let (server, _) =
        start(vec![json!({"kty": 3}), entry("secret"), sealing, entry("rsa"), entry("old")], &[]);
    let with = |changes| sign("rsa", key("rsa"), changes);
    let public = EncodingKey::from_secret(entry("rsa")["n"].as_str().unwrap().as_bytes()).unwrap();
    for (token, wanted) in [
        (token("old"), "7"),
        (with(json!({"name": "Miss Byron", "preferred_username": "ada"})), "ada"),
        (with(json!({"name": "ada@example.org"})), "7"),
        (with(json!({"user_metadata": {"name": "Ada"}})), "Ada"),
        (with(json!({"sub": null, "name": "Ada"})), "has no name or subject"),
        (with(json!({"is_anonymous": true})), "does not allow guests"),
        (with(json!({"iss": "another"})), "is from another issuer"),
        (with(json!({"iss": null})), "names no issuer"),
        (with(json!({"aud": "shop"})), "is for another audience"),
        (with(json!({"aud": null})), "names no audience"),
        (with(json!({"exp": 9})), "has expired"),
        (sign("old", key("new"), json!({})), "is not signed with"),
        (sign("rsa", (public, HS256), json!({})), "the algorithm of this server's key"),
        (sign("rsa", (key("rsa").0, PS256), json!({})), "the algorithm of this server's key"),
        (sign("old", key("rsa"), json!({})), "the algorithm of this server's key"),
    ] {
        assert!(outcome(&server, &token).contains(wanted), "{wanted}: {}", outcome(&server, &token));
    }
    assert!(server.join(&token("secret")).is_err() && server.join(&token("new")).is_err());
}

#[test]
fn a_new_key_is_fetched_when_it_is_used_but_strangers_cannot_cause_a_flood() {
    let began = Instant::now();
    let (server, service) = start(vec![entry("old")], &["--jwt-key-file", &file("both.key", SECRET)]);
    assert_eq!([token("old"), token("secret")].map(|it| outcome(&server, &it)), ["7", "7"]);
    service.lock().keys.push(entry("new"));
    wait_until("the new key works", || {
        server.join(&token("new")).inspect_err(|it| assert_eq!(it.0, 1013)).is_ok()
    });
    let unknown = sign("unknown", key("old"), json!({}));
    wait_until("an unknown key is refused", || outcome(&server, &unknown).starts_with("4000"));
    assert!(service.lock().fetches <= 1 + began.elapsed().as_secs() / 5);
}

#[test]
fn keys_outlast_an_outage_but_not_their_withdrawal() {
    let (server, service) = start(Vec::new(), &["--jwks-seconds", "1"]);
    assert_eq!(outcome(&server, &token("old")), "1013 The server cannot check sign-ins just now.");
    service.lock().keys = vec![entry("old")];
    wait_until("the key works", || server.join(&token("old")).is_ok());
    *service.lock() = Service::default();
    wait_until("fetches fail", || service.lock().fetches > 1);
    assert_eq!(outcome(&server, &token("old")), "7");
    service.lock().keys = vec![entry("new")];
    wait_until("the key is withdrawn", || server.join(&token("old")).is_err());
}
