//! Solid scatter in the collision world. Like the ground's, its patches are made when something comes near, before it moves.
//! That is no change to the level, since nothing can have seen the place without them.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use rapier3d::parry::bounding_volume::Aabb;
use rustc_hash::FxHashMap;

use super::ground::KEEP_TICKS;
use super::scatter::SolidScatter;
use super::shape::ENDLESS;
use super::world::CollisionWorld;
use crate::base::EntityId;
use crate::terrain::{CHUNK_CELLS, ChunkKey, Source};

struct Patch {
    collider: Option<u32>,
    fingerprint: u64,
    wanted_at: u64,
    /// When it and those round it were last made sure of.
    surrounded_at: Option<u64>,
}

pub(crate) struct ScatterPatches {
    pub owner: EntityId,
    pub layer: u32,
    pub solid: SolidScatter,
    patches: FxHashMap<ChunkKey, Patch>,
}

impl CollisionWorld {
    /// Adds, changes or removes the solid scatter of `owner`, with its layers.
    pub fn set_scatter(&mut self, owner: EntityId, scatter: Option<(&SolidScatter, u32)>) {
        let known = self.scatters.iter().position(|it| it.owner == owner);
        if known.map(|index| (&self.scatters[index].solid, self.scatters[index].layer)) == scatter {
            return;
        }
        let mut old = known.map(|index| self.scatters.remove(index));
        let mut changes = vec![Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(ENDLESS))];
        if let Some((solid, layer)) = scatter {
            let mut new =
                ScatterPatches { owner, layer, solid: solid.clone(), patches: FxHashMap::default() };
            if let Some(old) =
                old.as_mut().filter(|it| it.layer == layer && Arc::ptr_eq(&it.solid.shapes, &solid.shapes))
            {
                let holds =
                    |key: &_, patch: &mut Patch| patch.fingerprint == solid.scatter.fingerprint_of(*key);
                new.patches.extend(old.patches.extract_if(holds));
                new.patches.values_mut().for_each(|patch| patch.surrounded_at = None);
                // The same shapes mean the same rules, and the terrain reports its own changes.
                let felled = old.solid.scatter.removed.symmetric_difference(&solid.scatter.removed);
                let around = |id: &i64| {
                    let (origin, reach) =
                        (solid.scatter.item(*id)?.transform.translation.into(), solid.overhang());
                    Some(Aabb::from_half_extents(origin, Vec3::new(reach, ENDLESS, reach)))
                };
                changes = felled.filter_map(around).collect();
            }
            self.scatters.insert(known.unwrap_or(self.scatters.len()), new);
        }
        let stale = old.into_iter().flat_map(|old| old.patches.into_values());
        stale.filter_map(|patch| patch.collider).for_each(|index| self.remove_unseen(index));
        changes.into_iter().for_each(|bounds| self.note_change_in(bounds));
        self.gather_land();
    }

    pub(crate) fn prepare_scatter(&mut self, point: Vec2) {
        let (middle, tick) = (ChunkKey::containing(0, point), self.tick);
        let is_ready =
            |it: &ScatterPatches| it.patches.get(&middle).is_some_and(|it| it.surrounded_at == Some(tick));
        if self.scatters.iter().all(is_ready) {
            return;
        }
        let mut scatters = std::mem::take(&mut self.scatters);
        for ScatterPatches { owner, layer, solid, patches } in &mut scatters {
            // Nothing moves more than half a patch in a tick, which leaves the other half for what overhangs.
            let rings = (solid.overhang() / CHUNK_CELLS as f32 + 0.5).ceil() as i32;
            for key in middle.with_neighbours(rings) {
                let patch = patches.entry(key).or_insert_with(|| Patch {
                    collider: solid
                        .patch_shape(key)
                        .map(|(place, shape)| self.insert_unseen(shape, place, *layer, *owner)),
                    fingerprint: solid.scatter.fingerprint_of(key),
                    wanted_at: tick,
                    surrounded_at: None,
                });
                patch.wanted_at = tick;
                if key == middle {
                    patch.surrounded_at = Some(tick);
                }
            }
        }
        self.scatters = scatters;
    }

    pub(crate) fn forget_unused_scatter(&mut self) {
        let tick = self.tick;
        if tick.is_multiple_of(KEEP_TICKS) {
            let stale = self
                .scatters
                .iter_mut()
                .flat_map(|it| it.patches.extract_if(|_, it| it.wanted_at + KEEP_TICKS <= tick));
            let stale: Vec<_> = stale.filter_map(|(_, patch)| patch.collider).collect();
            stale.into_iter().for_each(|index| self.remove_unseen(index));
        }
    }
}
