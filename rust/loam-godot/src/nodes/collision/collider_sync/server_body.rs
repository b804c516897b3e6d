//! A static or kinematic body that was made in the physics server, as a collider for each of its shapes.
//!
//! Terrain plug-ins make their ground this way, and refill and move its shapes as the camera moves.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::classes::physics_server_3d::{BodyMode, ShapeType};
use godot::classes::{PhysicsServer3D, PhysicsShapeQueryParameters3D};
use godot::prelude::*;
use loam_core::collision::{Role, Shape, SharedSolid};
use loam_core::geometry::Solid;

use super::synced::MAX_INTERVAL;
use crate::support::convert::{ToCore, translation};
use crate::support::scene::ServerBody;
use crate::support::shapes::height_field;
use crate::support::shapes::query_ball;
use crate::support::{Collider, Space, body_state};

/// This many of a body's shapes are checked on each tick, and each at least once in [`MAX_INTERVAL`].
const SHAPES_PER_TICK: usize = 128;

pub(super) struct SyncedServerBody {
    body: ServerBody,
    shapes: Vec<Option<SyncedShape>>,
    placed: (Transform3D, u32, [Vector3; 2]),
    pub is_kinematic: bool,
}

struct SyncedShape {
    rid: Rid,
    offset: Transform3D,
    /// Holding its arrays makes any edit copy them, so their addresses show a change.
    data: Variant,
    /// With a point on it, in the body's space.
    collider: Option<(Collider, Vec3)>,
    is_enabled: bool,
}

fn is_same(first: &Variant, second: &Variant) -> bool {
    fn address(data: &Variant) -> Option<usize> {
        let heights = data.try_to::<PackedFloat32Array>().map(|it| it.as_slice().as_ptr().addr());
        heights.or_else(|_| data.try_to::<PackedVector3Array>().map(|it| it.as_slice().as_ptr().addr())).ok()
    }
    match (first.try_to::<VarDictionary>(), second.try_to::<VarDictionary>()) {
        (Ok(first), Ok(second)) => first
            .iter_shared()
            .all(|(key, value)| second.get(&key).is_some_and(|other| is_same(&value, &other))),
        _ => address(first).is_some_and(|it| Some(it) == address(second)) || first == second,
    }
}

/// With its place in the shape, and a point that it holds.
fn to_solid(kind: ShapeType, data: &Variant) -> Option<(Affine3A, SharedSolid, Vec3)> {
    let fields = data.try_to::<VarDictionary>().unwrap_or_default();
    let number = |key: &str| fields.get(key)?.try_to_relaxed::<f32>().ok();
    let points = |data: &Variant| Some(data.try_to::<PackedVector3Array>().ok()?.to_core());
    let (mut offset, mut point) = (Affine3A::IDENTITY, Vec3::ZERO);
    let solid = match kind {
        ShapeType::SPHERE => Solid::Ball { radius: data.try_to_relaxed().ok()? },
        ShapeType::BOX => Solid::Box { half_extents: data.try_to::<Vector3>().ok()?.to_core() },
        ShapeType::CAPSULE => Solid::Capsule { radius: number("radius")?, height: number("height")? },
        ShapeType::CYLINDER => Solid::Cylinder { radius: number("radius")?, height: number("height")? },
        ShapeType::CONVEX_POLYGON => Solid::Hull(points(data)?),
        ShapeType::CONCAVE_POLYGON => Solid::Triangles(points(&fields.get("faces")?)?),
        ShapeType::HEIGHTMAP => height_field(number("width")? as i32, &fields.get("heights")?.try_to().ok()?),
        ShapeType::WORLD_BOUNDARY => {
            let Plane { normal, d } = data.try_to().ok()?;
            offset = Affine3A::from_translation(normal.to_core() * d / normal.length_squared());
            Solid::HalfSpace { normal: normal.to_core() }
        }
        _ => return None,
    };
    match &solid {
        Solid::Hull(corners) => point = corners.iter().sum::<Vec3>() / corners.len() as f32,
        Solid::Triangles(corners) => {
            let [a, b, c] = *corners.first_chunk()?;
            point = (a + b + c) / 3.0 + (c - a).cross(b - a).normalize_or_zero() * 0.02;
        }
        Solid::HeightField { width, heights } => {
            let is_whole = |&at: &usize| {
                (at + 1) % width > 0
                    && [0, 1, *width, width + 1]
                        .iter()
                        .all(|it| heights.get(at + it).is_some_and(|it| it.is_finite()))
            };
            let (at, depth) = ((0..heights.len()).find(is_whole)?, heights.len() / width);
            point = Vec3::new(
                (at % width) as f32 - (width - 1) as f32 / 2.0,
                heights[at] + 0.05,
                (at / width) as f32 - (depth - 1) as f32 / 2.0,
            );
        }
        _ => {}
    }
    let is_one_sided = fields.get("backface_collision").is_some_and(|it| !it.booleanize());
    Some((offset, SharedSolid::new(solid).one_sided(is_one_sided), point))
}

impl SyncedServerBody {
    pub fn new(body: ServerBody) -> Self {
        Self {
            body,
            shapes: Vec::new(),
            placed: (Transform3D::IDENTITY, 0, [Vector3::ZERO; 2]),
            is_kinematic: false,
        }
    }

    /// `None` once the body has been freed, has left its space or has become rigid.
    pub fn update(&mut self, tick: usize) -> Option<()> {
        let (rid, server) = (self.body.rid, PhysicsServer3D::singleton());
        let state = body_state(rid).filter(|_| server.body_get_space(rid) == self.body.world.space())?;
        let mode = Some(server.body_get_mode(rid))
            .filter(|it| [BodyMode::STATIC, BodyMode::KINEMATIC].contains(it))?;
        self.is_kinematic = mode == BodyMode::KINEMATIC;
        let surface = if self.is_kinematic {
            [Vector3::ZERO; 2]
        } else {
            [state.get_linear_velocity(), state.get_angular_velocity()]
        };
        let placed = (state.get_transform(), server.body_get_collision_layer(rid), surface);
        let has_moved = std::mem::replace(&mut self.placed, placed) != placed;
        let mut shapes = std::mem::take(&mut self.shapes);
        shapes.resize_with(server.body_get_shape_count(rid) as usize, || None);
        let interval = shapes.len().div_ceil(SHAPES_PER_TICK).clamp(1, MAX_INTERVAL);
        for (index, slot) in (0..).zip(&mut shapes) {
            let (turn, mut is_stale) = (tick + index as usize, has_moved);
            if slot.is_none() || turn.is_multiple_of(interval) {
                let (shape, offset) =
                    (server.body_get_shape(rid, index), server.body_get_shape_transform(rid, index));
                let data = server.shape_get_data(shape);
                // A new collider, since nothing should ride a shape that is put to another use.
                slot.take_if(|it| (it.rid, it.offset) != (shape, offset) || !is_same(&it.data, &data));
                is_stale |= slot.is_none();
                slot.get_or_insert_with(|| self.read(shape, offset, data));
            }
            let Some(SyncedShape { collider: Some((collider, point)), is_enabled, .. }) = slot else {
                continue;
            };
            if (is_stale && !self.is_kinematic)
                || (turn / interval).is_multiple_of(MAX_INTERVAL.div_ceil(interval))
            {
                let is_found = self.is_found(index, placed.0.to_core().transform_point3(*point));
                is_stale |= std::mem::replace(is_enabled, is_found) != is_found;
            }
            if is_stale {
                collider.place(placed.0.to_core(), placed.1 * u32::from(*is_enabled));
                collider.set_surface_velocity(surface);
            }
        }
        self.shapes = shapes;
        Some(())
    }

    fn read(&self, rid: Rid, offset: Transform3D, data: Variant) -> SyncedShape {
        let collider =
            to_solid(PhysicsServer3D::singleton().shape_get_type(rid), &data).map(|(inner, solid, point)| {
                let place = Shape::stretch_of(self.placed.0.to_core()) * offset.to_core() * inner;
                let shape = Arc::new(Shape::sharing([(place, &solid)]));
                (
                    Collider::of_entity(&self.body.world, shape, Role::Obstacle, self.body.entity),
                    (offset.to_core() * inner).transform_point3(point),
                )
            });
        SyncedShape { rid, offset, data, collider, is_enabled: true }
    }

    /// The server does not say whether a shape is disabled, so a query looks for it.
    fn is_found(&self, index: i32, point: Vec3) -> bool {
        let (mut query, ball) = (PhysicsShapeQueryParameters3D::new_gd(), query_ball(0.25));
        query.set_shape(&ball);
        query.set_transform(translation(point));
        let is_it = |hit: VarDictionary| {
            hit.at("rid") == self.body.rid.to_variant() && hit.at("shape") == index.to_variant()
        };
        Space::of(self.body.world.space()).is_none_or(|mut space| {
            let hits = space.state().intersect_shape_ex(&query).max_results(256).done();
            hits.len() == 256 || hits.iter_shared().any(is_it)
        })
    }
}
