//! Convex pieces of the world, and the one question that the mover asks of each: how far is it from
//! an upright line, and which way? Ground, planes, upright boxes and triangles answer by arithmetic;
//! other shapes ask rapier.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose;
use rapier3d::parry::query::details::closest_points_segment_segment_with_locations_nD as closest_on_segments;
use rapier3d::parry::query::{PointQuery, contact};
use rapier3d::parry::shape::{Segment, Shape, Triangle};

use super::world::{Found, GROUND_DEPTH, Role};

pub(super) enum Piece<'a> {
    /// A triangle of terrain. It cannot overhang, so only the line's lower end can be nearest.
    Ground(Triangle),
    Triangle(Triangle),
    Plane {
        point: Vec3,
        normal: Vec3,
    },
    UprightBox {
        pose: Pose,
        half: Vec3,
    },
    Character {
        base: Vec3,
        length: f32,
        radius: f32,
    },
    Convex {
        pose: Pose,
        shape: &'a dyn Shape,
    },
}

/// The gap between a line and a piece.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    /// Negative when the line is inside.
    pub distance: f32,
    /// From the piece towards the line.
    pub normal: Vec3,
}

impl Gap {
    fn across(offset: Vec3, fallback: Vec3) -> Self {
        let distance = offset.length();
        Self { distance, normal: if distance > 1e-6 { offset / distance } else { fallback } }
    }

    fn nearer(self, other: Self) -> Self {
        if other.distance < self.distance { other } else { self }
    }
}

impl<'a> Piece<'a> {
    /// Adds the pieces of a part that may reach into `bounds`.
    pub(super) fn collect(Found { part, pose, role }: Found<'a>, mut bounds: Aabb, out: &mut Vec<Self>) {
        let shape = &*part.shape.0;
        if let Some(field) = shape.as_heightfield() {
            let piece = if role == Role::Ground {
                bounds.maxs.y += GROUND_DEPTH;
                Self::Ground
            } else {
                Self::Triangle
            };
            field.map_elements_in_local_aabb(&bounds.transform_by(&pose.inverse()), &mut |_, triangle| {
                // Godot marks a hole in a height map with NaN.
                if (triangle.a + triangle.b + triangle.c).is_finite() {
                    out.push(piece(triangle.transformed(&pose)));
                }
            });
        } else if let Some(mesh) = shape.as_trimesh() {
            let local = bounds.transform_by(&pose.inverse());
            let triangles = mesh.bvh().intersect_aabb(&local).map(|i| mesh.triangle(i).transformed(&pose));
            out.extend(triangles.filter(|triangle| triangle.normal().is_some()).map(Self::Triangle));
        } else if let Some(plane) = shape.as_halfspace() {
            out.push(Self::Plane { point: pose.translation, normal: pose.rotation * plane.normal });
        } else if let (Some(capsule), Role::Character) = (shape.as_capsule(), role) {
            let base = pose * capsule.segment.a;
            out.push(Self::Character { base, length: capsule.height(), radius: capsule.radius });
        } else if let (Some(cuboid), true) = (shape.as_cuboid(), pose.rotation.xyz().xz().length() < 1e-6) {
            out.push(Self::UprightBox { pose, half: cuboid.half_extents });
        } else {
            out.push(Self::Convex { pose, shape });
        }
    }

    /// The gap to the line that rises `length` from `base`.
    pub(super) fn gap(&self, base: Vec3, length: f32) -> Gap {
        match self {
            Self::Ground(triangle) => point_to_triangle(base, triangle),
            Self::Triangle(triangle) => line_to_triangle(base, length, triangle),
            Self::Plane { point, normal } => {
                Gap { distance: normal.dot(base - *point) + (normal.y * length).min(0.0), normal: *normal }
            }
            Self::UprightBox { pose, half } => {
                let gap = line_to_box(pose.inverse_transform_point(base), length, *half);
                Gap { normal: pose.rotation * gap.normal, ..gap }
            }
            Self::Character { base: other, length: other_length, radius } => {
                // Treated as a column, so that one never ends up on another's head.
                let clear = (base.y - (other.y + other_length)).max(other.y - (base.y + length));
                let gap = Gap::across((base - *other).with_y(0.0), Vec3::X);
                let distance = if clear > 2.0 * radius { f32::INFINITY } else { gap.distance - radius };
                Gap { distance, ..gap }
            }
            Self::Convex { pose, shape } => {
                let line = Segment::new(Vec3::ZERO, Vec3::Y * length.max(1e-4));
                match contact(&Pose::from_translation(base), &line, pose, *shape, f32::MAX) {
                    Ok(Some(contact)) => Gap { distance: contact.dist, normal: contact.normal2 },
                    // The search gives up only on a line that grazes the surface itself.
                    _ => Gap { distance: 0.0, normal: (base - pose.translation).normalize_or(Vec3::Y) },
                }
            }
        }
    }

    /// For a triangle of terrain over or under `point`, its height there.
    pub(super) fn ground_height(&self, point: Vec2) -> Option<f32> {
        let Self::Ground(triangle) = self else { return None };
        height_over(triangle, point)
    }
}

fn height_over(Triangle { a, b, c }: &Triangle, point: Vec2) -> Option<f32> {
    let (first, second, offset) = ((b - a).xz(), (c - a).xz(), point - a.xz());
    let area = first.perp_dot(second);
    let (u, v) = (offset.perp_dot(second) / area, first.perp_dot(offset) / area);
    (u >= -1e-5 && v >= -1e-5 && u + v <= 1.0 + 1e-5).then_some(a.y + (b.y - a.y) * u + (c.y - a.y) * v)
}

fn point_to_triangle(point: Vec3, triangle: &Triangle) -> Gap {
    Gap::across(point - triangle.project_local_point(point, true).point, Vec3::Y)
}

fn line_to_triangle(base: Vec3, length: f32, triangle: &Triangle) -> Gap {
    let Triangle { a, b, c } = *triangle;
    let mut nearest = point_to_triangle(base, triangle);
    if length == 0.0 || a.y.max(b.y).max(c.y) <= base.y {
        return nearest;
    }
    let top = base + Vec3::Y * length;
    if let Some(height) = height_over(triangle, base.xz()).filter(|height| (base.y..top.y).contains(height)) {
        let face = triangle.scaled_normal().normalize();
        let up = face * face.y.signum();
        let (below, above) = ((height - base.y) * up.y, (top.y - height) * up.y);
        return if below <= above {
            Gap { distance: -below, normal: up }
        } else {
            Gap { distance: -above, normal: -up }
        };
    }
    nearest = nearest.nearer(point_to_triangle(top, triangle));
    let line = Segment::new(base, top);
    for edge in triangle.edges() {
        let (on_line, on_edge) = closest_on_segments((&base, &top), (&edge.a, &edge.b));
        nearest =
            nearest.nearer(Gap::across(line.point_at(&on_line) - edge.point_at(&on_edge), nearest.normal));
    }
    nearest
}

fn line_to_box(base: Vec3, length: f32, half: Vec3) -> Gap {
    let point = base.with_y(0.0_f32.clamp(base.y, base.y + length));
    let offset = point - point.clamp(-half, half);
    if offset.length_squared() > 1e-12 {
        return Gap::across(offset, Vec3::Y);
    }
    let exits = [
        (point.x.abs() - half.x, Vec3::X * point.x.signum()),
        (point.z.abs() - half.z, Vec3::Z * point.z.signum()),
        (-half.y - (base.y + length), Vec3::NEG_Y),
    ];
    let upward = Gap { distance: base.y - half.y, normal: Vec3::Y };
    exits.into_iter().fold(
        upward,
        |best, (distance, normal)| if distance > best.distance { Gap { distance, normal } } else { best },
    )
}
