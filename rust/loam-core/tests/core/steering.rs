//! Each order, the limits of a tuning, flocks and formations.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use loam_core::collision::CollisionWorld;
use loam_core::geometry::Solid;
use loam_core::navigation::{Order, Target, Tuning};

use crate::scene::Scene;
use crate::support::{RATES, add, add_ground, floor, landscape};

/// The feet on each tick of a character that starts at the origin.
fn trail(order: Order, tuning: Tuning, floating: bool, seconds: f32) -> Vec<Vec3> {
    let mut scene = Scene::new(if floating { CollisionWorld::default() } else { floor() }, 60.0);
    let actor = scene.add_actor(Vec3::ZERO, Some(tuning));
    actor.params.body.floating = floating;
    actor.agent.steering.give(order);
    let mut trail = Vec::new();
    scene.run(seconds, |scene| trail.push(scene.feet()[0]));
    trail
}

/// For a walker and for a flyer: whether it floats, and a point 9 m away.
const BOTH: [(bool, Vec3); 2] = [(false, Vec3::new(5.4, 0.0, -7.2)), (true, Vec3::new(3.0, 6.0, -6.0))];

fn speed_nearest(trail: &[Vec3], point: Vec3) -> f32 {
    let pair = trail.windows(2).find(|pair| pair[1].distance(point) < 0.1).expect("it never got there");
    pair[0].distance(pair[1]) * 60.0
}

#[test]
fn seeking_runs_through_its_goal_and_arriving_stops_on_it() {
    for (floating, goal) in BOTH {
        let [seek, arrive] = [Order::Seek, Order::Arrive]
            .map(|order| trail(order(Target::Point(goal)), Tuning::default(), floating, 5.0));
        assert!(speed_nearest(&seek, goal) > 2.9 && speed_nearest(&arrive, goal) < 1.5);
        assert!(arrive.iter().all(|feet| feet.length() < 9.05) && arrive[280] == arrive[299]);
    }
}

#[test]
fn a_short_dash_does_not_overshoot() {
    for (tuning, metres) in [Tuning::default(), Tuning::pet(), Tuning::mech()]
        .into_iter()
        .flat_map(|it| [0.3, 1.0, 3.0].map(|far| (it, far)))
    {
        let trail = trail(Order::Arrive(Target::Point(Vec3::NEG_Z * metres)), tuning, false, 4.0);
        assert!(
            (trail[239].z + metres).abs() < 0.06 && trail.iter().all(|feet| -feet.z < metres + 0.02),
            "{}",
            trail[239]
        );
    }
}

#[test]
fn fleeing_ends_out_of_range() {
    for (floating, threat) in BOTH {
        let end = trail(Order::Flee(Target::Point(threat)), Tuning::default(), floating, 8.0)[479];
        assert!(end.distance(threat * (-11.3 / 9.0)) < 0.2, "{end}");
    }
}

#[test]
fn pursuing_and_evading_lead_a_moving_target() {
    let chase = |order: fn(Target) -> Order| {
        let mut scene = Scene::new(floor(), 60.0);
        scene.add_actor(Vec3::new(0.0, 0.0, 10.0), None).agent.steering.free_velocity = Vec3::X * 2.0;
        scene.add_actor(Vec3::ZERO, Some(Tuning::default())).agent.steering.give(order(Target::Entity(0)));
        scene.run(2.0, |_| ());
        scene.feet()[1]
    };
    assert!(chase(Order::Pursue).x > chase(Order::Seek).x + 1.0);
    assert!(chase(Order::Evade).x < chase(Order::Flee).x - 1.0);
}

#[test]
fn wandering_covers_its_circle_and_stays_in_it() {
    for (floating, _) in BOTH {
        let trail = trail(Order::Wander(Target::Point(Vec3::ZERO)), Tuning::default(), floating, 120.0);
        let (low, high) =
            trail.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &feet| (low.min(feet), high.max(feet)));
        assert!(trail.iter().all(|feet| feet.length() < 8.0) && (high - low).xz().min_element() > 8.0);
        assert_eq!(high.y - low.y > 5.0, floating);
    }
}

#[test]
fn a_path_ends_at_its_last_point_and_a_patrol_goes_round_again() {
    for (floating, far) in BOTH {
        let points = [Vec3::X * 6.0, far, Vec3::NEG_X * 3.0];
        for (order, visits) in [
            (Order::FollowPath(points.into()), &[0, 1, 2][..]),
            (Order::Patrol(points.into()), &[0, 1, 2, 0, 1, 2]),
        ] {
            let trail = trail(order, Tuning::default(), floating, 20.0);
            let mut seen: Vec<_> = trail
                .iter()
                .filter_map(|feet| points.iter().position(|point| point.distance(*feet) < 0.6))
                .collect();
            seen.dedup();
            assert_eq!(seen, visits);
        }
    }
}

#[test]
fn a_turn_limit_slows_travel_but_not_avoidance() {
    let slow = Tuning { turn_speed: 0.5, ..Tuning::default() };
    let behind = Order::Arrive(Target::Point(Vec3::Z * 6.0));
    assert!(trail(behind.clone(), slow, false, 3.0)[179].length() < 0.01);
    assert!(trail(behind, slow, false, 12.0)[719].distance(Vec3::Z * 6.0) < 0.1);
    let mut scene = Scene::new(floor(), 60.0);
    scene.add_actor(Vec3::ZERO, Some(slow));
    scene.add_actor(Vec3::new(-6.0, 0.0, 0.05), None).agent.steering.free_velocity = Vec3::X * 2.5;
    scene.run(4.0, |scene| assert!(scene.closest() > 0.81));
    assert!((scene.feet()[1].x - 4.0).abs() < 0.01);
}

#[test]
fn each_flocking_weight_does_its_part() {
    for (floating, _) in BOTH {
        // The flock's width, and the slowest speed along x, with its first member flying that way or not.
        let flock = |tuning: Tuning, lead: f32| {
            let mut scene = Scene::new(floor(), 60.0);
            for i in 0..8 {
                let feet =
                    Vec3::new((i & 1) as f32, (i & 2) as f32 * f32::from(floating) / 2.0, (i / 2) as f32)
                        * 2.0;
                scene.add_actor(feet, Some(tuning)).params.body.floating = floating;
            }
            scene.actors[0].agent.steering.free_velocity = Vec3::NEG_X * lead;
            scene.run(4.0, |_| ());
            let slowest = scene.actors.iter().map(|actor| -actor.agent.velocity.x).fold(f32::MAX, f32::min);
            (scene.feet()[0].distance(scene.feet()[7]), slowest)
        };
        let plain = Tuning::default();
        let width = flock(plain, 0.0).0;
        assert!(flock(Tuning { separation: 1.0, ..plain }, 0.0).0 > width + 1.0);
        assert!(flock(Tuning { cohesion: 1.0, ..plain }, 0.0).0 < width - 1.0);
        assert!(flock(plain, 2.0).1 < 0.01 && flock(Tuning { alignment: 1.0, ..plain }, 2.0).1 > 1.0);
    }
}

/// A leader and nine followers, put down as the preset says.
fn mechs(world: CollisionWorld, rate: f32, height: impl Fn(Vec3) -> f32) -> Scene {
    let mut scene = Scene::new(world, rate);
    scene.add_actor(Vec3::Y * height(Vec3::ZERO), Some(Tuning::mech()));
    for offset in (0..9).map(|index| Tuning::mech().spawn_offset(index)) {
        scene
            .add_actor(offset.with_y(height(offset)), Some(Tuning::mech()))
            .agent
            .steering
            .give(Order::Formation(0));
    }
    scene
}

#[test]
fn mechs_behind_a_turning_leader_never_overlap() {
    let (mut slope, mut hills, land) = (CollisionWorld::default(), CollisionWorld::default(), landscape(3));
    add(&mut slope, Affine3A::IDENTITY, Solid::HalfSpace { normal: Vec3::new(-0.4, 1.0, 0.0) });
    add_ground(&mut hills, &land, std::iter::empty());
    let on_hills = |at: Vec3| land.height_at(at.x.into(), at.z.into()).unwrap();
    for mut scene in
        [mechs(floor(), RATES[0], |_| 0.0), mechs(slope, 60.0, |at| at.x * 0.4), mechs(hills, 60.0, on_hills)]
    {
        for tick in 0..1200 {
            // It circles, and turns right round through its followers now and then.
            let heading =
                Vec2::from_angle(tick as f32 * 0.004 + (tick / 400) as f32 * 3.0).rotate(Vec2::NEG_Y);
            scene.actors[0].agent.steering.free_velocity = heading.extend(0.0).xzy() * 4.0;
            scene.tick();
            assert!(scene.closest() >= 3.2, "{} on tick {tick}", scene.closest());
        }
        scene.actors[0].agent.steering.free_velocity = Vec3::ZERO;
        scene.run(30.0, |_| ());
        assert!((scene.closest() - 9.0).abs() < 0.8 && scene.residual_motion() < 0.01, "{:?}", scene.feet());
    }
}

#[test]
fn a_formation_closes_up_when_one_leaves_and_a_newcomer_goes_last() {
    let mut scene = mechs(floor(), 60.0, |_| 0.0);
    assert_eq!(scene.closest().round(), 6.0);
    scene.run(15.0, |_| ());
    let slots = scene.feet();
    scene.actors[1].agent.steering.give(Order::Arrive(Target::Point(Vec3::X * 50.0)));
    scene.run(20.0, |_| ());
    scene.actors[1].agent.steering.give(Order::Formation(0));
    scene.run(20.0, |_| ());
    for (member, slot) in [2, 3, 4, 5, 6, 7, 8, 9, 1].into_iter().zip(&slots[1..]) {
        assert!(scene.feet()[member].distance(*slot) < 0.8, "{member} is at {}", scene.feet()[member]);
    }
}
