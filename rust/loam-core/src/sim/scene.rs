//! The simulation's view of the scene that its entities are in: where each is, and how they are related.
//!
//! It only reads, and never runs a script. It is asked only what a tick needs, so a sleeping brain costs its host nothing.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};

use super::Simulation;
use crate::base::{EntityId, SpaceId};
use crate::collision::{Hit, QueryFilter, SharedSolid};
use crate::gameplay::ai::Action;

#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub space: SpaceId,
    pub transform: Affine3A,
    /// That of its first shape, in its own space.
    pub middle: Vec3,
    /// Whether it is about to be removed, and so is no target.
    pub is_leaving: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BodyKind {
    /// It has no shapes of its own to be thrown or hurt by, though it may be part of the level.
    #[default]
    None,
    Area,
    Static,
    Rigid,
    Character,
}

/// The shapes that a hitbox or a trigger senses with.
#[derive(Clone)]
pub struct Area {
    pub space: SpaceId,
    pub transform: Affine3A,
    pub mask: u32,
    /// Each with its place in the area.
    pub shapes: Arc<[(Affine3A, SharedSolid)]>,
}

/// What a host may do for an entity in place of the simulation. Each leads to a [`Request`](super::Request).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Override {
    MoveToward,
    Face,
    CanSee,
    Try(Action),
    TakeDamage,
    /// Of a health.
    FilterDamage,
    Heal,
}

pub trait Scene {
    /// `None` for an entity that is not in the scene, or whose transform is not finite.
    fn transform(&self, entity: EntityId) -> Option<Affine3A>;

    /// The same, and also `None` while the entity is paused.
    fn active_transform(&self, entity: EntityId) -> Option<Affine3A> {
        self.transform(entity)
    }

    /// False while an entity is paused. It need not have a transform.
    fn is_active(&self, _entity: EntityId) -> bool {
        true
    }

    fn locate(&self, entity: EntityId) -> Option<Location>;

    fn parent(&self, entity: EntityId) -> Option<EntityId>;

    fn kind(&self, entity: EntityId) -> BodyKind;

    fn group(&self, name: &str) -> Vec<EntityId>;

    fn is_in_group(&self, entity: EntityId, name: &str) -> bool {
        self.group(name).contains(&entity)
    }

    /// `None` while it is paused or switched off.
    fn area(&self, entity: EntityId) -> Option<Area>;

    fn has_override(&self, entity: EntityId, what: Override) -> bool;

    /// The bodies that a body has been told to pass through.
    fn exceptions_of(&self, _body: EntityId) -> Vec<EntityId> {
        Vec::new()
    }

    fn is_ancestor(&self, above: EntityId, entity: EntityId) -> bool {
        std::iter::successors(self.parent(entity), |&it| self.parent(it)).any(|it| it == above)
    }

    /// Whether the host has bodies in a space that its collision world lacks. The next two queries are of those alone.
    fn has_other_bodies(&self, _space: SpaceId) -> bool {
        false
    }

    fn cast_ray(&self, _space: SpaceId, _from: Vec3, _to: Vec3, _filter: QueryFilter) -> Option<Hit> {
        None
    }

    /// For one of an area's shapes, by its index.
    fn overlap(&self, _area: EntityId, _shape: usize, _transform: Affine3A, _margin: f32) -> Vec<EntityId> {
        Vec::new()
    }
}

impl BodyKind {
    pub fn is_body(self) -> bool {
        !matches!(self, Self::None | Self::Area)
    }

    pub fn is_mobile(self) -> bool {
        matches!(self, Self::Rigid | Self::Character)
    }
}

impl Location {
    pub fn origin(&self) -> Vec3 {
        self.transform.translation.into()
    }

    pub fn global_middle(&self) -> Vec3 {
        self.transform.transform_point3(self.middle)
    }
}

impl Simulation {
    /// The first thing on a line, in a space's collision world or among the host's other bodies.
    pub fn cast_ray(
        &self,
        scene: &dyn Scene,
        space: SpaceId,
        [from, to]: [Vec3; 2],
        filter: QueryFilter,
    ) -> Option<Hit> {
        let own = self.collision(space).and_then(|world| world.cast_ray(from, to, filter));
        let other = || scene.cast_ray(space, from, own.map_or(to, |hit| hit.point), filter);
        scene.has_other_bodies(space).then(other).flatten().or(own)
    }
}
