//! Shortens a crouching character in Godot's physics, so that rays and areas find it as Loam's queries do.
//!
//! The copies go straight to the server. The nodes and their shared shape resources stay as they are.

use godot::classes::{
    BoxShape3D, CapsuleShape3D, CharacterBody3D, ConvexPolygonShape3D, CylinderShape3D, PhysicsServer3D,
    Shape3D,
};
use godot::prelude::*;

use crate::support::shapes::to_solid;

/// The body has its own shapes again when this is dropped.
pub(super) struct CrouchShapes {
    node: Gd<CharacterBody3D>,
    copies: Vec<Gd<Shape3D>>,
}

/// Each of a body's shapes, with its index in the server and its place.
fn slots_of(node: &Gd<CharacterBody3D>) -> Vec<(i32, Transform3D, Gd<Shape3D>)> {
    let slots = |owner: u32| {
        let slot = move |id| {
            Some((
                node.shape_owner_get_shape_index(owner, id),
                node.shape_owner_get_transform(owner),
                node.shape_owner_get_shape(owner, id)?,
            ))
        };
        (0..node.shape_owner_get_shape_count(owner)).filter_map(slot)
    };
    node.get_shape_owners().as_slice().iter().flat_map(|&owner| slots(owner as u32)).collect()
}

fn bottom_of(shape: &Gd<Shape3D>) -> Option<f32> {
    to_solid(shape.clone())?.1.extent().map(|[half, middle]| middle.y - half.y)
}

fn shortened(shape: &Gd<Shape3D>, share: f32) -> Gd<Shape3D> {
    let copy = shape.duplicate_resource();
    match_class! { copy.clone(),
        mut it @ CapsuleShape3D => {
            let height = (it.get_height() * share).max(2.0 * it.get_radius());
            it.set_height(height);
        },
        mut it @ CylinderShape3D => {
            let height = it.get_height() * share;
            it.set_height(height);
        },
        mut it @ BoxShape3D => {
            let size = it.get_size() * Vector3::new(1.0, share, 1.0);
            it.set_size(size);
        },
        mut it @ ConvexPolygonShape3D => {
            let points = it.get_points().as_slice().iter().map(|it| *it * Vector3::new(1.0, share, 1.0)).collect();
            it.set_points(&points);
        },
        _ => {},
    }
    copy
}

impl CrouchShapes {
    pub fn new(node: &Gd<CharacterBody3D>, share: f32) -> Self {
        let (mut server, mut slots) = (PhysicsServer3D::singleton(), slots_of(node));
        slots.retain(|(_, place, _)| place.basis.col_b().normalized_or_zero().y > 0.9999);
        let base =
            |place: &Transform3D, shape: &Gd<Shape3D>| Some((*place * (Vector3::UP * bottom_of(shape)?)).y);
        let feet = slots.iter().filter_map(|(_, place, shape)| base(place, shape)).fold(f32::MAX, f32::min);
        let swap = |(index, place, shape): &(i32, Transform3D, Gd<Shape3D>)| {
            let (copy, wanted) = (shortened(shape, share), feet + (base(place, shape)? - feet) * share);
            let drop = Vector3::UP * (wanted - (*place * (Vector3::UP * bottom_of(&copy)?)).y);
            server.body_set_shape(node.get_rid(), *index, copy.get_rid());
            server.body_set_shape_transform(node.get_rid(), *index, place.translated(drop));
            Some(copy)
        };
        Self { copies: slots.iter().filter_map(swap).collect(), node: node.clone() }
    }
}

impl Drop for CrouchShapes {
    fn drop(&mut self) {
        let mut server = PhysicsServer3D::singleton();
        for (index, place, shape) in
            if self.node.is_instance_valid() { slots_of(&self.node) } else { Default::default() }
        {
            let (body, current) = (self.node.get_rid(), server.body_get_shape(self.node.get_rid(), index));
            if self.copies.iter().any(|it| it.get_rid() == current) {
                server.body_set_shape(body, index, shape.get_rid());
                server.body_set_shape_transform(body, index, place);
            }
        }
    }
}
