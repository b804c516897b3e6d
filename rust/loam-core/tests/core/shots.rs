//! What stops a shot outside Godot's physics.

use glam::Vec3;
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
    prop_assert_eq!(crowd.targets().intersect_ray(from, to), crowd.intersect_ray(from, to));
}

}
