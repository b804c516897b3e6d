//! A physics body or a CSG tree, as one collider.

use std::sync::Arc;

use glam::Affine3A;
use godot::classes::{CharacterBody3D, CsgShape3D, PhysicsBody3D, RigidBody3D, Shape3D};
use godot::prelude::*;
use loam_core::collision::{Role, Shape};

use super::shapes::BodyShapes;
use super::solids::{SolidCache, Solids};
use super::{ActiveRegions, SyncedNode};
use crate::nodes::movement::LoamCharacter3D;
use crate::support::convert::ToCore;
use crate::support::{Collider, Live, Server, World};

enum Source {
    /// With whether it was last seen to be in a space. One whose processing is disabled leaves it.
    Body(Gd<PhysicsBody3D>, BodyShapes, bool),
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
}

impl Source {
    /// Looks again, and gives its shapes if they have changed.
    fn refresh(&mut self, node: &Live<Node3D>, server: &Server) -> Option<Vec<(Transform3D, Gd<Shape3D>)>> {
        match self {
            Self::Body(body, shapes, was_in_space) => {
                let is_reshaped = shapes.refresh(&node.as_same(body), server);
                let is_in_space = shapes.is_in_space(server);
                (std::mem::replace(was_in_space, is_in_space) != is_in_space || is_reshaped)
                    .then(|| if is_in_space { shapes.enabled().to_vec() } else { Vec::new() })
            }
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

    fn layer(&self, node: &Live<Node3D>) -> u32 {
        match self {
            Self::Body(body, ..) => node.as_same(body).get_collision_layer() as u32,
            Self::Csg(csg, _) => csg.get_collision_layer(),
        }
    }
}

impl SyncedBody {
    pub fn of(node: &Gd<Node3D>) -> Option<Box<dyn SyncedNode>> {
        let (source, role) = match_class! { node.clone(),
            // Loam's characters put themselves in the world.
            _ @ LoamCharacter3D => return None,
            body @ CharacterBody3D => (Source::Body(body.upcast(), BodyShapes::default(), false), Role::Walker),
            body @ PhysicsBody3D => (Source::Body(body, BodyShapes::default(), false), Role::Obstacle),
            csg @ CsgShape3D => (Source::Csg(csg, None), Role::Obstacle),
            _ => return None,
        };
        let collider = Collider::new(&World::of(node)?, Arc::new(Shape::new([])), role, node.instance_id());
        let (node, solids, stretch) = (node.clone(), Solids::default(), Affine3A::IDENTITY);
        let rigid = node.clone().try_cast().ok().map(|rigid| (rigid, true));
        Some(Box::new(Self { node, rigid, source, collider, solids, stretch, reach: None, placed: None }))
    }
}

impl SyncedNode for SyncedBody {
    fn update(
        &mut self,
        node: &Live<Node3D>,
        regions: &ActiveRegions,
        is_due: bool,
        server: &Server,
        cache: &mut SolidCache,
    ) {
        let transform = node.get_global_transform();
        let is_near = self.reach.is_none_or(|reach| regions.touches(transform.origin.to_core(), reach));
        let has_moved = self.placed.is_none_or(|(placed, _)| placed != transform);
        if !(is_due || is_near || has_moved) {
            return;
        }
        if let Some((rigid, is_frozen)) = &mut self.rigid
            && std::mem::replace(is_frozen, rigid.is_freeze_enabled()) != *is_frozen
        {
            self.collider.set_role(if *is_frozen { Role::Obstacle } else { Role::Loose });
        }
        let shapes = self.source.refresh(node, server);
        let stretch = if has_moved { Shape::stretch_of(transform.to_core()) } else { self.stretch };
        if shapes.is_some() || !stretch.abs_diff_eq(self.stretch, 1e-4) {
            if let Some(shapes) = shapes {
                self.solids.read(&shapes, &self.node, cache);
            }
            let shape = self.solids.build(stretch, &self.node);
            (self.stretch, self.reach) = (stretch, (shape.solid_count() > 0).then(|| shape.reach()));
            self.collider.reshape(Arc::new(shape));
        }
        let place = (transform, self.source.layer(node));
        if self.placed.replace(place) != Some(place) {
            self.collider.place(transform.to_core(), place.1);
        }
    }
}
