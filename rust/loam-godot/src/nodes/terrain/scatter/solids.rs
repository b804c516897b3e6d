//! Solid items in Godot's physics, as one body for each patch. Loam's own collision world is given the scatter, and makes
//! the same patches for itself.

use godot::prelude::*;
use loam_core::collision::SolidScatter;
use loam_core::terrain::scatter::Scatter;
use loam_core::terrain::{ChunkKey, PatchSet};
use rustc_hash::FxHashMap;

use super::look::Look;
use crate::nodes::terrain::collision::Demand;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::{StaticBody, World};

struct Patch {
    body: StaticBody,
    /// In the order of the body's shapes.
    ids: Vec<i64>,
}

pub(super) struct Solids {
    set: PatchSet<Scatter>,
    patches: FxHashMap<ChunkKey, Patch>,
    world: World,
    owner: InstanceId,
}

impl Solids {
    pub fn new(world: World, owner: InstanceId) -> Self {
        Self { set: PatchSet::default(), patches: FxHashMap::default(), world, owner }
    }

    /// The next update builds them again.
    pub fn clear(&mut self) {
        (self.set, self.patches) = Default::default();
    }

    pub fn update(&mut self, solid: &SolidScatter, looks: &[Look], layer: u32, demand: Demand) {
        self.world.collision(|it| it.set_scatter(self.owner.to_core(), Some((solid, layer))));
        self.set.overhang = solid.overhang();
        let changes = demand.apply(&mut self.set, &solid.scatter, &self.world);
        changes.remove.iter().for_each(|key| drop(self.patches.remove(key)));
        for key in changes.build {
            let (place, items) = solid.patch(key);
            if items.is_empty() {
                continue;
            }
            let bodies = items
                .chunk_by(|a, b| a.0.id == b.0.id)
                .flat_map(|solids| solids.iter().zip(&looks[solids[0].0.rule].bodies[solids[0].0.variant]));
            let shapes = bodies.map(|((_, transform, _), body)| (body.shape.rid(), transform.to_engine()));
            let body = StaticBody::new(&self.world, self.owner, shapes, place.to_engine(), layer);
            self.patches.insert(key, Patch { body, ids: items.iter().map(|(item, ..)| item.id).collect() });
        }
    }

    pub fn id_of(&self, body: Rid, shape: usize) -> Option<i64> {
        self.patches.values().find(|patch| patch.body.rid() == body)?.ids.get(shape).copied()
    }
}

impl Drop for Solids {
    fn drop(&mut self) {
        self.world.collision(|it| it.set_scatter(self.owner.to_core(), None));
    }
}
