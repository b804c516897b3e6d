//! Shapes and static bodies in Godot's physics server, freed when dropped.

use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::prelude::*;
use loam_core::geometry::Solid;

use super::World;
use super::convert::{ToCore, ToEngine};
use super::scene::KnownBody;

pub struct ServerShape(Rid);

impl ServerShape {
    /// `None` for the kinds of solid that nothing in Loam generates.
    pub fn new(solid: &Solid) -> Option<Self> {
        let mut server = PhysicsServer3D::singleton();
        let (rid, data) = match solid {
            Solid::Box { half_extents } => (server.box_shape_create(), half_extents.to_engine().to_variant()),
            Solid::Cylinder { radius, height } => {
                let data: VarDictionary = vdict! { "radius" => *radius, "height" => *height };
                (server.cylinder_shape_create(), data.to_variant())
            }
            Solid::Hull(points) => (server.convex_polygon_shape_create(), points.to_engine().to_variant()),
            Solid::Triangles(corners) => {
                let data: VarDictionary =
                    vdict! { "faces" => &corners.to_engine(), "backface_collision" => false };
                (server.concave_polygon_shape_create(), data.to_variant())
            }
            Solid::HeightField { width, heights } => {
                let data: VarDictionary = vdict! {
                    "width" => *width as i64,
                    "depth" => (heights.len() / width) as i64,
                    "heights" => &PackedFloat32Array::from(heights.as_slice()),
                    "min_height" => heights.iter().copied().fold(f32::MAX, f32::min),
                    "max_height" => heights.iter().copied().fold(f32::MIN, f32::max),
                };
                (server.heightmap_shape_create(), data.to_variant())
            }
            _ => return None,
        };
        server.shape_set_data(rid, &data);
        Some(Self(rid))
    }

    pub fn rid(&self) -> Rid {
        self.0
    }
}

impl Drop for ServerShape {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.0);
    }
}

/// Drop it before its shapes, or the server rebuilds it as each one goes.
pub struct StaticBody(Rid, #[expect(dead_code, reason = "it acts when dropped")] KnownBody);

impl StaticBody {
    /// Rays and contacts report `owner` as what they met.
    pub fn new(
        world: &World,
        owner: InstanceId,
        shapes: impl IntoIterator<Item = (Rid, Transform3D)>,
        transform: Transform3D,
        layer: u32,
    ) -> Self {
        // Each use of the handle itself takes a lock.
        let server = &mut *PhysicsServer3D::singleton();
        let rid = server.body_create();
        let body = Self(rid, KnownBody::new(rid));
        server.body_set_mode(body.0, BodyMode::STATIC);
        server.body_attach_object_instance_id(body.0, owner.to_core());
        server.body_set_collision_mask(body.0, 0);
        for (shape, offset) in shapes {
            server.body_add_shape_ex(body.0, shape).transform(offset).done();
        }
        body.place(transform, layer);
        // Last, because Jolt rebuilds a body that is in a space at every change.
        server.body_set_space(body.0, world.space());
        body
    }

    pub fn rid(&self) -> Rid {
        self.0
    }

    pub fn place(&self, transform: Transform3D, layer: u32) {
        let mut server = PhysicsServer3D::singleton();
        server.body_set_state(self.0, BodyState::TRANSFORM, &transform.to_variant());
        server.body_set_collision_layer(self.0, layer);
    }
}

impl Drop for StaticBody {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.0);
    }
}
