//! Encrypts a save with ChaCha20-Poly1305: `LOAMENC1`, four bytes that tell one key from another, the nonce, and the rest.

use std::borrow::Cow;

use chacha20poly1305::aead::{Aead, Generate, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use sha2::{Digest, Sha256};

use super::SaveError;

const MAGIC: &[u8] = b"LOAMENC1";
const NONCE_BYTES: usize = 24;

fn cipher_and_mark(key: &str) -> (XChaCha20Poly1305, [u8; 4]) {
    let secret = Sha256::digest(key);
    (XChaCha20Poly1305::new(&secret), *Sha256::digest(secret).first_chunk().expect("a digest has 32 bytes"))
}

/// An empty key leaves it plain.
pub fn encrypt(plain: Vec<u8>, key: &str) -> Vec<u8> {
    if key.is_empty() {
        return plain;
    }
    let ((cipher, mark), nonce) = (cipher_and_mark(key), XNonce::generate());
    [MAGIC, &mark, &nonce, &cipher.encrypt(&nonce, &*plain).expect("a save is far below the cipher's limit")]
        .concat()
}

/// A plain save opens with any key, so that a game can start to encrypt after it has shipped.
pub fn decrypt<'a>(bytes: &'a [u8], key: &str) -> Result<Cow<'a, [u8]>, SaveError> {
    let Some(rest) = bytes.strip_prefix(MAGIC) else { return Ok(bytes.into()) };
    let (mark, rest) = rest.split_first_chunk().ok_or(SaveError::CutOff)?;
    let (nonce, sealed) = rest.split_first_chunk::<NONCE_BYTES>().ok_or(SaveError::CutOff)?;
    let (cipher, own_mark) = cipher_and_mark(key);
    if *mark != own_mark {
        return Err(SaveError::OtherKey);
    }
    cipher
        .decrypt(nonce.into(), sealed)
        .map(Cow::Owned)
        .map_err(|_| SaveError::Corrupt("it has been altered or cut off".into()))
}
