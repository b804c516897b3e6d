//! Solids, as Loam's builders and Godot's shapes describe them, and the transforms that place them.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose;
use rapier3d::parry::shape::{HeightField, SharedShape};
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::parry::utils::Array2;
use serde::{Deserialize, Deserializer, Serialize};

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

/// Splits a transform into a rigid pose and the stretch that is left, which applies first.
pub(crate) fn split(transform: Affine3A) -> Option<(Pose, Mat3A)> {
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
    pub(crate) fn stretched(&self, stretch: Mat3A) -> Option<SharedShape> {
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
