//! Who a hello says that a player is.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use loam_core::net::{DisconnectReason, Hello, Identity};
use serde::Deserialize;

use crate::options::{Options, read_file};

/// In bytes. HS256 is only as strong as its secret, and needs one as long as its hash.
const KEY_LENGTHS: std::ops::RangeInclusive<usize> = 32..=4096;

/// How far the issuer's clock may be from ours, in seconds.
const LEEWAY: u64 = 5;

pub struct Accounts {
    key: Option<(DecodingKey, Validation)>,
    takes_guests: bool,
}

#[derive(Deserialize)]
struct Claims {
    sub: Option<Subject>,
    name: Option<String>,
}

/// The standard asks for text, and many services give a row's number.
#[derive(Deserialize)]
#[serde(untagged)]
enum Subject {
    Text(String),
    Number(u64),
}

fn refusal(kind: &ErrorKind) -> DisconnectReason {
    DisconnectReason::Token(match kind {
        ErrorKind::ExpiredSignature => "has expired",
        ErrorKind::ImmatureSignature => "is not valid yet",
        ErrorKind::InvalidSignature => "is not signed with this server's key",
        ErrorKind::InvalidAudience => "is for another audience",
        ErrorKind::MissingRequiredClaim(claim) if claim == "aud" => "names no audience",
        ErrorKind::MissingRequiredClaim(_) => "has no expiry",
        _ => "is not a JWT that is signed with HS256",
    })
}

impl Accounts {
    pub fn new(options: &Options) -> Result<Self, String> {
        let mut validation = Validation::new(Algorithm::HS256);
        (validation.leeway, validation.validate_nbf) = (LEEWAY, true);
        if let Some(audience) = &options.jwt_audience {
            validation.set_audience(&[audience]);
            validation.set_required_spec_claims(&["exp", "aud"]);
        }
        let read = |path| {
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
            Ok((
                DecodingKey::from_secret(secret)
                    .map_err(|error| format!("the key cannot be used: {error}"))?,
                validation,
            ))
        };
        Ok(Self {
            key: options.jwt_key_file.as_deref().map(read).transpose()?,
            takes_guests: !options.no_guests,
        })
    }

    /// With an account's name.
    pub fn identify(&self, hello: &Hello) -> Result<(Identity, String), DisconnectReason> {
        if hello.token.is_empty() {
            return self
                .takes_guests
                .then(|| (Identity::Guest(hello.guest_key), String::new()))
                .ok_or(DisconnectReason::NoGuests);
        }
        let (key, validation) = self.key.as_ref().ok_or(DisconnectReason::NoAccounts)?;
        let Claims { sub, name } = jsonwebtoken::decode(&hello.token, key, validation)
            .map_err(|error| refusal(error.kind()))?
            .claims;
        let name = name.filter(|name| !name.trim().is_empty());
        let sub = sub.map(|sub| match sub {
            Subject::Text(text) => text,
            Subject::Number(number) => number.to_string(),
        });
        let account = sub
            .filter(|sub| !sub.is_empty())
            .or(name.clone())
            .ok_or(DisconnectReason::Token("has no name"))?;
        Ok((Identity::Account(account.clone()), name.unwrap_or(account)))
    }
}
