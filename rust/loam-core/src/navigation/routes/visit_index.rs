//! Which of a search's visits each polygon has. A large one is kept in many tables, since to grow one would take longer than a tick.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::tile::PolygonId;

/// The first table holds this many. The others go to a square of tables this wide, which repeats across the tiles.
const FIRST: usize = 7000;
const WIDTH: i32 = 8;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct VisitIndex {
    first: FxHashMap<PolygonId, u32>,
    others: Vec<FxHashMap<PolygonId, u32>>,
}

fn table_of(PolygonId { tile: [x, z], .. }: PolygonId) -> usize {
    (z.rem_euclid(WIDTH) * WIDTH + x.rem_euclid(WIDTH)) as usize
}

impl VisitIndex {
    pub fn reserve(&mut self, count: usize) {
        self.first.reserve(count);
    }

    #[inline]
    pub fn get(&self, polygon: PolygonId) -> Option<u32> {
        self.first.get(&polygon).or_else(|| self.others.get(table_of(polygon))?.get(&polygon)).copied()
    }

    #[inline]
    pub fn insert(&mut self, polygon: PolygonId, visit: u32) {
        if self.first.len() < FIRST || self.first.contains_key(&polygon) {
            self.first.insert(polygon, visit);
        } else {
            self.others.resize_with((WIDTH * WIDTH) as usize, Default::default);
            self.others[table_of(polygon)].insert(polygon, visit);
        }
    }
}
