//! What the two sets of edits add up to at a vertex: its biomes, its grass and whether it is cut out.

use glam::{IVec2, Vec2};

use super::edits::Channel;
use super::landscape::MAX_CLEARANCE;
use super::{Biome, Climate, Grid, Landscape, MAX_BIOMES};

/// Each painted share is taken from all the natural ones.
pub(super) fn paint_over<const N: usize>(natural: [f32; N], painted: [f32; N]) -> [f32; N] {
    let painted = painted.map(|it| it.clamp(0.0, 1.0));
    let total: f32 = painted.iter().sum();
    if total == 0.0 {
        natural
    } else {
        std::array::from_fn(|i| natural[i] * (1.0 - total).max(0.0) + painted[i] / total.max(1.0))
    }
}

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
        let is_natural = self.has_natural_biomes();
        let climates = self.generator.climates(grid, heights).zip(grid.vertices().zip(heights));
        climates.map(move |(it, (at, &height))| if is_natural { it } else { self.repaint(at, height, it) })
    }

    pub(super) fn has_natural_biomes(&self) -> bool {
        self.cover.habitats.is_empty()
            && !(0..Biome::ALL.len()).any(|biome| self.is_painted(Channel::Biome(biome)))
    }

    /// A generator's climate with the added biomes, and then with what is painted.
    pub(super) fn repaint(&self, vertex: IVec2, height: f32, natural: Climate) -> Climate {
        let (mut climate, count) =
            (self.add_biomes(vertex, height, natural), Biome::ALL.len() + self.cover.habitats.len());
        let mut before = climate.all();
        let painted = |biome| if biome < count { self.painted(Channel::Biome(biome), vertex) } else { 0.0 };
        let after: [f32; MAX_BIOMES] =
            paint_over(std::array::from_fn(|_| before.next().unwrap_or(0.0)), std::array::from_fn(painted));

        climate.shares.iter_mut().chain(&mut climate.added).zip(after).for_each(|(share, it)| *share = it);
        climate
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
