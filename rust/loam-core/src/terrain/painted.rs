//! What the two sets of edits add up to at a vertex: its biomes, its grass and whether it is cut out.

use glam::{IVec2, Vec2};

use super::edits::Channel;
use super::landscape::MAX_CLEARANCE;
use super::{Biome, Climate, Grid, Landscape};

impl Landscape {
    #[inline]
    pub(super) fn painted(&self, channel: Channel, vertex: IVec2) -> f32 {
        self.authored.at(channel, vertex) + self.played.at(channel, vertex)
    }

    pub(super) fn is_painted(&self, channel: Channel) -> bool {
        self.authored.has(channel) || self.played.has(channel)
    }

    /// The climate of each vertex of a grid, whose heights are known.
    pub(super) fn climates(&self, grid: Grid, heights: &[f32]) -> impl Iterator<Item = Climate> {
        let is_painted = Biome::ALL.iter().any(|biome| self.is_painted(Channel::Biome(*biome)));
        self.generator
            .climates(grid, heights)
            .zip(grid.vertices())
            .map(move |(it, at)| if is_painted { self.repaint(at, it) } else { it })
    }

    pub(super) fn repaint(&self, vertex: IVec2, natural: Climate) -> Climate {
        let painted = Biome::ALL.map(|biome| self.painted(Channel::Biome(biome), vertex).clamp(0.0, 1.0));
        let total: f32 = painted.iter().sum();
        let share = |i: usize| natural.shares[i] * (1.0 - total).max(0.0) + painted[i] / total.max(1.0);
        if total == 0.0 { natural } else { Climate { shares: std::array::from_fn(share), ..natural } }
    }

    /// The clearance for grass, which can also be erased.
    pub(super) fn grass_clearance(&self, vertex: IVec2) -> f32 {
        let left = MAX_CLEARANCE * (1.0 + 2.0 * self.painted(Channel::Grass, vertex).max(-1.0));
        self.clearance(vertex.as_vec2()).min(left)
    }

    pub(super) fn is_cut(&self, vertex: IVec2) -> bool {
        self.painted(Channel::Hole, vertex) > 0.5
    }

    /// Whether a brush has cut out the nearest vertex, or one next to that.
    pub(super) fn is_by_cut(&self, point: Vec2) -> bool {
        let around = |i| point.round().as_ivec2().saturating_add(IVec2::new(i % 3, i / 3) - 1);
        self.is_painted(Channel::Hole) && (0..9).any(|i| self.is_cut(around(i)))
    }
}
