//! The colliders and the terrain, and the trees that find them.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::math::Pose;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use slab::Slab;
use smallvec::SmallVec;

use super::change_map::ChangeMap;
use super::characters::CharacterCollider;
use super::ground::{EVERYWHERE, Ground};
use super::scatter_patches::ScatterPatches;
use super::shape::{ENDLESS, Part, Shape};
use super::{AgentGroup, Kinds, Land, QueryFilter};
use crate::base::EntityId;
use crate::base::hash::fold;
use crate::geometry::split;
use crate::terrain::Landscape;

/// A collider moves this many metres before the tree has to hear of it.
pub(super) const TREE_MARGIN: f32 = 0.5;

/// An obstacle is part of the level again when it has been still for this many ticks.
const STILL_TICKS: u64 = 10;

/// More changes than this in one tick are merged into one.
const MAX_CHANGES: usize = 64;

/// The right to one collider. Removing the collider uses it up, so it can never be stale.
#[derive(Debug, PartialEq, Eq)]
pub struct ColliderId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Part of the level while it is still, so routes lead over it or round it.
    Obstacle,
    /// A rigid body. It is an obstacle that something else keeps out of characters, so it never pushes one.
    Dynamic,
    /// A character that the host moves. It is solid, but never part of the level.
    Walker,
    /// Blocks nothing. Only queries that ask for sensors meet it.
    Sensor,
    /// All the shapes of a character that has several. Only queries meet them, and the character moves by its first.
    CharacterShapes,
}

pub(crate) struct Collider {
    pub shape: Arc<Shape>,
    pub pose: Pose,
    pub layer: u32,
    pub owner: EntityId,
    pub role: Role,
    /// Counts colliders as they are added. Results are sorted by it, so that none depends on the shape of a tree.
    pub serial: u64,
    /// Whether it is a patch of solid scatter.
    is_land: bool,
    /// Whether it blocks nothing for now, as an open door does.
    is_passable: bool,
    /// Where it was when this tick began, if it has moved since.
    previous: Option<Pose>,
    moved_at: Option<u64>,
    /// The velocity and the spin of its surface, as of a conveyor belt.
    surface_velocity: [Vec3; 2],
}

/// One part of a collider or of the terrain, as a query meets it.
#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub part: &'a Part,
    /// The part's pose, measured from the query's origin so that it stays precise far out.
    pub pose: Pose,
    /// `None` for terrain.
    pub collider: Option<u32>,
    pub owner: EntityId,
}

#[derive(Default)]
pub struct CollisionWorld {
    pub(crate) colliders: Slab<Collider>,
    tree: Bvh,
    /// Those that only queries meet.
    sensor_tree: Bvh,
    /// The colliders that have been added since those two were last balanced.
    added: usize,
    by_owner: BTreeSet<(EntityId, u32)>,
    passable: FxHashSet<EntityId>,
    pub(super) character_colliders: Slab<CharacterCollider>,
    pub(super) character_tree: Bvh,
    pub(super) characters_by_owner: FxHashMap<EntityId, u32>,
    /// Every layer that a character has been on, so that a mask without them skips their tree.
    pub(super) character_layers: u32,
    pub(super) agent_groups: Vec<AgentGroup>,
    pub(crate) grounds: Vec<Ground>,
    pub(super) scatters: Vec<ScatterPatches>,
    pub(super) land: Land,
    pub(crate) changes: ChangeMap,
    moving: Vec<u32>,
    level_changes: Vec<Aabb>,
    pub(super) tick: u64,
    pub(super) serials: u64,
}

/// What pathfinding has yet to hear of, for a snapshot.
#[derive(Deserialize, Serialize)]
pub(crate) struct PendingChanges(ChangeMap, Vec<(Vec3, Vec3)>);

impl Role {
    pub fn is_solid(self) -> bool {
        !matches!(self, Self::Sensor | Self::CharacterShapes)
    }
}

impl Collider {
    fn bounds(&self) -> Option<Aabb> {
        self.shape.bounds().map(|bounds| bounds.transform_by(&self.pose))
    }

    pub fn is_level(&self) -> bool {
        matches!(self.role, Role::Obstacle | Role::Dynamic) && self.moved_at.is_none()
    }

    /// How it has moved a point on it in `delta` seconds, and turned it, since it was at `before`.
    pub fn carry(&self, before: Option<Pose>, point: Vec3, delta: f32) -> Option<(Vec3, Quat)> {
        let ([velocity, spin], is_belt) = (self.surface_velocity, self.surface_velocity != [Vec3::ZERO; 2]);
        let before = before.or(is_belt.then_some(self.pose))?;
        let mut turn = self.pose.rotation * before.rotation.inverse();
        if let Some(axis) = spin.try_normalize() {
            let (sin, cos) = libm::sincosf(spin.length() * delta / 2.0);
            turn = Quat::from_vec4((axis * sin).extend(cos)) * turn;
        }
        let arm = point - before.translation;
        Some(((self.pose.translation - before.translation) + (turn * arm - arm) + velocity * delta, turn))
    }

    fn kind(&self) -> Kinds {
        match self.role {
            _ if self.is_land => Kinds::LAND | Kinds::PREPARED_LAND,
            Role::Obstacle => Kinds::STATIC,
            Role::Dynamic => Kinds::DYNAMIC,
            Role::Walker => Kinds::WALKERS,
            Role::Sensor => Kinds::SENSORS,
            Role::CharacterShapes => Kinds::CHARACTERS,
        }
    }

    /// All of a filter but its predicate, which may be costly, and is left until there is a hit.
    pub fn passes(&self, filter: &QueryFilter) -> bool {
        self.layer & filter.mask != 0
            && !self.is_passable
            && filter.kinds.intersects(self.kind())
            && (!filter.level_only || self.is_level())
            && !filter.exceptions.contains(&self.owner)
    }
}

impl CollisionWorld {
    /// Adds a collider, which blocks nothing until it is [placed](Self::place). Collisions and exceptions
    /// name it by its `owner`.
    pub fn insert(&mut self, shape: Arc<Shape>, role: Role, owner: EntityId) -> ColliderId {
        let collider = Collider {
            shape,
            role,
            owner,
            pose: Pose::IDENTITY,
            layer: 0,
            serial: self.next_serial(),
            is_land: false,
            is_passable: self.passable.contains(&owner),
            previous: None,
            moved_at: None,
            surface_velocity: [Vec3::ZERO; 2],
        };
        let index = self.colliders.insert(collider) as u32;
        self.by_owner.insert((owner, index));
        self.added += 1;
        ColliderId(index)
    }

    pub(super) fn next_serial(&mut self) -> u64 {
        self.serials += 1;
        self.serials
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
        if collider.layer != 0 && pose != collider.pose && collider.role.is_solid() {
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

    /// Makes a collider carry what stands on it, though it stays where it is. It takes a velocity, and a spin about its origin.
    pub fn set_surface_velocity(&mut self, id: &ColliderId, velocity: [Vec3; 2]) {
        self.colliders[id.0 as usize].surface_velocity = velocity;
        self.note_change(id.0);
    }

    /// From one solid role to another.
    pub fn set_role(&mut self, id: &ColliderId, role: Role) {
        self.note_change(id.0);
        self.colliders[id.0 as usize].role = role;
        self.note_change(id.0);
    }

    /// Makes an entity's colliders block nothing, as those of an open door, or block again.
    pub fn set_passable(&mut self, owner: EntityId, is_passable: bool) {
        let has_changed =
            if is_passable { self.passable.insert(owner) } else { self.passable.remove(&owner) };
        for index in self.indices_of(owner).filter(|_| has_changed).collect::<Vec<_>>() {
            self.colliders[index as usize].is_passable = is_passable;
            self.note_change(index);
        }
    }

    fn indices_of(&self, owner: EntityId) -> impl Iterator<Item = u32> {
        self.by_owner.range((owner, 0)..=(owner, u32::MAX)).map(|&(_, index)| index)
    }

    fn colliders_of(&self, owner: EntityId) -> impl Iterator<Item = &Collider> {
        self.indices_of(owner).map(|index| &self.colliders[index as usize]).filter(|it| it.layer != 0)
    }

    fn character_of(&self, owner: EntityId) -> Option<&CharacterCollider> {
        self.character_colliders.get(*self.characters_by_owner.get(&owner)? as usize)
    }

    /// Whether an entity has a collider here, or is part of the land.
    pub fn has_entity(&self, entity: EntityId) -> bool {
        self.indices_of(entity).next().is_some()
            || self.character_of(entity).is_some()
            || self.land.owners().any(|it| it == entity)
    }

    /// That of an entity's first collider. A character that the simulation moves may have none.
    pub fn role_of(&self, owner: EntityId) -> Option<Role> {
        self.colliders_of(owner).next().map(|collider| collider.role)
    }

    /// How far an entity's solid colliders reach from a point, along x or z.
    pub fn girth_of(&self, owner: EntityId, point: Vec3) -> f32 {
        let colliders = self.colliders_of(owner).filter(|it| it.role.is_solid()).filter_map(Collider::bounds);
        let character = self.character_of(owner).map(|it| it.shape.bounds(point));
        let reach = |bounds: Aabb| (bounds.maxs - point).max(point - bounds.mins).xz().max_element();
        colliders.chain(character).map(reach).fold(0.0, f32::max)
    }

    /// The box round an entity's first collider: its pose, and half its size.
    pub fn box_of(&self, owner: EntityId) -> Option<(Affine3A, Vec3)> {
        let of_collider = |it: &Collider| Some((it.pose, it.shape.bounds()?));
        let of_character =
            |it: &CharacterCollider| (Pose::from_translation(it.feet), it.shape.bounds(Vec3::ZERO));
        let (pose, bounds) = self
            .colliders_of(owner)
            .find_map(of_collider)
            .or_else(|| self.character_of(owner).map(of_character))?;
        Some((
            Affine3A::from_rotation_translation(pose.rotation, pose * bounds.center()),
            bounds.half_extents(),
        ))
    }

    /// Replaces the crowds that rays meet.
    pub fn set_agent_groups(&mut self, groups: Vec<AgentGroup>) {
        self.agent_groups = groups;
    }

    pub fn land(&self) -> &Land {
        &self.land
    }

    pub(super) fn gather_land(&mut self) {
        self.land = Land {
            terrains: self.grounds.iter().map(|it| (it.owner, it.layer, it.landscape.clone())).collect(),
            scatters: self.scatters.iter().map(|it| (it.owner, it.layer, it.solid.clone())).collect(),
        };
    }

    /// The trees that may hold colliders of these kinds.
    pub(super) fn trees(&self, kinds: Kinds) -> impl Iterator<Item = &Bvh> {
        let has_sensors = kinds.intersects(Kinds::SENSORS | Kinds::CHARACTERS);
        let has_solids = kinds.intersects(Kinds::SOLIDS | Kinds::LAND | Kinds::PREPARED_LAND);
        has_solids.then_some(&self.tree).into_iter().chain(has_sensors.then_some(&self.sensor_tree))
    }

    fn tree_of(&mut self, index: u32) -> &mut Bvh {
        if self.colliders[index as usize].role.is_solid() { &mut self.tree } else { &mut self.sensor_tree }
    }

    pub fn remove(&mut self, id: ColliderId) {
        self.note_change(id.0);
        if self.colliders[id.0 as usize].moved_at.is_some() {
            self.moving.retain(|&index| index != id.0);
        }
        self.remove_unseen(id.0);
    }

    /// Adds a part of the level that has been there all along, so that nobody hears of a change.
    pub(crate) fn insert_unseen(
        &mut self,
        shape: Shape,
        transform: Affine3A,
        layer: u32,
        owner: EntityId,
    ) -> u32 {
        let ColliderId(index) = self.insert(Arc::new(shape), Role::Obstacle, owner);
        let collider = &mut self.colliders[index as usize];
        (collider.pose, collider.layer) = (Pose::from_translation(transform.translation.into()), layer);
        // Patches come in whatever order things walk, so their places number them.
        (collider.is_land, collider.serial) = (true, fold(0, transform.translation.to_array()) | 1 << 62);
        self.reinsert(index);
        index
    }

    pub(crate) fn remove_unseen(&mut self, index: u32) {
        self.tree_of(index).remove(index);
        let owner = self.colliders.remove(index as usize).owner;
        self.by_owner.remove(&(owner, index));
    }

    fn index(&mut self, index: u32) {
        self.reinsert(index);
        self.note_change(index);
    }

    fn reinsert(&mut self, index: u32) {
        match self.colliders[index as usize].bounds() {
            Some(bounds) => {
                _ = self.tree_of(index).reinsert_or_update_with_change_detection(bounds, index, TREE_MARGIN)
            }
            None => self.tree_of(index).remove(index),
        }
    }

    fn note_change(&mut self, index: u32) {
        let collider = &self.colliders[index as usize];
        let Some(bounds) = collider.bounds().filter(|_| collider.layer != 0 && collider.role.is_solid())
        else {
            return;
        };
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
    pub fn set_terrain(&mut self, owner: EntityId, terrain: Option<(&Arc<Landscape>, u32)>) {
        let known = self.grounds.iter().position(|ground| ground.owner == owner);
        let changed = match terrain {
            Some((landscape, layer)) => {
                self.grounds.extend(known.is_none().then(|| Ground::new(owner)));
                let index = known.unwrap_or(self.grounds.len() - 1);
                self.grounds[index].update(landscape, layer)
            }
            None => known.map(|index| self.grounds.remove(index)).map(|_| vec![EVERYWHERE]),
        };
        if let Some(areas) = changed {
            self.gather_land();
            for [low, high] in areas {
                self.note_change_in(Aabb::new(low.extend(-ENDLESS).xzy(), high.extend(ENDLESS).xzy()));
            }
        }
    }

    /// Makes the terrain and its scatter solid as far round `point` as anything moves in a tick.
    pub fn prepare_ground(&mut self, point: Vec3) {
        self.grounds.iter_mut().for_each(|ground| ground.prepare(point.xz(), self.tick));
        self.prepare_scatter(point.xz());
    }

    /// Call it when everyone has moved. Riders have then been carried by this tick's motion.
    pub fn end_tick(&mut self) {
        self.tick += 1;
        self.level_changes.clear();
        self.grounds.iter_mut().for_each(|ground| ground.forget_unused(self.tick));
        self.forget_unused_scatter();
        self.balance_trees();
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

    /// How many ticks have ended.
    pub(crate) fn tick(&self) -> u64 {
        self.tick
    }

    /// Insertion leaves a tree lopsided. No result depends on its shape.
    fn balance_trees(&mut self) {
        if self.added > 16 + self.colliders.len() / 4 {
            self.added = 0;
            // The builder loses the indices of one or two leaves.
            for tree in [&mut self.tree, &mut self.sensor_tree].into_iter().filter(|it| it.leaf_count() > 2) {
                let leaves = tree
                    .leaves(|_| true)
                    .filter_map(|index| Some((index as usize, tree.leaf_node(index)?.aabb())));
                *tree = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
            }
        }
    }

    /// The low and high corners of each place where the level has changed in this tick.
    pub(crate) fn level_changes(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.level_changes.iter().map(|bounds| (bounds.mins, bounds.maxs))
    }

    pub(crate) fn pending_changes(&self) -> PendingChanges {
        PendingChanges(self.changes.clone(), self.level_changes().collect())
    }

    pub(crate) fn set_pending_changes(&mut self, PendingChanges(changes, places): PendingChanges) {
        (self.changes, self.level_changes) =
            (changes, places.into_iter().map(|(low, high)| Aabb::new(low, high)).collect());
    }

    pub(crate) fn has_terrain(&self) -> bool {
        !(self.grounds.is_empty() && self.scatters.is_empty())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tree.is_empty() && !self.has_terrain()
    }

    /// How a collider has moved a point on it in this tick of `delta` seconds, and turned it. `None` if it has not.
    pub(crate) fn carry(&self, index: u32, point: Vec3, delta: f32) -> Option<(Vec3, Quat)> {
        let collider = self.colliders.get(index as usize)?;
        collider.carry(collider.previous, point, delta)
    }

    /// Every part of a collider that may be over or under a rectangle, in global space. With each comes a box round what of
    /// its collider is there.
    pub(super) fn parts_in_column<'a>(
        &'a self,
        [low, high]: [Vec2; 2],
        filter: QueryFilter,
        mut found: impl FnMut(Found<'a>, Aabb),
    ) {
        let column = Aabb::new(low.extend(-ENDLESS).xzy(), high.extend(ENDLESS).xzy());
        for (index, collider @ Collider { pose, shape, owner, .. }) in self.colliders_in(column, filter) {
            // An endless box would cover all of a collider that is turned.
            let Some(bounds) = collider.bounds().and_then(|it| it.intersection(&column)) else { continue };
            for part in shape.tree.intersect_aabb(&bounds.transform_by(&pose.inverse())) {
                let part = &shape.parts[part as usize];
                found(Found { part, pose: *pose * part.pose, collider: Some(index), owner: *owner }, bounds);
            }
        }
    }

    /// Newest first.
    #[inline]
    fn colliders_in(&self, bounds: Aabb, filter: QueryFilter) -> impl Iterator<Item = (u32, &Collider)> {
        let mut indices = SmallVec::<[u32; 8]>::new();
        for tree in self.trees(filter.kinds) {
            indices.extend(
                tree.intersect_aabb(&bounds).filter(|&index| self.colliders[index as usize].passes(&filter)),
            );
        }
        indices.sort_unstable_by_key(|&index| std::cmp::Reverse(self.colliders[index as usize].serial));
        indices.into_iter().map(|index| (index, &self.colliders[index as usize]))
    }

    /// Every part that may reach into `bounds`, which is measured from `origin`. The newest collider comes first.
    pub(crate) fn parts_in<'a>(
        &'a self,
        origin: Vec3,
        bounds: Aabb,
        filter: QueryFilter,
        mut found: impl FnMut(Found<'a>),
    ) {
        let global = bounds.translated(origin);
        let near = |pose: Pose| Pose::from_parts(pose.translation - origin, pose.rotation);
        let has_land = filter.kinds.intersects(Kinds::LAND | Kinds::PREPARED_LAND);
        for ground in self.grounds.iter().filter(|ground| has_land && ground.layer & filter.mask != 0) {
            for part in ground.parts_in(global.mins, global.maxs) {
                found(Found { part, pose: near(part.pose), collider: None, owner: ground.owner });
            }
        }
        for (index, collider) in self.colliders_in(global, filter) {
            let (pose, shape) = (near(collider.pose), &collider.shape);
            for part in shape.tree.intersect_aabb(&bounds.transform_by(&pose.inverse())) {
                let part = &shape.parts[part as usize];
                found(Found { part, pose: pose * part.pose, collider: Some(index), owner: collider.owner });
            }
        }
    }
}
