//! Which of several routes is taken.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use loam_core::collision::CollisionWorld;
use loam_core::terrain::{Landscape, Pad, River, RiverSettings, Road, RoadSettings, Water};

use crate::scene::Scene;
use crate::support::{add_box, floor, landscape, length_of};

/// Level, at a height of 10.
fn plain() -> Landscape {
    Landscape {
        pads: vec![Pad { centre: Vec3::Y * 10.0, size: Vec2::splat(900.0), ..Pad::default() }].into(),
        ..landscape(0)
    }
}

fn scene_on(land: &Landscape, from: Vec3, goal: Vec3) -> Scene {
    let mut scene = Scene::new(CollisionWorld::default(), 60.0);
    scene.world.set_terrain(0, Some((&Arc::new(land.clone()), 1)));
    scene.add_walker(0.4, from, goal);
    scene
}

fn on(land: &Landscape, x: f32, z: f32) -> Vec3 {
    Vec3::new(x, land.height_at(x.into(), z.into()).unwrap(), z)
}

#[test]
fn a_river_is_crossed_by_its_bridge_or_with_none_by_its_bed_unless_that_is_forbidden() {
    let natural = landscape(0);
    let points = (-400..=400).step_by(4).map(|z| Vec3::new(0.0, 0.0, z as f32)).collect();
    let river = Water::River(
        River::new(points, RiverSettings { depth: 1.6, ..RiverSettings::default() }, &natural)
            .unwrap()
            .into(),
    );
    let land = Landscape { waters: vec![river].into(), ..natural };
    let (from, goal) = (on(&land, -14.0, 0.0), on(&land, 14.0, 0.0));
    let deepest = |scene: &mut Scene| {
        let mut deepest = 0.0_f32;
        let depth = |feet: Vec3| land.water_at(feet.xz()).level - feet.y;
        assert!(
            scene.seconds_to_arrive(40.0, |it| deepest = deepest.max(depth(it.feet()[0]))) < 40.0,
            "{}",
            scene.feet()[0]
        );
        deepest
    };
    assert!(deepest(&mut scene_on(&land, from, goal)) > 1.2);
    let (mut scene, deck) = (scene_on(&land, from, goal), land.water_at(Vec2::Y * 25.0).level + 0.2);
    add_box(&mut scene.world, [-12.0, deck - 0.2, 24.0], [12.0, deck, 26.5]);
    assert!(deepest(&mut scene) < 0.4);
}

#[test]
fn a_road_is_kept_to_only_by_one_that_finds_it_cheaper() {
    let bend = [Vec2::ZERO, Vec2::new(20.0, 14.0), Vec2::new(40.0, 0.0)];
    let points = bend
        .windows(2)
        .flat_map(|it| (0..=20).map(|step| it[0].lerp(it[1], step as f32 / 20.0).extend(10.0).xzy()))
        .collect();
    let land = Landscape {
        roads: vec![Road::new(points, RoadSettings::default(), &plain()).unwrap().into()].into(),
        ..plain()
    };
    let goal = Vec3::new(40.0, 10.0, 0.0);
    for (cost, widest) in [(1.0, 0.0..0.5), (0.5, 11.0..16.0)] {
        let (mut scene, mut farthest) = (scene_on(&land, Vec3::Y * 10.0, goal), 0.0_f32);
        scene.actors[0].params.tuning.as_mut().unwrap().road_cost = cost;
        let seconds = scene.seconds_to_arrive(20.0, |it| farthest = farthest.max(it.feet()[0].z));
        assert!(seconds < 20.0 && widest.contains(&farthest), "{farthest} m aside in {seconds} s at {cost}");
    }
}

#[test]
fn a_path_over_hills_keeps_to_the_ground_for_kilometres() {
    let land = landscape(3);
    let (from, goal) =
        (land.nearest_dry_ground(0.0, 0.0, 900.0), land.nearest_dry_ground(1800.0, 900.0, 900.0));
    let (from, goal) = (from.unwrap().unwrap(), goal.unwrap().unwrap());
    let path = scene_on(&land, from, goal).find_path(goal);
    assert!(
        path.is_reachable && length_of(&path.points) < 1.5 * from.distance(goal),
        "{} m",
        length_of(&path.points)
    );
    for middle in path.points.windows(2).map(|pair| pair[0].midpoint(pair[1])) {
        assert!((middle.y - on(&land, middle.x, middle.z).y).abs() < 1.0, "it is off the ground at {middle}");
    }
}

#[test]
fn a_path_round_a_corner_is_within_a_few_hundredths_of_the_shortest() {
    for trial in 0..20 {
        let (mut scene, end) = (Scene::new(floor(), 60.0), 9.0 + 0.37 * trial as f32);
        add_box(&mut scene.world, [0.1 * trial as f32, 0.0, -150.0], [0.1 * trial as f32 + 0.2, 3.0, end]);
        let (from, goal, corner) = (
            Vec3::new(-21.0, 0.0, -7.0),
            Vec3::new(26.0, 0.0, -18.0),
            Vec3::new(0.1 * trial as f32, 0.0, end + 0.4),
        );
        scene.add_walker(0.4, from, goal);
        assert!(
            length_of(&scene.find_path(goal).points) < 1.025 * length_of(&[from, corner, goal]),
            "trial {trial}"
        );
    }
}

/// Where each agent crosses x = 0, along z. All of them have to.
fn crossings(scene: &mut Scene) -> Vec<f32> {
    let (mut last, mut crossings) = (scene.feet(), Vec::new());
    scene.run(30.0, |it| {
        let before = std::mem::replace(&mut last, it.feet());
        crossings.extend(before.iter().zip(&last).filter(|(a, b)| a.x < 0.0 && b.x >= 0.0).map(|it| it.1.z));
    });
    assert!(last.iter().all(|feet| feet.x > 0.0), "{last:?}");
    crossings
}

#[test]
fn each_of_a_crowd_takes_the_nearer_of_two_doors() {
    let mut scene = Scene::new(floor(), 60.0);
    for (from, to) in [(-60.0, -40.0), (-36.0, -4.0), (4.0, 60.0)] {
        add_box(&mut scene.world, [-0.25, 0.0, from], [0.25, 3.0, to]);
    }
    for i in 0..100 {
        let z = (i % 10) as f32 * 1.5 + if i < 90 { 9.0 } else { -56.0 };
        scene.add_agent(Vec3::new((i / 10 % 9) as f32 * -1.5 - 3.0, 0.0, z), Vec3::new(30.0, 0.0, 16.0));
    }
    assert_eq!(crossings(&mut scene).iter().filter(|&&z| z < -36.0).count(), 10);
}

#[test]
fn a_crowd_uses_the_width_of_a_wide_door_though_its_goal_is_off_to_one_side() {
    for goal in [0.0, 16.0] {
        let mut scene = Scene::new(floor(), 60.0);
        for (from, to) in [(-60.0, -4.0), (4.0, 60.0)] {
            add_box(&mut scene.world, [-0.25, 0.0, from], [0.25, 3.0, to]);
        }
        for i in 0..90 {
            let start = Vec3::new((i / 10) as f32 * -1.5 - 3.0, 0.0, (i % 10) as f32 * 1.5 - 7.0);
            scene.add_agent(start, Vec3::new(30.0, 0.0, goal));
        }
        let crossings = crossings(&mut scene);
        let quarters =
            [-3.0, -1.0, 1.0, 3.0].map(|it| crossings.iter().filter(|&z| (z - it).abs() < 1.0).count());
        assert!(quarters.iter().all(|it| (5..=36).contains(it)), "{quarters:?} for a goal at {goal}");
    }
}

#[test]
fn one_that_is_held_up_by_what_its_tiles_do_not_show_goes_another_way() {
    let (mut scene, goal) = (Scene::new(floor(), 60.0), Vec3::X * 5.0);
    for (from, to) in [(-60.0, -0.6), (0.6, 6.0), (8.0, 60.0)] {
        add_box(&mut scene.world, [0.0, 0.0, from], [0.3, 3.0, to]);
    }
    let guard = add_box(&mut scene.world, [0.0, 0.0, -0.5], [0.3, 2.0, 0.5]);
    scene.world.set_role(&guard, loam_core::collision::Role::Walker);
    scene.add_walker(0.4, -goal, goal);
    assert!(scene.seconds_to_arrive(20.0, |_| ()) < 20.0, "{}", scene.feet()[0]);
}
