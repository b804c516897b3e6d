//! The upright capsule that stands for a character's collision shape.

use glam::Vec3;
use godot::classes::{CapsuleShape3D, CollisionObject3D, Shape3D, SphereShape3D};
use godot::prelude::*;
use loam_core::physics::Capsule;

use crate::convert::ToCore;
use crate::runtime::mirror::enabled_shapes;

/// Anything thinner would be lost in the mover's tolerances.
const MIN_RADIUS: f32 = 0.02;

/// The capsule, and where its lowest point is from the body's origin. A body without a shape gets the
/// default one, standing on its origin.
pub(super) fn measure(body: &CollisionObject3D, basis: Basis) -> (Capsule, Vec3) {
    let Some((offset, shape)) = enabled_shapes(body).next() else { return (Capsule::default(), Vec3::ZERO) };
    let bounds = bounds_of(shape);
    let size = bounds.size * (basis * offset.basis).get_scale().abs();
    let radius = (size.x.max(size.z).min(size.y) / 2.0).max(MIN_RADIUS);
    let capsule = Capsule { radius, height: size.y.max(2.0 * radius) };
    let centre = basis * (offset * bounds.center());
    (capsule, centre.to_core() - Vec3::Y * capsule.height / 2.0)
}

fn bounds_of(shape: Gd<Shape3D>) -> Aabb {
    let centred = |radius: f32, height: f32| {
        let size = Vector3::new(2.0 * radius, height, 2.0 * radius);
        Aabb::new(-size / 2.0, size)
    };
    match_class! { shape,
        capsule @ CapsuleShape3D => centred(capsule.get_radius(), capsule.get_height()),
        sphere @ SphereShape3D => centred(sphere.get_radius(), 2.0 * sphere.get_radius()),
        mut other => other.get_debug_mesh().map(|mesh| mesh.get_aabb()).unwrap_or_default(),
    }
}

/// Whether the shape is one that a capsule matches exactly.
pub(super) fn is_round(shape: &Gd<Shape3D>) -> bool {
    shape.clone().try_cast::<CapsuleShape3D>().is_ok() || shape.clone().try_cast::<SphereShape3D>().is_ok()
}
