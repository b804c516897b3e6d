//! Scatter as a renderer takes it. It is cut into the ground's own chunks, whose levels pick the detail.

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::{Item, Rule, Scatter, cell_of, cells_in, id_of};
use crate::base::hash::{derive, fold};
use crate::terrain::chunk::SIDE;
use crate::terrain::flora::VARIANTS;
use crate::terrain::grid::on_triangle;
use crate::terrain::{CHUNK_CELLS, ChunkKey, Source};

/// The items of one shape in one chunk.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    pub rule: usize,
    pub variant: usize,
    /// Each one's numbers are its blend of colours and a random one.
    pub instances: Vec<f32>,
    /// The corners of a box that holds their origins.
    pub low: Vec3,
    pub high: Vec3,
    /// The greatest scale that one may have, and how far away they are drawn.
    pub largest: f32,
    pub range: f32,
}

impl Scatter {
    fn rules_drawn_in(&self, key: ChunkKey) -> impl Iterator<Item = (usize, &Rule)> {
        self.rules.iter().enumerate().filter(move |(_, rule)| key.nearest_shown() < rule.range(self.range))
    }
}

impl Source for Scatter {
    type Built = Vec<Batch>;

    fn fingerprint_of(&self, key: ChunkKey) -> u64 {
        let ground = fold(self.landscape.fingerprint_of(key), [self.range]);
        self.rules_drawn_in(key).fold(ground, |hash, (index, rule)| {
            let [first, last] =
                cells_in(rule, key.origin().as_dvec2(), (key.origin() + key.size()).as_dvec2());
            let rows = self.removed.range(id_of(rule, first)..=id_of(rule, last));
            let removed = rows.filter(|&&id| (first.x..=last.x).contains(&cell_of(id).x));
            let hash = fold(derive(hash, index as u64), rule.rows().map(|row| row.1));
            removed.fold(hash, |hash, &id| derive(hash, id as u64))
        })
    }

    fn build(&self, key: ChunkKey) -> Vec<Batch> {
        let (mut batches, heights) = (Vec::new(), self.landscape.sample(key.grid()));
        // A coarse chunk's triangles stray from the true ground, and nothing may float above them.
        let drawn_height = |at: Vec3| {
            let local = (at.xz() - key.origin().as_vec2()) / (1 << key.level) as f32;
            let cell = local.as_ivec2().clamp(IVec2::ZERO, IVec2::splat(CHUNK_CELLS - 1));
            let height = |at: IVec2| heights[at.y as usize * SIDE + at.x as usize];
            on_triangle(local - cell.as_vec2(), |corner| height(cell + corner)).0
        };
        for (rule, settings) in self.rules_drawn_in(key) {
            let (largest, range) = (settings.max_scale.max(settings.min_scale), settings.range(self.range));
            let empty = |variant| Batch {
                rule,
                variant,
                instances: Vec::new(),
                low: Vec3::MAX,
                high: Vec3::MIN,
                largest,
                range,
            };
            let mut variants: [Batch; VARIANTS] = std::array::from_fn(empty);
            for Item { variant, mut transform, blend, random, .. } in
                self.items_in(rule, key.origin(), key.size())
            {
                transform.translation.y = drawn_height(transform.translation.into());
                let (batch, [x, y, z, origin]) = (&mut variants[variant], transform.to_cols_array_2d());
                batch.instances.extend((0..3).flat_map(|row| [x[row], y[row], z[row], origin[row]]));
                batch.instances.extend([blend, random, 0.0, 0.0]);
                (batch.low, batch.high) = (batch.low.min(origin.into()), batch.high.max(origin.into()));
            }
            batches.extend(variants.into_iter().filter(|batch| !batch.instances.is_empty()));
        }
        batches
    }
}
