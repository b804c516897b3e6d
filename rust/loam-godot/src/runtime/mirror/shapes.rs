//! Reads Godot's collision shapes.

use glam::Affine3A;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionObject3D, ConcavePolygonShape3D, ConvexPolygonShape3D,
    CylinderShape3D, HeightMapShape3D, Shape3D, SphereShape3D, WorldBoundaryShape3D,
};
use godot::prelude::*;
use loam_core::physics::Solid;

use crate::convert::ToCore;

/// A body's shapes that are switched on, each with its place in the body.
pub fn enabled_shapes(body: &CollisionObject3D) -> impl Iterator<Item = (Transform3D, Gd<Shape3D>)> {
    let owners = body.get_shape_owners().to_vec().into_iter().map(|owner| owner as u32);
    owners.filter(|&owner| !body.is_shape_owner_disabled(owner)).flat_map(move |owner| {
        let offset = body.shape_owner_get_transform(owner);
        let shapes = (0..body.shape_owner_get_shape_count(owner))
            .filter_map(move |i| body.shape_owner_get_shape(owner, i));
        shapes.map(move |shape| (offset, shape))
    })
}

/// The solid and its place within the shape. A separation ray has no volume, and gives `None`.
pub(super) fn to_solid(shape: Gd<Shape3D>) -> Option<(Affine3A, Solid)> {
    let mut offset = Affine3A::IDENTITY;
    let solid = match_class! { shape,
        cuboid @ BoxShape3D => Solid::Box { half_extents: cuboid.get_size().to_core() / 2.0 },
        sphere @ SphereShape3D => Solid::Ball { radius: sphere.get_radius() },
        capsule @ CapsuleShape3D => Solid::Capsule { radius: capsule.get_radius(), height: capsule.get_height() },
        cylinder @ CylinderShape3D => Solid::Cylinder { radius: cylinder.get_radius(), height: cylinder.get_height() },
        convex @ ConvexPolygonShape3D => Solid::Hull(convex.get_points().to_core()),
        concave @ ConcavePolygonShape3D => Solid::Triangles(concave.get_faces().to_core()),
        map @ HeightMapShape3D => {
            Solid::HeightField { width: map.get_map_width() as usize, heights: map.get_map_data().to_vec() }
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
