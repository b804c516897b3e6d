//! A physics body, an area or a CSG tree, as one collider.

use std::sync::Arc;

use glam::Affine3A;
use godot::classes::{Area3D, CharacterBody3D, CsgShape3D, GridMap, PhysicsBody3D, RigidBody3D, Shape3D};
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::collision::{Role, Shape};

use super::ActiveRegions;
use super::solids::{SolidCache, Solids};
use super::synced::SyncedNode;
use crate::support::convert::ToCore;
use crate::support::scene::KnownBody;
use crate::support::shapes::BodyShapes;
use crate::support::{Collider, World, ptrcall, runtime};

enum Source {
    Object(EntityId, BodyShapes),
    /// With its mesh, which CSG makes anew at each edit.
    Csg(Gd<CsgShape3D>, Option<InstanceId>),
}

pub(super) struct SyncedBody {
    node: Gd<Node3D>,
    source: Source,
    /// If it is a rigid body, with whether it was last seen frozen.
    rigid: Option<(Gd<RigidBody3D>, bool)>,
    collider: Collider,
    solids: Solids,
    stretch: Affine3A,
    /// `None` while it has no shape.
    reach: Option<f32>,
    placed: Option<(Transform3D, u32)>,
    /// If it is a static body, its constant velocity and spin.
    surface_velocity: Option<[Vector3; 2]>,
    _known: Option<KnownBody>,
}

impl Source {
    /// Looks again, and returns its shapes if they have changed.
    fn refresh(&mut self) -> Option<Vec<(Transform3D, Gd<Shape3D>)>> {
        match self {
            Self::Object(entity, shapes) => shapes.refresh(*entity).then(|| shapes.enabled().to_vec()),
            Self::Csg(csg, seen) => {
                let is_solid = csg.is_root_shape() && csg.is_using_collision();
                let mesh = is_solid.then(|| csg.get_meshes().get(1)?.object_id()).flatten();
                let shape = || {
                    Some((
                        Transform3D::IDENTITY,
                        mesh.and_then(|_| csg.clone().bake_collision_shape())?.upcast(),
                    ))
                };
                (std::mem::replace(seen, mesh) != mesh).then(|| shape().into_iter().collect())
            }
        }
    }

    fn layer(&self) -> u32 {
        match self {
            Self::Object(entity, _) => ptrcall::live_layer(*entity).unwrap_or(0),
            Self::Csg(csg, _) => csg.get_collision_layer(),
        }
    }
}

impl SyncedBody {
    /// `None` for a node with no colliders to copy. Loam's characters put themselves in the world.
    pub fn role_of(node: &Gd<Node3D>) -> Option<Role> {
        let is_loams =
            || runtime::simulation(|sim| sim.entities.characters.contains(node.instance_id().to_core()));
        match_class! { node.clone(),
            _ @ CharacterBody3D => (!is_loams()).then_some(Role::Walker),
            _ @ PhysicsBody3D => Some(Role::Obstacle),
            _ @ CsgShape3D => Some(Role::Obstacle),
            _ @ GridMap => Some(Role::Obstacle),
            _ @ Area3D => Some(Role::Sensor),
            _ => None,
        }
    }

    pub fn of(node: &Gd<Node3D>, role: Role) -> Option<Box<dyn SyncedNode>> {
        let object = Source::Object(node.instance_id().to_core(), BodyShapes::default());
        let body = node.clone().try_cast::<PhysicsBody3D>().ok().filter(|_| role.is_solid());
        Some(Box::new(Self {
            node: node.clone(),
            source: node.clone().try_cast().map_or(object, |csg| Source::Csg(csg, None)),
            rigid: node.clone().try_cast().ok().map(|rigid| (rigid, true)),
            collider: Collider::new(&World::of(node)?, Arc::new(Shape::new([])), role, node.instance_id()),
            solids: if role.is_solid() { Solids::default() } else { Solids::silent() },
            stretch: Affine3A::IDENTITY,
            reach: None,
            placed: None,
            surface_velocity: node.is_class("StaticBody3D").then_some([Vector3::ZERO; 2]),
            _known: body.map(|body| KnownBody::new(body.get_rid())),
        }))
    }
}

impl SyncedNode for SyncedBody {
    fn update(
        &mut self,
        transform: Transform3D,
        regions: &ActiveRegions,
        is_due: bool,
        cache: &mut SolidCache,
    ) {
        let has_moved = self.placed.is_none_or(|(placed, _)| placed != transform);
        if !(is_due
            || has_moved
            || self.reach.is_none_or(|reach| regions.touches(transform.origin.to_core(), reach)))
        {
            return;
        }
        if let Some((rigid, is_frozen)) = &mut self.rigid
            && std::mem::replace(is_frozen, rigid.is_freeze_enabled()) != *is_frozen
        {
            self.collider.set_role(if *is_frozen { Role::Obstacle } else { Role::Dynamic });
        }
        if let (Some(known), Source::Object(entity, _)) = (&mut self.surface_velocity, &self.source)
            && let Some(velocity) = ptrcall::surface_velocity(*entity).filter(|it| it != known)
        {
            *known = velocity;
            self.collider.set_surface_velocity(velocity);
        }
        let shapes = self.source.refresh();
        let stretch = if has_moved { Shape::stretch_of(transform.to_core()) } else { self.stretch };
        if shapes.is_some() || !stretch.abs_diff_eq(self.stretch, 1e-4) {
            if let Some(shapes) = shapes {
                self.solids.read(&shapes, &self.node, cache);
            }
            let shape = self.solids.build(stretch, &self.node);
            (self.stretch, self.reach) = (stretch, (shape.solid_count() > 0).then(|| shape.reach()));
            self.collider.reshape(Arc::new(shape));
        }
        let place = (transform, self.source.layer());
        if self.placed.replace(place) != Some(place) {
            self.collider.place(transform.to_core(), place.1);
        }
    }
}
