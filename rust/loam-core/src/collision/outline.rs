//! Lines that show what the collision world holds.

use glam::Vec3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose;
use rapier3d::parry::shape::{Capsule, Shape, TypedShape};

use super::QueryFilter;
use super::piece::Piece;
use super::world::CollisionWorld;

/// Segments in a circle.
const ROUNDNESS: u32 = 16;

/// Pairs of points.
#[derive(Default)]
pub struct Outline {
    pub level: Vec<Vec3>,
    pub moving: Vec<Vec3>,
    pub characters: Vec<Vec3>,
}

impl CollisionWorld {
    /// Of everything within `range` of `centre` along each axis.
    pub fn outline(&self, centre: Vec3, range: f32) -> Outline {
        let mut outline = Outline::default();
        let bounds = Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(range));
        let everything = QueryFilter::solid(!0, &[]);
        self.parts_in(centre, bounds, everything, |found| {
            let is_level = found.collider.is_none_or(|index| self.colliders[index as usize].is_level());
            let lines = if is_level { &mut outline.level } else { &mut outline.moving };
            Piece::collect(found, bounds, |piece| match piece {
                Piece::Ground(triangle) | Piece::Triangle(triangle) => {
                    lines.extend(triangle.edges().iter().flat_map(|edge| [edge.a, edge.b]));
                }
                Piece::Plane { point, normal } => trace_plane(point, normal, range, lines),
                _ => trace(&*found.part.shape, found.pose, lines),
            });
        });
        for (_, character_collider) in self.character_colliders_in(bounds.translated(centre), everything) {
            let shape = &character_collider.shape;
            let base = Pose::from_translation(character_collider.feet - centre + Vec3::Y * shape.radius);
            match &shape.core {
                Some((pose, core)) => trace(&**core, base * *pose, &mut outline.characters),
                None => {
                    let capsule = Capsule::new(Vec3::ZERO, Vec3::Y * shape.length, shape.radius);
                    trace(&capsule, base, &mut outline.characters);
                }
            }
        }
        let lines = outline.level.iter_mut().chain(&mut outline.moving).chain(&mut outline.characters);
        lines.for_each(|point| *point += centre);
        outline
    }
}

fn trace(shape: &dyn Shape, pose: Pose, lines: &mut Vec<Vec3>) {
    let (points, edges) = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => ball.to_outline(ROUNDNESS),
        TypedShape::Capsule(capsule) => capsule.to_outline(ROUNDNESS),
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Cylinder(cylinder) => cylinder.to_outline(ROUNDNESS),
        TypedShape::Segment(segment) => (vec![segment.a, segment.b], vec![[0, 1]]),
        TypedShape::ConvexPolyhedron(hull) => {
            let edges = hull.edges_adj_to_face().iter().map(|&edge| hull.edges()[edge as usize].vertices);
            (hull.points().to_vec(), edges.collect())
        }
        _ => return,
    };
    lines.extend(edges.into_iter().flatten().map(|index| pose * points[index as usize]));
}

/// A grid over the part of the plane that is nearest the origin.
fn trace_plane(point: Vec3, normal: Vec3, range: f32, lines: &mut Vec<Vec3>) {
    let (middle, (first, second)) = (normal * normal.dot(point), normal.any_orthonormal_pair());
    for offset in (-8..=8).map(|line| line as f32 / 8.0).filter(|_| middle.length() < range) {
        for (across, along) in [(first, second), (second, first)] {
            lines.extend([-1.0, 1.0].map(|end| middle + (across * offset + along * end) * range));
        }
    }
}
