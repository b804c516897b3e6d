//! The terrain's patches in Godot's physics. Loam's own collision world is given the landscape, and makes
//! the same patches for itself.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use godot::prelude::*;
use loam_core::terrain::{ChunkKey, Landscape, PatchChanges, PatchSet, Request, Source};
use rustc_hash::FxHashMap;

use crate::support::convert::{ToCore, translation};
use crate::support::{ServerShape, StaticBody, World};

/// Patches built in one tick, besides those that something is about to touch.
const PATCHES_A_TICK: usize = 1;

/// Why patches are wanted.
#[derive(Clone, Copy)]
pub(super) enum Demand<'a> {
    /// A tick has come, with its cameras.
    Tick(&'a [Vec2]),
    /// The same, with nothing left for later.
    Finish(&'a [Vec2]),
    Requests(&'a [Request]),
}

impl Demand<'_> {
    pub fn apply<S: Source>(self, set: &mut PatchSet<S>, source: &Arc<S>, world: &World) -> PatchChanges {
        match self {
            Self::Tick(cameras) => set.update(source, cameras, &world.characters(), PATCHES_A_TICK),
            Self::Finish(cameras) => set.update(source, cameras, &world.characters(), usize::MAX),
            Self::Requests(requests) => set.request(source, requests),
        }
    }
}

struct Patch {
    body: StaticBody,
    _shape: ServerShape,
    centre: Vec3,
}

pub(super) struct Collision {
    set: PatchSet<Landscape>,
    patches: FxHashMap<ChunkKey, Patch>,
    world: World,
    owner: InstanceId,
    layer: u32,
}

impl Collision {
    pub fn new(world: &World, owner: InstanceId, layer: u32) -> Self {
        Self { set: PatchSet::default(), patches: FxHashMap::default(), world: world.clone(), owner, layer }
    }

    pub fn set_layer(&mut self, layer: u32) {
        self.layer = layer;
        for patch in self.patches.values() {
            patch.body.place(translation(patch.centre), layer);
        }
    }

    pub fn update(&mut self, landscape: &Arc<Landscape>, demand: Demand) {
        self.world.collision(|it| it.set_terrain(self.owner.to_core(), Some((landscape, self.layer))));
        let changes = demand.apply(&mut self.set, landscape, &self.world);
        for key in &changes.remove {
            self.patches.remove(key);
        }
        for key in changes.build {
            self.patches.extend(self.build(landscape, key).map(|patch| (key, patch)));
        }
    }

    fn build(&self, landscape: &Landscape, key: ChunkKey) -> Option<Patch> {
        let (centre, solid) = key.build_patch(landscape);
        let shape = ServerShape::new(&solid)?;
        let parts = [(shape.rid(), Transform3D::IDENTITY)];
        let body = StaticBody::new(&self.world, self.owner, parts, translation(centre), self.layer);
        Some(Patch { body, _shape: shape, centre })
    }
}

impl Drop for Collision {
    fn drop(&mut self) {
        self.world.collision(|it| it.set_terrain(self.owner.to_core(), None));
    }
}
