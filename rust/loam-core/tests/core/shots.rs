//! What stops a shot outside Godot's physics.

use glam::Vec3;
use loam_core::collision::{CollisionWorld, Kinds, QueryFilter};
use loam_core::navigation::Crowd;
use proptest::prelude::*;

use crate::support::seeded;

fn points(reach: f32) -> impl Strategy<Value = Vec3> {
    (-reach..reach, -reach..reach).prop_map(|(x, z)| Vec3::new(x, 0.0, z))
}

proptest! {
#![proptest_config(seeded(128))]

#[test]
fn sorted_agents_are_met_as_unsorted_ones_are(feet in prop::collection::vec(points(20.0), 1..200), from in points(25.0), to in points(25.0)) {
    let (mut crowd, from) = (Crowd::default(), from + Vec3::Y * 2.0);
    crowd.add(&feet).unwrap();
    let mut world = CollisionWorld::default();
    world.set_agent_groups(vec![crowd.group(0)]);
    let [indexed, plain] = [world.cast_ray(from, to, QueryFilter::new(1, Kinds::AGENTS)), crowd.intersect_ray(from, to)];
    prop_assert_eq!(indexed.map(|hit| hit.agent), plain.map(|hit| hit.agent));
    prop_assert!(indexed.zip(plain).is_none_or(|(a, b)| a.point.distance(b.point) < 1e-3 && a.normal.distance(b.normal) < 1e-2));
}

}
