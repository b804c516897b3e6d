//! What holds for the triangles of any building.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use loam_core::collision::CollisionWorld;
use loam_core::geometry::Solid;
use loam_core::structures::Level;

use crate::support::{Probe, add, world_of};

/// Each with its normal, which it must have an area and be wound for.
pub fn triangles(level: &Level) -> Vec<([Vec3; 3], Vec3)> {
    let with_normals = level.meshes().flat_map(|mesh| {
        mesh.triangles().zip(mesh.indices.iter().step_by(3).map(|&i| mesh.normals[i as usize]))
    });
    let check = |&([a, b, c], normal): &([Vec3; 3], Vec3)| {
        assert!((c - a).cross(b - a).normalize().dot(normal) > 0.99, "{a} {b} {c} does not face {normal}");
    };
    with_normals.inspect(check).collect()
}

/// Whether a point is in a triangle's plane, and more than `margin` inside each of its edges.
pub fn holds([a, b, c]: [Vec3; 3], point: Vec3, margin: f32) -> bool {
    let normal = (b - a).cross(c - a).normalize();
    let inside = |(from, to): (Vec3, Vec3)| (to - from).normalize().cross(point - from).dot(normal) > margin;
    normal.dot(point - a).abs() < 1e-4 && [(a, b), (b, c), (c, a)].into_iter().all(inside)
}

/// Every edge is met by one that runs the other way between the very same points, so there is no crack.
pub fn check_closed(triangles: &[[Vec3; 3]]) {
    let mut open: HashMap<_, i32> = HashMap::new();
    let key = |point: Vec3| (point + 0.0).to_array().map(f32::to_bits);
    for (from, to) in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        *open.entry((key(from), key(to))).or_default() += 1;
        *open.entry((key(to), key(from))).or_default() -= 1;
    }
    let unmet = open
        .iter()
        .find(|(_, count)| **count != 0)
        .map(|(ends, _)| [ends.0, ends.1].map(|end| end.map(f32::from_bits)));
    assert_eq!(unmet, None, "an edge has no twin");
}

/// Where a ramp lies against the rim of a stairwell, the two are back to back, and neither can be seen.
pub fn check_no_overlap(level: &Level) {
    let all = triangles(level);
    for (index, ([a, b, c], normal)) in all.iter().enumerate() {
        for point in [(4.0 * a + b + c) / 6.0, (a + 4.0 * b + c) / 6.0, (a + b + 4.0 * c) / 6.0] {
            let other = (0..all.len()).find(|&other| {
                other != index && all[other].1.dot(*normal) > 0.0 && holds(all[other].0, point, 1e-4)
            });
            assert_eq!(other, None, "two faces lie at {point}");
        }
    }
}

fn drawn_world(level: &Level) -> CollisionWorld {
    let mut world = CollisionWorld::default();
    add(
        &mut world,
        Affine3A::IDENTITY,
        Solid::Triangles(level.meshes().flat_map(|mesh| mesh.triangles().flatten()).collect()),
    );
    world
}

/// Spread evenly over a sphere.
fn directions() -> impl Iterator<Item = Vec3> {
    (0..300).map(|i| {
        let (y, turn) = (1.0 - (i as f32 + 0.5) / 150.0, i as f32 * 2.399_963 + 0.1);
        Vec3::new(turn.cos(), 0.0, turn.sin()) * (1.0 - y * y).sqrt() + Vec3::Y * y
    })
}

pub fn check_no_ray_escapes(level: &Level, from: Vec3) {
    for world in [drawn_world(level), world_of(level)] {
        assert_eq!(directions().find(|&way| world.probe(from, way, 500.0, 1).is_none()), None);
    }
}

pub fn check_drawn_is_solid(level: &Level, from: Vec3) {
    let worlds = [drawn_world(level), world_of(level)];
    let agree = |from, way| match worlds.each_ref().map(|world| world.probe(from, way, 500.0, 1)) {
        [Some(drawn), Some(solid)] => (drawn.point - solid.point).dot(drawn.normal).abs() < 0.001,
        [drawn, solid] => drawn.is_some() == solid.is_some(),
    };
    // A ray that grazes an edge may fall either way, and then one a centimetre off does not.
    assert_eq!(directions().find(|&way| !agree(from, way) && !agree(from + 0.01, way)), None);
}

pub fn volume(level: &Level) -> f32 {
    triangles(level).iter().map(|([a, b, c], _)| a.dot(c.cross(*b)) / 6.0).sum()
}

/// Closed, with no face twice, and solid just where it is drawn.
pub fn check_watertight(level: &Level, from: Vec3) {
    check_closed(&triangles(level).iter().map(|triangle| triangle.0).collect::<Vec<_>>());
    check_no_overlap(level);
    check_drawn_is_solid(level, from);
}
