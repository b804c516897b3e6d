//! The query interface: rays, shape casts and overlaps agree on what is there, and each result names an entity.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use loam_core::collision::{Capsule, CollisionWorld, Kinds, QueryFilter, Role, Shape, SharedSolid};
use loam_core::geometry::Solid;
use loam_core::navigation::Crowd;

use crate::support::{add_ground, landscape};

const ALL: Kinds = Kinds::all().difference(Kinds::PREPARED_LAND);

/// A metre cube of each role, and then a character, at x = 10, 20 and so on. Each entity's id is its x.
fn row() -> CollisionWorld {
    let (mut world, cube) = (CollisionWorld::default(), Solid::Box { half_extents: Vec3::splat(0.5) });
    for (x, role) in [(10, Role::Sensor), (20, Role::Walker), (30, Role::Dynamic), (40, Role::Obstacle)] {
        let id = world.insert(Arc::new(Shape::new([(Affine3A::IDENTITY, &cube)])), role, x);
        world.place(&id, Affine3A::from_translation(Vec3::X * x as f32), 1);
    }
    let shape = Capsule { radius: 0.5, height: 2.0 }.into();
    let id = world.insert_character_collider(Capsule::default().into(), 50);
    world.place_character_collider(&id, &shape, Vec3::new(50.0, -1.0, 0.0), 1);
    world
}

fn ball(radius: f32) -> SharedSolid {
    SharedSolid::new(Solid::Ball { radius })
}

#[test]
fn each_query_meets_only_the_kinds_that_it_asks_for() {
    let world = row();
    for (kinds, entity) in [
        (Kinds::SENSORS, 10),
        (Kinds::WALKERS, 20),
        (Kinds::DYNAMIC, 30),
        (Kinds::STATIC, 40),
        (Kinds::CHARACTERS, 50),
    ] {
        let (filter, face) = (QueryFilter::new(1, kinds), Vec3::X * (entity as f32 - 0.5));
        let ray = world.cast_ray(Vec3::ZERO, Vec3::X * 99.0, filter).unwrap();
        let cast = world.cast_shape(&ball(0.25), Affine3A::IDENTITY, Vec3::X * 99.0, filter).unwrap();
        for (hit, distance) in [(ray, face.x), (cast, face.x - 0.25)] {
            assert_eq!(hit.entity, entity);
            assert!(hit.point.distance(face) < 0.01 && hit.normal.distance(Vec3::NEG_X) < 0.01, "{hit:?}");
            assert!((hit.distance - distance).abs() < 0.002, "{hit:?}");
        }
        assert_eq!(world.overlap(&ball(99.0), Affine3A::IDENTITY, 0.0, filter), [entity]);
    }
}

#[test]
fn masks_exceptions_predicates_and_open_doors_let_a_query_through() {
    let mut world = row();
    world.set_passable(30, true);
    let filter = QueryFilter { exceptions: &[10], ..QueryFilter::new(1, ALL).only(&|entity| entity != 20) };
    assert_eq!(world.cast_ray(Vec3::ZERO, Vec3::X * 99.0, filter).unwrap().entity, 40);
    assert_eq!(world.cast_shape(&ball(0.25), Affine3A::IDENTITY, Vec3::X * 99.0, filter).unwrap().entity, 40);
    assert_eq!(world.overlap(&ball(99.0), Affine3A::IDENTITY, 0.0, filter), [40, 50]);
    assert_eq!(world.cast_ray(Vec3::ZERO, Vec3::X * 99.0, QueryFilter::new(2, ALL)), None);
    world.set_passable(30, false);
    assert_eq!(world.cast_ray(Vec3::ZERO, Vec3::X * 99.0, filter).unwrap().entity, 30);
}

#[test]
fn a_query_ends_where_it_is_told_to() {
    let (world, filter) = (row(), QueryFilter::new(1, ALL));
    assert_eq!(world.cast_ray(Vec3::ZERO, Vec3::X * 9.49, filter), None);
    assert_eq!(world.cast_shape(&ball(0.25), Affine3A::IDENTITY, Vec3::X * 9.24, filter), None);
    assert!(world.overlap(&ball(9.4), Affine3A::IDENTITY, 0.09, filter).is_empty());
    assert_eq!(world.overlap(&ball(9.4), Affine3A::IDENTITY, 0.11, filter), [10]);
}

#[test]
fn a_ray_hits_what_it_starts_in_only_if_it_asks_to() {
    let (world, filter) = (row(), QueryFilter::new(1, ALL));
    for x in [40.0, 50.0] {
        let (from, to) = (Vec3::X * x, Vec3::new(x, 9.0, 0.0));
        assert_eq!(world.cast_ray(from, to, filter), None);
        let hit = world.cast_ray(from, to, QueryFilter { from_inside: true, ..filter }).unwrap();
        assert_eq!((hit.entity, hit.distance, hit.normal), (x as u64, 0.0, Vec3::NEG_Y));
    }
}

#[test]
fn a_ray_names_the_agent_or_the_unprepared_terrain_that_it_hits() {
    let (mut world, mut crowd, filter) =
        (CollisionWorld::default(), Crowd::default(), QueryFilter::new(1, ALL));
    add_ground(&mut world, &landscape(3), std::iter::empty());
    let (high, low) = (Vec3::new(900.0, 500.0, 0.0), Vec3::new(900.0, -500.0, 0.0));
    let ground = world.cast_ray(high, low, filter).unwrap();
    assert_eq!((ground.entity, ground.agent), (0, None));
    crowd.add(&[Vec3::ZERO, ground.point]).unwrap();
    world.set_agent_groups(vec![crowd.group(7)]);
    let agent = world.cast_ray(high, low, filter).unwrap();
    assert_eq!((agent.entity, agent.agent), (7, Some(1)));
    assert!((agent.point.y - ground.point.y - 1.8).abs() < 0.01, "{agent:?}");
}

#[test]
fn rays_find_the_last_colliders_after_many_have_come_and_gone() {
    for kept in 0..5 {
        let mut world = loam_core::collision::CollisionWorld::default();
        let add = |x: f32| crate::support::add_box(&mut world, [x, 0.0, 0.0], [x + 0.5, 1.0, 1.0]);
        let mut boxes: Vec<_> = (0..60).map(|x| x as f32).map(add).collect();
        boxes.drain(..60 - kept).for_each(|id| world.remove(id));
        world.end_tick();
        let filter = QueryFilter::solid(1, &[]);
        let is_hit = |x: &usize| {
            world
                .cast_ray(Vec3::new(*x as f32 + 0.2, 2.0, 0.5), Vec3::new(*x as f32 + 0.2, 0.5, 0.5), filter)
                .is_some()
        };
        assert!((0..60).filter(is_hit).eq(60 - kept..60));
        boxes.into_iter().for_each(|id| world.remove(id));
    }
}
