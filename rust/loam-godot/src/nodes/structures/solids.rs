//! What is solid of a level's sections: a body in Godot's physics, and a collider in Loam's.

use std::rc::Rc;
use std::sync::Arc;

use glam::Affine3A;
use godot::prelude::*;
use loam_core::collision::{Role, Shape};
use loam_core::geometry::Solid;
use loam_core::structures::Section;
use rustc_hash::FxHashMap;

use super::standing::Placement;
use crate::support::convert::{ToCore, translation};
use crate::support::{Collider, ServerShape, StaticBody, World};

/// Godot's shapes, with one for all the boxes of a size.
#[derive(Default)]
pub(super) struct Shapes(FxHashMap<[u32; 3], Rc<ServerShape>>);

impl Shapes {
    fn get(&mut self, solid: &Solid) -> Option<Rc<ServerShape>> {
        let Solid::Box { half_extents } = solid else { return ServerShape::new(solid).map(Rc::new) };
        let key = half_extents.to_array().map(f32::to_bits);
        self.0
            .get(&key)
            .cloned()
            .or_else(|| Some(self.0.entry(key).or_insert(ServerShape::new(solid)?.into()).clone()))
    }

    pub fn free_unused(&mut self) {
        self.0.retain(|_, it| Rc::strong_count(it) > 1);
    }
}

/// Fields drop in order.
pub(super) struct SectionBody {
    body: StaticBody,
    _shapes: Vec<Rc<ServerShape>>,
}

impl SectionBody {
    pub fn new(
        section: &Section,
        shapes: &mut Shapes,
        world: &World,
        owner: InstanceId,
        placement: Placement,
    ) -> Self {
        let parts: Vec<_> =
            section.solids.iter().filter_map(|(centre, solid)| Some((shapes.get(solid)?, *centre))).collect();
        let placed = parts.iter().map(|(shape, centre)| (shape.rid(), translation(*centre)));
        let body = StaticBody::new(world, owner, placed, placement.transform, placement.layer);
        Self { body, _shapes: parts.into_iter().map(|it| it.0).collect() }
    }
}

pub(super) struct SolidSection {
    pub section: Arc<Section>,
    body: SectionBody,
    collider: Collider,
}

/// It needs no engine.
pub(super) fn collision_shape(section: &Section, stretch: Affine3A) -> Arc<Shape> {
    Arc::new(Shape::new(
        section.solids.iter().map(|(centre, solid)| (stretch * Affine3A::from_translation(*centre), solid)),
    ))
}

impl SolidSection {
    pub fn new(
        section: Arc<Section>,
        (body, shape): (SectionBody, Arc<Shape>),
        world: &World,
        owner: InstanceId,
        placement: Placement,
    ) -> Self {
        let collider = Collider::new(world, shape, Role::Obstacle, owner);
        collider.place(placement.transform.to_core(), placement.layer);
        Self { section, body, collider }
    }

    /// `stretch` is given if it has changed.
    pub fn place(&self, Placement { transform, layer, .. }: Placement, stretch: Option<Affine3A>) {
        self.body.body.place(transform, layer);
        stretch.into_iter().for_each(|it| self.collider.reshape(collision_shape(&self.section, it)));
        self.collider.place(transform.to_core(), layer);
    }
}
