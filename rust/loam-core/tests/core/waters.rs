//! Lakes and rivers that a user places. Each holds its water on any ground, and the rest of the world stays as it was.

use glam::{Vec2, Vec3, Vec3Swizzles};
use loam_core::net::World;
use loam_core::terrain::{ChunkKey, Lake, Landscape, Pad, River, RiverSettings, Source, Water};
use proptest::prelude::*;

use crate::support::{landscape, seeded};

fn height(land: &Landscape, at: Vec2) -> f32 {
    land.height_at(at.x.into(), at.y.into()).unwrap()
}

fn depth(land: &Landscape, at: Vec2) -> f32 {
    land.water_depth_at(at.x.into(), at.y.into()).unwrap()
}

fn with_river(land: Landscape, ends: [Vec2; 2]) -> Landscape {
    let points = (0..=100).map(|step| ends[0].lerp(ends[1], step as f32 / 100.0).extend(0.0).xzy()).collect();
    let river = Water::River(River::new(points, RiverSettings::default(), &land).unwrap().into());
    Landscape { waters: land.waters.iter().cloned().chain([river]).collect(), ..land }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_lake_has_its_depth_and_a_bank_all_round_on_any_slope(seed in 0..50_i64, above in -10.0..25.0_f32, turn in 0.0..6.0_f32) {
        let natural = landscape(seed);
        let level = (height(&natural, Vec2::ZERO) + above).max(1.0);
        let area = Pad { centre: Vec3::Y * level, axis: Vec2::from_angle(turn), ..Lake::default().area };
        let land = Landscape { waters: vec![Water::Lake(Lake { area, depth: 4.0 })].into(), ..natural.clone() };
        prop_assert!((depth(&land, Vec2::ZERO) - 4.0).abs() < 0.2);
        for way in (0..40).map(|step| Vec2::from_angle(step as f32 * 0.157)) {
            let shore = (0..400).map(|step| way * step as f32 * 0.1).find(|&at| depth(&land, at) == 0.0).unwrap();
            prop_assert!((height(&land, shore) - level).abs() < 0.2, "the water ends in the air at {shore}");
            prop_assert_eq!(height(&land, way * 56.0), height(&natural, way * 56.0));
        }
        let hit = land.intersect_ray(Vec3::Y * 900.0, Vec3::Y * -900.0).unwrap().unwrap();
        prop_assert!((hit.point.y - height(&land, Vec2::ZERO)).abs() < 0.01);
    }

    #[test]
    fn a_river_runs_downhill_in_its_bed_whichever_way_it_was_drawn(seed in 0..50_i64, turn in 0.0..6.0_f32) {
        let way = Vec2::from_angle(turn);
        let land = with_river(landscape(seed), [way * -100.0, way * 100.0]);
        let downstream = land.water_at(Vec2::ZERO).flow / RiverSettings::default().speed;
        prop_assert!(downstream.dot(way).abs() > 0.999);
        let places: Vec<_> = (-19..20).map(|step| downstream * 5.0 * step as f32).collect();
        prop_assert!(places.iter().map(|&at| land.water_at(at).level).is_sorted_by(|a, b| a + 1e-3 >= *b));
        prop_assert!(places.iter().all(|&at| depth(&land, at) > 1.2));
        prop_assert_eq!(land.water_at(way.perp() * 30.0).flow, Vec2::ZERO);
    }
}

#[test]
fn a_river_leaves_a_lake_at_its_level_with_no_dam_between() {
    let (natural, spring) = (landscape(0), Vec2::new(-60.0, 120.0));
    let area = Pad { centre: spring.extend(height(&natural, spring)).xzy(), ..Lake::default().area };
    let land = Landscape { waters: vec![Water::Lake(Lake { area, depth: 4.0 })].into(), ..natural };
    let land = with_river(land, [spring, Vec2::new(-40.0, -40.0)]);
    assert_eq!(land.water_at(spring).level, area.centre.y);
    assert!(
        (0..100).all(|step| depth(&land, spring.lerp(Vec2::new(-40.0, -40.0), step as f32 / 100.0)) > 1.2)
    );
    assert!(land.nearest_dry_ground(-60.0, 120.0, 100.0).unwrap().unwrap().xz().distance(spring) > 10.0);
}

#[test]
fn a_lakes_mesh_is_level_at_every_level_of_detail_and_one_with_no_depth_digs_nothing() {
    let natural = landscape(0);
    let area = Pad {
        centre: Vec3::new(16.0, height(&natural, Vec2::splat(16.0)) + 0.5, 16.0),
        ..Lake::default().area
    };
    for dug in [0.0, 4.0] {
        let land =
            Landscape { waters: vec![Water::Lake(Lake { area, depth: dug })].into(), ..natural.clone() };
        assert_eq!(height(&land, Vec2::splat(16.0)) == height(&natural, Vec2::splat(16.0)), dug == 0.0);
        for level in 0..3 {
            let water = land.build(ChunkKey { level, x: 0, z: 0 }).water;
            assert!(
                !water.indices.is_empty() && water.positions.iter().all(|it| it.y == area.centre.y),
                "level {level}"
            );
        }
    }
}

#[test]
fn the_ground_that_casts_the_shadow_is_nowhere_above_the_ground() {
    let land = landscape(2);
    for key in (0..12).map(|x| ChunkKey { level: 0, x, z: -x }) {
        let shadow = land.build(key).shadow;
        assert!(shadow.triangle_count() > 500);
        for [a, b, c] in shadow.triangles() {
            for point in [a, a.midpoint(b), b.midpoint(c), c.midpoint(a), (a + b + c) / 3.0] {
                assert!(point.y <= height(&land, point.xz() + key.origin().as_vec2()) + 1e-3);
            }
        }
    }
}

#[test]
fn the_stored_world_with_water_and_a_row_opens_whole() {
    let world =
        World::from_bytes(include_bytes!("../../../../godot/tests/fixtures/world_2_water.json")).unwrap();
    world.check().unwrap();
    assert_eq!(World::from_bytes(world.to_json().as_bytes()).unwrap(), world);
    let land = world.terrain.unwrap();
    assert_eq!((land.lakes[0].area.centre, land.habitats[0].min_height), (Vec3::new(90.0, 30.0, 0.0), 70.0));
    assert_eq!(land.rivers[0].points.last(), Some(&Vec3::new(4.0, 40.0, 50.0)));
    let gates = &land.scatter[0].species[1];
    assert!(gates.region.is_some() && gates.rule.is_exclusive && gates.more_bodies.len() == 1);
}
