//! A rope's mesh.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use crate::mesh::Mesh;

const SIDES: i32 = 7;

/// A closed tube through the points. Its UV's x goes round from 0 to 1, and its y is metres from the last point, so that a
/// texture stays put on a rope that is reeled.
pub fn tube(points: &[Vec3], radius: f32) -> Mesh {
    let (mut mesh, path) = (Mesh::default(), smooth(points));
    let round: Vec<_> = (0..=SIDES).map(|side| Vec2::from_angle(TAU * side as f32 / SIDES as f32)).collect();
    let (last, mut metres, mut side) = (path.len() - 1, 0.0, Vec3::ZERO);
    for (index, &point) in path.iter().enumerate() {
        let before = path[index.saturating_sub(1)];
        let way = (path[(index + 1).min(last)] - before).normalize_or(Vec3::Y);
        // Carried from ring to ring, so that it never twists.
        side =
            side.reject_from_normalized(way).try_normalize().unwrap_or_else(|| way.any_orthonormal_vector());
        metres += point.distance(before);
        let tip = |outward: f32| Some((point + way * outward * radius * 0.6, 0.0, way * outward));
        let rings = [
            tip(-1.0).filter(|_| index == 0),
            Some((point, radius, Vec3::ZERO)),
            tip(1.0).filter(|_| index == last),
        ];
        for (centre, radius, lean) in rings.into_iter().flatten() {
            for (step, turn) in round.iter().enumerate() {
                let normal = side * turn.x + way.cross(side) * turn.y;
                mesh.positions.push(centre + normal * radius);
                mesh.normals.push(if radius > 0.0 { normal } else { lean });
                mesh.tangents.push(way.cross(normal));
                mesh.uvs.push(Vec2::new(step as f32 / SIDES as f32, metres));
            }
        }
    }
    mesh.join_rings(SIDES + 1, last as i32 + 3);
    mesh
}

/// From the last point to the first, with one more between each two.
fn smooth(points: &[Vec3]) -> Vec<Vec3> {
    let at = |index: usize| points[index.min(points.len() - 1)];
    let between = |index: usize| {
        let (from, to) = (at(index), at(index - 1));
        let bulge = (from + to - at(index + 1) - at(index.saturating_sub(2))) / 16.0;
        from.midpoint(to) + bulge.reject_from_normalized((to - from).normalize_or(Vec3::Y))
    };
    (1..points.len()).rev().flat_map(|index| [at(index), between(index)]).chain([at(0)]).collect()
}
