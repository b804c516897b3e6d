//! Poses for a client that is sure to get every snapshot in order, so that the last one is always the baseline.
//!
//! Nearly every client that sees a body then has the same row for it. So each correction is worked out once, for all of them.

use smallvec::SmallVec;

use super::poses::{Body, Correction, Poses, Sighting, to_steps};
use super::protocol::Id;

/// A body, and the row of a client that has always seen it.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Track {
    // What every viewer reads comes first, to share a cache line.
    correction: Option<Correction>,
    pub body: Body,
    row: Sighting,
}

#[derive(Default)]
pub(super) struct PoseStream {
    has_begun: bool,
    /// The bodies in the last snapshot, in order.
    known: Vec<Id>,
    /// The rows that are not their tracks', as those of bodies that have just come into view.
    own_rows: Vec<Sighting>,
}

impl Track {
    pub fn new(id: Id) -> Self {
        Self { correction: None, body: Body::new(id), row: Sighting::new(id) }
    }

    /// On every tick.
    pub fn update(&mut self, body: Body, tick: u64) {
        (self.body, self.correction) =
            (body, (self.row.tick < body.changed_at).then(|| self.row.update(body.pose, tick)));
    }
}

impl PoseStream {
    /// On every tick. The tracks are in the order of their ids.
    pub fn write<'a>(&mut self, tick: u64, tracks: impl Iterator<Item = &'a Track>) -> Poses {
        // Its own buffers are used again, since the allocator's would be out of the cache.
        let (before, own_rows) =
            (SmallVec::<[_; 128]>::from_slice(&self.known), SmallVec::<[_; 32]>::from_slice(&self.own_rows));
        let (mut gone, mut added, mut numbers, mut skipped) =
            (Vec::new(), Vec::new(), Vec::with_capacity(5 * before.len()), 0);
        let (mut before, mut own_rows) = (&before[..], &own_rows[..]);
        self.known.clear();
        self.own_rows.clear();
        for track @ Track { body, .. } in tracks {
            while let [id, rest @ ..] = before
                && *id < body.id
            {
                gone.push(*id);
                before = rest;
            }
            while let [row, rest @ ..] = own_rows
                && row.id < body.id
            {
                own_rows = rest;
            }
            let own_row = if before.first() == Some(&body.id) {
                before = &before[1..];
                own_rows.first().filter(|it| it.id == body.id).copied()
            } else {
                added.push(body.id);
                Some(Sighting::new(body.id))
            };
            let own_correction = own_row.map(|mut row| {
                let correction = (row.tick < body.changed_at).then(|| row.update(body.pose, tick));
                self.own_rows.extend((row != track.row).then_some(row));
                correction
            });
            match own_correction.as_ref().unwrap_or(&track.correction) {
                Some(correction) => correction.write(std::mem::take(&mut skipped), &mut numbers),
                None => skipped += 1,
            }
            self.known.push(body.id);
        }
        gone.extend(before);
        Poses {
            age: std::mem::replace(&mut self.has_begun, true).into(),
            gone: to_steps(gone),
            added: to_steps(added),
            numbers,
        }
    }
}
