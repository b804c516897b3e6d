//! Records and happenings that several clients follow. Each change is turned into a patch once, for all of them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::net::patch::Patch;
use crate::net::{Happening, Id, Key, News};

/// A shorter message is not compressed, since the compressor costs more to set up than a tick can spend on each player.
const LEAST_PACKED: usize = 4096;

#[derive(Default)]
pub(super) struct Channel {
    records: BTreeMap<Key, Vec<u8>>,
    /// Those that have changed on this tick, as they were before it.
    before: BTreeMap<Key, Vec<u8>>,
    patches: Vec<(Key, Patch)>,
    /// Each with the player who has no need of it.
    pub happenings: Vec<(Happening, Option<Id>)>,
}

/// One client's news on one tick.
#[derive(Default)]
pub(super) struct Digest<'a> {
    patches: Vec<(Key, Cow<'a, Patch>)>,
    happenings: Vec<&'a Happening>,
}

impl Channel {
    /// Returns whether that is a change.
    pub fn set(&mut self, key: Key, bytes: Vec<u8>) -> bool {
        let is_new = self.records.get(&key) != Some(&bytes);
        if is_new {
            let old = self.records.insert(key, bytes);
            self.before.entry(key).or_insert(old.unwrap_or_default());
        }
        is_new
    }

    /// Before it is sent.
    pub fn seal(&mut self) {
        let changed = std::mem::take(&mut self.before).into_iter();
        self.patches.extend(changed.map(|(key, old)| (key, Patch::between(&old, &self.records[&key]))));
    }

    /// After it has been.
    pub fn clear(&mut self) {
        (self.patches, self.happenings) = Default::default();
    }
}

impl<'a> Digest<'a> {
    pub fn remove(&mut self, keys: impl Iterator<Item = Key>) {
        self.patches.extend(keys.map(|key| (key, Cow::Owned(Patch::Remove))));
    }

    pub fn add_whole(&mut self, key: Key, bytes: &[u8]) {
        self.patches.push((key, Cow::Owned(Patch::Splice { head: 0, middle: bytes.into(), tail: 0 })));
    }

    /// For a client that begins to follow it.
    pub fn join(&mut self, channel: &'a Channel, player: Id) {
        channel.records.iter().for_each(|(key, bytes)| self.add_whole(*key, bytes));
        self.overhear(channel, player);
    }

    /// For one that followed it on the last tick too.
    pub fn follow(&mut self, channel: &'a Channel, player: Id) {
        self.patches.extend(channel.patches.iter().map(|(key, patch)| (*key, Cow::Borrowed(patch))));
        self.overhear(channel, player);
    }

    pub fn leave(&mut self, channel: &Channel) {
        self.remove(channel.records.keys().copied());
    }

    fn overhear(&mut self, channel: &'a Channel, player: Id) {
        self.happenings.extend(channel.happenings.iter().filter(|it| it.1 != Some(player)).map(|it| &it.0));
    }

    pub fn is_empty(&self) -> bool {
        self.patches.is_empty() && self.happenings.is_empty()
    }

    /// `is_complete` says that the client then has the whole game.
    pub fn to_news(&self, is_complete: bool) -> News {
        News::pack(&(&self.patches, &self.happenings, is_complete), LEAST_PACKED)
    }
}
