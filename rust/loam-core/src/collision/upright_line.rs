//! Distances to a line that rises from the origin, which is the core of an upright capsule.

use glam::{Vec3, Vec3Swizzles};

use super::piece::Gap;

/// From the nearest point of an edge to the line that rises `length` from the origin.
#[inline]
pub(super) fn from_edge([start, end]: [Vec3; 2], length: f32) -> Vec3 {
    let edge = end - start;
    let at = |along: f32| start + edge * along.clamp(0.0, 1.0);
    let mut point = at(-start.xz().dot(edge.xz()) / edge.xz().length_squared().max(1e-12));
    if !(0.0..=length).contains(&point.y) {
        point =
            at((Vec3::Y * point.y.clamp(0.0, length) - start).dot(edge) / edge.length_squared().max(1e-12));
    }
    Vec3::Y * point.y.clamp(0.0, length) - point
}

/// Its `normal` does not point down, and its corners run anticlockwise about that.
#[inline]
pub(super) fn gap_to_triangle([a, b, c]: [Vec3; 3], normal: Vec3, length: f32) -> Gap {
    let (edges, over) = ([[a, b], [b, c], [c, a]], -normal.dot(a));
    let height = if normal.y > 1e-6 { (-over / normal.y).clamp(0.0, length) } else { 0.0 };
    let point = Vec3::Y * height;
    if edges.iter().all(|&[from, to]| (to - from).cross(point - from).dot(normal) >= 0.0) {
        let distance = over + normal.y * height;
        return Gap { distance: distance.abs(), normal: normal * distance.signum() };
    }
    let nearer = |a: Vec3, b: Vec3| if b.length_squared() < a.length_squared() { b } else { a };
    let [first, second, third] =
        [from_edge([a, b], length), from_edge([b, c], length), from_edge([c, a], length)];
    Gap::across(nearer(nearer(first, second), third), normal)
}
