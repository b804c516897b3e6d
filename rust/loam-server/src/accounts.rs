//! Who a hello says that a player is.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use loam_core::net::{DisconnectReason, Hello, Identity};
use serde_json::Value;

use crate::key_set::{Key, KeySet};
use crate::options::{Options, read_file};

/// In bytes. HS256 is only as strong as its secret, and needs one as long as its hash.
const KEY_LENGTHS: std::ops::RangeInclusive<usize> = 32..=4096;

/// How far the issuer's clock may be from ours, in seconds.
const LEEWAY: u64 = 5;

/// The claims that can give a player's name, with handles before real names, in the order of `LoamAuth.get_display_name()`.
/// Supabase puts a provider's under `user_metadata`.
const NAME_CLAIMS: [&str; 5] = ["preferred_username", "nickname", "user_name", "full_name", "name"];

pub struct Accounts {
    secret: Option<Key>,
    pub key_set: Option<Arc<KeySet>>,
    validation: Validation,
    takes_guests: bool,
}

fn refusal(kind: &ErrorKind) -> DisconnectReason {
    DisconnectReason::Token(match kind {
        ErrorKind::ExpiredSignature => return DisconnectReason::EXPIRED,
        ErrorKind::ImmatureSignature => "is not valid yet",
        ErrorKind::InvalidSignature => "is not signed with this server's key",
        ErrorKind::InvalidAudience => "is for another audience",
        ErrorKind::InvalidIssuer => "is from another issuer",
        ErrorKind::MissingRequiredClaim(claim) if claim == "aud" => "names no audience",
        ErrorKind::MissingRequiredClaim(claim) if claim == "iss" => "names no issuer",
        ErrorKind::MissingRequiredClaim(_) => "has no expiry",
        _ => "is not a JWT that is signed with the algorithm of this server's key",
    })
}

fn read_secret(path: &Path) -> Result<Key, String> {
    let bytes = read_file(path, "key", *KEY_LENGTHS.end())?;
    let secret = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
    // A public key is no secret, so anybody could sign with it.
    if !KEY_LENGTHS.contains(&secret.len())
        || secret.starts_with(b"-----BEGIN")
        || std::str::from_utf8(secret).is_err()
    {
        return Err(format!(
            "the key in {} must be a shared secret: UTF-8 text of 32 to 4096 bytes",
            path.display()
        ));
    }
    let key = DecodingKey::from_secret(secret).map_err(|error| format!("the key cannot be used: {error}"))?;
    Ok(Key { key: key.into(), algorithm: Algorithm::HS256, id: None })
}

impl Accounts {
    pub fn new(options: &Options) -> Result<Self, String> {
        let mut validation = Validation::default();
        (validation.leeway, validation.validate_nbf) = (LEEWAY, true);
        if let Some(audience) = &options.jwt_audience {
            validation.set_audience(&[audience]);
            validation.required_spec_claims.insert("aud".into());
        }
        if let Some(issuer) = &options.jwt_issuer {
            validation.set_issuer(&[issuer]);
            validation.required_spec_claims.insert("iss".into());
        }
        let period = Duration::from_secs(options.jwks_seconds.into());
        Ok(Self {
            secret: options.jwt_key_file.as_deref().map(read_secret).transpose()?,
            key_set: options.jwks_url.clone().map(|url| KeySet::new(url, period).into()),
            validation,
            takes_guests: !options.no_guests,
        })
    }

    /// With an account's name.
    pub async fn identify(&self, hello: &Hello) -> Result<(Identity, String), DisconnectReason> {
        if hello.token.is_empty() {
            return self
                .takes_guests
                .then(|| (Identity::Guest(hello.guest_key), String::new()))
                .ok_or(DisconnectReason::NoGuests);
        }
        let Key { key, algorithm, .. } = self.key_for(&hello.token).await?;
        let validation = Validation { algorithms: vec![algorithm], ..self.validation.clone() };
        let claims: Value = jsonwebtoken::decode(&hello.token, &key, &validation)
            .map_err(|error| refusal(error.kind()))?
            .claims;
        // Supabase gives such a token to anybody who asks.
        if claims["is_anonymous"] == true && !self.takes_guests {
            return Err(DisconnectReason::NoGuests);
        }
        let text =
            |path: &str| claims.pointer(path)?.as_str().filter(|it| !it.trim().is_empty()).map(String::from);
        // Only a game's own service can vouch for a name.
        let own_name = text("/name").filter(|_| algorithm == Algorithm::HS256);
        // The standard asks for text, and many services give a row's number.
        let account = text("/sub")
            .or_else(|| claims["sub"].as_u64().map(|number| number.to_string()))
            .or(own_name.clone().filter(|_| claims["sub"].is_null() || claims["sub"] == ""))
            .ok_or(DisconnectReason::Token("has no name or subject"))?;
        // Everybody sees it, and some services put an email address there.
        let public_name = || {
            NAME_CLAIMS
                .into_iter()
                .flat_map(|it| [format!("/{it}"), format!("/user_metadata/{it}")])
                .filter_map(|it| text(&it))
                .find(|it| !it.contains('@'))
        };
        Ok((Identity::Account(account.clone()), own_name.or_else(public_name).unwrap_or(account)))
    }

    /// The token's header only chooses among the keys, each of which has one algorithm.
    async fn key_for(&self, token: &str) -> Result<Key, DisconnectReason> {
        let Some(key_set) = &self.key_set else {
            return self.secret.clone().ok_or(DisconnectReason::NoAccounts);
        };
        let header = jsonwebtoken::decode_header(token).map_err(|error| refusal(error.kind()))?;
        match &self.secret {
            Some(secret) if header.alg == secret.algorithm => Ok(secret.clone()),
            _ => key_set.find(header.kid.as_deref()).await,
        }
    }
}
