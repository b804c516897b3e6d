//! What routes cost: the work of a tick, who gets it, and the memory that is kept.

use std::sync::Arc;

use fearless_simd::Level;
use glam::{Vec2, Vec3, Vec3Swizzles};
use loam_core::navigation::{MAX_FIELD_BYTES, MAX_TILE_BYTES, Order, Target};

use crate::scene::Scene;
use crate::support::{add_box, add_maze, floor, hash, landscape, pool};

fn maze(rooms: i32) -> (Scene, Vec3) {
    let mut scene = Scene::new(floor(), 60.0);
    let goal = add_maze(&mut scene.world, rooms, 2.0, 3.0);
    scene.add_walker(0.4, Vec3::new(3.0, 0.0, 3.0), goal);
    (scene, goal)
}

#[test]
fn a_long_search_is_spread_over_ticks_and_the_walker_waits_clear_of_the_walls() {
    let (mut scene, mut waits) = (maze(48).0, 0);
    scene.run(8.0, |it| {
        assert!(it.sim.route_statistics().load < 1.5, "{:?}", it.sim.route_statistics());
        if it.actors[0].agent.steering.is_goal_reachable().is_none() {
            waits += 1;
            assert!(it.actors[0].outcome.collisions.is_empty());
        }
    });
    assert!((10..400).contains(&waits), "{waits}");
}

#[test]
fn a_short_route_is_not_kept_waiting_by_long_ones_or_by_hopeless_ones() {
    let mut scene = maze(48).0;
    scene.world.set_terrain(0, Some((&Arc::new(landscape(2)), 2)));
    for x in (0..8).map(|it| -20.0 * it as f32 - 10.0) {
        for (low, size) in [
            ([-2.0, -2.0], [4.0, 0.2]),
            ([-2.0, 2.0], [4.2, 0.2]),
            ([-2.0, -2.0], [0.2, 4.0]),
            ([2.0, -2.0], [0.2, 4.0]),
        ] {
            add_box(
                &mut scene.world,
                [x + low[0], 0.0, low[1]],
                [x + low[0] + size[0], 3.0, low[1] + size[1]],
            );
        }
        scene.add_walker(0.4, Vec3::X * x, Vec3::new(x, 0.0, 12.0));
    }
    add_box(&mut scene.world, [-50.0, 0.0, -55.0], [-49.5, 3.0, -45.0]);
    scene.add_walker(0.4, Vec3::new(-53.0, 0.0, -50.0), Vec3::new(-47.0, 0.0, -50.0));
    scene.run(0.6, |_| ());
    let known = |scene: &Scene, index: usize| scene.actors[index].agent.steering.is_goal_reachable();
    assert_eq!([known(&scene, 0), known(&scene, 9)], [None, Some(true)]);
    scene.run(8.0, |_| ());
    assert!(
        (1..9).all(|index| known(&scene, index) == Some(false)) && scene.sim.route_statistics().load < 0.05
    );
}

#[test]
fn a_change_has_only_its_own_tiles_built_again_and_a_walker_keeps_its_route() {
    let (mut scene, goal) = maze(16);
    scene.run(4.0, |_| ());
    add_box(&mut scene.world, [40.2, 0.0, 40.2], [40.4, 4.0, 40.4]);
    scene.run(4.0, |it| assert_eq!(it.actors[0].agent.steering.is_goal_reachable(), Some(true)));
    scene.actors[0].agent.steering.give(Order::Free);
    scene.run(1.0, |_| ());
    let (path, built) = (scene.find_path(goal), scene.sim.route_statistics().tiles_built);
    add_box(&mut scene.world, [24.2, 0.0, 24.2], [24.4, 4.0, 24.4]);
    assert!(path.is_reachable && scene.find_path(goal).is_reachable && built > 20);
    // The new search may also reach a tile or two that the last did not.
    assert!((1..=3).contains(&(scene.sim.route_statistics().tiles_built - built)));
}

#[test]
fn memory_stays_under_its_caps_and_what_is_in_use_stays_built() {
    let mut scene = Scene::new(loam_core::collision::CollisionWorld::default(), 60.0);
    add_box(&mut scene.world, [-9000.0, -1.0, -9000.0], [9000.0, 0.0, 9000.0]);
    add_box(&mut scene.world, [2.0, 0.0, -3.0], [3.0, 3.0, 3.0]);
    scene.add_walker(0.4, Vec3::ZERO, Vec3::ZERO);
    scene.tick();
    let near = scene.find_path(Vec3::X * 6.0);
    for turn in 0..16 {
        assert!(
            scene.find_path((Vec2::from_angle(turn as f32 * 0.39) * 6000.0).extend(0.0).xzy()).is_reachable
        );
        scene.tick();
        let statistics = scene.sim.route_statistics();
        assert!(
            statistics.tile_bytes <= MAX_TILE_BYTES && statistics.search_bytes <= 2 * MAX_FIELD_BYTES,
            "{statistics:?}"
        );
        assert_eq!(
            (scene.find_path(Vec3::X * 6.0), scene.sim.route_statistics().tiles_built),
            (near.clone(), statistics.tiles_built)
        );
        scene.tick();
    }
    assert!(scene.sim.route_statistics().tiles_built as usize * 3000 > 2 * MAX_TILE_BYTES);
}

#[test]
fn the_bits_are_the_same_on_any_number_of_threads_and_at_every_simd_level() {
    let levels = [Level::new(), Level::baseline()].into_iter();
    #[cfg(target_arch = "x86_64")]
    let levels = levels
        .chain(Level::new().as_avx2().map(Level::Avx2))
        .chain(Level::new().as_sse4_2().map(Level::Sse4_2));
    let end = |(level, threads)| {
        let (mut scene, goal) = maze(8);
        (scene.sim.simd, scene.pool) = (Some(level), pool(threads));
        for i in 0..600 {
            let start = Vec3::new((i % 30) as f32 * 1.2 - 40.0, 0.0, (i / 30) as f32 * 1.2);
            scene.add_agent(
                start,
                if i % 2 == 0 { Vec3::new(-44.0 - start.x, 0.0, start.z) } else { start + Vec3::X * 90.0 },
            );
        }
        scene.add_walker(0.3, goal, goal).agent.steering.give(Order::Flee(Target::Point(goal + Vec3::X)));
        scene.run(5.0, |_| ());
        hash(scene.feet().into_iter().flat_map(|feet| feet.to_array()))
    };
    let hashes: Vec<_> = levels.zip([1, 2, 8, 3]).map(end).collect();
    assert!(hashes.iter().all(|it| *it == hashes[0]), "{hashes:?}");
}
