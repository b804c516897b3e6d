//! Edits, format 1: the byte 1, and then a zlib stream of tiles. A tile is its channel and its x and z, as 32-bit
//! integers, and then its values as 32-bit floats. All are little-endian. In JSON, the whole is in Base64.

use glam::IVec2;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{EVERYWHERE, Edits, MAX_CHANGE, MAX_TILES, TILE_SIDE};
use crate::base::bytes::Base64;

const FORMAT: u8 = 1;
const TILE_WORDS: usize = 3 + (TILE_SIDE * TILE_SIDE) as usize;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EditsError {
    #[error("the terrain edits are format {0}, and this release of Loam reads format {FORMAT}. Update Loam")]
    Newer(u8),
    #[error("the terrain edits are corrupt: {0}")]
    Corrupt(String),
}

impl Edits {
    /// No edits give no bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut raw = Vec::with_capacity(4 * TILE_WORDS * self.tile_count());
        for (channel, index) in self.channels.iter().zip(0..) {
            let mut tiles: Vec<_> = channel.tiles_in(EVERYWHERE[0], EVERYWHERE[1]).collect();
            tiles.sort_unstable_by_key(|(key, _)| (key.y, key.x));
            for (key, tile) in tiles {
                raw.extend([index, key.x, key.y].map(i32::to_le_bytes).as_flattened());
                raw.extend(tile.values.map(f32::to_le_bytes).as_flattened());
            }
        }
        if raw.is_empty() { raw } else { [vec![FORMAT], compress_to_vec_zlib(&raw, 1)].concat() }
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, EditsError> {
        let raw = match bytes {
            [] => Vec::new(),
            [FORMAT, packed @ ..] => decompress_to_vec_zlib_with_limit(packed, 4 * TILE_WORDS * MAX_TILES)
                .map_err(|error| corrupt(&error.to_string()))?,
            [0, ..] => return Err(corrupt("there is no format 0")),
            [format, ..] => return Err(EditsError::Newer(*format)),
        };
        if !raw.len().is_multiple_of(4 * TILE_WORDS) {
            return Err(corrupt("the last tile is cut off"));
        }
        let mut edits = Self::default();
        for words in raw.as_chunks::<4>().0.chunks(TILE_WORDS) {
            let [index, x, z] = std::array::from_fn(|i| i32::from_le_bytes(words[i]));
            edits.read_tile(index as usize, IVec2::new(x, z), &words[3..])?;
        }
        Ok(edits)
    }

    /// Each tile that differs from those of `before`: a number of 40 bits that names it, and its values, unless it has gone.
    pub fn changed_tiles<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = (u64, Option<Vec<u8>>)> {
        self.channels.iter().zip(&before.channels).zip(0..).flat_map(|((own, old), index): (_, u64)| {
            own.differences(old).map(move |key| {
                let values = own.tile(key).map(|it| it.values.map(f32::to_le_bytes).concat());
                (index << 32 | u64::from(key.x as u16) << 16 | u64::from(key.y as u16), values)
            })
        })
    }

    /// Takes on one of those.
    pub fn set_tile(&mut self, name: u64, values: Option<&[u8]>) -> Result<(), EditsError> {
        let key = IVec2::new(((name >> 16) as i16).into(), (name as i16).into());
        self.read_tile(
            (name >> 32) as usize,
            key,
            values.map_or(&[[0; 4]; TILE_WORDS - 3], |it| it.as_chunks().0),
        )
    }

    fn read_tile(&mut self, channel: usize, key: IVec2, words: &[[u8; 4]]) -> Result<(), EditsError> {
        let values = <[_; TILE_WORDS - 3]>::try_from(words)
            .map_err(|_| corrupt("a tile is cut off"))?
            .map(f32::from_le_bytes);
        if key.cmplt(EVERYWHERE[0] / TILE_SIDE).any() || key.cmpgt(EVERYWHERE[1] / TILE_SIDE).any() {
            return Err(corrupt("a tile is too far from the origin"));
        } else if !values.iter().all(|value| value.abs() <= MAX_CHANGE) {
            return Err(corrupt("a value is too large, or is not a number"));
        }
        self.channels
            .get_mut(channel)
            .map(|it| it.insert(key, values))
            .ok_or_else(|| corrupt("a tile is of no known kind"))
    }
}

fn corrupt(reason: &str) -> EditsError {
    EditsError::Corrupt(reason.into())
}

impl Serialize for Edits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Base64(self.to_bytes()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Edits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_bytes(&Base64::deserialize(deserializer)?.0).map_err(D::Error::custom)
    }
}
