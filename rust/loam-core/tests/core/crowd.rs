//! Avoidance: crowds among themselves, among walls and among characters.

use glam::{Vec2, Vec3, Vec3Swizzles};
use loam_core::collision::CollisionWorld;
use loam_core::navigation::{Crowd, MAX_AGENTS, Order, Target, Tuning};
use proptest::prelude::*;

use crate::scene::Scene;
use crate::support::{RATES, add_box, floor, seeded};

fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

fn apart(scene: &mut Scene) {
    assert!(scene.closest() >= 0.98, "{} apart at {} Hz", scene.closest(), scene.rate);
}

#[test]
fn two_agents_head_on_swap_within_8_seconds() {
    for (rate, way) in RATES.into_iter().flat_map(|rate| [at(5.0, 0.0), at(0.0, 0.51)].map(|way| (rate, way)))
    {
        let mut scene = Scene::new(floor(), rate);
        scene.add_agent(way, -way);
        scene.add_agent(-way, way);
        scene.run(8.0, apart);
        assert!(scene.feet()[0].distance(-way) < 0.15 && scene.arrived() == 2, "{:?}", scene.feet());
    }
}

#[test]
fn a_ring_of_agents_all_cross_its_middle() {
    for (rate, count) in [(30.0, 4), (60.0, 8), (120.0, 16), (60.0, 60)] {
        let mut scene = Scene::new(floor(), rate);
        for i in 0..count {
            let start = Vec2::from_angle(i as f32 * std::f32::consts::TAU / count as f32) * 15.0;
            scene.add_agent(at(start.x, start.y), -at(start.x, start.y));
        }
        scene.run(30.0, apart);
        assert_eq!(scene.arrived(), count);
    }
}

#[test]
fn a_hundred_pass_a_2_metre_door_and_come_to_rest() {
    for (rate, share_a_goal) in RATES.into_iter().flat_map(|rate| [(rate, true), (rate, false)]) {
        let mut scene = Scene::new(floor(), rate);
        add_box(&mut scene.world, [-0.25, 0.0, -60.0], [0.25, 3.0, -1.0]);
        add_box(&mut scene.world, [-0.25, 0.0, 1.0], [0.25, 3.0, 60.0]);
        for i in 0..100 {
            let start = at((i / 10) as f32 * -1.5 - 3.0, (i % 10) as f32 * 1.5 - 6.75);
            scene.add_agent(start, if share_a_goal { at(10.0, 0.0) } else { start + at(22.0, 0.0) });
        }
        let mut seconds = 0.0;
        scene.run(70.0, |scene| {
            apart(scene);
            let to_wall = |feet: &Vec3| (feet.xz().abs() - Vec2::new(0.25, 1.0)) * Vec2::new(1.0, -1.0);
            assert!(scene.feet().iter().all(|feet| to_wall(feet).max(Vec2::ZERO).length() > 0.49));
            seconds += f32::from(scene.feet().iter().any(|feet| feet.x < 0.5)) / rate;
        });
        assert!(seconds < 55.0, "{seconds} s at {rate} Hz");
        assert_eq!(
            (scene.arrived(), scene.residual_motion() < 0.01),
            (100, true),
            "{rate} Hz, {share_a_goal}"
        );
    }
}

#[test]
fn two_streams_pass_each_other_in_a_corridor() {
    let mut scene = Scene::new(floor(), 60.0);
    add_box(&mut scene.world, [-8.0, 0.0, -60.0], [8.0, 3.0, -1.6]);
    add_box(&mut scene.world, [-8.0, 0.0, 1.6], [8.0, 3.0, 60.0]);
    for (i, side) in (0..20).flat_map(|i| [(i, 1.0), (i, -1.0)]) {
        let start = at(side * (12.0 + (i / 4) as f32 * 1.5), (i % 4) as f32 * 1.5 - 2.25);
        scene.add_agent(start, start - at(side * 32.0, 0.0));
    }
    scene.run(60.0, apart);
    assert_eq!(scene.arrived(), 40);
}

#[test]
fn agents_put_on_one_spot_spread_out() {
    let mut scene = Scene::new(floor(), 60.0);
    scene.crowd.add(&[Vec3::ZERO; 300]).unwrap();
    scene.run(10.0, |_| ());
    apart(&mut scene);
    assert!(scene.feet().iter().all(|feet| feet.length() < 20.0) && scene.residual_motion() < 0.05);
}

#[test]
fn agents_and_characters_keep_out_of_each_other() {
    for (tuning, speed) in [(None, 2.0), (None, 9.0), (Some(Tuning::default()), 3.0)] {
        let mut scene = Scene::new(floor(), 60.0);
        scene.add_actor(at(-8.0, 0.1), tuning).agent.steering.free_velocity = Vec3::X * speed;
        for i in 0..49 {
            let spot = at((i / 7) as f32 * 1.3, (i % 7) as f32 * 1.3 - 3.9);
            scene.add_agent(spot, spot);
        }
        scene.run(20.0, |scene| assert!(scene.closest() > 0.89, "{} at {speed} m/s", scene.closest()));
        assert!(scene.feet()[0].x > 15.0 && scene.arrived() == 49, "{} at {speed} m/s", scene.feet()[0]);
    }
}

#[test]
fn agents_on_different_storeys_ignore_each_other() {
    let mut scene = Scene::new(floor(), 60.0);
    add_box(&mut scene.world, [-9.0, 2.0, -9.0], [9.0, 2.2, 9.0]);
    scene.add_agent(at(-5.0, 0.0), at(5.0, 0.0));
    scene.add_agent(Vec3::new(5.0, 2.2, 0.0), Vec3::new(-5.0, 2.2, 0.0));
    scene.run(5.0, |scene| assert!(scene.feet().iter().all(|feet| feet.z == 0.0)));
    assert_eq!(scene.arrived(), 2);
}

#[test]
fn a_crowd_follows_its_clock() {
    for (rate, seconds) in [(0.25, 20.0), (1.0, 5.0), (10.0, 0.5)] {
        let mut scene = Scene::new(CollisionWorld::default(), 60.0);
        scene.add_agent(Vec3::ZERO, at(100.0, 0.0));
        scene.crowd.params.rate = rate;
        scene.run(seconds, |_| ());
        assert!((scene.feet()[0].x - 14.72).abs() < 0.06, "{} at rate {rate}", scene.feet()[0]);
        scene.crowd.params.rate = 0.0;
        assert_eq!(scene.residual_motion(), 0.0);
    }
}

#[test]
fn ids_outlive_removals_and_queries_find_them() {
    let mut crowd = Crowd::default();
    assert_eq!(crowd.add(&[at(0.0, 0.0), at(3.0, 0.0), at(6.0, 0.0)]), Ok(0..3));
    assert!(crowd.remove(0).is_some() && crowd.remove(0).is_none());
    assert_eq!((crowd.add(&[at(9.0, 0.0)]), crowd.ids()), (Ok(3..4), &[2, 1, 3][..]));
    assert_eq!(crowd.agent(2).unwrap().body.feet.x, 6.0);
    assert_eq!(crowd.within(at(4.0, 0.0), 2.0).collect::<Vec<_>>(), [2, 1]);
    let hit = crowd.intersect_ray(Vec3::Y, Vec3::new(20.0, 1.0, 0.0)).unwrap();
    assert!(
        hit.agent == Some(1) && hit.point.distance(Vec3::new(2.5, 1.0, 0.0)) < 1e-3 && hit.normal.x < -0.99
    );
    assert_eq!(
        crowd.intersect_ray(Vec3::new(3.0, 9.0, 0.0), at(3.0, 0.0)).and_then(|hit| hit.agent),
        Some(1)
    );
    assert_eq!(
        crowd.intersect_ray(Vec3::new(3.0, 1.0, 0.0), Vec3::new(20.0, 1.0, 0.0)).and_then(|hit| hit.agent),
        Some(2)
    );
    assert_eq!(crowd.intersect_ray(Vec3::Y * 2.0, Vec3::new(20.0, 2.0, 0.0)), None);
    assert!(crowd.add(&vec![Vec3::ZERO; MAX_AGENTS]).is_err() && crowd.ids().len() == 3);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn queries_by_the_grid_agree_with_a_look_at_every_agent(
        steps in prop::collection::vec((0..4_u8, prop::array::uniform4(-30.0..30.0_f32)), 900),
    ) {
        let mut crowd = Crowd::default();
        for (kind, [x, z, a, b]) in steps {
            let all: Vec<_> = crowd.ids().iter().copied().zip(crowd.agents().iter().map(|it| it.body.feet)).collect();
            let (here, radius) = (at(x, z), a.abs());
            let near = || all.iter().filter(|it| it.1.distance_squared(here) <= radius * radius);
            prop_assert_eq!(crowd.within(here, radius).collect::<Vec<_>>(), near().map(|it| it.0).collect::<Vec<_>>());
            prop_assert_eq!(crowd.nearest(here, radius, |_| true), near().min_by_key(|it| it.1.distance(here).to_bits()).map(|it| it.0));
            let (from, to) = (here + Vec3::Y, at(3.0 * a, if kind == 0 { z } else { 3.0 * b }) + Vec3::Y);
            let entry = |feet: Vec3| {
                let (way, offset) = ((to - from).xz().normalize(), (feet - from).xz());
                Some(offset.dot(way) - (0.25 - way.perp_dot(offset).powi(2)).sqrt()).filter(|it| (0.0..from.distance(to)).contains(it))
            };
            let first = all.iter().filter_map(|it| entry(it.1)).reduce(f32::min);
            let hit = crowd.intersect_ray(from, to).map(|it| it.distance);
            prop_assert!((hit.unwrap_or(-1.0) - first.unwrap_or(-1.0)).abs() < 0.05, "{hit:?} against {first:?}");
            match near().next().filter(|_| kind == 0) {
                Some(it) => _ = crowd.remove(it.0),
                None => _ = crowd.add(&[at(a, b)]),
            }
        }
    }


    #[test]
    fn agents_never_overlap_and_all_settle_wherever_they_are_sent(
        goals in prop::collection::vec((-9.0..9.0_f32, -9.0..9.0_f32), 80),
        pillars in prop::collection::vec((-8.0..8.0_f32, -3.0..8.0_f32), 3),
        far in prop::sample::select(vec![0.0, 3000.0]),
        rate in 0..3_usize,
    ) {
        let mut scene = Scene::new(floor(), RATES[rate]);
        pillars.into_iter().for_each(|(x, z)| _ = add_box(&mut scene.world, [x, 0.0, z], [x + 1.5, 3.0, z + 1.0]));
        for (i, (x, z)) in goals.into_iter().enumerate() {
            scene.add_agent(at((i % 16) as f32 * 1.2 - 9.0, (i / 16) as f32 * -1.2 - 5.0), at(x, z));
        }
        // One far away makes the grid wrap round.
        scene.add_actor(at(far + 50.0, far), None).agent.steering.give(Order::Seek(Target::Point(Vec3::ZERO)));
        scene.run(50.0, apart);
        prop_assert!(scene.residual_motion() < 0.02, "{} arrived", scene.arrived());
    }
}
