//! Named save slots in one folder. A slot's file is a line of JSON for the menu, then a picture, and then the save.
//!
//! The last sound file of a slot is kept beside it as a backup.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{MAX_SAVE_BYTES, SaveError, checksum_of, write_whole};

/// Its file's name may be three times as long, and must fit in 255 bytes.
const MAX_NAME_BYTES: usize = 72;
const MAX_HEADER_BYTES: usize = 1 << 16;
const MAX_PICTURE_BYTES: usize = 1 << 20;
const SLOT_FORMAT: u64 = 1;
/// Windows keeps names such as `con` for itself.
const PREFIX: &str = "slot_";
const EXTENSIONS: [&str; 2] = ["save", "backup"];

/// What a menu shows of a slot.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct SlotSummary {
    /// In seconds since 1970.
    pub time: f64,
    pub play_time: f64,
    /// The clock's time.
    pub total_seconds: f64,
    pub scene: String,
    /// The game's own, as its host writes them.
    pub details: Value,
}

#[derive(Deserialize, Serialize)]
struct Header {
    slot: u64,
    picture_bytes: usize,
    /// Of all that follows this line.
    crc32: u32,
    summary: SlotSummary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Latest,
    Backup,
}

#[derive(Debug, thiserror::Error)]
pub enum SlotError {
    #[error("a slot's name must have from 1 to {MAX_NAME_BYTES} bytes")]
    Name,
    #[error("its details are larger than {} KiB, or its picture than {} KiB", MAX_HEADER_BYTES >> 10, MAX_PICTURE_BYTES >> 10)]
    TooLarge,
    #[error("there is no such slot")]
    Missing,
    #[error(transparent)]
    Io(io::Error),
    #[error(transparent)]
    Save(#[from] SaveError),
}

impl From<io::Error> for SlotError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { Self::Missing } else { Self::Io(error) }
    }
}

pub struct Slot {
    pub name: String,
    paths: [PathBuf; 2],
}

/// Capitals are escaped too, since some file systems do not tell them from small letters.
fn escape(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(&byte);
    name.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02x}") })
        .collect()
}

fn name_of(file: &Path) -> Option<String> {
    EXTENSIONS.contains(&file.extension()?.to_str()?).then_some(())?;
    let escaped = file.file_stem()?.to_str()?.strip_prefix(PREFIX)?;
    let name = percent_encoding::percent_decode_str(escaped).decode_utf8().ok()?;
    (escape(&name) == escaped).then(|| name.into())
}

impl Slot {
    pub fn new(folder: &Path, name: &str) -> Result<Self, SlotError> {
        let paths = EXTENSIONS.map(|extension| folder.join(format!("{PREFIX}{}.{extension}", escape(name))));
        (1..=MAX_NAME_BYTES)
            .contains(&name.len())
            .then(|| Self { name: name.into(), paths })
            .ok_or(SlotError::Name)
    }

    /// Newest first. One with no summary is damaged, and so is its backup.
    pub fn list(folder: &Path) -> Vec<(Self, Option<SlotSummary>)> {
        let names: BTreeSet<_> =
            fs::read_dir(folder).into_iter().flatten().filter_map(|it| name_of(&it.ok()?.path())).collect();
        let slots = names.iter().filter_map(|name| Self::new(folder, name).ok());
        let mut all: Vec<_> = slots
            .map(|slot| (slot.open_either().map(|it| it.0.summary), slot))
            .map(|(it, slot)| (slot, it))
            .collect();
        all.sort_by(|a, b| {
            f64::total_cmp(&b.1.as_ref().map_or(0.0, |it| it.time), &a.1.as_ref().map_or(0.0, |it| it.time))
        });
        all
    }

    pub fn exists(&self) -> bool {
        self.paths.iter().any(|it| it.is_file())
    }

    /// Empty if it has none.
    pub fn picture(&self) -> Vec<u8> {
        let read = |(header, mut file): (Header, BufReader<File>)| {
            let mut picture = vec![0; header.picture_bytes];
            file.read_exact(&mut picture).ok().map(|()| picture)
        };
        self.open_either().and_then(read).unwrap_or_default()
    }

    /// The save, as it was written.
    pub fn read(&self, version: Version) -> Result<Vec<u8>, SlotError> {
        let ((header, file), mut rest) = (self.open(version)?, Vec::new());
        file.take((MAX_SAVE_BYTES + 2 * MAX_PICTURE_BYTES) as u64).read_to_end(&mut rest)?;
        if checksum_of(&rest) != header.crc32 || rest.len() < header.picture_bytes {
            return Err(SaveError::Corrupt("it is cut off, or its checksum does not match".into()).into());
        }
        Ok(rest.split_off(header.picture_bytes))
    }

    /// With `backs_up`, the file that it replaces becomes the backup, unless that file is damaged.
    pub fn write(
        &self,
        summary: SlotSummary,
        picture: &[u8],
        save: &[u8],
        backs_up: bool,
    ) -> Result<(), SlotError> {
        let rest = [picture, save].concat();
        let header =
            Header { slot: SLOT_FORMAT, picture_bytes: picture.len(), crc32: checksum_of(&rest), summary };
        let line = serde_json::to_vec(&header).map_err(SaveError::from)?;
        if line.len() >= MAX_HEADER_BYTES || picture.len() > MAX_PICTURE_BYTES {
            return Err(SlotError::TooLarge);
        }
        let [latest, backup] = &self.paths;
        if backs_up && matches!(self.read(Version::Latest), Ok(_) | Err(SlotError::Save(SaveError::Newer(_))))
        {
            fs::read(latest).and_then(|old| write_whole(backup, &old)).map_err(SlotError::Io)?;
        }
        write_whole(latest, &[&line[..], b"\n", &rest].concat()).map_err(SlotError::Io)
    }

    /// The backup goes first, so that a crash in between does not bring an older save back.
    pub fn delete(&self) -> Result<(), SlotError> {
        self.exists().then_some(()).ok_or(SlotError::Missing)?;
        Ok(self.paths.iter().rev().filter(|it| it.exists()).try_for_each(fs::remove_file)?)
    }

    fn open_either(&self) -> Option<(Header, BufReader<File>)> {
        self.open(Version::Latest).or_else(|_| self.open(Version::Backup)).ok()
    }

    fn open(&self, version: Version) -> Result<(Header, BufReader<File>), SlotError> {
        let (mut file, mut line) = (BufReader::new(File::open(&self.paths[version as usize])?), Vec::new());
        file.by_ref().take(MAX_HEADER_BYTES as u64).read_until(b'\n', &mut line)?;
        let header: Value = serde_json::from_slice(&line).map_err(SaveError::from)?;
        if let Some(format) = header["slot"].as_u64().filter(|&it| it > SLOT_FORMAT) {
            return Err(SaveError::Newer(format!("its slot is format {format}")).into());
        }
        let header: Header = serde_json::from_value(header).map_err(SaveError::from)?;
        if header.picture_bytes > MAX_PICTURE_BYTES { Err(SlotError::TooLarge) } else { Ok((header, file)) }
    }
}
