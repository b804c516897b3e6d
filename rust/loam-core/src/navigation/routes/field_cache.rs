//! The fields of one space. Those that are waited for grow by turns, and the others are kept for a while for whoever else is sent
//! the same way.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicI64, Ordering};

use glam::{IVec2, Vec3, Vec3Swizzles};
use rayon::ThreadPool;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::field::Field;
use super::mesh::{Mesh, Place};
use super::tile::PolygonId;
use super::tile_cache::TileCache;
use super::work;
use crate::base::pool::share;

/// The most that all but the largest take, before the idle ones are dropped and the large ones wait.
pub const MAX_FIELD_BYTES: usize = 8 << 20;

/// One that is smaller than this never waits for memory.
const SMALL: usize = 96 << 10;

/// Goals in one polygon share a field if they are in one square of this many cells.
const SHARE_CELLS: i32 = 8;

/// One that nobody has asked for this many ticks stops growing, and after this many it is dropped.
const ABANDON_TICKS: u64 = 300;
const KEEP_TICKS: u64 = 1800;

type Key = (u64, Option<PolygonId>, IVec2);

#[derive(Default, Deserialize, Serialize)]
pub(super) struct FieldCache {
    fields: BTreeMap<u32, (Key, Box<Field>)>,
    by_goal: FxHashMap<Key, u32>,
    /// Those that are waited for, in the order of their turns.
    line: VecDeque<u32>,
    issued: u32,
    pub bytes: usize,
    /// What they may grow to before it is worth looking for some to drop.
    next_trim: usize,
}

impl FieldCache {
    pub fn begin_tick(&mut self, tick: u64) {
        if tick.is_multiple_of(60) {
            for (_, field) in self.fields.values_mut().filter(|it| it.1.used_at + ABANDON_TICKS < tick) {
                self.bytes -= field.bytes();
                field.abandon();
                self.bytes += field.bytes();
            }
            self.remove(|_, it| it.used_at + if it.is_stale { ABANDON_TICKS } else { KEEP_TICKS } < tick);
            self.trim();
        }
    }

    pub fn is_busy(&self) -> bool {
        !self.line.is_empty()
    }

    /// The number of the field for a goal. `root` is the place to stand there.
    pub fn for_goal(&mut self, (fingerprint, mesh): (u64, &Mesh), goal: Vec3, root: Option<Place>) -> u32 {
        let square = mesh.traveller.cell_of(goal).div_euclid(IVec2::splat(SHARE_CELLS));
        let key = (fingerprint, root.map(|it| it.polygon), square);
        *self.by_goal.entry(key).or_insert_with(|| {
            let field = Box::new(Field::new(fingerprint, goal, root));
            (self.issued, self.bytes) = (self.issued.wrapping_add(1), self.bytes + field.bytes());
            self.fields.insert(self.issued, (key, field));
            self.issued
        })
    }

    /// `None` if it has been dropped.
    pub fn with<R>(&mut self, id: u32, tick: u64, work: impl FnOnce(&mut Field) -> R) -> Option<R> {
        let field = &mut self.fields.get_mut(&id)?.1;
        let was_wanted = field.is_wanted();
        field.used_at = tick;
        let result = work(field);
        self.line.extend((field.is_wanted() && !was_wanted).then_some(id));
        Some(result)
    }

    pub fn notice_change(&mut self, low: Vec3, high: Vec3, meshes: &BTreeMap<u64, Mesh>) {
        for (key, field) in self.fields.values_mut().filter(|it| !it.1.is_stale) {
            // A polygon reaches up to a tile from the place where it was entered.
            let margin = meshes
                .get(&field.mesh)
                .map_or(0.0, |it| it.traveller.tile_width() + it.traveller.tile_margin());
            let [first, last] = field.bounds.map(Vec3Swizzles::xz);
            if (low.xz() - margin).cmple(last).all() && (high.xz() + margin).cmpge(first).all() {
                field.is_stale = true;
                self.by_goal.remove(key);
            }
        }
    }

    /// One round of growing, of about `quota` work in all. Returns how much it did.
    pub fn grow(&mut self, tiles: &mut TileCache, quota: i64, pool: &ThreadPool) -> i64 {
        let (mut taken, mut spent) = (Vec::new(), 0);
        let largest = self
            .line
            .iter()
            .filter(|_| self.bytes > MAX_FIELD_BYTES)
            .filter_map(|id| Some((self.fields.get(id)?.1.bytes(), !id)))
            .max();
        let is_full = largest.is_some_and(|(bytes, _)| self.bytes - bytes > MAX_FIELD_BYTES);
        for _ in 0..self.line.len() {
            let Some(id) = self
                .line
                .pop_front_if(|_| taken.is_empty() || (taken.len() as i64 + 1) * work::SLICE <= quota)
            else {
                break;
            };
            let Some((_, field)) = self.fields.get(&id).filter(|it| it.1.is_wanted()) else { continue };
            spent += i64::from(work::EDGE);
            let missing = field.missing.filter(|it| tiles.meshes[&field.mesh].ready(it.0).is_err());
            missing.into_iter().for_each(|it| tiles.request(field.mesh, it));
            if missing.is_some()
                || (is_full && field.bytes() > SMALL && largest.is_some_and(|it| it.1 != !id))
            {
                self.line.push_back(id);
            } else if let Some((key, field)) = self.fields.remove(&id) {
                self.bytes -= field.bytes();
                taken.push((id, key, field));
            }
        }
        let (each, total) = (quota / taken.len().max(1) as i64, AtomicI64::new(0));
        share(pool, taken.iter_mut(), |(): &mut (), (.., field)| {
            total.fetch_add(field.grow(&tiles.meshes[&field.mesh], each), Ordering::Relaxed);
        });
        for (id, key, field) in taken {
            field.missing.into_iter().for_each(|it| tiles.request(field.mesh, it));
            self.line.extend(field.is_wanted().then_some(id));
            self.bytes += field.bytes();
            self.fields.insert(id, (key, field));
        }
        if self.bytes > self.next_trim.max(MAX_FIELD_BYTES) {
            spent += self.fields.len() as i64 * i64::from(work::LOCATE);
            self.trim();
        }
        spent + total.into_inner()
    }

    /// Drops idle fields, least recently used first, until all but the largest are well within the limit.
    fn trim(&mut self) {
        let largest = self.fields.iter().map(|(id, it)| (it.1.bytes(), *id)).max().unwrap_or_default();
        let is_idle = |id: u32, it: &Field| id != largest.1 && !it.is_wanted() && !it.has_news;
        let idle = self.fields.iter().filter(|(id, (_, it))| is_idle(**id, it));
        let mut idle: Vec<_> = idle.map(|(id, (_, it))| (it.used_at, *id, it.bytes())).collect();
        idle.sort_unstable();
        let (mut left, mut last) = (self.bytes - largest.0, None);
        for (used_at, id, bytes) in idle {
            if left > MAX_FIELD_BYTES / 4 * 3 {
                (left, last) = (left - bytes, Some((used_at, id)));
            }
        }
        self.remove(|id, it| is_idle(id, it) && Some((it.used_at, id)) <= last);
        self.next_trim = self.bytes + MAX_FIELD_BYTES / 8;
    }

    fn remove(&mut self, is_unwanted: impl Fn(u32, &Field) -> bool) {
        self.fields.retain(|&id, (key, field)| {
            let is_gone = is_unwanted(id, field);
            if is_gone && !field.is_stale {
                self.by_goal.remove(key);
            }
            self.bytes -= if is_gone { field.bytes() } else { 0 };
            !is_gone
        });
    }
}
