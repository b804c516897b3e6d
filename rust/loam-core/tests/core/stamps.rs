//! Roads and holes.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use loam_core::collision::CollisionWorld;
use loam_core::movement::{Character, CharacterSettings, Intent};
use loam_core::terrain::{ChunkKey, Grid, Hole, Landscape, Pad, Road, RoadSettings, Source};

use crate::support::{Probe, add_box, add_ground, landscape};

/// Along x = 0, from z = 100 to -150. The default world's river crosses it at about -68.
fn with_road(settings: RoadSettings, height: f32) -> Landscape {
    let points = (-50..=75).map(|i| Vec3::new(0.0, height, i as f32 * -2.0)).collect();
    Landscape {
        roads: vec![Road::new(points, settings, &Landscape::default()).unwrap().into()].into(),
        ..landscape(0)
    }
}

/// Across the corner of four chunks, on a pad at a height of 10.
fn with_hole() -> Landscape {
    let pad = Pad { centre: Vec3::Y * 10.0, size: Vec2::splat(40.0), ..Pad::default() };
    Landscape {
        pads: vec![pad].into(),
        holes: vec![Hole(Pad { size: Vec2::splat(6.0), falloff: 0.0, ..pad })].into(),
        ..landscape(0)
    }
}

#[test]
fn a_road_is_level_across_follows_the_land_and_leaves_the_river_open() {
    let (land, plain) = (with_road(RoadSettings::default(), 500.0), landscape(0));
    for z in (-40..100).map(f64::from) {
        let middle = land.height_at(0.0, z).unwrap();
        assert!([-1.0, 1.0].iter().all(|&x| (land.height_at(x, z).unwrap() - middle).abs() < 1e-4));
        assert!((middle - plain.height_at(0.0, z).unwrap()).abs() < 0.5);
        assert_eq!(land.height_at(6.0, z), plain.height_at(6.0, z));
    }
    assert!(land.water_depth_at(0.0, -68.0).unwrap() > 2.0);
    assert_eq!([1.0, 2.0, 30.0].map(|x| land.clearance(Vec2::new(x, 7.0))), [-0.5, 0.5, 4.0]);
}

#[test]
fn a_road_with_its_own_heights_makes_a_causeway() {
    let land = with_road(RoadSettings { follow_ground: false, ..RoadSettings::default() }, 2.0);
    assert!([-68.0, 30.0].iter().all(|&z| (land.height_at(0.5, z).unwrap() - 2.0).abs() < 1e-4));
}

#[test]
fn a_road_is_the_same_in_grids_and_at_points_and_changes_only_its_own_chunks() {
    let (land, grid) = (with_road(RoadSettings::default(), 0.0), Grid::square(IVec2::new(-9, 80), 40, 1));
    for (i, height) in land.sample(grid).into_iter().enumerate() {
        let at = grid.point(i % 40, i / 40).as_dvec2();
        assert_eq!(land.height_at(at.x, at.y), Ok(height));
    }
    let is_changed = |x| {
        land.fingerprint_of(ChunkKey { level: 0, x, z: 0 })
            != landscape(0).fingerprint_of(ChunkKey { level: 0, x, z: 0 })
    };
    assert_eq!([-2, -1, 0, 1].map(is_changed), [false, true, true, false]);
}

#[test]
fn a_road_that_is_too_long_or_not_finite_is_refused() {
    for end in [Vec3::X * 2.0e5, Vec3::NAN] {
        let error =
            Road::new(vec![Vec3::ZERO, end], RoadSettings::default(), &Landscape::default()).unwrap_err();
        assert!(error.to_string().contains("the length"));
    }
}

#[test]
fn a_hole_is_the_same_to_the_eye_and_to_rays() {
    let (land, mut world) = (with_hole(), CollisionWorld::default());
    add_ground(&mut world, &land, ChunkKey::around(0, Vec2::ZERO, 5.0));
    let mesh = land.build(ChunkKey { level: 0, x: 0, z: 0 }).ground;
    for point in (0..400).map(|i| Vec2::new((i % 20) as f32 * 0.25 + 0.07, (i / 20) as f32 * 0.25 + 0.11)) {
        let covers = |corners: [Vec3; 3]| {
            (0..3).all(|i| (corners[(i + 1) % 3] - corners[i]).xz().perp_dot(point - corners[i].xz()) > 0.0)
        };
        let is_solid = world.probe(point.extend(20.0).xzy(), Vec3::NEG_Y, 50.0, 1).is_some();
        assert_eq!(is_solid, mesh.triangles().any(covers), "{point}");
        assert!(is_solid == (point.max_element() > 3.0) || point.min_element() > 2.0, "{point}");
    }
    assert!(mesh.triangles().flatten().all(|corner| corner.xz().max_element() > 2.5), "a skirt hangs in it");
}

#[test]
fn a_character_falls_through_a_hole_and_walks_on_under_the_ground() {
    let mut world = CollisionWorld::default();
    add_ground(&mut world, &with_hole(), ChunkKey::around(0, Vec2::ZERO, 5.0));
    add_box(&mut world, [-20.0, 5.0, -20.0], [20.0, 6.0, 20.0]);
    let mut body = Character::at(Vec3::new(-6.0, 10.0, 0.3));
    for _ in 0..480 {
        body.step(
            &world,
            None,
            &CharacterSettings::default(),
            Intent { velocity: Vec3::X * 2.0, ..Intent::default() },
            1.0 / 60.0,
        );
    }
    assert!(body.feet.abs_diff_eq(Vec3::new(10.0, 6.0, 0.3), 0.2), "{}", body.feet);
}
