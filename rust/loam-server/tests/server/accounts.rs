use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use loam_core::net::Report;
use serde_json::{Value, json};

use crate::support::{Server, file};

pub const KEY: &str = "a key for tests that is long enough";

fn sign(claims: Value, key: &str, algorithm: Algorithm) -> String {
    jsonwebtoken::encode(&Header::new(algorithm), &claims, &EncodingKey::from_secret(key.as_bytes()).unwrap())
        .unwrap()
}

pub fn token(mut claims: Value) -> String {
    claims.as_object_mut().unwrap().entry("exp").or_insert((get_current_timestamp() + 600).into());
    sign(claims, KEY, Algorithm::HS256)
}

/// Its name, or why it was refused.
pub fn outcome(server: &Server, token: &str) -> String {
    match server.join(token) {
        Ok((mut client, welcome)) => {
            let Ok(Report::Roster(roster)) = client.next() else { panic!("no roster") };
            roster.players.into_iter().find(|(id, _)| *id == welcome.id).unwrap().1
        }
        Err((code, words)) => format!("{code} {words}"),
    }
}

#[test]
fn only_a_live_token_that_is_signed_with_the_key_gives_a_name() {
    let server = Server::start(&["--jwt-key-file", &file("names.key", &format!("\u{feff}{KEY}\r\n"))]);
    let (now, good) = (get_current_timestamp(), token(json!({"sub": "7", "name": "Ada"})));
    let live = json!({"name": "Ada", "exp": now + 600});
    let body = good.split('.').nth(1).unwrap();
    for (token, wanted) in [
        (good.clone(), "Ada"),
        (token(json!({"sub": "bram"})), "bram"),
        (token(json!({"sub": 12, "name": ""})), "12"),
        (String::new(), "Anon-"),
        (token(json!({"name": "Ada", "exp": now - 30})), "4000 The sign-in token has expired"),
        (token(json!({"name": "Ada", "nbf": now + 300})), "4000 The sign-in token is not valid yet"),
        (token(json!({"name": "Ada", "aud": "shop"})), "4000 The sign-in token is for another audience"),
        (token(json!({"name": " "})), "4000 The sign-in token has no name"),
        (token(json!({"sub": -7, "name": "Ada"})), "4000 The sign-in token has no name or subject"),
        (sign(json!({"name": "Ada"}), KEY, Algorithm::HS256), "4000 The sign-in token has no expiry"),
        (
            sign(live.clone(), &KEY.to_uppercase(), Algorithm::HS256),
            "4000 The sign-in token is not signed with",
        ),
        (sign(live, &KEY.repeat(2), Algorithm::HS512), "4000 The sign-in token is not a JWT"),
        // The header says that the algorithm is "none".
        (format!("eyJhbGciOiJub25lIn0.{body}."), "4000 The sign-in token is not a JWT"),
        (format!("{}.", good.rsplit_once('.').unwrap().0), "4000 The sign-in token is not signed with"),
        ("hello".into(), "4000 The sign-in token is not a JWT"),
    ] {
        assert!(outcome(&server, &token).starts_with(wanted), "{wanted}: {}", outcome(&server, &token));
    }
}

#[test]
fn a_server_may_want_accounts_for_its_own_audience_or_have_none() {
    let server = Server::start(&[
        "--jwt-key-file",
        &file("audience.key", KEY),
        "--jwt-audience",
        "game",
        "--no-guests",
    ]);
    assert_eq!(outcome(&server, &token(json!({"name": "Ada", "aud": "game"}))), "Ada");
    assert!(outcome(&server, &token(json!({"name": "Ada"}))).contains("names no audience"));
    assert!(outcome(&server, "").contains("does not allow guests"));
    assert!(outcome(&Server::start(&[]), &token(json!({"name": "Ada"}))).contains("no accounts"));
}

#[test]
fn a_second_sign_in_puts_the_first_out_even_of_a_full_server() {
    let server = Server::start(&["--jwt-key-file", &file("twice.key", KEY), "--max-players", "1"]);
    let (mut first, _) = server.join(&token(json!({"sub": "7", "name": "Ada"}))).unwrap();
    assert_eq!(outcome(&server, ""), "4000 The server is full.");
    assert_eq!(outcome(&server, &token(json!({"sub": "7", "name": "Adah"}))), "Adah");
    assert_eq!(first.closed(), (4000, "This player has joined from somewhere else.".into()));
}
