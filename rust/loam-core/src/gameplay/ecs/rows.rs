//! The rows of a set, and selections of them. Rows go in blocks of 64, so that one word says which of a block's are meant.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::Id;

pub(super) const BLOCK: usize = 64;

/// A search for the next of some ids looks this many rows ahead first.
const NEARBY: usize = 8;

/// A bit for each row. Those beyond its end are clear.
#[derive(Clone, Default)]
pub(super) struct Mask(Vec<u64>);

impl Mask {
    pub fn word(&self, block: usize) -> u64 {
        self.0.get(block).copied().unwrap_or(0)
    }

    pub fn has(&self, row: usize) -> bool {
        self.word(row / BLOCK) >> (row % BLOCK) & 1 == 1
    }

    pub fn add(&mut self, block: usize, bits: u64) {
        self.0.resize(self.0.len().max(block + 1), 0);
        self.0[block] |= bits;
    }

    pub fn remove(&mut self, block: usize, bits: u64) {
        self.0.get_mut(block).into_iter().for_each(|word| *word &= !bits);
    }

    pub fn blocks(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0.iter().copied().enumerate()
    }
}

impl FromIterator<usize> for Mask {
    fn from_iter<T: IntoIterator<Item = usize>>(rows: T) -> Self {
        let mut mask = Self::default();
        rows.into_iter().for_each(|row| mask.add(row / BLOCK, 1 << (row % BLOCK)));
        mask
    }
}

/// A list of living entities. It lasts until the set's structure changes.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Blocks, each with the bits of its rows. A block may come again.
    parts: SmallVec<[(usize, u64); 1]>,
    len: usize,
}

/// Rows that follow each other within one block.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub row: usize,
    pub len: usize,
    /// How many of the selection come before it.
    pub offset: usize,
}

impl Selection {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(super) fn of_blocks(blocks: impl Iterator<Item = (usize, u64)>) -> Self {
        let parts: SmallVec<_> = blocks.filter(|it| it.1 != 0).collect();
        Self { len: parts.iter().map(|it: &(usize, u64)| it.1.count_ones() as usize).sum(), parts }
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = (usize, u64)> {
        self.parts.iter().copied()
    }

    pub(super) fn push(&mut self, row: usize) {
        let (block, bit) = (row / BLOCK, 1 << (row % BLOCK));
        match self.parts.last_mut() {
            Some((last, bits)) if *last == block && *bits < bit => *bits |= bit,
            _ => self.parts.push((block, bit)),
        }
        self.len += 1;
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = usize> {
        self.blocks().flat_map(|(block, mut bits)| {
            std::iter::from_fn(move || {
                let row = (bits != 0).then(|| block * BLOCK + bits.trailing_zeros() as usize);
                bits &= bits.wrapping_sub(1);
                row
            })
        })
    }

    #[inline]
    pub(super) fn for_each_run(&self, mut visit: impl FnMut(Run)) {
        let mut offset = 0;
        for (block, mut bits) in self.blocks() {
            while bits != 0 {
                let start = bits.trailing_zeros();
                let len = (bits >> start).trailing_ones() as usize;
                visit(Run { row: block * BLOCK + start as usize, len, offset });
                offset += len;
                // The carry clears the lowest run of ones.
                bits &= bits.wrapping_add(1 << start);
            }
        }
    }

    /// Each once, oldest first.
    pub(super) fn sorted(&self) -> Self {
        let mut parts = self.parts.clone();
        parts.sort_unstable();
        let merged = |same: &[(usize, u64)]| (same[0].0, same.iter().fold(0, |bits, it| bits | it.1));
        Self::of_blocks(parts.chunk_by(|a, b| a.0 == b.0).map(merged))
    }

    pub(super) fn within(&self, mask: &Mask) -> Self {
        Self::of_blocks(self.blocks().map(|(block, bits)| (block, bits & mask.word(block))))
    }

    pub(super) fn outside(&self, mask: &Mask) -> Self {
        Self::of_blocks(self.blocks().map(|(block, bits)| (block, bits & !mask.word(block))))
    }
}

impl FromIterator<usize> for Selection {
    fn from_iter<T: IntoIterator<Item = usize>>(rows: T) -> Self {
        let mut selection = Self::default();
        rows.into_iter().for_each(|row| selection.push(row));
        selection
    }
}

/// The rows from `start` and before `end`.
fn blocks_between(start: usize, end: usize) -> impl Iterator<Item = (usize, u64)> {
    (start / BLOCK..end.div_ceil(BLOCK)).map(move |block| {
        let below = |row: usize| !u64::MAX.unbounded_shl(row.saturating_sub(block * BLOCK) as u32);
        (block, below(end) & !below(start))
    })
}

#[derive(Default)]
pub(super) struct Rows {
    /// In order. The dead keep their rows until there are too many.
    ids: Vec<Id>,
    pub alive: Mask,
    count: usize,
}

impl Rows {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn id(&self, row: usize) -> Id {
        self.ids[row]
    }

    pub fn last_id(&self) -> Id {
        self.ids.last().copied().unwrap_or(0)
    }

    pub fn all(&self) -> Selection {
        Selection::of_blocks(self.alive.blocks())
    }

    pub fn between(&self, ids: &RangeInclusive<Id>) -> Selection {
        let (start, end) =
            (self.ids.partition_point(|id| id < ids.start()), self.ids.partition_point(|id| id <= ids.end()));
        Selection::of_blocks(blocks_between(start, end)).within(&self.alive)
    }

    pub fn find(&self, id: Id) -> Option<usize> {
        let (&first, &last) =
            self.ids.first().zip(self.ids.last()).filter(|it| (it.0..=it.1).contains(&&id))?;
        // Only the gaps among the ids leave any doubt.
        let end = self.ids.len() - 1;
        let (low, high) = (end.saturating_sub((last - id) as usize), end.min((id - first) as usize));
        Some(low + self.ids[low..=high].binary_search(&id).ok()?).filter(|&row| self.alive.has(row))
    }

    /// The error is an id that is not alive.
    pub fn select(&self, ids: &[Id]) -> Result<Selection, Id> {
        let mut next = 0;
        let find = |&id: &Id| {
            let near = self.ids[next..].iter().take(NEARBY).position(|&it| it == id).map(|it| next + it);
            let row = near.filter(|&row| self.alive.has(row)).or_else(|| self.find(id)).ok_or(id)?;
            next = row + 1;
            Ok(row)
        };
        ids.iter().map(find).collect()
    }

    pub fn write_ids(&self, selection: &Selection, out: &mut [Id]) {
        let mut offset = 0;
        for (block, mut bits) in selection.blocks() {
            let (ids, count) = (&self.ids[block * BLOCK..], bits.count_ones() as usize);
            match &mut out[offset..offset + count] {
                whole if count == BLOCK => whole.copy_from_slice(&ids[..BLOCK]),
                some => some.iter_mut().for_each(|slot| {
                    *slot = ids[bits.trailing_zeros() as usize];
                    bits &= bits - 1;
                }),
            }
            offset += count;
        }
    }

    /// The ids are in order, and above all others.
    pub fn append(&mut self, ids: impl Iterator<Item = Id>) -> Selection {
        let start = self.ids.len();
        self.ids.extend(ids);
        let added = Selection::of_blocks(blocks_between(start, self.ids.len()));
        added.blocks().for_each(|(block, bits)| self.alive.add(block, bits));
        self.count += added.len();
        added
    }

    /// None is listed twice.
    pub fn kill(&mut self, selection: &Selection) {
        selection.blocks().for_each(|(block, bits)| self.alive.remove(block, bits));
        self.count -= selection.len();
    }

    pub fn is_sparse(&self) -> bool {
        self.ids.len() > 2 * self.count + 4 * BLOCK
    }

    /// Keeps only the living, and these others. Returns the new row of each old one that is alive.
    pub fn rearrange(&mut self, added: &[Id]) -> Vec<u32> {
        let old = std::mem::take(self);
        let (mut new_rows, mut ids) = (vec![0; old.ids.len()], Vec::with_capacity(old.count + added.len()));
        let mut added = added.iter().copied().peekable();
        for row in old.all().rows() {
            ids.extend(std::iter::from_fn(|| added.next_if(|&id| id < old.ids[row])));
            new_rows[row] = ids.len() as u32;
            ids.push(old.ids[row]);
        }
        self.append(ids.into_iter().chain(added));
        new_rows
    }
}
