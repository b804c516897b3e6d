//! What stops a shot outside Godot's physics.

use glam::Vec3;
use loam_core::sim::Crowd;
use proptest::prelude::*;

use crate::support::{landscape, seeded};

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

    #[test]
    fn a_line_down_through_the_ground_meets_it_and_one_up_from_below_does_not(place in points(3000.0), aside in points(30.0)) {
        let land = landscape(5);
        let on_ground = |at: Vec3| at.with_y(land.height_at(at.x.into(), at.z.into()).unwrap());
        let (from, to) = (on_ground(place) + Vec3::Y * 2.0, on_ground(place + aside) - Vec3::Y * 2.0);
        let (point, normal) = land.intersect_ray(from, to).unwrap();
        prop_assert!(point.distance(on_ground(point)) < 0.01 && normal.y > 0.0);
        prop_assert!((point - from).reject_from(to - from).length() < 0.25);
        prop_assert_eq!(land.intersect_ray(from - Vec3::Y * 9.0, from), None);
    }
}
