//! Routes lead wherever a character could walk.

use glam::{Affine3A, Quat, Vec3};
use loam_core::collision::{Capsule, CollisionWorld, Role, Shape};
use loam_core::geometry::Solid;

use loam_core::navigation::{Abilities, Order, Target};
use proptest::prelude::*;

use crate::scene::Scene;
use crate::support::{
    add, add_box, add_ground, add_maze, floor, length_of, meadow, seeded, try_build, world_of,
};

/// Where a lone agent ends, and the seconds that it took to arrive.
fn journey(world: CollisionWorld, from: [f32; 3], to: [f32; 3]) -> (Vec3, f32) {
    let mut scene = Scene::new(world, 60.0);
    scene.add_agent(from.into(), to.into());
    let mut seconds = 0.0;
    scene.run(90.0, |scene| seconds += (1 - scene.arrived()) as f32 / 60.0);
    assert_eq!(scene.residual_motion(), 0.0);
    (scene.feet()[0], seconds)
}

fn wall_with_gap(gap: f32) -> CollisionWorld {
    let mut world = floor();
    add_box(&mut world, [0.0, 0.0, -20.0], [0.05, 3.0, 3.1]);
    add_box(&mut world, [0.0, 0.0, 3.1 + gap], [0.05, 3.0, 20.0]);
    world
}

#[test]
fn a_gap_is_used_only_if_the_body_fits() {
    // The shortest ways are 12 m and 42 m.
    for (gap, fastest, slowest) in [(1.1, 4.0, 6.0), (0.9, 14.0, 16.5)] {
        let (end, seconds) = journey(wall_with_gap(gap), [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0]);
        assert!(
            (end.x - 5.0).abs() < 0.1 && (fastest..slowest).contains(&seconds),
            "{end} after {seconds} s"
        );
    }
}

#[test]
fn stairs_lead_up_where_a_ledge_does_not() {
    let mut world = floor();
    add_box(&mut world, [0.0, 1.8, -10.0], [10.0, 2.0, 10.0]);
    add_box(&mut world, [-1.0, 0.0, -10.0], [0.0, 0.4, 0.0]);
    for step in 1..=8 {
        add_box(&mut world, [step as f32 * 0.3 - 2.7, 0.0, 7.0], [0.0, step as f32 * 0.25, 10.0]);
    }
    let (end, seconds) = journey(world, [-5.0, 0.0, -5.0], [5.0, 2.0, -5.0]);
    assert!(end.distance(Vec3::new(5.0, 2.0, -5.0)) < 0.1 && seconds < 14.0, "{end} after {seconds} s");
}

#[test]
fn open_stairs_are_taken_from_the_side_wherever_they_lie_in_the_grid() {
    for (shift, radius) in
        (0..8).flat_map(|shift| [0.3, 0.4, 0.5].map(|radius| (shift as f32 * 0.08, radius)))
    {
        let mut scene = Scene::new(floor(), 60.0);
        for step in 0..12 {
            add_box(
                &mut scene.world,
                [shift + step as f32 * 0.28, 0.0, shift - 2.0],
                [8.0, (step + 1) as f32 * 0.18, shift],
            );
        }
        scene.crowd.params.body.shape = Capsule { radius, height: 1.8 }.into();
        scene.add_agent(Vec3::new(5.0, 0.0, 2.5), Vec3::new(6.0, 2.16, -1.0));
        scene.run(6.5, |_| ());
        assert_eq!(scene.arrived(), 1, "radius {radius}, shifted by {shift}: {}", scene.feet()[0]);
    }
}

#[test]
fn a_passerby_who_stands_square_in_the_way_is_got_round() {
    let mut world = floor();
    let solid = Solid::Box { half_extents: Vec3::new(0.5, 1.0, 0.8) };
    let id = world.insert(Shape::new([(Affine3A::IDENTITY, &solid)]).into(), Role::Walker, 2);
    world.place(&id, Affine3A::from_translation(Vec3::Y), 1);
    let (end, seconds) = journey(world, [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0]);
    assert!(seconds < 8.0, "{end} after {seconds} s");
}

#[test]
fn a_corner_that_several_triangles_share_is_passed_as_quickly_as_a_boxs() {
    let corners = [[0.0, 0.0], [4.0, 0.0], [4.0, 4.0], [0.0, 4.0]];
    let corner = |index: usize, y: f32| Vec3::new(corners[index % 4][0], y, corners[index % 4][1]);
    let side = |i| [(i, 0.0), (i + 1, 0.0), (i + 1, 3.0), (i, 0.0), (i + 1, 3.0), (i, 3.0)];
    let triangles: Vec<_> = (0..4).flat_map(side).map(|(index, y)| corner(index, y)).collect();
    for trial in 0..24 {
        let (mut of_mesh, mut of_box) = (floor(), floor());
        add(&mut of_mesh, Affine3A::IDENTITY, Solid::Triangles(triangles.clone()));
        add_box(&mut of_box, [0.0; 3], [4.0, 3.0, 4.0]);
        let from = [2.0 + 0.07 * trial as f32, 0.0, -3.0];
        let [mesh, solid] = [of_mesh, of_box].map(|world| journey(world, from, [7.0, 0.0, 5.0]).1);
        assert!(mesh < solid + 0.1, "from {from:?} it takes {mesh} s, and {solid} s round a box");
    }
}

#[test]
fn a_bridge_is_crossed_and_nobody_falls_off() {
    let mut scene = Scene::new(CollisionWorld::default(), 60.0);
    add_box(&mut scene.world, [-20.0, -1.0, -15.0], [-4.0, 0.0, 15.0]);
    add_box(&mut scene.world, [4.0, -1.0, -15.0], [20.0, 0.0, 15.0]);
    add_box(&mut scene.world, [-4.0, -0.2, 8.0], [4.0, 0.0, 10.0]);
    for i in 0..30 {
        scene.add_agent(
            Vec3::new(-8.0 - (i / 6) as f32 * 1.5, 0.0, (i % 6) as f32 * 1.5),
            Vec3::new(12.0, 0.0, 0.0),
        );
    }
    scene.run(40.0, |_| ());
    assert!(scene.arrived() == 30 && scene.feet().iter().all(|feet| feet.x > 4.0), "{:?}", scene.feet());
}

#[test]
fn a_goal_in_the_air_underground_or_in_a_wall_means_the_nearest_place_to_stand() {
    for (goal, end) in [([-3.0, 9.0, 0.0], -3.0), ([-3.0, -9.0, 0.0], -3.0), ([-0.1, 0.0, 0.0], -0.5)] {
        let (feet, seconds) = journey(wall_with_gap(0.0), [-9.0, 0.0, 0.0], goal);
        assert!(feet.distance(Vec3::X * end) < 0.1 && seconds < 5.0, "{goal:?}: {feet} after {seconds} s");
    }
}

#[test]
fn a_crowd_finds_its_way_over_the_hills_and_through_the_dungeon() {
    let mut world = world_of(&try_build(include_str!("../../../../godot/scenes/meat_plant.json")).unwrap());
    add_ground(&mut world, &meadow(), std::iter::empty());
    let (mut scene, goal) = (Scene::new(world, 60.0), Vec3::new(-12.5, 0.0, -74.0));
    for i in 0..20 {
        scene.add_agent(Vec3::new(50.0 + (i % 5) as f32 * 2.0, 0.0, -70.0 + (i / 5) as f32 * 2.0), goal);
    }
    scene.run(100.0, |_| ());
    assert!(
        scene.arrived() == 20 && scene.feet().iter().all(|feet| feet.distance(goal) < 7.0),
        "{:?}",
        scene.feet()
    );
}

#[test]
fn a_door_that_shuts_sends_agents_another_way_and_one_that_opens_lets_them_in() {
    let mut scene = Scene::new(CollisionWorld::default(), 60.0);
    add_box(&mut scene.world, [-15.0, -1.0, -15.0], [15.0, 0.0, 15.0]);
    for (from, to) in [(-16.0, -11.0), (-9.0, 2.0), (4.0, 16.0)] {
        add_box(&mut scene.world, [0.0, 0.0, from], [0.5, 3.0, to]);
    }
    let near_door = add_box(&mut scene.world, [0.0, 4.0, 2.0], [0.5, 7.0, 4.0]);
    scene.add_agent(Vec3::new(-12.0, 0.0, 0.0), Vec3::new(8.0, 0.0, 0.0));
    scene.run(1.5, |_| ());
    assert!(scene.feet()[0].z > 0.5);
    scene.world.place(&near_door, Affine3A::from_translation(Vec3::new(0.25, 1.5, 3.0)), 1);
    scene.run(1.5, |_| ());
    assert!(scene.feet()[0].z < -0.5, "{:?}", scene.feet());
    add_box(&mut scene.world, [0.0, 0.0, -11.0], [0.5, 3.0, -9.0]);
    scene.run(10.0, |_| ());
    assert_eq!((scene.arrived(), scene.residual_motion()), (0, 0.0));
    scene.world.remove(near_door);
    scene.run(10.0, |_| ());
    assert_eq!(scene.arrived(), 1);
}

#[test]
fn a_door_is_passed_just_when_the_body_fits_at_any_size_and_however_it_lies() {
    let cases = [0.03, 0.4, 3.0].into_iter().flat_map(|radius| (0..12).map(move |trial| (radius, trial)));
    for ((radius, trial), fit) in cases.flat_map(|it| [(it, 0.96), (it, 1.12)]) {
        let mut scene = Scene::new(floor(), 60.0);
        let place = Affine3A::from_rotation_translation(
            Quat::from_rotation_y(trial as f32 * 0.15),
            Vec3::X * 0.37 * radius * trial as f32,
        );
        let (depth, size) = ([0.05, 0.4, 7.0][trial % 3] * radius, 12.0 * radius);
        let mut wall = |x: f32, z: f32, half_x: f32, half_z: f32| {
            let half_extents = Vec3::new(half_x, 2.0 + 5.0 * radius, half_z);
            add(
                &mut scene.world,
                place * Affine3A::from_translation(Vec3::new(x, 0.0, z)),
                Solid::Box { half_extents },
            )
        };
        for side in [-1.0, 1.0] {
            wall(side * (fit * radius + size / 2.0), 0.0, size / 2.0, depth);
            wall(side * size, size, radius, size);
        }
        wall(0.0, 2.0 * size, size, radius);
        let [from, goal] = [-1.0, 1.0]
            .map(|side| place.transform_point3(Vec3::new(-5.0 * radius, 0.0, side * (depth + 3.0 * radius))));
        let tuning = scene.add_walker(radius, from, goal).params.tuning.as_mut().unwrap();
        (tuning.max_speed, tuning.acceleration) = (7.5 * radius, 40.0 * radius);
        assert_eq!(scene.find_path(goal).is_reachable, fit > 1.0, "radius {radius}, trial {trial}");
        assert!(
            fit < 1.0 || scene.seconds_to_arrive(8.0, |_| ()) < 8.0,
            "radius {radius}, trial {trial}: {}",
            scene.feet()[0]
        );
    }
}

#[test]
fn a_ledge_is_a_step_a_jump_or_a_wall_by_its_height_and_a_fence_is_never_jumped() {
    for (height, depth, jumps, is_reached) in [
        (0.29, 9.0, false, true),
        (0.33, 9.0, false, false),
        (0.95, 9.0, true, true),
        (1.2, 9.0, true, false),
        (0.6, 0.1, true, false),
    ] {
        let (mut scene, goal) = (
            Scene::new(CollisionWorld::default(), 60.0),
            Vec3::new(5.0, if depth > 5.0 { height } else { 0.0 }, 0.0),
        );
        add_box(&mut scene.world, [-9.0, -1.0, -4.0], [9.0, 0.0, 4.0]);
        add_box(&mut scene.world, [0.1, 0.0, -5.0], [0.1 + depth, height, 5.0]);
        let walker = scene.add_walker(0.4, Vec3::new(-4.0, 0.0, 1.0), goal);
        walker.params.abilities = if jumps { walker.params.abilities } else { Abilities::default() };
        assert_eq!(
            (scene.find_path(goal).is_reachable, scene.seconds_to_arrive(6.0, |_| ()) < 6.0),
            (is_reached, is_reached),
            "{height} m"
        );
    }
}

#[test]
fn a_gap_is_jumped_wherever_it_lies_and_one_too_wide_is_not_fallen_into() {
    for (trial, gap) in (0..16).flat_map(|trial| [(trial as f32, 1.8), (trial as f32, 3.2)]) {
        let mut scene = Scene::new(CollisionWorld::default(), 60.0);
        let place =
            Affine3A::from_rotation_translation(Quat::from_rotation_y(trial * 0.1), Vec3::X * trial * 0.13);
        for x in [-5.0, 5.0 + gap] {
            add(
                &mut scene.world,
                place * Affine3A::from_translation(Vec3::new(x, -1.0, 0.0)),
                Solid::Box { half_extents: Vec3::new(5.0, 1.0, 5.0) },
            );
        }
        scene.add_walker(0.4, place.transform_point3(Vec3::X * -4.0), place.transform_point3(Vec3::X * 8.0));
        let seconds =
            scene.seconds_to_arrive(7.0, |it| assert!(it.feet()[0].y > -0.15, "it fell in trial {trial}"));
        assert_eq!(seconds < 7.0, gap < 2.0, "trial {trial}: {}", scene.feet()[0]);
    }
}

#[test]
fn a_body_with_no_ground_still_goes_round_a_wall() {
    let mut world = CollisionWorld::default();
    add_box(&mut world, [0.0, 0.0, -3.0], [0.5, 3.0, 9.0]);
    let (end, seconds) = journey(world, [-4.0, 0.5, 0.0], [4.0, 0.5, 0.0]);
    assert!(end.distance(Vec3::new(4.0, 0.5, 0.0)) < 0.1 && seconds < 5.0, "{end} after {seconds} s");
}

#[test]
fn a_walker_backs_out_of_a_deep_dead_end_though_its_goal_moves_and_the_level_changes() {
    let mut scene = Scene::new(floor(), 60.0);
    add_box(&mut scene.world, [0.0, 0.0, -6.0], [1.0, 3.0, 6.0]);
    [-7.0, 6.0].into_iter().for_each(|z| _ = add_box(&mut scene.world, [-60.0, 0.0, z], [1.0, 3.0, z + 1.0]));
    let (mut crate_id, mut tick) = (None, 0);
    scene.add_walker(0.4, Vec3::X * -3.0, Vec3::X * 9.0);
    scene.run(46.0, |scene| {
        tick += 1;
        scene.actors[0].agent.steering.give(Order::Seek(Target::Point(Vec3::new(
            9.0,
            0.0,
            2.0 * (tick as f32 / 100.0).sin(),
        ))));
        match crate_id.take_if(|_| tick % 40 == 0) {
            Some(id) => scene.world.remove(id),
            None if tick % 40 == 20 => {
                crate_id = Some(add_box(&mut scene.world, [-20.0, 0.0, 12.0], [-19.0, 3.0, 13.0]))
            }
            None => {}
        }
    });
    assert!(scene.feet()[0].distance(Vec3::X * 9.0) < 2.5, "{}", scene.feet()[0]);
}

#[test]
fn a_walker_and_a_flyer_both_get_through_a_maze() {
    for (width, floating) in [(1.0, false), (2.3, false), (1.0, true), (2.3, true)] {
        let mut scene = Scene::new(floor(), 60.0);
        let goal = add_maze(&mut scene.world, 7, width, 4.0) + Vec3::Y * f32::from(floating);
        add_box(&mut scene.world, [-1.0, 4.0, -1.0], [50.0, 5.0, 50.0]);
        scene
            .add_walker(0.4, Vec3::new(1.5 * width, f32::from(floating), 1.5 * width), goal)
            .params
            .body
            .floating = floating;
        let length = length_of(&scene.find_path(goal).points);
        let seconds = scene.seconds_to_arrive(120.0, |_| ());
        assert!(
            length > 25.0 * width && seconds < length / 3.0 * 1.3,
            "{length} m in {seconds} s, {width} m wide: {}",
            scene.feet()[0]
        );
    }
}

#[test]
fn a_flyer_goes_over_under_and_through_what_is_in_its_way() {
    let (mut scene, goal) = (Scene::new(floor(), 60.0), Vec3::new(20.0, 1.0, 0.0));
    for (low, high) in [
        ([3.0, 0.0, -150.0], [3.3, 6.0, 150.0]),
        ([8.0, 2.5, -150.0], [8.3, 200.0, 150.0]),
        // A window 1.2 m wide.
        ([13.0, 0.0, -150.0], [13.3, 200.0, 4.0]),
        ([13.0, 0.0, 5.2], [13.3, 200.0, 150.0]),
        ([13.0, 0.0, 4.0], [13.3, 8.0, 5.2]),
        ([13.0, 10.4, 4.0], [13.3, 200.0, 5.2]),
    ] {
        add_box(&mut scene.world, low, high);
    }
    scene.add_walker(0.4, Vec3::Y, goal).params.body.floating = true;
    assert!(scene.seconds_to_arrive(16.0, |_| ()) < 16.0, "{}", scene.feet()[0]);
}

#[test]
fn one_that_flees_leaves_a_room_by_its_door_and_does_not_press_on_a_wall() {
    let mut scene = Scene::new(floor(), 60.0);
    for (low, high) in [
        ([5.0, -5.0], [5.3, 5.0]),
        ([-5.0, -5.3], [5.0, -5.0]),
        ([-5.0, 5.0], [2.0, 5.3]),
        ([3.5, 5.0], [5.0, 5.3]),
    ] {
        add_box(&mut scene.world, [low[0], 0.0, low[1]], [high[0], 3.0, high[1]]);
    }
    scene
        .add_walker(0.4, Vec3::X, Vec3::ZERO)
        .agent
        .steering
        .give(Order::Flee(Target::Point(Vec3::X * -2.0)));
    scene.run(1.0, |_| ());
    scene.run(5.0, |it| assert!(it.actors[0].agent.velocity.length() > 1.0, "it stalls at {}", it.feet()[0]));
    assert!(scene.feet()[0].length() > 12.0, "{}", scene.feet()[0]);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_route_that_is_found_among_clutter_can_be_walked(
        things in prop::collection::vec(prop::array::uniform8(0.0..1.0_f32), 110),
        goals in prop::collection::vec((-12.0..18.0_f32, -10.0..10.0_f32), 4),
        jumps: bool,
    ) {
        let mut scene = Scene::new(floor(), 60.0);
        for [x, z, kind, tall, turn, tilt, width, depth] in things {
            let height = if tall < 0.5 { 3.0 * tall } else { 3.0 };
            let solid = match kind {
                ..0.15 => Solid::Cylinder { radius: 0.1 + width, height: 2.0 * height },
                ..0.22 => Solid::Ball { radius: 0.2 + width },
                _ => Solid::Box { half_extents: Vec3::new(0.05 + 2.5 * width, height, 0.05 + 1.5 * depth * tilt) },
            };
            let turn = Quat::from_rotation_y(6.3 * turn) * Quat::from_rotation_x(tilt * f32::from(kind > 0.85));
            add(&mut scene.world, Affine3A::from_rotation_translation(turn, Vec3::new(30.0 * x - 15.0, 0.0, 30.0 * z - 15.0)), solid);
        }
        let walker = scene.add_walker(0.4, Vec3::X * -19.0, Vec3::ZERO);
        walker.params.abilities = if jumps { walker.params.abilities } else { Abilities::default() };
        for goal in goals.into_iter().map(|(x, z)| Vec3::new(x, 0.0, z)) {
            let path = scene.find_path(goal);
            if path.is_reachable {
                scene.actors[0].agent.steering.give(Order::Arrive(Target::Point(goal)));
                let limit = length_of(&path.points) / 2.0 + 15.0;
                prop_assert!(scene.seconds_to_arrive(limit, |_| ()) < limit, "for {goal} it is at {}", scene.feet()[0]);
            }
        }
    }
}
