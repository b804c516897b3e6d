//! Solids, indexed for queries.

use glam::{Affine3A, Mat3A, Vec3};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy, BvhNode};
use rapier3d::parry::query::{Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::SharedShape;

use super::field;
use super::pillar::Pillar;
use crate::geometry::{Solid, split};

/// Half the width of the box that stands in for an endless plane in a tree.
pub(crate) const ENDLESS: f32 = 1.0e7;

pub(crate) struct Part {
    pub pose: Pose,
    pub shape: SharedShape,
    /// For a height field, the tangent of its steepest triangle.
    pub steepest: Option<f32>,
    /// For a height field, its [`field::lean`].
    pub lean: f32,
    pub pillar: Option<Pillar>,
    /// For a shared mesh: what applies to it before the pose, and the inverse of that.
    pub stretch: Option<Box<[Mat3A; 2]>>,
    /// For a mesh: whether its triangles block only from the side on which their corners run clockwise.
    pub is_one_sided: bool,
}

/// Any number of solids that move as one.
pub struct Shape {
    pub(crate) parts: Vec<Part>,
    pub(crate) tree: Bvh,
}

impl Part {
    pub fn new(transform: Affine3A, solid: &Solid) -> Option<Self> {
        let (pose, stretch) = split(transform)?;
        Some(Self::of(pose, solid.stretched(stretch)?))
    }

    pub fn of(pose: Pose, shape: SharedShape) -> Self {
        let steepest = shape.as_heightfield().map(field::steepest);
        let lean = shape
            .as_heightfield()
            .zip(steepest)
            .map_or(1.0, |(field, steepest)| field::lean(field, steepest));
        Self {
            lean,
            pose,
            pillar: Pillar::of(&*shape.0),
            shape,
            steepest,
            stretch: None,
            is_one_sided: false,
        }
    }

    pub fn bounds(&self) -> Aabb {
        match (self.shape.as_halfspace(), self.stretch.as_deref()) {
            (Some(_), _) => Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(ENDLESS)),
            (_, Some(&[stretch, _])) => {
                stretch_bounds(self.shape.compute_local_aabb(), stretch).transform_by(&self.pose)
            }
            _ => self.shape.compute_aabb(&self.pose),
        }
    }

    /// Its shape, with any stretch built in.
    pub fn solid_shape(&self) -> SharedShape {
        let stretched =
            self.stretch.as_deref().zip(self.shape.as_trimesh()).and_then(|(&[stretch, _], mesh)| {
                SharedShape::trimesh(
                    mesh.vertices().iter().map(|&it| stretch * it).collect(),
                    mesh.indices().to_vec(),
                )
                .ok()
            });
        stretched.unwrap_or_else(|| self.shape.clone())
    }

    /// The distance along a ray in its holder's space, and the normal there.
    pub fn cast_ray(&self, ray: &Ray, limit: f32) -> Option<(f32, Vec3)> {
        let Some(&[_, inverse]) = self.stretch.as_deref() else {
            let field = self.steepest.and_then(|_| self.shape.as_heightfield());
            if field.is_some_and(|it| field::passes_over(it, &ray.inverse_transform_by(&self.pose), limit)) {
                return None;
            }
            let hit = self.cast_local_ray(&ray.inverse_transform_by(&self.pose), limit)?;
            return Some((hit.time_of_impact, self.pose.rotation * hit.normal));
        };
        let Ray { origin, dir } = ray.inverse_transform_by(&self.pose);
        let hit = self.cast_local_ray(&Ray::new(inverse * origin, inverse * dir), limit)?;
        Some((
            hit.time_of_impact,
            self.pose.rotation * (inverse.transpose() * hit.normal).normalize_or_zero(),
        ))
    }

    fn cast_local_ray(&self, ray: &Ray, limit: f32) -> Option<RayIntersection> {
        let Some(mesh) = self.is_one_sided.then(|| self.shape.as_trimesh()).flatten() else {
            return self.shape.cast_local_ray_and_get_normal(ray, limit, true);
        };
        let from_front = |index, _| {
            let triangle = Some(mesh.triangle(index)).filter(|it| it.scaled_normal().dot(ray.dir) > 0.0)?;
            triangle.cast_local_ray_and_get_normal(ray, limit, true)
        };
        let cost = |node: &BvhNode, nearest| node.cast_ray(ray, nearest);
        mesh.bvh().find_best(limit, cost, from_front).map(|(_, hit)| hit)
    }
}

pub(crate) fn stretch_bounds(bounds: Aabb, stretch: Mat3A) -> Aabb {
    Aabb::from_half_extents(stretch * bounds.center(), stretch.abs() * bounds.half_extents())
}

impl Shape {
    /// Leaves out whatever is empty, not finite, or flattened to nothing by its transform.
    pub fn new<'a>(solids: impl IntoIterator<Item = (Affine3A, &'a Solid)>) -> Self {
        Self::of_parts(solids.into_iter().filter_map(|(transform, solid)| Part::new(transform, solid)))
    }

    pub(crate) fn of_parts(parts: impl Iterator<Item = Part>) -> Self {
        let bounded =
            parts.map(|part| (part.bounds(), part)).filter(|(bounds, _)| bounds.extents().is_finite());
        let (bounds, parts): (Vec<Aabb>, Vec<Part>) = bounded.unzip();
        Self { parts, tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds) }
    }

    /// The scale and shear of `transform`. A world only moves and turns its colliders, so this much
    /// has to be built into the shape.
    pub fn stretch_of(transform: Affine3A) -> Affine3A {
        split(transform).map_or(Affine3A::ZERO, |(_, stretch)| Affine3A::from_mat3(stretch.into()))
    }

    /// How many of its solids were not left out.
    pub fn solid_count(&self) -> usize {
        self.parts.len()
    }

    /// The radius of a ball about the origin that holds it all.
    pub fn reach(&self) -> f32 {
        self.bounds().map_or(0.0, |bounds| bounds.mins.abs().max(bounds.maxs.abs()).length())
    }

    /// Whether a point is in one of its solids, or within `margin` metres of one.
    pub(crate) fn holds(&self, point: Vec3, margin: f32) -> bool {
        self.parts.iter().any(|part| part.shape.distance_to_point(&part.pose, point, true) <= margin)
    }

    pub(crate) fn bounds(&self) -> Option<Aabb> {
        (!self.parts.is_empty()).then(|| self.tree.root_aabb())
    }
}
