//! Every kind of body's tiles. They are built in the order in which they are asked for, dropped when the level changes there, and
//! dropped, least recently used first, when they take too much memory.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicI64, Ordering};

use glam::{IVec2, Vec3, Vec3Swizzles};
use rayon::ThreadPool;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::builder::TileBuilder;
use super::markup::PathMarkup;
use super::mesh::{Mesh, Missing};
use super::traveller::Traveller;
use super::work;
use crate::base::pool::share;
use crate::collision::CollisionWorld;

/// The most that the tiles of one space take.
pub const MAX_TILE_BYTES: usize = 24 << 20;

/// The most tiles that are under way at once, and the most requests that are looked through for them.
const MAX_BUILDERS: usize = 12;
const MAX_REQUESTS_IN_HAND: usize = 24;

/// Whoever asks past this has to ask again.
const MAX_REQUESTS: usize = 4096;

/// How many snags each kind of body remembers, and for how many ticks.
const MAX_SNAGS: usize = 64;
const SNAG_TICKS: u64 = 1800;

/// A kind of body that nobody has asked about for this many ticks loses its tiles.
const KEEP_TICKS: u64 = 36_000;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct TileCache {
    /// By the fingerprint of their travellers.
    pub meshes: BTreeMap<u64, Mesh>,
    pub bytes: usize,
    /// How many have ever been built.
    pub built: u64,
    clock: u64,
    requests: VecDeque<(u64, IVec2)>,
    requested: FxHashSet<(u64, IVec2)>,
    builders: Vec<TileBuilder>,
}

impl TileCache {
    pub fn begin_tick(&mut self, tick: u64) {
        self.advance_clock();
        let mut cleared = Vec::new();
        for mesh in self.meshes.values_mut() {
            mesh.tick = tick;
            cleared.extend(mesh.snags.extract_if(.., |it| it.1 + SNAG_TICKS < tick));
        }
        cleared.into_iter().for_each(|(point, _)| self.forget(point, point));
        if tick.is_multiple_of(KEEP_TICKS / 10) {
            let now = self.clock;
            self.evict(|used_at, _| used_at + KEEP_TICKS < now);
        }
    }

    pub fn advance_clock(&mut self) {
        self.clock += 1;
        self.meshes.values_mut().for_each(|it| it.clock = self.clock);
    }

    pub fn add_mesh(&mut self, fingerprint: u64, traveller: &Traveller, markup: &PathMarkup, tick: u64) {
        let new = || Mesh {
            traveller: *traveller,
            tiles: Default::default(),
            snags: Vec::new(),
            least_cost: markup.least_cost(traveller),
            tick,
            clock: self.clock,
        };
        self.meshes.entry(fingerprint).or_insert_with(new);
    }

    /// Returns whether it is a new one.
    pub fn add_snag(&mut self, mesh: u64, point: Vec3) -> bool {
        let is_new = |it: &&mut Mesh| {
            it.snags.len() < MAX_SNAGS
                && it.snags.iter().all(|snag| snag.0.distance(point) > it.traveller.cell / 2.0)
        };
        let added = self.meshes.get_mut(&mesh).filter(is_new).map(|it| it.snags.push((point, it.tick)));
        added.map(|()| self.forget(point, point)).is_some()
    }

    pub fn request(&mut self, mesh: u64, Missing(key): Missing) {
        if self.requests.len() < MAX_REQUESTS && self.requested.insert((mesh, key)) {
            self.requests.push_back((mesh, key));
        }
    }

    pub fn is_busy(&self) -> bool {
        !self.requests.is_empty()
    }

    /// Drops the tiles that a change within a box bears on, and parts their neighbours from them.
    pub fn forget(&mut self, low: Vec3, high: Vec3) {
        for (&fingerprint, Mesh { traveller, tiles, .. }) in &mut self.meshes {
            let margin = traveller.tile_margin() + 2.0 * traveller.radius;
            let (first, last) = (traveller.tile_of(low - margin), traveller.tile_of(high + margin));
            let is_within =
                |key: IVec2, rings: i32| key.cmpge(first - rings).all() && key.cmple(last + rings).all();
            self.builders.retain(|it| it.mesh != fingerprint || !is_within(it.key, 0));
            let is_wide =
                ((high - low).xz() / traveller.tile_width() + 3.0).element_product() > tiles.len() as f32;
            let keys: Vec<IVec2> = if is_wide {
                tiles.keys().copied().filter(|&key| is_within(key, 1)).collect()
            } else {
                (first.y - 1..=last.y + 1)
                    .flat_map(|z| (first.x - 1..=last.x + 1).map(move |x| IVec2::new(x, z)))
                    .collect()
            };
            for key in keys {
                let Some(mut tile) = tiles.remove(&key) else { continue };
                self.bytes -= tile.bytes();
                if !is_within(key, 0) {
                    tile.seams = None;
                    self.bytes += tile.bytes();
                    tiles.insert(key, tile);
                }
            }
        }
    }

    /// One round of building, of about `quota` work in all. Returns how much it did.
    pub fn build(
        &mut self,
        world: &CollisionWorld,
        markup: &PathMarkup,
        quota: i64,
        pool: &ThreadPool,
    ) -> i64 {
        let mut spent = self.take_requests(markup, quota);
        let count = self.builders.len().min(((quota - spent) / work::SLICE).max(1) as usize);
        if count == 0 || spent >= quota {
            return spent;
        }
        let (each, total) = ((quota - spent) / count as i64, AtomicI64::new(0));
        share(pool, self.builders[..count].iter_mut(), |(): &mut (), builder| {
            total.fetch_add(builder.advance(world, markup, each), Ordering::Relaxed);
        });
        spent += total.into_inner();
        self.builders.retain_mut(|builder| {
            let Some((tile, mesh)) = builder.take_tile().zip(self.meshes.get_mut(&builder.mesh)) else {
                return true;
            };
            tile.touch(mesh.clock);
            (self.bytes, self.built) = (self.bytes + tile.bytes(), self.built + 1);
            mesh.tiles.insert(builder.key, tile);
            false
        });
        spent += self.take_requests(markup, quota - spent);
        if self.bytes > MAX_TILE_BYTES {
            spent += self.evict(|_, bytes| bytes > MAX_TILE_BYTES / 16 * 15);
        }
        spent
    }

    /// Joins each of the first tiles in line whose neighbours are there, and starts on the neighbours of the others.
    fn take_requests(&mut self, markup: &PathMarkup, quota: i64) -> i64 {
        let (mut index, mut spent) = (0, 0);
        while let Some(&(fingerprint, key)) =
            self.requests.get(index).filter(|_| index < MAX_REQUESTS_IN_HAND && spent < quota)
        {
            spent += i64::from(work::LOCATE);
            if let Some(mesh) = self.meshes.get_mut(&fingerprint) {
                let needs: Vec<_> = mesh.needs(key, markup).collect();
                for &key in &needs {
                    if self.builders.len() < MAX_BUILDERS
                        && !self.builders.iter().any(|it| (it.mesh, it.key) == (fingerprint, key))
                    {
                        self.builders.push(TileBuilder::new(fingerprint, mesh, key));
                    }
                }
                if !needs.is_empty() {
                    index += 1;
                    continue;
                }
                let seams = mesh.ready(key).is_err().then(|| mesh.seams(key, markup));
                if let Some(((seams, work), tile)) = seams.zip(mesh.tiles.get_mut(&key)) {
                    self.bytes -= tile.bytes();
                    tile.seams = Some(seams);
                    (self.bytes, spent) = (self.bytes + tile.bytes(), spent + i64::from(work));
                }
            }
            self.requests.remove(index);
            self.requested.remove(&(fingerprint, key));
        }
        spent
    }

    /// Drops the least recently used while `is_unwanted` holds of when one was used, and of the bytes in use. Returns the work.
    fn evict(&mut self, is_unwanted: impl Fn(u64, usize) -> bool) -> i64 {
        let tiles = self.meshes.iter().flat_map(|(&mesh, it)| {
            it.tiles
                .iter()
                .map(move |(key, tile)| (tile.used_at.load(Ordering::Relaxed), mesh, key.to_array()))
        });
        let mut tiles: Vec<_> = tiles.collect();
        tiles.sort_unstable();
        for &(used_at, mesh, key) in &tiles {
            if !is_unwanted(used_at, self.bytes) {
                break;
            }
            let tile = self.meshes.get_mut(&mesh).and_then(|it| it.tiles.remove(&key.into()));
            self.bytes -= tile.map_or(0, |it| it.bytes());
        }
        tiles.len() as i64 * i64::from(work::LOCATE)
    }
}
