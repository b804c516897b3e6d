//! Reads Godot's collision shapes, and tells when they change.

use super::space::has_physics_thread;
use loam_core::base::EntityId;
use std::cell::Cell;
use std::rc::Rc;

use glam::Affine3A;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionObject3D, ConcavePolygonShape3D, ConvexPolygonShape3D,
    CylinderShape3D, HeightMapShape3D, PhysicsServer3D, Shape3D, SphereShape3D, WorldBoundaryShape3D,
};
use godot::prelude::*;
use loam_core::geometry::Solid;
use smallvec::SmallVec;

use super::Subscription;
use super::convert::{ToCore, node_of};
use super::ptrcall::{self, ShapeSlot};

/// Hears of edits to some resources.
#[derive(Default)]
pub struct Edits {
    edited: Rc<Cell<bool>>,
    watches: Vec<Subscription>,
}

impl Edits {
    pub fn watch<T: Inherits<Object>>(&mut self, resource: &Gd<T>) {
        let edited = self.edited.clone();
        self.watches.push(Subscription::new(resource, "changed", move |_| edited.set(true)));
    }

    pub fn is_edited(&self) -> bool {
        self.edited.get()
    }

    /// Whether there has been one since it was last asked.
    pub fn take(&self) -> bool {
        self.edited.take()
    }
}

/// What a body or an area was last seen to be made of.
#[derive(Default)]
pub struct BodyShapes {
    slots: SmallVec<[ShapeSlot; 1]>,
    enabled: Vec<(Transform3D, Gd<Shape3D>)>,
    edits: Edits,
}

impl BodyShapes {
    /// Looks again, and returns whether anything has changed.
    pub fn refresh(&mut self, entity: EntityId) -> bool {
        let has_changed = if has_physics_thread() {
            self.poll_nodes(entity)
        } else {
            ptrcall::poll_shapes(entity, &mut self.slots)
        };
        if has_changed != Some(true) {
            return self.edits.take();
        }
        (self.enabled, self.edits) =
            (node_of(entity).as_ref().map(shapes_of).unwrap_or_default(), Edits::default());
        self.enabled.iter().for_each(|(_, shape)| self.edits.watch(shape));
        true
    }

    /// The same without the physics server, each of whose answers waits for its thread.
    fn poll_nodes(&mut self, entity: EntityId) -> Option<bool> {
        let slot =
            |(place, shape): (Transform3D, Gd<Shape3D>)| (shape.instance_id().to_core(), 0, place, false);
        let slots: SmallVec<_> = shapes_of(&node_of(entity)?).into_iter().map(slot).collect();
        Some(std::mem::replace(&mut self.slots, slots) != self.slots)
    }

    /// Those that are switched on, each with its place in the body.
    pub fn enabled(&self) -> &[(Transform3D, Gd<Shape3D>)] {
        &self.enabled
    }
}

/// Those that are switched on, each with its place in the object.
pub fn shapes_of(object: &Gd<CollisionObject3D>) -> Vec<(Transform3D, Gd<Shape3D>)> {
    let owners = object.get_shape_owners().to_vec().into_iter().map(|owner| owner as u32);
    let shapes = |owner: u32| {
        (0..object.shape_owner_get_shape_count(owner))
            .filter_map(move |index| object.shape_owner_get_shape(owner, index))
            .map(move |shape| (object.shape_owner_get_transform(owner), shape))
    };
    owners.filter(|&owner| !object.is_shape_owner_disabled(owner)).flat_map(shapes).collect()
}

/// Jolt takes the largest float for a hole, as it does NaN.
pub fn height_field(width: i32, heights: &PackedFloat32Array) -> Solid {
    let heights =
        heights.as_slice().iter().map(|&it| if it.abs() < f32::MAX { it } else { f32::NAN }).collect();
    Solid::HeightField { width: width as usize, heights }
}

/// Whether things pass through it from behind.
pub fn is_one_sided(shape: &Gd<Shape3D>) -> bool {
    shape.clone().try_cast::<ConcavePolygonShape3D>().is_ok_and(|it| !it.is_backface_collision_enabled())
}

/// The solid and its place within the shape. A separation ray has no volume, and gives `None`.
pub fn to_solid(shape: Gd<Shape3D>) -> Option<(Affine3A, Solid)> {
    let mut offset = Affine3A::IDENTITY;
    let solid = match_class! { shape,
        cuboid @ BoxShape3D => Solid::Box { half_extents: cuboid.get_size().to_core() / 2.0 },
        sphere @ SphereShape3D => Solid::Ball { radius: sphere.get_radius() },
        capsule @ CapsuleShape3D => Solid::Capsule { radius: capsule.get_radius(), height: capsule.get_height() },
        cylinder @ CylinderShape3D => Solid::Cylinder { radius: cylinder.get_radius(), height: cylinder.get_height() },
        convex @ ConvexPolygonShape3D => Solid::Hull(convex.get_points().to_core()),
        concave @ ConcavePolygonShape3D => Solid::Triangles(concave.get_faces().to_core()),
        map @ HeightMapShape3D => {
            height_field(map.get_map_width(), &map.get_map_data())
        },
        boundary @ WorldBoundaryShape3D => {
            let Plane { normal, d } = boundary.get_plane();
            offset = Affine3A::from_translation(normal.to_core() * d / normal.length_squared());
            Solid::HalfSpace { normal: normal.to_core() }
        },
        _ => return None,
    };
    Some((offset, solid))
}

/// A ball that a query can use at once.
pub fn query_ball(radius: f32) -> Gd<SphereShape3D> {
    let mut ball = SphereShape3D::new_gd();
    ball.set_radius(radius);
    // A physics thread takes changes from a queue, and queries do not wait for it. A read does.
    PhysicsServer3D::singleton().shape_get_data(ball.get_rid());
    ball
}
