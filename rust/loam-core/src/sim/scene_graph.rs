//! A scene for a host that has none of its own, such as a server or a test.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Area, BodyKind, Location, Override, Scene, Simulation};
use crate::base::{EntityId, SpaceId, Store};
use crate::collision::{ColliderId, Role, Shape, SharedSolid};
use crate::geometry::Solid;

/// One entity's place in the scene.
pub struct SceneNode {
    pub space: SpaceId,
    /// It is global. It follows its parent's only if `is_carried`.
    pub transform: Affine3A,
    /// What is looked at, in its own space.
    pub middle: Vec3,
    pub parent: Option<EntityId>,
    pub is_carried: bool,
    /// The layers that its solids are on, and those that it senses.
    pub layer: u32,
    pub mask: u32,
    pub kind: BodyKind,
    pub groups: Vec<String>,
    /// The requests for these come out of [`step`](Simulation::step) as events.
    pub overrides: Vec<Override>,
    /// Each with its place in the entity. A static body blocks with them, and an area senses with them.
    pub solids: Vec<(Affine3A, Solid)>,
}

struct Entry {
    node: SceneNode,
    shapes: Arc<[(Affine3A, SharedSolid)]>,
    collider: Option<ColliderId>,
    /// The children that follow it, each with its place in it.
    carried: Vec<(EntityId, Affine3A)>,
}

#[derive(Default)]
pub struct SceneGraph {
    entries: Store<Entry>,
    groups: FxHashMap<String, Store<()>>,
    pub(crate) issued: EntityId,
}

impl Default for SceneNode {
    fn default() -> Self {
        let (space, transform, middle, parent, kind, groups, overrides, solids) = Default::default();
        Self {
            space,
            transform,
            middle,
            parent,
            is_carried: false,
            layer: 1,
            mask: u32::MAX,
            kind,
            groups,
            overrides,
            solids,
        }
    }
}

impl SceneNode {
    pub fn at(origin: Vec3) -> Self {
        Self { transform: Affine3A::from_translation(origin), ..Self::default() }
    }
}

impl SceneGraph {
    pub fn node(&self, entity: EntityId) -> Option<&SceneNode> {
        Some(&self.entries.get(entity)?.node)
    }

    pub fn add_override(&mut self, entity: EntityId, what: Override) {
        let node = self.entries.get_mut(entity).map(|it| &mut it.node);
        node.filter(|it| !it.overrides.contains(&what)).into_iter().for_each(|it| it.overrides.push(what));
    }

    pub fn nodes(&self) -> impl Iterator<Item = (EntityId, &SceneNode)> {
        self.entries.iter().map(|(entity, entry)| (entity, &entry.node))
    }
}

impl Simulation {
    /// Adds an entity to the simulation's own scene. One whose kind is
    /// [`Character`](BodyKind::Character) gets a character component.
    pub fn spawn(&mut self, node: SceneNode) -> EntityId {
        self.graph.issued += 1;
        self.spawn_as(self.graph.issued, node)
    }

    /// The same, with an id that no entity has, and that [`spawn`](Self::spawn) will not give.
    pub(crate) fn spawn_as(&mut self, entity: EntityId, node: SceneNode) -> EntityId {
        let world = self.collision_mut(node.space);
        let shapes: Arc<[_]> =
            node.solids.iter().map(|(offset, solid)| (*offset, SharedSolid::new(solid.clone()))).collect();
        let collider = (!shapes.is_empty() && node.layer != 0).then(|| {
            let role = match node.kind {
                BodyKind::Area => Role::Sensor,
                BodyKind::Rigid => Role::Dynamic,
                _ => Role::Obstacle,
            };
            let id = world.insert(
                Shape::sharing(shapes.iter().map(|(offset, solid)| (*offset, solid))).into(),
                role,
                entity,
            );
            world.place(&id, node.transform, node.layer);
            id
        });
        self.set_character_space(entity, (node.kind == BodyKind::Character).then_some(node.space));
        if let Some(parent) =
            node.parent.filter(|_| node.is_carried).and_then(|it| self.graph.entries.get_mut(it))
        {
            parent.carried.push((entity, parent.node.transform.inverse() * node.transform));
        }
        node.groups
            .iter()
            .for_each(|it| _ = self.graph.groups.entry(it.clone()).or_default().insert(entity, ()));
        self.graph.entries.insert(entity, Entry { node, shapes, collider, carried: Vec::new() });
        entity
    }

    /// Moves an entity of that scene, with its solids and what it carries.
    pub fn set_transform(&mut self, entity: EntityId, transform: Affine3A) {
        let Some(Entry { node, collider, carried, .. }) = self.graph.entries.get_mut(entity) else { return };
        node.transform = transform;
        collider
            .iter()
            .for_each(|id| self.spaces.get_or_default(node.space).collision.place(id, transform, node.layer));
        SmallVec::<[_; 4]>::from_slice(carried)
            .into_iter()
            .for_each(|(child, offset)| self.set_transform(child, transform * offset));
    }

    pub(super) fn remove_scene_node(&mut self, entity: EntityId) {
        let Some(Entry { node, collider, .. }) = self.graph.entries.remove(entity) else { return };
        node.groups.iter().for_each(|name| _ = self.graph.groups.get_mut(name).map(|it| it.remove(entity)));
        collider.into_iter().for_each(|id| self.collision_mut(node.space).remove(id));
    }
}

impl Scene for SceneGraph {
    fn transform(&self, entity: EntityId) -> Option<Affine3A> {
        self.node(entity).map(|node| node.transform)
    }

    fn locate(&self, entity: EntityId) -> Option<Location> {
        self.node(entity).map(|&SceneNode { space, transform, middle, .. }| Location {
            space,
            transform,
            middle,
            is_leaving: false,
        })
    }

    fn parent(&self, entity: EntityId) -> Option<EntityId> {
        self.node(entity)?.parent
    }

    fn kind(&self, entity: EntityId) -> BodyKind {
        self.node(entity).map_or(BodyKind::None, |node| node.kind)
    }

    fn group(&self, name: &str) -> Vec<EntityId> {
        self.groups.get(name).map(|it| it.ids().collect()).unwrap_or_default()
    }

    fn is_in_group(&self, entity: EntityId, name: &str) -> bool {
        self.node(entity).is_some_and(|node| node.groups.iter().any(|it| it == name))
    }

    fn area(&self, entity: EntityId) -> Option<Area> {
        let Entry { node, shapes, .. } = self.entries.get(entity)?;
        Some(Area { space: node.space, transform: node.transform, mask: node.mask, shapes: shapes.clone() })
    }

    fn has_override(&self, entity: EntityId, what: Override) -> bool {
        self.node(entity).is_some_and(|node| node.overrides.contains(&what))
    }
}
