//! The solid items near the camera and the characters, in Godot's physics and in Loam's: one body for each patch.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3Swizzles};
use godot::prelude::*;
use loam_core::physics::{Role, Shape};
use loam_core::terrain::scatter::{Item, Scatter};
use loam_core::terrain::{ChunkKey, PatchSet};
use rustc_hash::FxHashMap;

use super::look::Look;
use crate::convert::ToEngine;
use crate::runtime::{Collider, StaticBody, World};

/// Patches built in one tick, besides those that something is about to touch.
const PATCHES_A_TICK: usize = 1;

struct Patch {
    body: StaticBody,
    _collider: Collider,
    /// In the order of the body's shapes.
    ids: Vec<i64>,
}

#[derive(Default)]
pub(super) struct Solids {
    set: PatchSet<Scatter>,
    patches: FxHashMap<ChunkKey, Patch>,
}

/// Where the bodies go, what they are reported as, and their layers.
pub(super) type Setting<'a> = (&'a World, InstanceId, u32);

impl Solids {
    pub fn update(
        &mut self,
        scatter: &Arc<Scatter>,
        looks: &[Look],
        setting: Setting,
        camera: Vec2,
        finish: bool,
    ) {
        let changes = self.set.update(
            scatter,
            camera,
            &setting.0.characters(),
            if finish { usize::MAX } else { PATCHES_A_TICK },
        );
        changes.remove.iter().for_each(|key| drop(self.patches.remove(key)));
        let built = changes
            .build
            .into_iter()
            .filter_map(|key| Some((key, Patch::new(scatter, looks, setting, key)?)));
        self.patches.extend(built);
    }

    pub fn id_of(&self, body: Rid, shape: usize) -> Option<i64> {
        self.patches.values().find(|patch| patch.body.rid() == body)?.ids.get(shape).copied()
    }
}

impl Patch {
    fn new(scatter: &Scatter, looks: &[Look], (world, owner, layer): Setting, key: ChunkKey) -> Option<Self> {
        let place = Affine3A::from_translation(key.centre().extend(0.0).xzy());
        let part = |item: Item| {
            let body = looks[item.rule].bodies[item.variant].as_ref()?;
            Some((item.id, place.inverse() * item.transform * body.offset, body))
        };
        let parts: Vec<_> =
            scatter.solids_in(key.origin(), key.size()).into_iter().filter_map(part).collect();
        if parts.is_empty() {
            return None;
        }
        let shape = Shape::new(parts.iter().map(|(_, transform, body)| (*transform, &body.solid)));
        let collider = Collider::new(world, Arc::new(shape), Role::Obstacle, owner);
        collider.place(place, layer);
        let shapes = parts.iter().map(|(_, transform, body)| (body.shape.rid(), transform.to_engine()));
        let body = StaticBody::new(world, owner, shapes, place.to_engine(), layer);
        Some(Self { body, _collider: collider, ids: parts.iter().map(|(id, ..)| *id).collect() })
    }
}
