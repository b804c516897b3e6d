//! Characters on things that move, and among each other.

use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};
use loam_core::collision::CollisionWorld;
use loam_core::geometry::Solid;
use loam_core::movement::SlideCollision;

use crate::scene::Scene;
use crate::support::{RATES, add, add_box, floor};

const PLATFORM: Solid = Solid::Box { half_extents: Vec3::new(4.0, 0.5, 4.0) };
const SPOT: Vec3 = Vec3::new(2.0, 0.5, 1.0);

/// Stands a character on a platform, then moves the platform by `path` of the time and checks each tick.
fn ride(world: CollisionWorld, rate: f32, path: fn(f32) -> Affine3A, mut check: impl FnMut(&mut Scene, f32)) {
    let mut scene = Scene::new(world, rate);
    let platform = add(&mut scene.world, path(0.0), PLATFORM);
    scene.add_actor(path(0.0).transform_point3(SPOT), None);
    scene.run(0.5, |_| ());
    for tick in 1..=(6.0 * rate) as u32 {
        let time = tick as f32 / rate;
        scene.world.place(&platform, path(time), 1);
        scene.tick();
        check(&mut scene, time);
    }
}

fn train(time: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::X * 8.0 * time)
}

#[test]
fn the_feet_stay_on_a_platform_that_rises_falls_travels_or_turns() {
    let paths: [fn(f32) -> Affine3A; 4] = [
        |time| Affine3A::from_translation(Vec3::Y * 12.0 * (3.0 - (time - 3.0).abs())),
        train,
        |time| Affine3A::from_rotation_y(2.0 * time),
        |time| {
            Affine3A::from_rotation_translation(
                Quat::from_rotation_y(-time),
                Vec3::new(time, (time * 3.0).sin(), -time),
            )
        },
    ];
    for (rate, path) in RATES.into_iter().flat_map(|rate| paths.map(|path| (rate, path))) {
        let mut facing = Quat::IDENTITY;
        ride(CollisionWorld::default(), rate, path, |scene, time| {
            let (body, platform) = (scene.actors[0].agent.body, path(time));
            facing *= Quat::from_rotation_y(scene.actors[0].turn);
            assert!(
                body.is_grounded() && body.feet.distance(platform.transform_point3(SPOT)) < 0.01,
                "{body:?} at {time} s"
            );
            assert!((facing * Vec3::X).distance(platform.transform_vector3(Vec3::X)) < 0.01);
        });
    }
}

#[test]
fn a_jump_on_a_train_lands_where_it_began() {
    for rate in RATES {
        let mut airborne = 0;
        ride(CollisionWorld::default(), rate, train, |scene, time| {
            let actor = &mut scene.actors[0];
            actor.jump = time == 1.0;
            airborne += u32::from(!actor.agent.body.is_grounded());
            assert!(
                actor.agent.body.feet.xz().distance(train(time).transform_point3(SPOT).xz()) < 0.02,
                "{time} s, {rate} Hz"
            );
        });
        assert!(airborne as f32 > 0.8 * rate);
    }
}

#[test]
fn riders_shoulder_to_shoulder_and_an_agent_keep_their_places() {
    let mut scene = Scene::new(CollisionWorld::default(), 30.0);
    let platform = add(&mut scene.world, train(0.0), PLATFORM);
    (0..3).for_each(|i| _ = scene.add_actor(Vec3::new(i as f32 * 0.81, 0.5, 0.0), None));
    scene.crowd.add(&[Vec3::new(0.0, 0.5, 2.0)]).unwrap();
    scene.run(0.5, |_| ());
    let places = scene.feet();
    for tick in 1..=60 {
        scene.world.place(&platform, train(tick as f32 / 30.0), 1);
        scene.tick();
    }
    assert!(
        scene.feet().iter().zip(places).all(|(now, then)| now.distance(then + Vec3::X * 16.0) < 0.01),
        "{:?}",
        scene.feet()
    );
}

#[test]
fn a_platform_does_not_carry_its_rider_through_a_wall() {
    let mut world = floor();
    add_box(&mut world, [10.0, 0.6, -5.0], [10.05, 4.0, 5.0]);
    ride(world, 30.0, train, |scene, _| assert!(scene.feet()[0].x < 9.61));
}

#[test]
fn characters_put_on_one_spot_of_a_slope_end_side_by_side() {
    for (rate, drop) in RATES.into_iter().flat_map(|rate| [0.0, 3.0].map(|drop| (rate, drop))) {
        let mut scene = Scene::new(CollisionWorld::default(), rate);
        add(&mut scene.world, Affine3A::IDENTITY, Solid::HalfSpace { normal: Vec3::new(-0.5, 0.866, 0.0) });
        scene.add_actor(Vec3::ZERO, None);
        scene.add_actor(Vec3::Y * drop, None);
        scene.run(2.0, |_| ());
        assert!((0.79..0.85).contains(&scene.closest()), "{:?}", scene.feet());
        assert!(
            scene.feet().iter().all(|feet| (feet.y - feet.x * 0.577 - 0.064).abs() < 0.01),
            "{:?}",
            scene.feet()
        );
        assert!(scene.residual_motion() < 1e-3);
    }
}

#[test]
fn a_crush_pushes_nobody_through_a_thin_wall() {
    let mut scene = Scene::new(floor(), 60.0);
    add_box(&mut scene.world, [0.41, 0.0, -9.0], [0.43, 3.0, 9.0]);
    (0..8).for_each(|_| _ = scene.add_actor(Vec3::ZERO, None));
    scene.run(3.0, |scene| assert!(scene.feet().iter().all(|feet| feet.x < 0.02)));
    assert!(scene.closest() > 0.79);
}

#[test]
fn a_crusher_pushes_nobody_through_the_floor_or_a_wall() {
    for (rate, way) in RATES.into_iter().flat_map(|rate| [Vec3::NEG_Y, Vec3::X].map(|way| (rate, way))) {
        let mut scene = Scene::new(floor(), rate);
        add_box(&mut scene.world, [1.9, 0.0, -9.0], [2.1, 20.0, 9.0]);
        let place = |time: f32| {
            Affine3A::from_translation(Vec3::new(-0.1, 2.0, 0.0) - way * (4.0 - 1.3 * time).max(0.0))
        };
        let crusher = add(&mut scene.world, place(0.0), Solid::Box { half_extents: Vec3::splat(2.0) });
        scene.add_actor(Vec3::ZERO, None);
        for tick in 0..(5.0 * rate) as u32 {
            scene.world.place(&crusher, place(tick as f32 / rate), 1);
            scene.tick();
            assert!(
                scene.feet()[0].y > -0.01 && scene.feet()[0].x < 1.51,
                "{} at {rate} Hz",
                scene.feet()[0]
            );
        }
    }
}

#[test]
fn a_push_is_bounded_by_its_force_and_by_the_pushers_speed() {
    let collision = SlideCollision { owner: 0, direction: Vec3::X, speed: 4.0 };
    let impulse = |mass, speed: f32| collision.impulse(mass, Vec3::X * speed, 600.0, 0.02).x;
    assert_eq!([impulse(1.0, 1.0), impulse(100_000.0, 0.0), impulse(1.0, 5.0)], [3.0, 12.0, 0.0]);
}
