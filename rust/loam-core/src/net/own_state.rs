//! What a host tells a player of their own character. Most of it is zeros, which are left out.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::protocol::{Id, read, write};
use crate::gameplay::character::PlayerMotion;

/// Where a player is. On a platform it is measured from that, since each machine has the platform at another moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Spot {
    pub platform: Option<Id>,
    pub feet: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "Sparse", into = "Sparse")]
pub struct OwnState {
    pub motion: PlayerMotion,
    pub spot: Spot,
}

/// A bit for each byte, and the bytes that are not 0.
#[derive(Deserialize, Serialize)]
struct Sparse {
    length: u8,
    bits: Vec<u8>,
    bytes: Vec<u8>,
}

impl From<OwnState> for Sparse {
    fn from(OwnState { motion, spot }: OwnState) -> Self {
        let mut bytes = write(&(motion, spot), Vec::new());
        let bits = bytes
            .chunks(8)
            .map(|eight| eight.iter().rfold(0, |bits, byte| bits << 1 | u8::from(*byte != 0)))
            .collect();
        let length = bytes.len().try_into().expect("it is under 256 bytes");
        bytes.retain(|byte| *byte != 0);
        Self { length, bits, bytes }
    }
}

impl TryFrom<Sparse> for OwnState {
    type Error = &'static str;

    fn try_from(Sparse { length, bits, bytes }: Sparse) -> Result<Self, Self::Error> {
        let mut bytes = bytes.into_iter();
        let byte =
            |index: usize| if bits.get(index / 8)? >> (index % 8) & 1 == 0 { Some(0) } else { bytes.next() };
        let whole: Option<Vec<u8>> = (0..length.into()).map(byte).collect();
        let state = whole.and_then(|it| read(&it).ok()).map(|(motion, spot)| Self { motion, spot });
        state
            .filter(|it| it.motion.is_sound() && it.spot.feet.length() < 1.0e6)
            .ok_or("a player's state is unsound")
    }
}
