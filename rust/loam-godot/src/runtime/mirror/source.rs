//! The kinds of node that the mirror copies, and how to tell when one has changed.

use std::cell::Cell;
use std::rc::Rc;

use glam::Affine3A;
use godot::classes::{CsgShape3D, PhysicsBody3D, PhysicsServer3D, Shape3D};
use godot::prelude::*;
use loam_core::physics::Solid;

use super::shapes::{enabled_shapes, to_solid};
use crate::convert::ToCore;
use crate::physics::LoamCharacter3D;
use crate::runtime::Subscription;

pub(super) enum Source {
    Body(Gd<PhysicsBody3D>),
    Csg(Gd<CsgShape3D>),
}

impl Source {
    pub fn new(node: Gd<Node>) -> Option<Self> {
        // Loam's characters put themselves in the world.
        let node = node.try_cast::<LoamCharacter3D>().err()?;
        node.try_cast().map(Self::Body).or_else(|node| node.try_cast().map(Self::Csg)).ok()
    }

    pub fn node(&self) -> &Node3D {
        match self {
            Self::Body(body) => body,
            Self::Csg(csg) => csg,
        }
    }

    pub fn id(&self) -> InstanceId {
        match self {
            Self::Body(body) => body.instance_id_unchecked(),
            Self::Csg(csg) => csg.instance_id_unchecked(),
        }
    }

    pub fn is_in_tree(&self) -> bool {
        self.id().lookup_validity() && self.node().is_inside_tree()
    }

    pub fn layer(&self) -> u32 {
        match self {
            Self::Body(body) => body.get_collision_layer(),
            Self::Csg(csg) => csg.get_collision_layer(),
        }
    }

    /// The resources that give it its form: shapes, or the mesh that CSG makes anew at each edit.
    fn parts(&self) -> Vec<(Transform3D, Gd<Resource>)> {
        match self {
            // A body whose processing is disabled leaves its space.
            Self::Body(body) if PhysicsServer3D::singleton().body_get_space(body.get_rid()).is_valid() => {
                enabled_shapes(body).map(|(offset, shape)| (offset, shape.upcast())).collect()
            }
            Self::Csg(csg) if csg.is_root_shape() && csg.is_using_collision() => {
                let mesh = csg.get_meshes().get(1).and_then(|mesh| mesh.try_to().ok());
                mesh.map(|mesh| (Transform3D::IDENTITY, mesh)).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }
}

/// What a source was last seen to be made of.
#[derive(Default)]
pub(super) struct Makeup {
    parts: Vec<(Transform3D, Gd<Resource>)>,
    edited: Rc<Cell<bool>>,
    watches: Vec<Subscription>,
}

impl Makeup {
    /// Looks again, and says whether anything has changed.
    pub fn refresh(&mut self, source: &Source) -> bool {
        let parts = source.parts();
        if parts == self.parts {
            return self.edited.take();
        }
        let watch = |(_, resource): &(Transform3D, Gd<Resource>)| {
            let edited = self.edited.clone();
            Subscription::new(resource, "changed", move |_| edited.set(true))
        };
        self.watches = parts.iter().map(watch).collect();
        self.parts = parts;
        true
    }

    pub fn solids(&self, source: &Source) -> Vec<(Affine3A, Solid)> {
        let convert = |(offset, resource): &(Transform3D, Gd<Resource>)| {
            let shape: Gd<Shape3D> = match source {
                Source::Body(_) => resource.clone().cast(),
                Source::Csg(csg) => csg.clone().bake_collision_shape()?.upcast(),
            };
            let (inner, solid) = to_solid(shape)?;
            Some((offset.to_core() * inner, solid))
        };
        self.parts.iter().filter_map(convert).collect()
    }
}
