//! Shapes with upright sides and level ends, such as the pieces of a wall and the trunks of trees. An upright line's gap to one
//! is arithmetic, where a search takes twenty times as long.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::shape::{Shape, TypedShape};

use super::piece::Gap;

/// Corners this near are over each other, in metres.
const PLUMB: f32 = 1e-5;

pub(crate) struct Pillar {
    /// Each edge's start, its outward normal and its length. A cylinder has none.
    edges: Box<[(Vec2, Vec2, f32)]>,
    radius: f32,
    bottom: f32,
    top: f32,
}

impl Pillar {
    pub fn of(shape: &dyn Shape) -> Option<Self> {
        match shape.as_typed_shape() {
            TypedShape::Cylinder(it) => Some(Self {
                edges: Box::default(),
                radius: it.radius,
                bottom: -it.half_height,
                top: it.half_height,
            }),
            TypedShape::ConvexPolyhedron(it) => Self::through(it.points()),
            _ => None,
        }
    }

    fn through(points: &[Vec3]) -> Option<Self> {
        let (bottom, top) =
            points.iter().fold((f32::MAX, f32::MIN), |(low, high), it| (low.min(it.y), high.max(it.y)));
        let at = |height: f32| {
            points.iter().filter(|it| (it.y - height).abs() < PLUMB).map(|it| it.xz()).collect::<Vec<_>>()
        };
        let (mut under, over) = (at(bottom), at(top));
        let is_plumb = under.iter().all(|a| over.iter().any(|b| a.abs_diff_eq(*b, PLUMB)));
        if !is_plumb || under.len() < 3 || [under.len(), over.len()].map(|it| 2 * it) != [points.len(); 2] {
            return None;
        }
        let middle = under.iter().sum::<Vec2>() / under.len() as f32;
        let bearing = |corner: &Vec2| libm::atan2f(corner.y - middle.y, corner.x - middle.x);
        under.sort_by(|a, b| bearing(a).total_cmp(&bearing(b)));
        let edge = |(&start, &end): (&Vec2, &Vec2)| {
            Some((start, -(end - start).try_normalize()?.perp(), start.distance(end)))
        };
        let edges = under.iter().zip(under.iter().cycle().skip(1)).map(edge).collect::<Option<_>>()?;
        Some(Self { edges, radius: 0.0, bottom, top })
    }

    /// How far a point is outside its outline, and which way.
    fn aside(&self, point: Vec2) -> (f32, Vec2) {
        let beyond = self.edges.iter().map(|edge| (edge.1.dot(point - edge.0), edge));
        let Some((distance, &(start, normal, length))) = beyond.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return (point.length() - self.radius, point.normalize_or(Vec2::X));
        };
        if distance <= 0.0 || (0.0..=length).contains(&normal.perp().dot(point - start)) {
            return (distance, normal);
        }
        let from = |&(start, normal, length): &(Vec2, Vec2, f32)| {
            point - start - normal.perp() * normal.perp().dot(point - start).clamp(0.0, length)
        };
        let offset =
            self.edges.iter().map(from).min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        offset.map_or((distance, normal), |offset| (offset.length(), offset.normalize_or(normal)))
    }

    /// To the line that rises `length` from `base`, in its own frame.
    pub fn gap(&self, base: Vec3, length: f32) -> Gap {
        let (distance, way) = self.aside(base.xz());
        let side = Gap { distance, normal: way.extend(0.0).xzy() };
        let (over, under) = (base.y - self.top, self.bottom - base.y - length);
        let end = if over > under {
            Gap { distance: over, normal: Vec3::Y }
        } else {
            Gap { distance: under, normal: Vec3::NEG_Y }
        };
        if side.distance > 0.0 && end.distance > 0.0 {
            Gap::across(side.normal * side.distance + end.normal * end.distance, end.normal)
        } else if side.distance > end.distance {
            side
        } else {
            end
        }
    }
}
