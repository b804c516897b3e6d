//! Decides where the ground, and what stands on it, has collision: full-detail chunks, called patches here, around the
//! camera and every character. Those underfoot are never put off, so nothing waits or falls.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{ChunkKey, Source};

/// Metres of collision around the camera and around a character.
const CAMERA_RADIUS: f32 = 64.0;
const CHARACTER_RADIUS: f32 = 24.0;
/// A patch this near to either is built at once, whatever the budget.
const URGENT_RADIUS: f32 = 16.0;
/// A patch stays until it is this much farther than its radius, so pacing does not churn them.
const KEEP_MARGIN: f32 = 16.0;

#[derive(Debug, Default, PartialEq)]
pub struct PatchChanges {
    pub remove: Vec<ChunkKey>,
    pub build: Vec<ChunkKey>,
}

pub struct PatchSet<S> {
    fingerprints: FxHashMap<ChunkKey, u64>,
    source: Option<Arc<S>>,
}

impl<S> Default for PatchSet<S> {
    fn default() -> Self {
        Self { fingerprints: FxHashMap::default(), source: None }
    }
}

impl<S: Source> PatchSet<S> {
    /// Builds what is urgent and at most `budget` patches more, nearest first.
    pub fn update(
        &mut self,
        source: &Arc<S>,
        camera: Vec2,
        characters: &[Vec3],
        budget: usize,
    ) -> PatchChanges {
        // For each patch worth keeping: its distance, or infinity if it is not worth building.
        let mut near: FxHashMap<ChunkKey, f32> = FxHashMap::default();
        let foci =
            characters.iter().map(|point| (point.xz(), CHARACTER_RADIUS)).chain([(camera, CAMERA_RADIUS)]);
        for (point, radius) in foci {
            for key in ChunkKey::around(0, point, radius + KEEP_MARGIN) {
                let nearest = near.entry(key).or_insert(f32::INFINITY);
                let distance = key.distance(point);
                if distance <= radius {
                    *nearest = nearest.min(distance);
                }
            }
        }

        let is_edited = self.source.replace(source.clone()).is_none_or(|last| !Arc::ptr_eq(&last, source));
        let stale = |key: &ChunkKey, fingerprint: &mut u64| {
            !near.contains_key(key) || is_edited && *fingerprint != source.fingerprint_of(*key)
        };
        let remove = self.fingerprints.extract_if(stale).map(|(key, _)| key).collect();

        let mut missing: Vec<(f32, ChunkKey)> = near
            .into_iter()
            .filter(|(key, distance)| distance.is_finite() && !self.fingerprints.contains_key(key))
            .map(|(key, distance)| (distance, key))
            .collect();
        missing.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let urgent = missing.partition_point(|&(distance, _)| distance <= URGENT_RADIUS);
        let build: Vec<ChunkKey> =
            missing.into_iter().take(urgent.saturating_add(budget)).map(|(_, key)| key).collect();
        self.fingerprints.extend(build.iter().map(|&key| (key, source.fingerprint_of(key))));
        PatchChanges { remove, build }
    }
}
