//! Scatter as a renderer takes it. It is cut into the ground's own chunks, whose levels pick the detail.

use std::collections::BTreeMap;

use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Item, Rule, Scatter, cell_of, cells_in, id_of};
use crate::base::hash::{derive, fold};
use crate::geometry::mesh::INSTANCE_FLOATS;
use crate::terrain::chunk::SIDE;
use crate::terrain::flora::VARIANTS;
use crate::terrain::grid::on_triangle;
use crate::terrain::{CHUNK_CELLS, ChunkKey, Grid, Source};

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

impl Batch {
    /// Makes one batch of those that have the same rule and the same result of `variant_of`.
    pub fn join(batches: impl IntoIterator<Item = Self>, variant_of: impl Fn(&Self) -> usize) -> Vec<Self> {
        let mut joined = BTreeMap::<_, Self>::new();
        for batch in batches {
            let variant = variant_of(&batch);
            if let Some(known) = joined.get_mut(&(batch.rule, variant)) {
                known.instances.extend(batch.instances);
                (known.low, known.high) = (known.low.min(batch.low), known.high.max(batch.high));
            } else {
                joined.insert((batch.rule, variant), Self { variant, ..batch });
            }
        }
        joined.into_values().collect()
    }

    /// Its instances, for a mesh that has this place in each item.
    pub fn instances_at(&self, offset: Affine3A) -> Vec<f32> {
        let place = |instance: &[f32]| {
            let item = Affine3A::from_cols_array_2d(&std::array::from_fn(|column| {
                [0, 4, 8].map(|row| instance[row + column])
            }));
            rows_of(item * offset).chain(instance[12..].to_vec())
        };
        self.instances.chunks(INSTANCE_FLOATS).flat_map(place).collect()
    }
}

fn rows_of(transform: Affine3A) -> impl Iterator<Item = f32> {
    let columns = transform.to_cols_array_2d();
    (0..3).flat_map(move |row| columns.map(|column| column[row]))
}

fn area_of(key: ChunkKey) -> [Vec2; 2] {
    [key.origin(), key.origin() + key.size()].map(|it| it.as_vec2())
}

impl Scatter {
    fn rules_drawn_in(&self, key: ChunkKey) -> impl Iterator<Item = (usize, &Rule)> {
        self.rules.iter().enumerate().filter(move |&(index, rule)| {
            key.nearest_shown() < self.range_of(rule) && self.reaches(index, area_of(key))
        })
    }
}

impl Source for Scatter {
    const HAS_NEAR_DETAIL: bool = true;

    type Built = Vec<Batch>;

    fn fingerprint_of(&self, key: ChunkKey) -> u64 {
        let ground = fold(self.landscape.fingerprint_of(key), [self.range, self.horizon]);
        let (low, high) = (key.origin(), key.origin() + key.size());
        self.rules_drawn_in(key).fold(ground, |hash, (index, rule)| {
            let margin = self.margin_of(index, area_of(key));
            let of_rule = |hash, index: usize| {
                let placement = self.placement(index);
                derive(
                    self.rules[index].fingerprint(derive(hash, index as u64)),
                    placement.map_or(0, |it| it.fingerprint),
                )
            };
            let around = (margin > 0)
                .then(|| self.landscape.fingerprint(Grid::square(low - margin, 2, key.size() + 2 * margin)));
            let hash = self
                .rivals_of(index, area_of(key))
                .chain([index])
                .fold(derive(hash, around.unwrap_or(0)), of_rule);
            if let Some(path) = self.placement(index).filter(|it| it.is_path()) {
                let ids = path
                    .numbers_in(low.as_vec2(), high.as_vec2())
                    .map(|number| id_of(rule, IVec2::new(number, 0)));
                return ids
                    .filter(|id| self.removed.contains(id))
                    .fold(hash, |hash, id| derive(hash, id as u64));
            }
            let [first, last] = cells_in(rule, low.as_dvec2(), high.as_dvec2());
            let rows = self.removed.range(id_of(rule, first)..=id_of(rule, last));
            rows.filter(|&&id| (first.x..=last.x).contains(&cell_of(id).x))
                .fold(hash, |hash, &id| derive(hash, id as u64))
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
            let (largest, range) = (settings.max_scale.max(settings.min_scale), self.range_of(settings));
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
                let (batch, origin) = (&mut variants[variant], transform.translation);
                batch.instances.extend(rows_of(transform));
                batch.instances.extend([blend, random, 0.0, 0.0]);
                (batch.low, batch.high) = (batch.low.min(origin.into()), batch.high.max(origin.into()));
            }
            batches.extend(variants.into_iter().filter(|batch| !batch.instances.is_empty()));
        }
        batches
    }
}
