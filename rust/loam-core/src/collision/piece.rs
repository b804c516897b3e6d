//! Convex pieces of the world, and the one question that the character controller asks of each: how far is it from
//! a shape's core, and which way? For a core that is an upright line, ground, planes, upright boxes, pillars and
//! triangles answer by arithmetic. Every other pair asks rapier.

use glam::{Mat3A, Quat, Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose;
use rapier3d::parry::query::{PointQuery, contact};
use rapier3d::parry::shape::{Cuboid, Segment, Shape, Triangle, TypedShape};

use super::character_shape::CharacterShape;
use super::pillar::Pillar;
use super::ray::DEPTH;
use super::shape::stretch_bounds;
use super::upright_line::gap_to_triangle;
use super::world::Found;

#[derive(Clone, Copy)]
pub(crate) enum Piece<'a> {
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
    /// What is near of a large box that is tilted.
    TiltedBox {
        pose: Pose,
        half: Vec3,
    },
    Pillar {
        pose: Pose,
        shape: &'a dyn Shape,
        pillar: &'a Pillar,
    },
    Character {
        base: Vec3,
        shape: &'a CharacterShape,
        /// The way to leave it from exactly the same spot.
        apart: Vec3,
    },
    Convex {
        pose: Pose,
        shape: &'a dyn Shape,
    },
}

/// The gap between a core and a piece.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// Negative when the core is inside.
    pub distance: f32,
    /// From the piece towards the core.
    pub normal: Vec3,
}

impl Gap {
    const ENDLESS: Self = Self { distance: f32::INFINITY, normal: Vec3::X };

    pub fn across(offset: Vec3, fallback: Vec3) -> Self {
        let distance = offset.length();
        Self { distance, normal: if distance > 1e-6 { offset / distance } else { fallback } }
    }
}

impl<'a> Piece<'a> {
    /// Gives the pieces of a part that may reach into `bounds`.
    pub(crate) fn collect(
        Found { part, pose, collider, .. }: Found<'a>,
        mut bounds: Aabb,
        mut add: impl FnMut(Self),
    ) {
        let shape = &*part.shape.0;
        match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) if is_upright(pose) => {
                add(Self::UprightBox { pose, half: cuboid.half_extents })
            }
            TypedShape::HeightField(field) => {
                let piece = if collider.is_none() {
                    bounds.maxs.y += DEPTH;
                    Self::Ground
                } else {
                    Self::Triangle
                };
                field.map_elements_in_local_aabb(
                    &bounds.transform_by(&pose.inverse()),
                    &mut |_, triangle| {
                        // Godot marks a hole in a height map with NaN.
                        if (triangle.a + triangle.b + triangle.c).is_finite() {
                            add(piece(triangle.transformed(&pose)));
                        }
                    },
                );
            }
            TypedShape::TriMesh(mesh) => {
                let (local, stretch) = (bounds.transform_by(&pose.inverse()), part.stretch.as_deref());
                let local = stretch.map_or(local, |&[_, inverse]| stretch_bounds(local, inverse));
                let place = |triangle @ Triangle { a, b, c }| {
                    // A mirror would turn it inside out.
                    let stretched = |&[it, _]: &[Mat3A; 2]| {
                        if it.determinant() > 0.0 {
                            Triangle::new(it * a, it * b, it * c)
                        } else {
                            Triangle::new(it * a, it * c, it * b)
                        }
                    };
                    stretch.map_or(triangle, stretched).transformed(&pose)
                };
                let triangles = mesh.bvh().intersect_aabb(&local).map(|i| place(mesh.triangle(i)));
                triangles
                    .filter(|it| it.scaled_normal().length_squared() > 0.0)
                    .map(Self::Triangle)
                    .for_each(add);
            }
            TypedShape::HalfSpace(plane) => {
                add(Self::Plane { point: pose.translation, normal: pose.rotation * plane.normal });
            }
            _ => add(match &part.pillar {
                Some(pillar) if is_upright(pose) => Self::Pillar { pose, shape, pillar },
                _ => Self::Convex { pose, shape },
            }),
        }
    }

    /// The gap to the core of a shape, with the bottom of that core at `base`.
    #[inline]
    pub(crate) fn gap(&self, base: Vec3, shape: &CharacterShape) -> Gap {
        match (self, &shape.core) {
            (Self::Character { base: other, shape: theirs, apart }, _) => {
                between_characters((base, shape), (*other, theirs), *apart)
            }
            (_, None) => self.gap_to_line(base, shape.length),
            (_, Some((pose, core))) => self.gap_to_shape(Pose::from_translation(base) * *pose, &**core).0,
        }
    }

    /// The gap to a convex shape, and the point of the piece that is nearest to it.
    pub(crate) fn gap_to_shape(&self, at: Pose, other: &dyn Shape) -> (Gap, Vec3) {
        match self {
            Self::Ground(triangle) | Self::Triangle(triangle) => search(at, other, Pose::IDENTITY, triangle),
            Self::Plane { point, normal } => {
                let lowest =
                    other.as_support_map().map_or(at.translation, |shape| shape.support_point(&at, -*normal));
                let distance = normal.dot(lowest - *point);
                (Gap { distance, normal: *normal }, lowest - *normal * distance)
            }
            Self::UprightBox { pose, half } | Self::TiltedBox { pose, half } => {
                search(at, other, *pose, &Cuboid::new(*half))
            }
            Self::Convex { pose, shape } | Self::Pillar { pose, shape, .. } => {
                search(at, other, *pose, *shape)
            }
            Self::Character { .. } => (Gap::ENDLESS, Vec3::ZERO),
        }
    }

    /// The gap to the line that rises `length` from `base`.
    #[inline]
    pub(crate) fn gap_to_line(&self, base: Vec3, length: f32) -> Gap {
        match self {
            Self::Ground(triangle) => point_to_triangle(base, triangle),
            Self::Triangle(triangle) => line_to_triangle(base, length, triangle),
            Self::Plane { point, normal } => {
                Gap { distance: normal.dot(base - *point) + (normal.y * length).min(0.0), normal: *normal }
            }
            Self::UprightBox { pose, half } if pose.rotation == Quat::IDENTITY => {
                line_to_box(base - pose.translation, length, *half)
            }
            Self::UprightBox { pose, half } => {
                let gap = line_to_box(pose.inverse_transform_point(base), length, *half);
                Gap { normal: pose.rotation * gap.normal, ..gap }
            }
            Self::Pillar { pose, pillar, .. } => {
                let gap = pillar.gap(pose.inverse_transform_point(base), length);
                Gap { normal: pose.rotation * gap.normal, ..gap }
            }
            _ => self.gap_to_shape(Pose::from_translation(base), &line(length)).0,
        }
    }

    pub(crate) fn gap_to_point(&self, point: Vec3) -> Gap {
        let Self::Convex { pose, shape } = self else { return self.gap_to_line(point, 0.0) };
        let nearest = shape.project_point(pose, point, false);
        let gap = Gap::across(point - nearest.point, (point - pose.translation).normalize_or(Vec3::Y));
        if nearest.is_inside && gap.distance > 1e-6 {
            Gap { distance: -gap.distance, normal: -gap.normal }
        } else {
            gap
        }
    }

    pub(crate) fn is_character(&self) -> bool {
        matches!(self, Self::Character { .. })
    }

    /// For a triangle of terrain over or under `point`, its height there.
    pub(crate) fn ground_height(&self, point: Vec2) -> Option<f32> {
        let Self::Ground(triangle) = self else { return None };
        height_over(triangle, point)
    }
}

pub(crate) fn is_upright(pose: Pose) -> bool {
    pose.rotation.xyz().xz().length_squared() < 1e-12
}

fn line(length: f32) -> Segment {
    Segment::new(Vec3::ZERO, Vec3::Y * length.max(1e-4))
}

fn search(at: Pose, moving: &dyn Shape, pose: Pose, shape: &dyn Shape) -> (Gap, Vec3) {
    match contact(&at, moving, &pose, shape, f32::MAX) {
        Ok(Some(contact)) => (Gap { distance: contact.dist, normal: contact.normal2 }, contact.point2),
        // The search gives up only on a shape that grazes the surface itself.
        _ => (
            Gap { distance: 0.0, normal: (at.translation - pose.translation).normalize_or(Vec3::Y) },
            at.translation,
        ),
    }
}

/// Unless one is stackable, characters meet side to side, as if level with each other, so that one never ends up on another's head.
fn between_characters(
    (base, ours): (Vec3, &CharacterShape),
    (other, theirs): (Vec3, &CharacterShape),
    apart: Vec3,
) -> Gap {
    let clear = (base.y - (other.y + theirs.length)).max(other.y - (base.y + ours.length));
    let is_stacked = ours.is_stackable || theirs.is_stackable;
    if clear > ours.radius + theirs.radius && !is_stacked {
        return Gap::ENDLESS;
    }
    let rise = if is_stacked { clear.max(0.0).copysign(base.y - other.y) } else { 0.0 };
    let mut gap = Gap::across((base - other).with_y(rise), apart);
    if ours.core.is_some() || theirs.core.is_some() {
        let (our_line, their_line) = (line(ours.length), line(theirs.length));
        let [(at, moving), (pose, shape)] =
            [(base, ours, &our_line), (other, theirs, &their_line)].map(|(base, shape, line)| {
                let level =
                    Pose::from_translation(if is_stacked { base } else { base.with_y(-shape.length / 2.0) });
                shape
                    .core
                    .as_ref()
                    .map_or((level, line as &dyn Shape), |(pose, core)| (level * *pose, &**core))
            });
        let exact = search(at, moving, pose, shape).0;
        let side = if is_stacked { exact.normal } else { exact.normal.with_y(0.0) };
        let side = side.try_normalize().filter(|_| exact.distance > 0.0);
        gap = Gap { distance: exact.distance, normal: side.unwrap_or(gap.normal) };
    }
    Gap { distance: gap.distance - theirs.radius, ..gap }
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
    let Some(face) = (b - a).cross(c - a).try_normalize() else { return point_to_triangle(base, triangle) };
    let (up, [b, c]) = if face.y < 0.0 { (-face, [c, b]) } else { (face, [b, c]) };
    let top = base.y + length;
    let crossing = (a.y.max(b.y).max(c.y) > base.y).then(|| height_over(triangle, base.xz())).flatten();
    if let Some(height) = crossing.filter(|height| (base.y..top).contains(height)) {
        let (below, above) = ((height - base.y) * up.y, (top - height) * up.y);
        return if below <= above {
            Gap { distance: -below, normal: up }
        } else {
            Gap { distance: -above, normal: -up }
        };
    }
    gap_to_triangle([a - base, b - base, c - base], up, length)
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
