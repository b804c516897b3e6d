//! The character controller's contract, at each tick rate that games use.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use loam_core::collision::{Capsule, CharacterShape, CollisionWorld, UnrotatedShape};
use loam_core::geometry::Solid;
use loam_core::movement::{Character, CharacterSettings, Intent, PRECISE_RANGE};
use loam_core::terrain::{ChunkKey, Generator, Landscape, Pad, TerrainSettings};
use proptest::prelude::*;

use crate::support::{
    MEAT_PLANT, Probe, RATES, add, add_box, add_ground, floor, landscape, seeded, try_build, world_of,
};

struct Walker<'a> {
    world: &'a CollisionWorld,
    body: Character,
    settings: CharacterSettings,
    rate: f32,
}

impl<'a> Walker<'a> {
    /// Dropped at `feet` and left to settle.
    fn new(world: &'a CollisionWorld, feet: [f32; 3], rate: f32) -> Self {
        let mut walker =
            Self { world, body: Character::at(feet.into()), settings: CharacterSettings::default(), rate };
        walker.walk(Vec3::ZERO, 1.0);
        walker
    }

    fn run(&mut self, intent: Intent, seconds: f32) -> Vec<Character> {
        let tick = |_| {
            self.body.step(self.world, None, &self.settings, intent, 1.0 / self.rate);
            self.body
        };
        (0..(seconds * self.rate).round() as u32).map(tick).collect()
    }

    fn walk(&mut self, velocity: Vec3, seconds: f32) -> Vec<Character> {
        self.run(Intent { velocity, ..Intent::default() }, seconds)
    }
}

/// A floor with a slope that rises along x from x = 0: as a wedge, a tilted box and two triangles.
fn slopes(degrees: f32) -> [CollisionWorld; 3] {
    let turn = Quat::from_rotation_z(degrees.to_radians());
    let top = turn * Vec3::X * 40.0;
    let [a, b, c, d] = [Vec3::NEG_Z * 9.0, Vec3::Z * 9.0, top.with_z(-9.0), top.with_z(9.0)];
    let tilted = Affine3A::from_rotation_translation(turn, turn * Vec3::new(19.0, -1.0, 0.0));
    [
        (Affine3A::IDENTITY, Solid::Hull(vec![a, b, c, d, c.with_y(0.0), d.with_y(0.0)])),
        (tilted, Solid::Box { half_extents: Vec3::new(21.0, 1.0, 9.0) }),
        (Affine3A::IDENTITY, Solid::Triangles(vec![a, b, c, b, d, c])),
    ]
    .map(|(transform, solid)| {
        let mut world = floor();
        add(&mut world, transform, solid);
        world
    })
}

#[test]
fn walking_speed_holds_within_one_percent_at_the_edge_of_the_precise_range() {
    let (land, edge) = (landscape(0), PRECISE_RANGE - 30.0);
    let pad = Pad { centre: Vec3::new(edge, 20.0, -edge), size: Vec2::splat(60.0), ..Pad::default() };
    let mut world = CollisionWorld::default();
    add_ground(
        &mut world,
        &Landscape { pads: vec![pad].into(), ..land },
        ChunkKey::around(0, pad.centre.xz(), 30.0),
    );
    for (rate, speed) in RATES.into_iter().flat_map(|rate| [0.1, 1.4, 4.0].map(|speed| (rate, speed))) {
        let mut walker = Walker::new(&world, pad.centre.into(), rate);
        let (start, velocity) = (walker.body.feet, Vec3::new(0.6, 0.0, -0.8) * speed);
        assert!(walker.walk(velocity, 5.0).iter().all(Character::is_grounded));
        let error = (walker.body.feet - start).distance(velocity * 5.0) / (speed * 5.0);
        assert!(error < 0.01, "{error} at {speed} m/s and {rate} Hz");
    }
}

#[test]
fn sliding_along_a_wall_of_many_boxes_loses_no_speed() {
    let mut world = floor();
    for z in -2..30 {
        add_box(&mut world, [1.0, 0.0, z as f32], [2.0, 3.0, z as f32 + 1.0]);
    }
    for rate in RATES {
        let mut walker = Walker::new(&world, [0.59, 0.0, 0.0], rate);
        let path = walker.walk(Vec3::new(1.0, 0.0, 1.0).normalize() * 4.0, 5.0);
        assert!((walker.body.feet.z - 14.142).abs() < 0.02, "{}", walker.body.feet);
        assert!(path.windows(2).all(|pair| pair[1].feet.z - pair[0].feet.z > 2.7 / rate));
        assert!(path.iter().all(|at| at.feet.x <= 0.6 && at.is_grounded()));
    }
}

#[test]
fn a_corner_holds_a_character_still() {
    for (rate, degrees) in
        RATES.into_iter().flat_map(|rate| [0.0, 50.0, -30.0_f32].map(|degrees| (rate, degrees)))
    {
        let mut world = floor();
        add_box(&mut world, [2.0, 0.0, -20.0], [3.0, 3.0, 20.0]);
        let turned = Affine3A::from_rotation_translation(
            Quat::from_rotation_y(degrees.to_radians()),
            Vec3::new(2.0, 0.0, 3.0),
        );
        add(&mut world, turned, Solid::Box { half_extents: Vec3::new(9.0, 3.0, 0.5) });
        let mut walker = Walker::new(&world, [1.0, 0.0, -1.0], rate);
        let push = Vec3::new(3.0, 0.0, 2.0);
        let corner = walker.walk(push, 4.0).last().unwrap().feet;
        assert!(
            walker.walk(push, 1.0).iter().all(|at| at.feet.distance(corner) < 1e-3),
            "{degrees}° at {rate} Hz"
        );
    }
}

#[test]
fn a_jump_reaches_its_height_and_only_starts_from_the_ground() {
    let world = floor();
    for rate in RATES {
        let path = Walker::new(&world, [0.0; 3], rate)
            .run(Intent { velocity: Vec3::ZERO, jump: true, careful: false }, 3.0);
        let apex = path.iter().map(|at| at.feet.y).fold(0.0, f32::max);
        assert!((apex - 1.0).abs() < 0.01, "{apex}");
        assert_eq!(path.iter().filter(|at| at.is_grounded()).count(), 3);
    }
}

#[test]
fn a_ceiling_stops_a_jump() {
    let mut world = floor();
    add_box(&mut world, [-5.0, 2.0, -5.0], [5.0, 3.0, 5.0]);
    for rate in RATES {
        let path = Walker::new(&world, [0.0; 3], rate)
            .run(Intent { velocity: Vec3::ZERO, jump: true, careful: false }, 0.4);
        assert!(path.iter().all(|at| at.feet.y <= 0.2) && path.iter().any(|at| at.feet.y > 0.19));
        assert!(path.iter().any(Character::is_grounded));
    }
}

#[test]
fn a_step_within_the_limit_always_passes_and_a_taller_one_never_does() {
    for (height, passes) in [(0.05, true), (0.25, true), (0.3, true), (0.35, false), (0.6, false)] {
        let mut world = floor();
        add_box(&mut world, [1.0, 0.0, -150.0], [150.0, height, 150.0]);
        for (rate, radius) in RATES.into_iter().flat_map(|rate| [0.25, 0.4, 0.5].map(|radius| (rate, radius)))
        {
            for (speed, degrees) in
                [(0.3, 0.0), (4.0, 0.0), (20.0, 0.0), (4.0, 45.0), (1.0, 75.0), (8.0, 80.0_f32)]
            {
                let mut walker = Walker::new(&world, [0.0; 3], rate);
                walker.settings.shape = Capsule { radius, height: 1.8 }.into();
                let velocity = Quat::from_rotation_y(degrees.to_radians()) * Vec3::X * speed;
                let path = walker.walk(velocity, 2.0 / velocity.x);
                let case = format!(
                    "{height} m, radius {radius}, {speed} m/s at {degrees}°, {rate} Hz: {}",
                    walker.body.feet
                );
                assert!((walker.body.feet.y - if passes { height } else { 0.0 }).abs() < 0.005, "{case}");
                assert!(path.iter().all(Character::is_grounded), "{case}");
            }
        }
    }
}

#[test]
fn stairs_are_walked_up_and_down_without_leaving_the_ground() {
    let mut world = floor();
    for step in 1..=10 {
        add_box(&mut world, [step as f32 * 0.3, 0.0, -2.0], [30.0, step as f32 * 0.25, 2.0]);
    }
    for (rate, speed) in RATES.into_iter().flat_map(|rate| [1.0, 4.0, 8.0].map(|speed| (rate, speed))) {
        let mut walker = Walker::new(&world, [-1.0, 0.0, 0.0], rate);
        for (direction, end) in [(1.0, Vec3::new(7.0, 2.5, 0.0)), (-1.0, Vec3::NEG_X)] {
            let path = walker.walk(Vec3::X * speed * direction, 8.0 / speed);
            assert!(walker.body.feet.distance(end) < 0.1, "{speed} m/s at {rate} Hz: {}", walker.body.feet);
            assert!(path.iter().all(Character::is_grounded), "{speed} m/s at {rate} Hz");
        }
    }
}

#[test]
fn a_low_step_is_taken_while_sliding_along_a_tall_one() {
    let mut world = floor();
    add_box(&mut world, [-9.0, 0.0, 1.0], [9.0, 0.25, 20.0]);
    add_box(&mut world, [1.0, 0.0, -9.0], [9.0, 0.58, 20.0]);
    for rate in RATES {
        let mut walker = Walker::new(&world, [0.5, 0.0, 0.0], rate);
        walker.walk(Vec3::new(2.0, 0.0, 2.0), 2.0);
        assert!(walker.body.feet.distance(Vec3::new(0.6, 0.25, 4.0)) < 0.1, "{}", walker.body.feet);
    }
}

#[test]
fn a_slope_within_the_limit_is_climbed_stood_on_and_run_down() {
    for (degrees, rate) in [30.0, 44.0].into_iter().flat_map(|degrees| RATES.map(|rate| (degrees, rate))) {
        for (kind, world) in slopes(degrees).iter().enumerate() {
            let case = format!("slope {kind} of {degrees}° at {rate} Hz");
            let mut walker = Walker::new(world, [-2.0, 0.0, 0.0], rate);
            assert!(walker.walk(Vec3::X * 4.0, 4.0).iter().all(Character::is_grounded), "{case}");
            let high = walker.body.feet;
            assert!((high.x - 14.0).abs() < 0.05 && high.y > 7.0, "{case}: {high}");
            assert!(walker.walk(Vec3::ZERO, 10.0).iter().all(|at| at.feet.distance(high) < 1e-3), "{case}");
            assert!(walker.walk(Vec3::NEG_X * 8.0, 2.0).iter().all(Character::is_grounded), "{case}");
        }
    }
}

#[test]
fn a_slope_past_the_limit_is_never_ground_however_much_one_jumps() {
    for (degrees, rate) in [46.0, 80.0].into_iter().flat_map(|degrees| RATES.map(|rate| (degrees, rate))) {
        for (world, jump) in slopes(degrees).iter().flat_map(|world| [(world, false), (world, true)]) {
            let path = Walker::new(world, [-2.0, 0.0, 0.0], rate)
                .run(Intent { velocity: Vec3::X * 4.0, jump, careful: false }, 6.0);
            assert!(
                path.iter().all(|at| at.feet.y < if at.is_grounded() { 0.01 } else { 1.05 }),
                "{degrees}° at {rate} Hz: {:?}",
                path.iter().find(|at| at.feet.y >= if at.is_grounded() { 0.01 } else { 1.05 })
            );
            assert!(path[path.len() / 2..].iter().any(Character::is_grounded), "{degrees}° at {rate} Hz");
        }
    }
}

#[test]
fn nothing_passes_a_thin_wall_at_any_speed() {
    let mut world = floor();
    add_box(&mut world, [10.0, 0.0, -5.0], [10.05, 3.0, 5.0]);
    for (rate, speed) in RATES.into_iter().flat_map(|rate| [100.0, 1e6].map(|speed| (rate, speed))) {
        let mut walker = Walker::new(&world, [0.0; 3], rate);
        walker.walk(Vec3::X * speed, 1.0);
        assert!((walker.body.feet.x - 9.6).abs() < 0.01);
    }
}

#[test]
fn the_dungeons_ramps_lead_up_to_the_cold_store_and_down_again() {
    let world = world_of(&try_build(MEAT_PLANT).unwrap());
    for rate in RATES {
        let mut walker = Walker::new(&world, [-12.5, 0.0, -38.0], rate);
        let path = walker.walk(Vec3::NEG_Z * 4.0, 9.0);
        assert!((path[path.len() / 2].feet.y - 1.5).abs() < 0.005 && path.iter().all(Character::is_grounded));
        assert!(walker.body.feet.distance(Vec3::new(-12.5, 0.0, -74.0)) < 0.02);
    }
}

#[test]
fn a_buried_character_surfaces_unless_there_is_a_cellar() {
    let (land, mut world) = (landscape(5), CollisionWorld::default());
    add_ground(&mut world, &land, ChunkKey::around(0, Vec2::ZERO, 20.0));
    let surface = land.height_at(0.0, 0.0).unwrap();
    assert!((Walker::new(&world, [0.0, surface - 50.0, 0.0], 60.0).body.feet.y - surface).abs() < 0.1);
    add_box(&mut world, [-5.0, surface - 51.0, -5.0], [5.0, surface - 50.0, 5.0]);
    assert!(
        (Walker::new(&world, [0.0, surface - 50.0, 0.0], 60.0).body.feet.y - surface + 50.0).abs() < 0.01
    );
}

/// A box, a cylinder, a pyramid and a capsule on its side, each with the distance from its middle to its +x.
fn other_shapes() -> [(CharacterShape, f32); 4] {
    let corners = [[-0.4, 0.0, -0.4], [0.4, 0.0, -0.4], [-0.4, 0.0, 0.4], [0.4, 0.0, 0.4], [0.0, 1.5, 0.0]];
    [
        (Solid::Box { half_extents: Vec3::new(0.5, 0.9, 0.3) }, 0.0, 0.5),
        (Solid::Cylinder { radius: 0.4, height: 1.8 }, 0.0, 0.4),
        (Solid::Hull(corners.map(Vec3::from).into()), 0.0, 0.4),
        (Solid::Capsule { radius: 0.4, height: 1.6 }, std::f32::consts::FRAC_PI_2, 0.8),
    ]
    .map(|(solid, roll, front)| {
        let transform = Affine3A::from_rotation_z(roll);
        (UnrotatedShape::new(transform, &solid).unwrap().placed(transform).0, front)
    })
}

#[test]
fn other_convex_shapes_slide_step_and_climb_as_a_capsule_does() {
    for (kind, (shape, front)) in other_shapes().into_iter().enumerate() {
        for rate in RATES {
            let walk = |world: &CollisionWorld, velocity: Vec3, seconds: f32| {
                let mut walker = Walker::new(world, [-2.0, 0.0, 0.0], rate);
                walker.settings.shape = shape.clone();
                let path = walker.walk(velocity, seconds);
                assert!(path.iter().all(Character::is_grounded), "shape {kind} at {rate} Hz left the ground");
                walker.body.feet
            };
            for (height, end) in
                [(0.25, Vec3::new(12.14, 0.25, 14.14)), (0.35, Vec3::new(-front, 0.0, 14.14))]
            {
                let mut world = floor();
                add_box(&mut world, [0.0, 0.0, -50.0], [50.0, height, 50.0]);
                let feet = walk(&world, Vec3::new(1.0, 0.0, 1.0).normalize() * 4.0, 5.0);
                assert!(
                    feet.distance(end) < 0.12 && (feet.y - end.y).abs() < 0.01,
                    "shape {kind} at {rate} Hz: {feet}"
                );
            }
            for (gentle, steep) in slopes(44.0).iter().zip(&slopes(46.0)) {
                let (high, low) = (walk(gentle, Vec3::X * 4.0, 3.0), walk(steep, Vec3::X * 4.0, 3.0));
                assert!(high.x > 9.8 && low.y < 0.01, "shape {kind} at {rate} Hz: {high} and {low}");
            }
        }
    }
}

#[test]
fn a_flyer_ignores_gravity_and_slides_along_a_ceiling() {
    let mut world = floor();
    add_box(&mut world, [-50.0, 6.0, -50.0], [50.0, 7.0, 50.0]);
    for rate in RATES {
        let mut flyer = Walker::new(&world, [0.0; 3], rate);
        flyer.settings.floating = true;
        flyer.walk(Vec3::new(2.0, 3.0, 0.0), 3.0);
        assert!(
            flyer.walk(Vec3::ZERO, 1.0).iter().all(|at| at.feet.distance(Vec3::new(6.0, 4.2, 0.0)) < 0.02)
        );
        assert!(!flyer.body.is_grounded());
    }
}

#[test]
fn a_knock_back_dies_away_and_a_wall_ends_it() {
    let mut world = floor();
    add_box(&mut world, [-2.0, 0.0, -5.0], [-1.0, 3.0, 5.0]);
    for rate in RATES {
        let mut walker = Walker::new(&world, [0.0; 3], rate);
        walker.body.knock_back(Vec3::X * 6.0);
        walker.walk(Vec3::ZERO, 2.0);
        assert!((walker.body.feet.x - 1.5).abs() < 0.11, "{}", walker.body.feet);
        walker.body.knock_back(Vec3::new(-30.0, 4.0, 0.0));
        assert!(walker.walk(Vec3::ZERO, 0.4).last().is_some_and(|at| (at.feet.y - 0.816).abs() < 0.02));
        walker.walk(Vec3::X, 1.0);
        assert!((walker.body.feet.x - 0.4).abs() < 0.02, "{}", walker.body.feet);
    }
}

#[test]
fn it_waits_for_ground_but_falls_off_the_edge_of_it() {
    let (empty, world) = (CollisionWorld::default(), floor());
    let mut walker = Walker::new(&empty, [199.0, 2.0, 0.0], 60.0);
    assert_eq!(walker.body.feet.y, 2.0);
    walker.world = &world;
    assert!(walker.walk(Vec3::ZERO, 1.0).last().unwrap().is_grounded());
    walker.run(Intent { velocity: Vec3::new(3.0, 0.0, 3.0), careful: true, jump: false }, 2.0);
    assert!(walker.body.is_grounded() && walker.body.feet.z > 5.0, "{}", walker.body.feet);
    assert!(walker.walk(Vec3::X * 3.0, 2.0).last().unwrap().feet.y < -5.0);
}

#[test]
fn a_height_map_is_walked_as_its_triangles_are() {
    let heights: Vec<f32> =
        (0..400).map(|i| ((i * 7919) % 13) as f32 * 0.03 + (i % 20) as f32 * 0.2).collect();
    let corner = |i: usize| Vec3::new((i % 20) as f32 - 9.5, heights[i], (i / 20) as f32 - 9.5);
    let cells = (0..380).filter(|i| i % 20 < 19);
    let triangles = cells.flat_map(|i| [i, i + 1, i + 20, i + 1, i + 21, i + 20]).map(corner).collect();
    let place = Affine3A::from_scale_rotation_translation(
        Vec3::new(1.5, 1.1, 1.0),
        Quat::from_rotation_y(0.4),
        Vec3::ONE,
    );
    let [map, mesh] =
        [Solid::HeightField { width: 20, heights: heights.clone() }, Solid::Triangles(triangles)].map(
            |solid| {
                let mut world = CollisionWorld::default();
                add(&mut world, place, solid);
                add_box(&mut world, [2.0, 0.0, -3.0], [3.0, 9.0, 0.0]);
                Walker::new(&world, [-5.0, 4.0, -3.0], 60.0).walk(Vec3::new(3.0, 0.0, 1.0), 4.0)
            },
        );
    assert!(map.iter().zip(&mesh).all(|(a, b)| a.is_grounded() && a.feet.distance(b.feet) < 0.03));
    assert!((3.5..6.0).contains(&map.last().unwrap().feet.x), "{:?}", map.last());
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn hills_are_walked_at_full_speed_with_the_feet_on_the_ground(seed: i64, x in -2000..2000, heading in 0..16, rate in 0..3_usize) {
        let without_cliffs = TerrainSettings { ridge_height: 0.0, hill_height: 35.0, ..TerrainSettings::default() };
        let land = Landscape { generator: Generator::new(seed, 1, without_cliffs).unwrap(), ..Landscape::default() };
        // Starting on a chunk's corner, four of the headings run exactly along borders.
        let (mut world, start) = (CollisionWorld::default(), Vec2::new((x / 32 * 32) as f32, 64.0));
        add_ground(&mut world, &land, ChunkKey::around(0, start, 64.0));
        let ground = |at: Vec2| land.height_at(at.x.into(), at.y.into()).unwrap();
        let mut walker = Walker::new(&world, [start.x, ground(start) + 1.0, start.y], RATES[rate]);
        let velocity = Vec2::from_angle(heading as f32 * std::f32::consts::TAU / 16.0) * 6.0;
        for at in walker.walk(Vec3::new(velocity.x, 0.0, velocity.y), 8.0) {
            prop_assert!(at.is_grounded() && (0.0..0.2).contains(&(at.feet.y - ground(at.feet.xz()))), "{:?}", at);
        }
        prop_assert!(walker.body.feet.xz().distance(start + velocity * 8.0) < 0.1);
    }

    #[test]
    fn a_character_never_ends_up_inside_clutter(
        things in prop::collection::vec(([-6.0..6.0_f32, -0.5..1.5, -6.0..6.0], [0.1..1.5_f32, 0.1..1.5, 0.1..1.5], [-1.0..1.0_f32, -3.0..3.0], 0..6), 14),
        moves in prop::collection::vec((-7.0..7.0_f32, -7.0..7.0_f32, any::<bool>()), 16),
        rate in 0..3_usize,
    ) {
        let mut world = floor();
        for (at, size, [tilt, yaw], kind) in things {
            let solid = match kind {
                3 => Solid::Hull([Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_ONE].map(|corner| corner * Vec3::from(size)).into()),
                0 => Solid::Ball { radius: size[0] },
                1 => Solid::Cylinder { radius: size[0], height: size[1] * 2.0 },
                _ => Solid::Box { half_extents: size.into() },
            };
            let turn = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(if kind == 2 { 0.0 } else { tilt });
            add(&mut world, Affine3A::from_rotation_translation(turn, at.into()), solid);
        }
        let mut walker = Walker::new(&world, [0.0, 5.0, 0.0], RATES[rate]);
        for (x, z, jump) in moves {
            let velocity = (Vec3::new(x, 0.0, z) - walker.body.feet).with_y(0.0).clamp_length_max(8.0);
            for at in walker.run(Intent { velocity, jump, careful: false }, 0.6) {
                prop_assert!(at.feet.is_finite() && at.feet.y > -0.01);
                for (ray, height) in (0..24).zip([0.4, 0.9, 1.4].into_iter().cycle()) {
                    let direction = Quat::from_rotation_y(ray as f32) * Quat::from_rotation_z(ray as f32 * 0.7) * Vec3::X;
                    let hit = world.probe(at.feet + Vec3::Y * height, direction, 0.39, 1);
                    prop_assert!(hit.is_none(), "{:?} overlaps {:?}", at, hit);
                }
            }
        }
    }
}
