//! Covers masks with rectangles, greedily: take the first free cell, go as wide as the mask allows,
//! then as deep. It reads one band at a time, so no mask is ever held whole.

use std::hash::Hash;

use glam::IVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::columns::Raster;
use super::rect::Rect;

/// Cells `start..end` of the current band.
#[derive(Clone, Copy, PartialEq)]
struct Stretch {
    start: i32,
    end: i32,
}

/// What becomes of a narrow rectangle that meets a wide one, as a corridor meets a room.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Necks {
    RunOn,
    /// This keeps the room in one piece.
    End,
}

#[derive(Default)]
struct Mask {
    stretches: SmallVec<[Stretch; 8]>,
    /// Rectangles that reach the current band, left to right, with the z at which each began.
    open: SmallVec<[(Stretch, i32); 8]>,
}

/// Covers one mask for each key. `keys_of` gives the masks that a column's cells are in.
pub(super) fn cover<K: Copy + Eq + Hash, I: IntoIterator<Item = K>>(
    raster: &Raster,
    necks: Necks,
    keys_of: impl Fn(usize) -> I,
) -> Vec<(K, Rect)> {
    let mut keys = Vec::new();
    let mut ids = FxHashMap::with_capacity_and_hasher(64, Default::default());
    let mut intern = |key: K| {
        *ids.entry(key).or_insert_with(|| {
            keys.push(key);
            keys.len() - 1
        })
    };
    let masks_of: Vec<SmallVec<[usize; 4]>> = (0..raster.columns.len())
        .map(|column| keys_of(column).into_iter().map(&mut intern).collect())
        .collect();

    let mut masks: Vec<Mask> = keys.iter().map(|_| Mask::default()).collect();
    let mut live = Vec::new();
    let mut spare = Vec::new();
    let mut found = Vec::with_capacity(4 * raster.columns.len());
    for band in &raster.bands {
        for pair in band.runs.windows(2) {
            let (start, end) = (pair[0].x, pair[1].x);
            for &id in &masks_of[pair[0].column as usize] {
                let mask = &mut masks[id];
                if mask.stretches.is_empty() && mask.open.is_empty() {
                    live.push(id);
                }
                match mask.stretches.last_mut() {
                    Some(last) if last.end == start => last.end = end,
                    _ => mask.stretches.push(Stretch { start, end }),
                }
            }
        }
        live.retain(|&id| {
            masks[id].advance(band.z, necks, &mut spare, |rect| found.push((keys[id], rect)));
            !masks[id].open.is_empty()
        });
    }
    found
}

impl Mask {
    /// Carries on each open rectangle that the band at `z` still holds, closes the others, and opens
    /// new ones in what is left.
    fn advance(
        &mut self,
        z: i32,
        necks: Necks,
        spare: &mut Vec<(Stretch, i32)>,
        mut close: impl FnMut(Rect),
    ) {
        if self.stretches.len() == self.open.len()
            && self.stretches.iter().zip(&self.open).all(|(now, held)| *now == held.0)
        {
            return self.stretches.clear();
        }
        spare.extend_from_slice(&self.open);
        self.open.clear();
        let mut earlier = spare.drain(..).peekable();
        let mut close = |(Stretch { start, end }, since): (Stretch, i32)| {
            close(Rect { low: IVec2::new(start, since), high: IVec2::new(end, z) });
        };
        for Stretch { mut start, end } in self.stretches.drain(..) {
            while let Some((held, since)) = earlier.next_if(|(held, _)| held.end <= end) {
                let next = earlier.peek().map_or(end, |(next, _)| end.min(next.start));
                let is_neck =
                    start < held.start && held.end < next && 2 * (held.end - held.start) < next - start;
                if held.start < start || is_neck && necks == Necks::End {
                    close((held, since));
                    continue;
                }
                if start < held.start {
                    self.open.push((Stretch { start, end: held.start }, z));
                }
                self.open.push((held, since));
                start = held.end;
            }
            if start < end {
                self.open.push((Stretch { start, end }, z));
            }
        }
        earlier.for_each(close);
    }
}
