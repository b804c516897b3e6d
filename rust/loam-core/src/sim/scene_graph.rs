//! A scene for a host that has none of its own, such as a server or a test.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::{Area, BodyKind, Location, Override, Scene, Simulation};
use crate::base::{EntityId, SpaceId, Store};
use crate::collision::{ColliderId, Role, Shape, SharedSolid};
use crate::geometry::Solid;

/// One entity's place in the scene.
#[derive(Default)]
pub struct SceneNode {
    pub space: SpaceId,
    /// It is global, and does not follow its parent's.
    pub transform: Affine3A,
    /// What is looked at, in its own space.
    pub middle: Vec3,
    pub parent: Option<EntityId>,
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
}

#[derive(Default)]
pub struct SceneGraph {
    entries: Store<Entry>,
    pub(super) issued: EntityId,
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

    pub fn nodes(&self) -> impl Iterator<Item = (EntityId, &SceneNode)> {
        self.entries.iter().map(|(entity, entry)| (entity, &entry.node))
    }
}

impl Simulation {
    /// Adds an entity to the simulation's own scene. Its solids are on the first layer. One whose kind is
    /// [`Character`](BodyKind::Character) gets a character component.
    pub fn spawn(&mut self, node: SceneNode) -> EntityId {
        self.graph.issued += 1;
        let (entity, world) = (self.graph.issued, self.collision_mut(node.space));
        let shapes: Arc<[_]> =
            node.solids.iter().map(|(offset, solid)| (*offset, SharedSolid::new(solid.clone()))).collect();
        let collider = (!shapes.is_empty()).then(|| {
            let role = if node.kind == BodyKind::Area { Role::Sensor } else { Role::Obstacle };
            let id = world.insert(
                Shape::sharing(shapes.iter().map(|(offset, solid)| (*offset, solid))).into(),
                role,
                entity,
            );
            world.place(&id, node.transform, 1);
            id
        });
        self.set_character_space(entity, (node.kind == BodyKind::Character).then_some(node.space));
        self.graph.entries.insert(entity, Entry { node, shapes, collider });
        entity
    }

    /// Moves an entity of that scene, with its solids.
    pub fn set_transform(&mut self, entity: EntityId, transform: Affine3A) {
        let Some(Entry { node, collider, .. }) = self.graph.entries.get_mut(entity) else { return };
        node.transform = transform;
        collider
            .iter()
            .for_each(|id| self.spaces.get_or_default(node.space).collision.place(id, transform, 1));
    }

    pub(super) fn remove_scene_node(&mut self, entity: EntityId) {
        if let Some(Entry { node, collider: Some(id), .. }) = self.graph.entries.remove(entity) {
            self.collision_mut(node.space).remove(id);
        }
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
        self.nodes()
            .filter(|(_, node)| node.groups.iter().any(|it| it == name))
            .map(|(entity, _)| entity)
            .collect()
    }

    fn is_in_group(&self, entity: EntityId, name: &str) -> bool {
        self.node(entity).is_some_and(|node| node.groups.iter().any(|it| it == name))
    }

    fn area(&self, entity: EntityId) -> Option<Area> {
        let Entry { node, shapes, .. } = self.entries.get(entity)?;
        Some(Area { space: node.space, transform: node.transform, mask: u32::MAX, shapes: shapes.clone() })
    }

    fn has_override(&self, entity: EntityId, what: Override) -> bool {
        self.node(entity).is_some_and(|node| node.overrides.contains(&what))
    }
}
