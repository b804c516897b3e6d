//! One line of JSON: `{"format":2,"crc32":N,"game":{...}}`. The checksum is of the game's text.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Game, Part};
use crate::terrain::{Generator, TerrainSettings};

pub const MAX_SAVE_BYTES: usize = 256 << 20;

pub const FORMAT: u64 = 2;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SaveError {
    #[error("it is cut off")]
    CutOff,
    #[error("it is corrupt, or is not a save: {0}")]
    Corrupt(String),
    #[error("it is from a newer version of the game: {0}")]
    Newer(String),
    #[error("it is encrypted with another key")]
    OtherKey,
    #[error("it is larger than {} MiB", MAX_SAVE_BYTES >> 20)]
    TooLarge,
}

impl From<serde_json::Error> for SaveError {
    fn from(error: serde_json::Error) -> Self {
        Self::Corrupt(error.to_string())
    }
}

#[derive(Deserialize)]
struct Header {
    format: u64,
}

#[derive(Deserialize, Serialize)]
struct Envelope<'a> {
    format: u64,
    crc32: u32,
    #[serde(borrow)]
    game: &'a RawValue,
}

impl Game {
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        let game = &serde_json::value::to_raw_value(self)?;
        let crc32 = crc32fast::hash(game.get().as_bytes());
        let bytes = serde_json::to_vec(&Envelope { format: self.format, crc32, game })?;
        // What could not be read must never replace what can.
        Self::from_bytes(&bytes).map(|_| bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        if bytes.len() > MAX_SAVE_BYTES {
            return Err(SaveError::TooLarge);
        }
        // A number that stops at its point is a fault of syntax.
        let is_at_end = |error: &serde_json::Error| {
            error.is_eof() || (error.is_syntax() && error.column() >= bytes.len())
        };
        match serde_json::from_slice(bytes)
            .map_err(|error| if is_at_end(&error) { SaveError::CutOff } else { error.into() })?
        {
            Header { format: 1..=FORMAT } => {}
            Header { format: 0 } => return Err(SaveError::Corrupt("there is no format 0".into())),
            Header { format } => {
                return Err(SaveError::Newer(format!(
                    "it is format {format}, and this release of Loam reads up to format {FORMAT}"
                )));
            }
        }
        let Envelope { format, crc32, game } = serde_json::from_slice(bytes)?;
        if crc32fast::hash(game.get().as_bytes()) != crc32 {
            return Err(SaveError::Corrupt("its checksum does not match".into()));
        }
        let game = Self { format, ..serde_json::from_str(game.get())? };
        game.parts().try_for_each(check)?;
        Ok(game)
    }
}

fn check(part: &Part) -> Result<(), SaveError> {
    if let Part::Terrain { seed, generator_version, .. } = *part {
        let newer = |_| SaveError::Newer(format!("its terrain needs generator {generator_version}"));
        Generator::new(seed, generator_version, TerrainSettings::default()).map_err(newer)?;
    }
    part.check().map_err(SaveError::Corrupt)
}

/// Tells one save from another.
pub fn checksum_of(bytes: &[u8]) -> u32 {
    crc32fast::hash(bytes)
}

/// Whatever happens meanwhile, `path` ends up holding all of `bytes` or all that it held before.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_added_extension("tmp");
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::create(&draft)?;
    let written = file.write_all(bytes).and_then(|()| file.sync_all());
    drop(file);
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| _ = fs::remove_file(&draft))
}
