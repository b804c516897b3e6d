//! What brushes have done to the ground, as differences from it. Sets of edits therefore add up.

mod brush;
mod file;
mod tiles;

use glam::IVec2;

pub use self::brush::{Brush, BrushError, EditSet, Stroke};
pub use self::file::EditsError;
use self::tiles::{TILE_SIDE, TileMap, corners_of};
use super::{MAX_BIOMES, MAX_LAYERS};
use crate::base::hash::derive;

/// The most tiles in one set. They take 128 MiB, and cover 33 km² in one channel.
pub const MAX_TILES: usize = 32_768;

/// Brushes are used within this many metres of the origin along each axis. No edit is greater than `MAX_CHANGE`.
const REACH: f32 = 1.0e6;
const MAX_CHANGE: f32 = 1.0e5;

/// Every vertex that may be edited.
const EVERYWHERE: [IVec2; 2] = [IVec2::splat(-(1 << 20)), IVec2::splat((1 << 20) - 1)];

const CHANNELS: usize = 4 + MAX_BIOMES + MAX_LAYERS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Channel {
    /// Metres added.
    Height,
    /// 1 where a vertex is missing.
    Hole,
    /// From -1 (none) to 1 (as thick as in a meadow).
    Grass,
    /// From -1 (none) to 1 (as thick as in each rule's best biome).
    Scatter,
    /// From 0 to 1: the share that a biome takes from the natural ones.
    Biome(usize),
    /// The same for a ground layer.
    Layer(usize),
}

impl Channel {
    /// These are in users' files.
    fn index(self) -> usize {
        match self {
            Self::Height => 0,
            Self::Hole => 1,
            Self::Grass => 2,
            Self::Scatter => 3,
            Self::Biome(biome) => 4 + biome,
            Self::Layer(layer) => 4 + MAX_BIOMES + layer,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edits {
    channels: [TileMap; CHANNELS],
}

impl Default for Edits {
    fn default() -> Self {
        Self { channels: std::array::from_fn(|_| TileMap::default()) }
    }
}

impl Edits {
    pub fn tile_count(&self) -> usize {
        self.channels.iter().map(TileMap::tile_count).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.tile_count() == 0
    }

    /// The same for equal sets on every machine.
    pub fn hash(&self) -> u64 {
        self.fingerprint(EVERYWHERE).fold(0, derive)
    }

    /// Whether it is a copy of `other` and neither has changed since. It does not go through the tiles.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.channels.iter().zip(&other.channels).all(|(a, b)| a.is_copy_of(b))
    }

    pub(super) fn has(&self, channel: Channel) -> bool {
        self.channels[channel.index()].tile_count() > 0
    }

    #[inline]
    pub(super) fn at(&self, channel: Channel, vertex: IVec2) -> f32 {
        self.channels[channel.index()].at(vertex)
    }

    /// Without the channels that have nothing between two corners.
    pub(super) fn within(&self, [low, high]: [IVec2; 2]) -> Self {
        let keep = |it: &TileMap| it.tiles_in(low, high).next().map(|_| it.clone()).unwrap_or_default();
        Self { channels: self.channels.each_ref().map(keep) }
    }

    /// A number for each channel that is edited between two corners.
    pub(super) fn fingerprint(&self, [low, high]: [IVec2; 2]) -> impl Iterator<Item = u64> {
        let hashes = self.channels.iter().zip(0..).filter(|(it, _)| it.tile_count() > 0);
        let hashes = hashes.map(move |(it, index)| (it.fingerprint(low, high), index));
        hashes.filter(|it| it.0 != 0).map(|(hash, index)| derive(hash, index))
    }

    pub(super) fn height_range(&self, [low, high]: [IVec2; 2]) -> [f32; 2] {
        self.channels[Channel::Height.index()].range(low, high)
    }

    /// The corners of each tile that it does not share with `other`.
    pub(super) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = [IVec2; 2]> {
        self.channels.iter().zip(&other.channels).flat_map(|(a, b)| a.differences(b)).map(corners_of)
    }
}
