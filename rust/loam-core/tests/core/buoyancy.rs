//! What a hull displaces, and the surface of a pool.

use std::f32::consts::PI;

use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3};
use loam_core::collision::Hull;
use loam_core::dynamics::{Pool, Ripples};
use loam_core::geometry::Solid;
use proptest::prelude::*;

use crate::support::seeded;

fn solids() -> [(Solid, f32); 5] {
    let octahedron = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).collect();
    [
        (Solid::Box { half_extents: Vec3::new(0.5, 0.2, 1.0) }, 0.8),
        (Solid::Ball { radius: 0.5 }, PI / 6.0),
        (Solid::Cylinder { radius: 0.5, height: 2.0 }, PI / 2.0),
        (Solid::Capsule { radius: 0.5, height: 2.0 }, PI / 4.0 + PI / 6.0),
        (Solid::Hull(octahedron), 4.0 / 3.0),
    ]
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_symmetric_shape_displaces_all_half_or_none_of_its_volume(angles in [-3.0f32..3.0, -3.0f32..3.0, -3.0f32..3.0], x in -9000.0f32..9000.0) {
        let turn = Quat::from_euler(EulerRot::XYZ, angles[0], angles[1], angles[2]);
        let pose = Affine3A::from_rotation_translation(turn, Vec3::new(x, 7.0, 0.0));
        for (solid, volume) in solids() {
            let hull = Hull::new([(Affine3A::IDENTITY, &solid)]);
            let [whole, half, more] = [10.0, 7.0, 7.01].map(|surface| hull.under(pose, surface).unwrap());
            prop_assert!((whole.volume / volume - 1.0).abs() < 1e-3 && (half.volume / volume - 0.5).abs() < 1e-3, "{solid:?}");
            prop_assert!(whole.centre.distance(pose.translation.into()) < 0.01 && half.centre.y < 6.95);
            prop_assert!(((more.volume - half.volume) / 0.01 / half.waterline - 1.0).abs() < 0.05, "{solid:?}");
            prop_assert!(hull.under(pose, 5.0).is_none());
        }
    }
}

#[test]
fn a_ripple_spreads_as_a_ring_and_dies_away_at_any_frame_rate() {
    for delta in [1.0 / 240.0, 1.0 / 60.0, 1.0 / 30.0] {
        let mut ripples = Ripples::new(Vec2::splat(8.0));
        assert!(!ripples.step(delta));
        ripples.disturb(Vec2::ZERO, 0.25, 0.1);
        (0..(1.5 / delta) as u32).for_each(|_| _ = ripples.step(delta));
        let row =
            &ripples.heights[(ripples.cells.y / 2 * ripples.cells.x) as usize..][..ripples.cells.x as usize];
        let crest = (0..row.len()).max_by(|&a, &b| row[a].abs().total_cmp(&row[b].abs())).unwrap();
        let metres = (crest as f32 / row.len() as f32 - 0.5).abs() * 8.0;
        assert!((1.7..2.5).contains(&metres), "{metres}");
        assert!((0..(30.0 / delta) as u32).any(|_| !ripples.step(delta)));
    }
}

#[test]
fn ripples_bear_any_pool_any_dent_and_a_long_frame() {
    for size in [Vec2::splat(0.01), Vec2::new(5000.0, 0.5)] {
        let mut ripples = Ripples::new(size);
        for (across, radius) in [(-5.0, 0.0), (0.3, 1e30), (9.0, -1.0), (1.0, 0.2)] {
            ripples.disturb(Vec2::splat(across), radius, 1e30);
        }
        (0..200).for_each(|_| _ = ripples.step(3.0));
        assert!(ripples.heights.iter().all(|height| height.abs() < 2.0));
    }
}

#[test]
fn a_round_pool_is_drawn_where_it_wets() {
    let pool = Pool::around(Affine3A::from_rotation_y(1.0), Vec3::new(3.0, 1.0, 3.0), true).unwrap();
    let area: f32 = pool.mesh().triangles().map(|[a, b, c]| (c - a).cross(b - a).y / 2.0).sum();
    assert!((area / (9.0 * PI) - 1.0).abs() < 0.01, "{area}");
    assert_eq!([2.1, 2.2].map(|side| pool.wets(Vec3::new(side, 0.0, side), 0.1)), [true, false]);
}
