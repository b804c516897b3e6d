//! The colliders, the characters' character colliders and the terrain, and the trees that find them.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::math::Pose;
use rapier3d::parry::partitioning::Bvh;
use slab::Slab;

use super::change_map::ChangeMap;
use super::character_shape::CharacterShape;
use super::ground::Ground;
use super::scatter_patches::ScatterPatches;
use super::shape::{ENDLESS, Part, Shape};
use crate::geometry::split;
use crate::terrain::Landscape;

/// A collider moves this many metres before the tree has to hear of it.
const TREE_MARGIN: f32 = 0.5;

/// An obstacle is part of the level again when it has been still for this many ticks.
const STILL_TICKS: u64 = 10;

/// More changes than this in one tick are merged into one.
const MAX_CHANGES: usize = 64;

/// The right to one collider. Removing the collider uses it up, so it can never be stale.
#[derive(Debug, PartialEq, Eq)]
pub struct ColliderId(u32);

/// The right to one character collider: a character, as other characters meet it.
#[derive(Debug, PartialEq, Eq)]
pub struct CharacterColliderId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Part of the level while it is still, so routes lead over it or round it.
    Obstacle,
    /// An obstacle that something else keeps out of characters, so it never pushes one.
    Loose,
    /// Solid, but never part of the level.
    Walker,
}

pub(crate) struct Collider {
    pub shape: Arc<Shape>,
    pub pose: Pose,
    pub layer: u32,
    pub owner: u64,
    pub role: Role,
    /// Where it was when this tick began, if it has moved since.
    previous: Option<Pose>,
    moved_at: Option<u64>,
}

pub(crate) struct CharacterCollider {
    pub shape: CharacterShape,
    pub feet: Vec3,
    pub layer: u32,
    pub owner: u64,
}

/// What a query may meet.
#[derive(Clone, Copy)]
pub(crate) struct Filter<'a> {
    pub mask: u32,
    /// Owners to pass through.
    pub exceptions: &'a [u64],
    /// Leaves out whatever moves.
    pub level_only: bool,
}

/// One part of a collider or of the terrain, as a query meets it.
#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub part: &'a Part,
    /// The part's pose, measured from the query's origin so that it stays precise far out.
    pub pose: Pose,
    /// `None` for terrain.
    pub collider: Option<u32>,
}

#[derive(Default)]
pub struct CollisionWorld {
    pub(crate) colliders: Slab<Collider>,
    pub(crate) tree: Bvh,
    pub(crate) character_colliders: Slab<CharacterCollider>,
    pub(crate) grounds: Vec<Ground>,
    pub(crate) scatters: Vec<ScatterPatches>,
    pub(crate) changes: ChangeMap,
    character_collider_tree: Bvh,
    /// Every layer that a character collider has been on, so that a mask without them skips their tree.
    character_collider_layers: u32,
    moving: Vec<u32>,
    level_changes: Vec<Aabb>,
    pub(crate) tick: u64,
}

impl Collider {
    fn bounds(&self) -> Option<Aabb> {
        self.shape.bounds().map(|bounds| bounds.transform_by(&self.pose))
    }

    pub fn is_level(&self) -> bool {
        self.role != Role::Walker && self.moved_at.is_none()
    }

    pub fn passes(&self, filter: Filter) -> bool {
        self.layer & filter.mask != 0
            && (!filter.level_only || self.is_level())
            && !filter.exceptions.contains(&self.owner)
    }
}

impl CollisionWorld {
    /// Adds a collider, which blocks nothing until it is [placed](Self::place). Collisions and exceptions
    /// name it by its `owner`.
    pub fn insert(&mut self, shape: Arc<Shape>, role: Role, owner: u64) -> ColliderId {
        let collider =
            Collider { shape, role, owner, pose: Pose::IDENTITY, layer: 0, previous: None, moved_at: None };
        ColliderId(self.colliders.insert(collider) as u32)
    }

    /// Moves and turns a collider, and sets the layers that it is on. The stretch of `transform` is
    /// ignored; see [`Shape::stretch_of`].
    pub fn place(&mut self, id: &ColliderId, transform: Affine3A, layer: u32) {
        let collider = &self.colliders[id.0 as usize];
        let (pose, layer) = split(transform).map_or((collider.pose, 0), |(pose, _)| (pose, layer));
        if (pose, layer) == (collider.pose, collider.layer) {
            return;
        }
        self.note_change(id.0);
        let collider = &mut self.colliders[id.0 as usize];
        if collider.layer != 0 && pose != collider.pose {
            collider.previous.get_or_insert(collider.pose);
            if collider.moved_at.replace(self.tick).is_none() {
                self.moving.push(id.0);
            }
        }
        (collider.pose, collider.layer) = (pose, layer);
        self.index(id.0);
    }

    /// Gives a collider another shape. Whoever rides it stays on.
    pub fn reshape(&mut self, id: &ColliderId, shape: Arc<Shape>) {
        self.note_change(id.0);
        self.colliders[id.0 as usize].shape = shape;
        self.index(id.0);
    }

    pub fn set_role(&mut self, id: &ColliderId, role: Role) {
        self.note_change(id.0);
        self.colliders[id.0 as usize].role = role;
        self.note_change(id.0);
    }

    /// How far the colliders and the character collider of `owner` reach from a point, along x or z.
    pub fn girth_of(&self, owner: u64, point: Vec3) -> f32 {
        let colliders = self
            .colliders
            .iter()
            .filter(|(_, it)| it.owner == owner && it.layer != 0)
            .filter_map(|(_, it)| it.bounds());
        let character_colliders = self
            .character_colliders
            .iter()
            .filter(|(_, it)| it.owner == owner)
            .map(|(_, it)| it.shape.bounds(point));
        let reach = |bounds: Aabb| (bounds.maxs - point).max(point - bounds.mins).xz().max_element();
        colliders.chain(character_colliders).map(reach).fold(0.0, f32::max)
    }

    pub fn remove(&mut self, id: ColliderId) {
        self.note_change(id.0);
        if self.colliders.remove(id.0 as usize).moved_at.is_some() {
            self.moving.retain(|&index| index != id.0);
        }
        self.tree.remove(id.0);
    }

    /// Adds a part of the level that has been there all along, so that nobody hears of a change.
    pub(crate) fn insert_unseen(&mut self, shape: Shape, transform: Affine3A, layer: u32, owner: u64) -> u32 {
        let ColliderId(index) = self.insert(Arc::new(shape), Role::Obstacle, owner);
        let collider = &mut self.colliders[index as usize];
        (collider.pose, collider.layer) = (Pose::from_translation(transform.translation.into()), layer);
        self.reinsert(index);
        index
    }

    pub(crate) fn remove_unseen(&mut self, index: u32) {
        self.colliders.remove(index as usize);
        self.tree.remove(index);
    }

    fn index(&mut self, index: u32) {
        self.reinsert(index);
        self.note_change(index);
    }

    fn reinsert(&mut self, index: u32) {
        match self.colliders[index as usize].bounds() {
            Some(bounds) => {
                _ = self.tree.reinsert_or_update_with_change_detection(bounds, index, TREE_MARGIN)
            }
            None => self.tree.remove(index),
        }
    }

    fn note_change(&mut self, index: u32) {
        let collider = &self.colliders[index as usize];
        let Some(bounds) = collider.bounds().filter(|_| collider.layer != 0) else { return };
        if collider.is_level() { self.note_change_in(bounds) } else { self.changes.note(bounds) }
    }

    pub(crate) fn note_change_in(&mut self, bounds: Aabb) {
        self.changes.note(bounds);
        match self.level_changes.get_mut(MAX_CHANGES - 1) {
            Some(last) => last.merge(&bounds),
            None => self.level_changes.push(bounds),
        }
    }

    /// Adds, changes or removes the terrain of `owner`, with its layers.
    pub fn set_terrain(&mut self, owner: u64, terrain: Option<(&Arc<Landscape>, u32)>) {
        let known = self.grounds.iter().position(|ground| ground.owner == owner);
        let changed = match terrain {
            Some((landscape, layer)) => {
                self.grounds.extend(known.is_none().then(|| Ground::new(owner)));
                let index = known.unwrap_or(self.grounds.len() - 1);
                self.grounds[index].update(landscape, layer)
            }
            None => known.map(|index| self.grounds.remove(index)).is_some(),
        };
        if changed {
            self.note_change_in(Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(ENDLESS)));
        }
    }

    /// Makes the terrain and its scatter solid as far round `point` as anything moves in a tick.
    pub fn prepare_ground(&mut self, point: Vec3) {
        self.grounds.iter_mut().for_each(|ground| ground.prepare(point.xz(), self.tick));
        self.prepare_scatter(point.xz());
    }

    /// Adds a character collider, which blocks nothing until it is [placed](Self::place_presence).
    pub fn insert_character_collider(&mut self, shape: CharacterShape, owner: u64) -> CharacterColliderId {
        CharacterColliderId(self.character_colliders.insert(CharacterCollider {
            shape,
            feet: Vec3::ZERO,
            layer: 0,
            owner,
        }) as u32)
    }

    pub fn place_character_collider(
        &mut self,
        id: &CharacterColliderId,
        shape: &CharacterShape,
        feet: Vec3,
        layer: u32,
    ) {
        let character_collider = &mut self.character_colliders[id.0 as usize];
        (character_collider.shape, character_collider.feet, character_collider.layer) =
            (shape.clone(), feet, layer);
        self.character_collider_layers |= layer;
        self.character_collider_tree.reinsert_or_update_with_change_detection(
            shape.bounds(feet),
            id.0,
            TREE_MARGIN,
        );
    }

    /// Whether a character comes within `margin` of another that blocks it. One that has not been placed where it
    /// is has to assume so.
    pub(crate) fn has_company(
        &self,
        own: &CharacterColliderId,
        (shape, mask): (&CharacterShape, u32),
        feet: Vec3,
        margin: f32,
    ) -> bool {
        let character_collider = &self.character_colliders[own.0 as usize];

        let (bounds, filter) =
            (shape.bounds(feet).loosened(margin), Filter { mask, exceptions: &[], level_only: false });
        let is_near = |(index, other): (u32, &CharacterCollider)| {
            index != own.0 && other.shape.bounds(other.feet).intersects(&bounds)
        };
        character_collider.feet != feet
            || character_collider.layer == 0
            || self.character_colliders_in(bounds, filter).any(is_near)
    }

    pub fn remove_character_collider(&mut self, id: CharacterColliderId) {
        self.character_colliders.remove(id.0 as usize);
        self.character_collider_tree.remove(id.0);
    }

    /// Call it when everyone has moved. Riders have then been carried by this tick's motion.
    pub fn end_tick(&mut self) {
        self.tick += 1;
        self.level_changes.clear();
        self.grounds.iter_mut().for_each(|ground| ground.forget_unused(self.tick));
        self.forget_unused_scatter();
        for index in std::mem::take(&mut self.moving) {
            let collider = &mut self.colliders[index as usize];
            collider.previous = None;
            if collider.moved_at.take_if(|moved_at| *moved_at + STILL_TICKS <= self.tick).is_some() {
                self.note_change(index);
            } else {
                self.moving.push(index);
            }
        }
    }

    /// The low and high corners of each place where the level has changed in this tick.
    pub(crate) fn level_changes(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.level_changes.iter().map(|bounds| (bounds.mins, bounds.maxs))
    }

    pub(crate) fn has_terrain(&self) -> bool {
        !(self.grounds.is_empty() && self.scatters.is_empty())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.colliders.is_empty() && !self.has_terrain()
    }

    /// Where a collider was when this tick began and where it is now, if it has moved.
    pub(crate) fn motion_of(&self, index: u32) -> Option<(Pose, Pose)> {
        let collider = self.colliders.get(index as usize)?;
        Some((collider.previous?, collider.pose))
    }

    /// Every part that may reach into `bounds`, which is measured from `origin`.
    pub(crate) fn parts_in<'a>(
        &'a self,
        origin: Vec3,
        bounds: Aabb,
        filter: Filter,
        mut found: impl FnMut(Found<'a>),
    ) {
        let global = bounds.translated(origin);
        let near = |pose: Pose| Pose::from_parts(pose.translation - origin, pose.rotation);
        for ground in self.grounds.iter().filter(|ground| ground.layer & filter.mask != 0) {
            for part in ground.parts_in(global.mins, global.maxs) {
                found(Found { part, pose: near(part.pose), collider: None });
            }
        }
        for index in self.tree.intersect_aabb(&global) {
            let collider = &self.colliders[index as usize];
            if !collider.passes(filter) {
                continue;
            }
            let (pose, shape) = (near(collider.pose), &collider.shape);
            for part in shape.tree.intersect_aabb(&bounds.transform_by(&pose.inverse())) {
                let part = &shape.parts[part as usize];
                found(Found { part, pose: pose * part.pose, collider: Some(index) });
            }
        }
    }

    /// Every character collider that may reach into `bounds`, with its index.
    pub(crate) fn character_colliders_in(
        &self,
        bounds: Aabb,
        filter: Filter,
    ) -> impl Iterator<Item = (u32, &CharacterCollider)> {
        let search = || self.character_collider_tree.leaves(move |node| node.aabb().intersects(&bounds));
        let indices = (self.character_collider_layers & filter.mask != 0).then(search);
        let found =
            indices.into_iter().flatten().map(|index| (index, &self.character_colliders[index as usize]));
        found.filter(move |(_, it)| it.layer & filter.mask != 0 && !filter.exceptions.contains(&it.owner))
    }
}
