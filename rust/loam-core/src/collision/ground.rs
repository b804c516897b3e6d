//! Endless terrain in the collision world. Its patches are made when something comes near, before it
//! moves, so nothing ever waits for the terrain or falls through it.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::shape::ENDLESS;
use super::shape::Part;
use crate::base::EntityId;
use crate::terrain::{ChunkKey, Landscape};

/// A patch that nothing has come near for this many ticks is dropped.
pub(crate) const KEEP_TICKS: u64 = 600;

pub(super) const EVERYWHERE: [Vec2; 2] = [Vec2::splat(-ENDLESS), Vec2::splat(ENDLESS)];

struct Patch {
    part: Option<Part>,
    fingerprint: u64,
    wanted_at: u64,
    /// When it and its eight neighbours were last made sure of.
    surrounded_at: Option<u64>,
}

pub(crate) struct Ground {
    pub owner: EntityId,
    pub layer: u32,
    pub landscape: Arc<Landscape>,
    patches: FxHashMap<ChunkKey, Patch>,
}

impl Ground {
    pub fn new(owner: EntityId) -> Self {
        Self { owner, layer: 0, landscape: Arc::default(), patches: FxHashMap::default() }
    }

    pub fn has_hole_at(&self, point: Vec2) -> bool {
        self.landscape.has_hole_at(point)
    }

    /// The low and high corners of each area that has changed. `None` if it is the same terrain.
    pub fn update(&mut self, landscape: &Arc<Landscape>, layer: u32) -> Option<Vec<[Vec2; 2]>> {
        if Arc::ptr_eq(landscape, &self.landscape) && layer == self.layer {
            return None;
        }
        let edited = (layer == self.layer).then(|| landscape.changes_from(&self.landscape)).flatten();
        (self.landscape, self.layer) = (landscape.clone(), layer);
        self.patches.retain(|key, patch| {
            patch.surrounded_at = None;
            patch.fingerprint == landscape.fingerprint(key.grid())
        });
        Some(edited.unwrap_or_else(|| vec![EVERYWHERE]))
    }

    /// Makes the ground solid for at least a patch's width round `point`.
    pub fn prepare(&mut self, point: Vec2, tick: u64) {
        let middle = ChunkKey::containing(0, point);
        if self.patches.get(&middle).is_some_and(|patch| patch.surrounded_at == Some(tick)) {
            return;
        }
        for key in middle.with_neighbours(1) {
            let patch = self.patches.entry(key).or_insert_with(|| {
                let (centre, solid) = key.build_patch(&self.landscape);
                let part = Part::new(Affine3A::from_translation(centre), &solid);
                let fingerprint = self.landscape.fingerprint(key.grid());
                Patch { part, fingerprint, wanted_at: tick, surrounded_at: None }
            });
            patch.wanted_at = tick;
            if key == middle {
                patch.surrounded_at = Some(tick);
            }
        }
    }

    pub fn forget_unused(&mut self, tick: u64) {
        if tick.is_multiple_of(KEEP_TICKS) {
            self.patches.retain(|_, patch| patch.wanted_at + KEEP_TICKS > tick);
        }
    }

    /// The patches that exist over or under a box.
    pub fn parts_in(&self, low: Vec3, high: Vec3) -> impl Iterator<Item = &Part> {
        let (low, high) = (ChunkKey::containing(0, low.xz()), ChunkKey::containing(0, high.xz()));
        let keys =
            (low.z..=high.z).flat_map(move |z| (low.x..=high.x).map(move |x| ChunkKey { level: 0, x, z }));
        keys.filter_map(|key| self.patches.get(&key)?.part.as_ref())
    }
}
