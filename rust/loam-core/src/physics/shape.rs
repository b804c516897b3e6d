//! Geometry as Loam's builders and Godot's shapes describe it, and the same geometry indexed for
//! queries.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::Ray;
use rapier3d::parry::shape::{HeightField, SharedShape};
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::parry::utils::Array2;
use serde::{Deserialize, Deserializer, Serialize};

use super::field;
use super::pillar::Pillar;

/// Half the width of the box that stands in for an endless plane in a tree.
pub(super) const ENDLESS: f32 = 1.0e7;

/// One piece of geometry, centred on its own origin.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Solid {
    Box {
        half_extents: Vec3,
    },
    Ball {
        radius: f32,
    },
    /// Along y; `height` includes the caps.
    Capsule {
        radius: f32,
        height: f32,
    },
    /// Along y.
    Cylinder {
        radius: f32,
        height: f32,
    },
    /// The convex hull of these points.
    Hull(Vec<Vec3>),
    /// Three corners a triangle, solid from both sides.
    Triangles(Vec<Vec3>),
    /// Rows of `width` heights, one a metre.
    HeightField {
        width: usize,
        #[serde(deserialize_with = "heights_with_holes")]
        heights: Vec<f32>,
    },
    /// Everything behind a plane through the origin.
    HalfSpace {
        normal: Vec3,
    },
}

/// JSON writes a hole's NaN as null.
fn heights_with_holes<'a, D: Deserializer<'a>>(list: D) -> Result<Vec<f32>, D::Error> {
    Ok(Vec::<Option<f32>>::deserialize(list)?.into_iter().map(|height| height.unwrap_or(f32::NAN)).collect())
}

pub(super) struct Part {
    pub pose: Pose,
    pub shape: SharedShape,
    /// For a height field, the tangent of its steepest triangle.
    pub steepest: Option<f32>,
    pub pillar: Option<Pillar>,
    /// For a shared mesh: what applies to it before the pose, and the inverse of that.
    pub stretch: Option<Box<[Mat3A; 2]>>,
}

/// Any number of solids that move as one.
pub struct Shape {
    pub(super) parts: Vec<Part>,
    pub(super) tree: Bvh,
}

/// Splits a transform into a rigid pose and the stretch that is left, which applies first.
pub(super) fn split(transform: Affine3A) -> Option<(Pose, Mat3A)> {
    let matrix = transform.matrix3;
    if !transform.is_finite() || matrix.determinant().abs() < 1e-12 {
        return None;
    }
    if matrix == Mat3A::IDENTITY {
        return Some((Pose::from_translation(transform.translation.into()), matrix));
    }
    let y = matrix.y_axis.normalize();
    let x = matrix.x_axis.reject_from_normalized(y).normalize();
    let rotation = Mat3A::from_cols(x, y, x.cross(y));
    let pose = Pose::from_parts(transform.translation.into(), Quat::from_mat3a(&rotation).normalize());
    Some((pose, rotation.transpose() * matrix))
}

/// The same transform without scale or shear. `None` if it is flat or not finite.
pub fn unstretched(transform: Affine3A) -> Option<Affine3A> {
    split(transform).map(|(pose, _)| Affine3A::from_rotation_translation(pose.rotation, pose.translation))
}

fn hull(points: impl Iterator<Item = Vec3>, stretch: Mat3A) -> Option<SharedShape> {
    let points: Vec<Vec3> = points.map(|point| stretch * point).collect();
    let (vertices, indices) = try_convex_hull(&points).ok()?;
    SharedShape::convex_mesh(vertices, &indices)
}

impl Solid {
    /// With only the points that are on the hull. `None` if they enclose nothing.
    pub fn hull_of(points: &[Vec3]) -> Option<Self> {
        let (corners, _) = try_convex_hull(points).ok().filter(|(corners, _)| corners.len() > 3)?;
        Some(Self::Hull(corners))
    }

    /// Half the size of a box round it, and that box's middle. A plane has none.
    pub fn extent(&self) -> Option<[Vec3; 2]> {
        let upright = |radius: f32, height: f32| Some([Vec3::new(radius, height / 2.0, radius), Vec3::ZERO]);
        match self {
            Self::Box { half_extents } => Some([*half_extents, Vec3::ZERO]),
            Self::Ball { radius } => upright(*radius, 2.0 * radius),
            Self::Capsule { radius, height } | Self::Cylinder { radius, height } => upright(*radius, *height),
            Self::Hull(points) | Self::Triangles(points) => {
                let [low, high] = [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick));
                Some([(high? - low?) / 2.0, low?.midpoint(high?)])
            }
            Self::HeightField { .. } | Self::HalfSpace { .. } => None,
        }
    }

    /// Round shapes take the mean of an uneven scale, as they do in Jolt.
    pub(super) fn stretched(&self, stretch: Mat3A) -> Option<SharedShape> {
        let signed = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
        let scale = signed.abs();
        let mean = scale.element_sum() / 3.0;
        match self {
            Self::Box { half_extents } if stretch.abs_diff_eq(Mat3A::from_diagonal(signed), 1e-4 * mean) => {
                let half = *half_extents * scale;
                Some(SharedShape::cuboid(half.x, half.y, half.z))
            }
            Self::Box { half_extents } => {
                hull(Aabb::from_half_extents(Vec3::ZERO, *half_extents).vertices().into_iter(), stretch)
            }
            Self::Ball { radius } => Some(SharedShape::ball(radius * mean)),
            Self::Capsule { radius, height } => {
                Some(SharedShape::capsule_y((height / 2.0 - radius).max(0.0) * mean, radius * mean))
            }
            Self::Cylinder { radius, height } => {
                Some(SharedShape::cylinder(height / 2.0 * scale.y, radius * (scale.x + scale.z) / 2.0))
            }
            Self::Hull(points) => hull(points.iter().copied(), stretch),
            Self::Triangles(corners) => {
                let indices = (0..corners.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
                SharedShape::trimesh(corners.iter().map(|&corner| stretch * corner).collect(), indices).ok()
            }
            Self::HeightField { width, heights } => {
                let depth = heights.len().checked_div(*width).filter(|&depth| depth >= 2 && *width >= 2)?;
                let by_column = Array2::from_fn(depth, *width, |z, x| heights[z * width + x]);
                let extent = Vec3::new((width - 1) as f32, 1.0, (depth - 1) as f32);
                if stretch.abs_diff_eq(Mat3A::from_diagonal(scale), 1e-4 * mean) {
                    return Some(SharedShape::heightfield(by_column, extent * scale));
                }
                // A mirrored or sheared field has no grid left.
                let field = HeightField::new(by_column, extent);
                let whole = field.triangles().map(|triangle| [triangle.a, triangle.b, triangle.c]);
                Self::Triangles(whole.filter(|[a, b, c]| (a + b + c).is_finite()).flatten().collect())
                    .stretched(stretch)
            }
            Self::HalfSpace { normal } => {
                let normal = stretch.inverse().transpose() * Vec3A::from(*normal);
                Some(SharedShape::halfspace(normal.try_normalize()?.into()))
            }
        }
    }
}

impl Part {
    pub fn new(transform: Affine3A, solid: &Solid) -> Option<Self> {
        let (pose, stretch) = split(transform)?;
        Some(Self::of(pose, solid.stretched(stretch)?))
    }

    pub fn of(pose: Pose, shape: SharedShape) -> Self {
        let steepest = shape.as_heightfield().map(field::steepest);
        Self { pose, pillar: Pillar::of(&*shape.0), shape, steepest, stretch: None }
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

    /// The distance along a ray in its holder's space, and the normal there.
    pub fn cast_ray(&self, ray: &Ray, limit: f32) -> Option<(f32, Vec3)> {
        let Some(&[_, inverse]) = self.stretch.as_deref() else {
            let hit = self.shape.cast_ray_and_get_normal(&self.pose, ray, limit, true)?;
            return Some((hit.time_of_impact, hit.normal));
        };
        let Ray { origin, dir } = ray.inverse_transform_by(&self.pose);
        let hit = self.shape.cast_local_ray_and_get_normal(
            &Ray::new(inverse * origin, inverse * dir),
            limit,
            true,
        )?;
        Some((
            hit.time_of_impact,
            self.pose.rotation * (inverse.transpose() * hit.normal).normalize_or_zero(),
        ))
    }
}

pub(super) fn stretch_bounds(bounds: Aabb, stretch: Mat3A) -> Aabb {
    Aabb::from_half_extents(stretch * bounds.center(), stretch.abs() * bounds.half_extents())
}

impl Shape {
    /// Leaves out whatever is empty, not finite, or flattened to nothing by its transform.
    pub fn new<'a>(solids: impl IntoIterator<Item = (Affine3A, &'a Solid)>) -> Self {
        Self::of_parts(solids.into_iter().filter_map(|(transform, solid)| Part::new(transform, solid)))
    }

    pub(super) fn of_parts(parts: impl Iterator<Item = Part>) -> Self {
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

    pub(super) fn bounds(&self) -> Option<Aabb> {
        (!self.parts.is_empty()).then(|| self.tree.root_aabb())
    }
}
