//! State that changes now and then, as records of bytes. It goes reliably and in order, so each change is a patch to what the
//! client is sure to have. The host's [`Ledger`] has the records, a [`Feed`] sends them to one client, and its [`Replica`] has a copy.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::happening::Happening;
use super::patch::Patch;
use super::protocol::{Id, read, write};

/// Of one message once it is unpacked, and of all of a client's records.
pub const MAX_NEWS_BYTES: usize = 32 << 20;
const MAX_REPLICA_BYTES: usize = 512 << 20;

/// What a record costs a client besides its bytes.
const RECORD_OVERHEAD: usize = 64;

/// A shorter message is not compressed. A longer one is taken to shrink by this factor, until it has been.
const LEAST_PACKED: usize = 128;
const PACKING: usize = 3;

/// Minor happenings are dropped while more than the first waits. A client that is behind by the second is lost.
const BUSY: usize = 512;
const MAX_WAITING_HAPPENINGS: usize = 100_000;

/// A node, and which of its records it is.
pub type Key = (Id, u64);

#[derive(Default)]
pub struct Ledger {
    records: BTreeMap<Key, Arc<[u8]>>,
    /// Since the last snapshot.
    changed: BTreeSet<Key>,
    /// These follow the happenings, which may be about them.
    removed: Vec<Key>,
}

enum Item {
    Record(Key),
    Happening(Happening),
}

#[derive(Default)]
pub struct Feed {
    known: FxHashMap<Key, Arc<[u8]>>,
    queue: VecDeque<Item>,
    queued: FxHashSet<Key>,
    /// The bytes that it may send. One large record overdraws it.
    credit: isize,
    has_begun: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct News {
    is_packed: bool,
    bytes: Vec<u8>,
}

#[derive(Default, Deserialize, Serialize)]
struct Contents {
    patches: Vec<(Key, Patch)>,
    happenings: Vec<Happening>,
    is_complete: bool,
}

#[derive(Debug, Default)]
pub struct Update {
    /// The records that have come, changed or gone.
    pub changed: Vec<Key>,
    pub happenings: Vec<Happening>,
    /// Whether the host had no more to send.
    pub is_complete: bool,
}

#[derive(Default)]
pub struct Replica {
    records: BTreeMap<Key, Vec<u8>>,
    bytes: usize,
}

fn slots_of(node: Id) -> std::ops::RangeInclusive<Key> {
    (node, 0)..=(node, u64::MAX)
}

impl News {
    /// `contents` has the fields of [`Contents`]. It is compressed if it has at least this many bytes.
    pub(super) fn pack(contents: &impl Serialize, least_packed: usize) -> Self {
        let bytes = write(contents, Vec::new());
        let is_packed = bytes.len() >= least_packed;
        Self { is_packed, bytes: if is_packed { compress_to_vec(&bytes, 4) } else { bytes } }
    }
}

impl Ledger {
    /// `None` removes it.
    pub fn set(&mut self, key: Key, bytes: Option<&[u8]>) {
        if self.records.get(&key).map(|it| &**it) != bytes {
            self.changed.insert(key);
            match bytes {
                Some(bytes) => self.records.insert(key, bytes.into()),
                None => self.records.remove(&key),
            };
        }
    }

    /// About what it would take to send a client this in place of the present record.
    pub(super) fn cost_of(&self, key: Key, bytes: &[u8]) -> usize {
        Patch::between(self.records.get(&key).map_or(&[], |it| it), bytes).size()
    }

    /// Its last changes are still sent, and it goes with the snapshot after.
    pub fn remove_node(&mut self, node: Id) {
        self.removed.extend(self.records.range(slots_of(node)).map(|it| *it.0));
    }

    /// Once every feed has been written.
    pub fn end_snapshot(&mut self) {
        self.changed.clear();
        std::mem::take(&mut self.removed).into_iter().for_each(|key| self.set(key, None));
    }
}

impl Feed {
    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    pub fn is_overwhelmed(&self) -> bool {
        self.queue.len() - self.queued.len() > MAX_WAITING_HAPPENINGS
    }

    /// On every snapshot. It may send `budget` bytes on average.
    pub fn write<'a>(
        &mut self,
        ledger: &Ledger,
        happenings: impl Iterator<Item = &'a Happening>,
        budget: usize,
    ) -> Option<News> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let keys = ledger.records.keys().take_while(|_| is_first).chain(&ledger.changed);
        self.queue.extend(keys.filter(|key| self.queued.insert(**key)).map(|key| Item::Record(*key)));
        for happening in happenings {
            if !happening.is_minor() || self.queue.len() - self.queued.len() < BUSY {
                self.queue.push_back(Item::Happening(happening.clone()));
            }
        }
        self.credit = self.credit.min(0).saturating_add_unsigned(budget);
        let (mut contents, mut room) = (Contents::default(), self.credit.saturating_mul(PACKING as isize));
        while let Some(item) = self.queue.pop_front_if(|_| room > 0) {
            match item {
                Item::Record(key) => {
                    let patch =
                        self.patch(key, ledger.records.get(&key)).inspect(|it| room -= it.size() as isize);
                    contents.patches.extend(patch.map(|it| (key, it)));
                }
                Item::Happening(happening) => {
                    room -= write(&happening, Vec::new()).len() as isize;
                    contents.happenings.push(happening);
                }
            }
        }
        contents.is_complete = self.queue.is_empty();
        let has_any = !(contents.patches.is_empty() && contents.happenings.is_empty());
        has_any
            .then(|| News::pack(&contents, LEAST_PACKED))
            .inspect(|it| self.credit -= it.bytes.len() as isize)
    }

    fn patch(&mut self, key: Key, record: Option<&Arc<[u8]>>) -> Option<Patch> {
        self.queued.remove(&key);
        let Some(record) = record else { return self.known.remove(&key).map(|_| Patch::Remove) };
        let old = self.known.insert(key, record.clone());
        (old.as_ref() != Some(record)).then(|| Patch::between(old.as_deref().unwrap_or_default(), record))
    }
}

impl Replica {
    pub fn get(&self, key: Key) -> Option<&[u8]> {
        self.records.get(&key).map(Vec::as_slice)
    }

    /// In the order of their slots.
    pub fn records_of(&self, node: Id) -> impl Iterator<Item = (u64, &[u8])> {
        self.records.range(slots_of(node)).map(|(key, bytes)| (key.1, bytes.as_slice()))
    }

    /// `None` for anything that a sound host would not send. The copy is then of no more use.
    pub fn read(&mut self, news: &News) -> Option<Update> {
        let unpacked = news
            .is_packed
            .then(|| decompress_to_vec_with_limit(&news.bytes, MAX_NEWS_BYTES))
            .transpose()
            .ok()?;
        let Contents { patches, happenings, is_complete } =
            read(unpacked.as_ref().unwrap_or(&news.bytes)).ok()?;
        let mut changed = BTreeSet::new();
        for (key, patch) in patches {
            let old = changed.insert(key).then(|| self.records.remove(&key))?;
            self.bytes -= old.as_ref().map_or(0, |it| it.len() + RECORD_OVERHEAD);
            if patch != Patch::Remove {
                let new = patch.apply(old.as_deref().unwrap_or_default())?;
                self.bytes += new.len() + RECORD_OVERHEAD;
                (self.bytes <= MAX_REPLICA_BYTES).then(|| self.records.insert(key, new))?;
            }
        }
        Some(Update { changed: changed.into_iter().collect(), happenings, is_complete })
    }
}
