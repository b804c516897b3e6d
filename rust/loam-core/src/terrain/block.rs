//! Chunks that are drawn together. Those with the same parent are one block, which takes a third of the draw calls.

use glam::{IVec2, Vec2};

use super::{ChunkKey, select_chunks};

/// Chunks this many metres from a viewer are in other blocks than the rest, and have the most detail.
const NEAR: f32 = 24.0;

/// What is drawn only this many metres away is left out of the chunks that are farther, with room for the viewer to move.
const CLOSE: [f32; 2] = [56.0, 64.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    /// Its parent's first child, and a bit for each child that is in it.
    first: ChunkKey,
    members: u8,
    /// The same for those that are close.
    close: u8,
    pub is_near: bool,
}

impl Block {
    fn of(key: ChunkKey, distance: f32) -> Self {
        let (first, members) =
            (ChunkKey { x: key.x & !1, z: key.z & !1, ..key }, 1 << (key.x & 1 | (key.z & 1) << 1));
        Self { first, members, close: members * u8::from(distance < CLOSE[1]), is_near: distance < NEAR }
    }

    pub fn is_close(self) -> bool {
        self.close != 0
    }

    /// Whether anything in one of its chunks may be within `range` of a viewer.
    pub fn may_show(self, key: ChunkKey, range: f32) -> bool {
        range > CLOSE[0] || self.close & Self::of(key, 0.0).members != 0
    }

    pub fn level(self) -> u8 {
        self.first.level
    }

    pub fn origin(self) -> IVec2 {
        self.first.origin()
    }

    pub fn chunks(self) -> impl Iterator<Item = ChunkKey> {
        let child = move |bit: i32| ChunkKey {
            x: self.first.x + (bit & 1),
            z: self.first.z + (bit >> 1),
            ..self.first
        };
        (0..4).filter(move |bit| self.members >> bit & 1 == 1).map(child)
    }
}

/// The chunks of [`select_chunks`] in blocks, nearest first. Without `has_near_detail` none is near or close, so they change less often.
pub fn select_blocks(viewers: &[Vec2], view_distance: f32, has_near_detail: bool) -> Vec<Block> {
    let (mut blocks, mut indices) = (Vec::<Block>::new(), rustc_hash::FxHashMap::default());
    for key in select_chunks(viewers, view_distance) {
        let block = Block::of(
            key,
            viewers
                .iter()
                .filter(|_| has_near_detail)
                .map(|&viewer| key.distance(viewer))
                .fold(f32::INFINITY, f32::min),
        );
        let index = *indices.entry((block.first, block.is_near)).or_insert(blocks.len());
        match blocks.get_mut(index) {
            Some(known) => {
                (known.members, known.close) = (known.members | block.members, known.close | block.close)
            }
            None => blocks.push(block),
        }
    }
    blocks
}
