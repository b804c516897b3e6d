//! The scene tree, as the simulation reads it. Nothing here runs a script or borrows the simulation.

mod areas;
mod other_bodies;

use glam::{Affine3A, Vec3};
use godot::classes::{CollisionObject3D, Engine};
use godot::prelude::*;
use loam_core::base::{EntityId, SpaceId};
use loam_core::collision::{Hit, QueryFilter};
use loam_core::gameplay::ai::Action;
use loam_core::sim::{Area, BodyKind, Location, Override, Scene};

pub use self::areas::{forget as forget_area, shapes_of_area};
pub use self::other_bodies::{KnownBody, ServerBody, find_other_bodies};
use super::convert::{ToCore, node_of};
use super::ptrcall;

pub struct GodotScene;

pub fn scene_tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

/// The method by which a script overrides something. A filter of damage is a signal.
pub fn method_of(what: Override) -> &'static str {
    match what {
        Override::MoveToward => "_move_toward",
        Override::Face => "_face",
        Override::CanSee => "_can_see",
        Override::Try(Action::Melee) => "_try_melee",
        Override::Try(Action::Ranged) => "_try_ranged",
        Override::Try(Action::Cast) => "_try_cast",
        Override::Try(Action::Heal) => "_try_heal",
        Override::TakeDamage => "take_damage",
        Override::FilterDamage => "damaging",
        Override::Heal => "heal",
    }
}

fn finite(transform: Transform3D) -> Option<Affine3A> {
    transform.is_finite().then(|| transform.to_core())
}

/// The middle of a node's first collision shape, in its own space.
fn middle_of(entity: EntityId) -> Option<Vec3> {
    let body = (ptrcall::kind(entity) != BodyKind::None).then(|| node_of::<CollisionObject3D>(entity))??;
    let owner = body.get_shape_owners().get(0)?;
    Some(body.shape_owner_get_transform(owner as u32).origin.to_core())
}

impl Scene for GodotScene {
    fn transform(&self, entity: EntityId) -> Option<Affine3A> {
        finite(ptrcall::transform(entity)?)
    }

    fn active_transform(&self, entity: EntityId) -> Option<Affine3A> {
        finite(ptrcall::active_transform(entity)?)
    }

    fn is_active(&self, entity: EntityId) -> bool {
        ptrcall::can_process(entity)
    }

    fn locate(&self, entity: EntityId) -> Option<Location> {
        let (transform, is_leaving) = (self.transform(entity)?, ptrcall::is_queued_for_deletion(entity));
        let space = ptrcall::space(entity)?;
        Some(Location { space, transform, middle: middle_of(entity).unwrap_or_default(), is_leaving })
    }

    fn parent(&self, entity: EntityId) -> Option<EntityId> {
        ptrcall::parent(entity)
    }

    fn kind(&self, entity: EntityId) -> BodyKind {
        ptrcall::kind(entity)
    }

    fn group(&self, name: &str) -> Vec<EntityId> {
        let nodes = scene_tree().map(|tree| tree.get_nodes_in_group(name)).unwrap_or_default();
        nodes.iter_shared().map(|node| node.instance_id_unchecked().to_core()).collect()
    }

    fn is_in_group(&self, entity: EntityId, name: &str) -> bool {
        node_of::<Node>(entity).is_some_and(|node| node.is_in_group(name))
    }

    fn area(&self, entity: EntityId) -> Option<Area> {
        areas::read(entity, self.active_transform(entity)?)
    }

    fn has_override(&self, entity: EntityId, what: Override) -> bool {
        node_of::<Object>(entity).is_some_and(|node| match what {
            Override::FilterDamage => node.has_connections(method_of(what)),
            _ => node.has_method(method_of(what)),
        })
    }

    fn exceptions_of(&self, body: EntityId) -> Vec<EntityId> {
        ptrcall::collision_exceptions(body)
    }

    fn has_other_bodies(&self, space: SpaceId) -> bool {
        other_bodies::are_in(space)
    }

    fn cast_ray(&self, space: SpaceId, from: Vec3, to: Vec3, filter: QueryFilter) -> Option<Hit> {
        other_bodies::cast_ray(space, [from, to], filter)
    }

    fn overlap(&self, entity: EntityId, shape: usize, transform: Affine3A, margin: f32) -> Vec<EntityId> {
        let found = self.area(entity).zip(areas::shape(entity, shape));
        found
            .and_then(|(area, shape)| other_bodies::overlap(&area, &shape, transform, margin))
            .unwrap_or_default()
    }
}
