//! Flow fields lead agents wherever a character could walk.

use glam::{Affine3A, Vec3};
use loam_core::collision::{Capsule, CollisionWorld, Role, Shape};
use loam_core::geometry::Solid;

use crate::scene::Scene;
use crate::support::{add, add_box, add_ground, floor, meadow, try_build, world_of};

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
        scene.arrived() == 20 && scene.feet().iter().all(|feet| feet.distance(goal) < 6.0),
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
