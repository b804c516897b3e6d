//! Decides where the engine's physics has the ground, and what stands on it: in full-detail chunks, called patches here,
//! around the cameras and the characters, and wherever else they are asked for. Those underfoot are never put off, so
//! nothing waits or falls.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{ChunkKey, Source};

/// Metres of collision around a camera and around a character.
const CAMERA_RADIUS: f32 = 64.0;
const CHARACTER_RADIUS: f32 = 24.0;
/// A patch this near to either is built at once, whatever the budget.
const URGENT_RADIUS: f32 = 16.0;
/// A patch stays until it is this much farther than its radius, so pacing does not churn them.
const KEEP_MARGIN: f32 = 16.0;

/// One that was asked for stays for this many updates.
const KEEP_UPDATES: u64 = 10;

/// The longest line that one request covers, in metres.
const MAX_REQUEST: f32 = 2048.0;

/// Asks for all within `radius` of a line, on the level.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub from: Vec2,
    pub to: Vec2,
    pub radius: f32,
}

impl Request {
    fn keys(self, overhang: f32) -> impl Iterator<Item = ChunkKey> {
        let way = (self.to - self.from).clamp_length_max(MAX_REQUEST);
        let pieces = (way.length() / URGENT_RADIUS).ceil().max(1.0);
        let radius = self.radius.min(MAX_REQUEST / 4.0) + overhang + way.length() / pieces / 2.0;
        let centres = (0..pieces as u32).map(move |piece| self.from + way * (piece as f32 + 0.5) / pieces);
        centres.flat_map(move |centre| ChunkKey::around(0, centre, radius))
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct PatchChanges {
    pub remove: Vec<ChunkKey>,
    pub build: Vec<ChunkKey>,
}

struct Patch {
    fingerprint: u64,
    /// The update after which it may go.
    kept_until: u64,
}

pub struct PatchSet<S> {
    /// How far what is in a patch reaches beyond it, in metres.
    pub overhang: f32,
    patches: FxHashMap<ChunkKey, Patch>,
    source: Option<Arc<S>>,
    updates: u64,
}

impl<S> Default for PatchSet<S> {
    fn default() -> Self {
        Self { overhang: 0.0, patches: FxHashMap::default(), source: None, updates: 0 }
    }
}

impl<S: Source> PatchSet<S> {
    /// Builds what is urgent and at most `budget` patches more, nearest first. Call it once a tick.
    pub fn update(
        &mut self,
        source: &Arc<S>,
        cameras: &[Vec2],
        characters: &[Vec3],
        budget: usize,
    ) -> PatchChanges {
        // For each patch worth keeping: its distance, or infinity if it is not worth building.
        let mut near: FxHashMap<ChunkKey, f32> = FxHashMap::default();
        let characters = characters.iter().map(|point| (point.xz(), CHARACTER_RADIUS));
        for (point, radius) in characters.chain(cameras.iter().map(|&point| (point, CAMERA_RADIUS))) {
            for key in ChunkKey::around(0, point, radius + self.overhang + KEEP_MARGIN) {
                let nearest = near.entry(key).or_insert(f32::INFINITY);
                let distance = key.distance(point) - self.overhang;
                if distance <= radius {
                    *nearest = nearest.min(distance);
                }
            }
        }

        self.updates += 1;
        let unwanted =
            self.patches.extract_if(|key, patch| patch.kept_until < self.updates && !near.contains_key(key));
        let mut remove: Vec<_> = unwanted.map(|(key, _)| key).collect();
        let mut changes = self.follow(source);
        changes.remove.append(&mut remove);

        let mut missing: Vec<(f32, ChunkKey)> = near
            .into_iter()
            .filter(|(key, distance)| distance.is_finite() && !self.patches.contains_key(key))
            .map(|(key, distance)| (distance, key))
            .collect();
        missing.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let urgent = missing.partition_point(|&(distance, _)| distance <= URGENT_RADIUS);
        for (_, key) in missing.into_iter().take(urgent.saturating_add(budget)) {
            self.patches.insert(key, Patch { fingerprint: source.fingerprint_of(key), kept_until: 0 });
            changes.build.push(key);
        }
        changes
    }

    /// Builds all that is asked for at once. It stays for a few ticks, so ask again on each.
    pub fn request(&mut self, source: &Arc<S>, requests: &[Request]) -> PatchChanges {
        let (mut changes, overhang) = (self.follow(source), self.overhang);
        for key in requests.iter().flat_map(|request| request.keys(overhang)) {
            let patch = self.patches.entry(key).or_insert_with(|| {
                changes.build.push(key);
                Patch { fingerprint: source.fingerprint_of(key), kept_until: 0 }
            });
            patch.kept_until = self.updates + KEEP_UPDATES;
        }
        changes
    }

    /// Removes those that an edit has changed, and builds again any of them that is still asked for.
    fn follow(&mut self, source: &Arc<S>) -> PatchChanges {
        let mut changes = PatchChanges::default();
        if self.source.replace(source.clone()).is_none_or(|last| !Arc::ptr_eq(&last, source)) {
            self.patches.retain(|&key, patch| {
                let is_whole = std::mem::replace(&mut patch.fingerprint, source.fingerprint_of(key))
                    == patch.fingerprint;
                let is_kept = patch.kept_until > self.updates;
                changes.remove.extend((!is_whole).then_some(key));
                changes.build.extend((!is_whole && is_kept).then_some(key));
                is_whole || is_kept
            });
        }
        changes
    }
}
