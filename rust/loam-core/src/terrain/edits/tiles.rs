//! One number for each vertex of the ground, kept only where it is not zero. A copy shares its tiles with the original.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::base::hash::of_cell;

/// A tile has `1 << TILE_BITS` vertices a side, and a region has `1 << REGION_BITS` tiles.
const TILE_BITS: i32 = 5;
const REGION_BITS: i32 = 4;
pub const TILE_SIDE: i32 = 1 << TILE_BITS;

/// In rows along x.
pub(super) type Values = [f32; (TILE_SIDE * TILE_SIDE) as usize];

#[derive(Debug, PartialEq)]
pub(super) struct Tile {
    pub values: Values,
    hash: u64,
    range: [f32; 2],
}

type Region = FxHashMap<IVec2, Arc<Tile>>;

/// In two levels, so that a change copies one region's list of tiles and not the whole world's.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct TileMap {
    regions: Option<Arc<FxHashMap<IVec2, Arc<Region>>>>,
    count: usize,
}

/// The points from `low` to `high`, both included, in rows along x.
pub(super) fn points_in(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..high.y + 1).flat_map(move |z| (low.x..high.x + 1).map(move |x| IVec2::new(x, z)))
}

/// The first and last vertices of a tile.
pub(super) fn corners_of(key: IVec2) -> [IVec2; 2] {
    [key * TILE_SIDE, key * TILE_SIDE + (TILE_SIDE - 1)]
}

fn slot_of(vertex: IVec2) -> usize {
    let within = vertex & (TILE_SIDE - 1);
    (within.y * TILE_SIDE + within.x) as usize
}

/// A sum, so that it does not depend on how an area is cut into tiles.
fn hash_of(values: &Values, low: IVec2, high: IVec2) -> u64 {
    let mut sum = 0_u64;
    for z in low.y..high.y + 1 {
        let row = &values[slot_of(low.with_y(z))..=slot_of(high.with_y(z))];
        for (value, x) in row.iter().zip(low.x..).filter(|it| *it.0 != 0.0) {
            sum = sum.wrapping_add(of_cell(value.to_bits().into(), x, z));
        }
    }
    sum
}

/// It goes through the rectangle or through the map, whichever is the smaller.
fn entries_in<V>(map: &FxHashMap<IVec2, V>, low: IVec2, high: IVec2) -> impl Iterator<Item = (IVec2, &V)> {
    let is_small = (high - low + 1).as_i64vec2().element_product() < map.len() as i64;
    let looked_up = is_small.then(|| points_in(low, high).filter_map(|key| Some((key, map.get(&key)?))));
    let is_inside = move |(key, _): &(IVec2, _)| key.cmpge(low).all() && key.cmple(high).all();
    let scanned = (!is_small).then(|| map.iter().map(|(key, it)| (*key, it)).filter(is_inside));
    looked_up.into_iter().flatten().chain(scanned.into_iter().flatten())
}

/// The keys whose entries the two maps do not share, each with both entries.
fn differences<V>(
    maps: [Option<&FxHashMap<IVec2, Arc<V>>>; 2],
) -> impl Iterator<Item = (IVec2, [Option<&V>; 2])> {
    let is_shared = maps[0].zip(maps[1]).is_some_and(|(a, b)| std::ptr::eq(a, b));
    let [first, second] = if is_shared { [None; 2] } else { maps };
    let added =
        second.into_iter().flatten().filter(move |(key, _)| first.is_none_or(|it| !it.contains_key(key)));
    let keys = first.into_iter().flatten().chain(added).map(|(key, _)| *key);
    keys.map(move |key| (key, maps.map(|map| map?.get(&key).map(Arc::as_ref))))
        .filter(|(_, [a, b])| a.map(std::ptr::from_ref) != b.map(std::ptr::from_ref))
}

impl TileMap {
    pub fn tile_count(&self) -> usize {
        self.count
    }

    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.regions.as_ref().map(Arc::as_ptr) == other.regions.as_ref().map(Arc::as_ptr)
    }

    #[inline]
    pub fn tile(&self, key: IVec2) -> Option<&Tile> {
        self.regions.as_ref()?.get(&(key >> REGION_BITS))?.get(&key).map(Arc::as_ref)
    }

    #[inline]
    pub fn at(&self, vertex: IVec2) -> f32 {
        self.tile(vertex >> TILE_BITS).map_or(0.0, |tile| tile.values[slot_of(vertex)])
    }

    /// Those that hold any vertex from `low` to `high`, in no order.
    pub fn tiles_in(&self, low: IVec2, high: IVec2) -> impl Iterator<Item = (IVec2, &Tile)> {
        let (low, high) = (low >> TILE_BITS, high >> TILE_BITS);
        let regions =
            self.regions.iter().flat_map(move |it| entries_in(it, low >> REGION_BITS, high >> REGION_BITS));
        regions.flat_map(move |(_, region)| entries_in(region, low, high)).map(|(key, it)| (key, &**it))
    }

    /// Of the values from `low` to `high`. It is 0 if they all are.
    pub fn fingerprint(&self, low: IVec2, high: IVec2) -> u64 {
        let of_part = |(key, tile): (IVec2, &Tile)| {
            let [first, last] = corners_of(key);
            let part = [first.max(low), last.min(high)];
            if part == [first, last] { tile.hash } else { hash_of(&tile.values, part[0], part[1]) }
        };
        self.tiles_in(low, high).map(of_part).fold(0, u64::wrapping_add)
    }

    /// No value from `low` to `high` is below the first of these, or above the second.
    pub fn range(&self, low: IVec2, high: IVec2) -> [f32; 2] {
        self.tiles_in(low, high)
            .fold([0.0; 2], |[least, most], (_, tile)| [least.min(tile.range[0]), most.max(tile.range[1])])
    }

    /// The keys of the tiles that it does not share with `other`.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = IVec2> {
        let regions = differences([self, other].map(|it| it.regions.as_deref()));
        regions.flat_map(|(_, regions)| differences(regions)).map(|(key, _)| key)
    }

    pub fn insert(&mut self, key: IVec2, values: Values) {
        let ([first, last], regions) = (corners_of(key), Arc::make_mut(self.regions.get_or_insert_default()));
        let region = Arc::make_mut(regions.entry(key >> REGION_BITS).or_default());
        let range = [f32::min, f32::max].map(|pick| values.into_iter().fold(0.0, pick));
        self.count -= usize::from(region.remove(&key).is_some());
        if range != [0.0; 2] {
            region.insert(key, Arc::new(Tile { values, hash: hash_of(&values, first, last), range }));
            self.count += 1;
        } else if region.is_empty() {
            regions.remove(&(key >> REGION_BITS));
        }
        self.regions.take_if(|it| it.is_empty());
    }

    /// Adds `change` to each vertex from `low` to `high`.
    pub fn add(&mut self, low: IVec2, high: IVec2, change: impl Fn(IVec2) -> f32) {
        for key in points_in(low >> TILE_BITS, high >> TILE_BITS) {
            let (before, [first, last]) = (self.tile(key).map_or([0.0; _], |it| it.values), corners_of(key));
            let mut values = before;
            points_in(first.max(low), last.min(high)).for_each(|at| values[slot_of(at)] += change(at));
            if values != before {
                self.insert(key, values);
            }
        }
    }
}
