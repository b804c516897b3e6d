use glam::{Vec2, Vec3, Vec3Swizzles};
use loam_core::structures::{Floor, Level, Wall};
use proptest::prelude::*;

use crate::support::{Probe, seeded, world_of};
use crate::surfaces::{check_no_ray_escapes, check_watertight, triangles, volume};

pub fn path(points: &[(i32, i32)]) -> Vec<Vec2> {
    points.iter().map(|&(x, z)| Vec2::new(x as f32, z as f32)).collect()
}

fn wall(points: &[(i32, i32)]) -> Wall {
    Wall { points: path(points), ..Wall::default() }
}

fn sound(wall: &Wall) -> Level {
    let (level, flaws) = wall.build();
    assert_eq!(flaws, []);
    level
}

fn warnings(wall: Wall) -> String {
    wall.build().1.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

/// Grid points round the origin, each of which can be seen from it.
pub fn star() -> impl Strategy<Value = Vec<Vec2>> {
    prop::collection::vec(4.0..14.0_f32, 3..9).prop_map(|radii| {
        let step = std::f32::consts::TAU / radii.len() as f32;
        (0..).zip(&radii).map(|(i, radius)| (Vec2::from_angle(step * i as f32) * radius).round()).collect()
    })
}

#[test]
fn segments_are_numbered_along_the_whole_path_and_a_diagonal_step_is_one() {
    let middles: Vec<_> = wall(&[(0, 0), (2, 0), (4, 2), (4, 3)])
        .segments()
        .iter()
        .map(|it| it.middle.xz().to_array())
        .collect();
    assert_eq!(middles, [[0.5, 0.0], [1.5, 0.0], [2.5, 0.5], [3.5, 1.5], [4.0, 2.5]]);
}

#[test]
fn openings_are_where_their_numbers_say_and_have_reveals() {
    let level = sound(&Wall { doorways: vec![1, 2], windows: vec![4], storey: 2, ..wall(&[(0, 0), (6, 0)]) });
    let world = world_of(&level);
    let is_open = |x, y: f32| world.probe(Vec3::new(x, 5.0 + y, 1.0), Vec3::NEG_Z, 2.0, 1).is_none();
    assert_eq!(
        [0.93, 0.94, 2.0, 3.06, 3.07, 4.1, 4.5, 4.9].map(|x| u8::from(is_open(x, 1.5))),
        [0, 1, 1, 1, 0, 0, 1, 0]
    );
    // parry's ray catches the edge of a hull from a centimetre off.
    assert_eq!([0.01, 2.1, 2.2, 2.49, 2.53].map(|y| u8::from(is_open(1.5, y))), [1, 1, 0, 0, 1]);
    assert_eq!([0.85, 0.95, 1.95, 2.05].map(|y| u8::from(is_open(4.5, y))), [0, 1, 1, 0]);
    assert!((volume(&level) - 0.125 * (15.0 - 2.125 * 2.125 - 0.75 * 1.1)).abs() < 1e-4);
    check_watertight(&level, Vec3::new(4.4, 6.5, 0.01));
}

#[test]
fn a_corner_is_mitred_at_any_angle() {
    for degrees in (5..180).step_by(5) {
        let angle = (degrees as f32).to_radians();
        let level = sound(&Wall {
            points: vec![Vec2::X * 9.0, Vec2::ZERO, Vec2::from_angle(angle) * 9.0],
            ..Wall::default()
        });
        let tip = level
            .meshes()
            .flat_map(|mesh| &mesh.positions)
            .map(|at| -at.xz().dot(Vec2::from_angle(angle / 2.0)));
        assert!((tip.fold(0.0, f32::max) - 0.0625 / (angle / 2.0).sin()).abs() < 1e-3, "{degrees}°");
        assert!((volume(&level) - 18.0 * 0.125 * 2.5).abs() < 1e-3, "{degrees}°");
    }
}

#[test]
fn each_mistake_is_named_and_the_rest_is_built() {
    let cases = [
        (wall(&[(0, 0), (2, 0), (2, 0), (2, 2)]), "point 2 repeats the one before it, at [2, 0]"),
        (wall(&[(0, 0), (4, 0), (3, 2), (2, -2)]), "the edge after point 0 crosses the edge after point 2"),
        (
            wall(&[(0, 0), (4, 0), (4, 2), (2, 2), (2, 0), (2, -2)]),
            "the edge after point 0 crosses the edge after point 3",
        ),
        (wall(&[(0, 0), (4, 0), (1, 0)]), "the corner at point 1 is too sharp"),
        (
            Wall { doorways: vec![16], ..Wall::default() },
            "doorways has segment 16, but the wall has 16 segments, numbered from 0",
        ),
        (Wall { windows: vec![-1], ..Wall::default() }, "windows has segment -1"),
        (Wall { windows: vec![3], doorways: vec![3], ..Wall::default() }, "segment 3 is both"),
        (Wall { doorways: vec![0], thickness: 2.0, ..Wall::default() }, "segment 0 is too short"),
    ];
    for (wall, words) in cases {
        assert!(wall.build().0.triangle_count() > 0, "{words}");
        assert!(warnings(wall.clone()).contains(words), "{}", warnings(wall));
    }
    assert!(warnings(wall(&[(1, 1)])).contains("needs 2 different points"));
    assert!(
        warnings(Wall { points: vec![Vec2::ZERO, Vec2::NAN], ..Wall::default() }).contains("point 1 is [NaN")
    );
    assert!(warnings(wall(&[(0, 0); 2001])).contains("limit is 2000"));
    assert!(warnings(wall(&[(-9000, 0), (9000, 0), (9000, 9000)])).contains("27000 segments"));
    // A partition may end on its own wall.
    sound(&wall(&[(0, 0), (4, 0), (4, 2), (2, 2), (2, 0)]));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_path_is_watertight_and_solid_as_drawn(
        mut points in star(), is_closed: bool, openings in prop::collection::vec(0..6_u8, 12),
        height in prop::sample::select(&Wall::HEIGHTS), thickness in prop::sample::select(&Wall::THICKNESSES),
    ) {
        points.extend(is_closed.then_some(points[0]));
        let plain = Wall { points, height, thickness, ..Wall::default() };
        let those = |kind| (0..plain.segments().len() as i32).filter(|&i| openings[i as usize % 12] == kind).collect();
        let wall = Wall { doorways: those(0), windows: those(1), ..plain };
        check_watertight(&wall.build().0, Vec3::new(0.1, 0.6 * height, 0.2));
    }

    #[test]
    fn no_ray_escapes_a_closed_wall_between_two_floors(points in star()) {
        let mut level = sound(&Wall { points: [&points[..], &points[..1]].concat(), ..Wall::default() });
        for storey in [0, 1] {
            level.sections.extend(Floor { points: points.clone(), storey, ..Floor::default() }.build().0.sections);
        }
        check_no_ray_escapes(&level, Vec3::new(0.1, 1.3, 0.2));
    }

    #[test]
    fn either_winding_has_the_same_inside(mut points in star(), count in 2..10_usize) {
        let is_closed = count > points.len();
        points.push(points[0]);
        points.truncate(count);
        let inside = |points: Vec<Vec2>| {
            let mut level = sound(&Wall { points, ..Wall::default() });
            std::sync::Arc::make_mut(&mut level.sections[0]).surfaces.retain(|&material, _| material == 0);
            assert!(!is_closed || triangles(&level).iter().all(|(corners, normal)| corners[0].dot(*normal) < 0.0));
            let mut corners: Vec<_> = level.meshes().flat_map(|mesh| &mesh.positions).map(|at| (at * 64.0).round().as_ivec3().to_array()).collect();
            corners.sort_unstable();
            corners
        };
        prop_assert_eq!(inside(points.clone()), inside(points.into_iter().rev().collect()));
    }

    #[test]
    fn no_scribble_panics(points in prop::collection::vec((-3..4, -3..4), 0..12), doorways in prop::collection::vec(-2..30, 0..6)) {
        let level = Wall { doorways, ..wall(&points) }.build().0;
        let slab = Floor { points: path(&points), holes: vec![path(&points[points.len() / 2..])], ..Floor::default() }.build().0;
        prop_assert!(level.meshes().chain(slab.meshes()).flat_map(|mesh| mesh.positions.iter().chain(&mesh.normals)).all(|it| it.is_finite()));
    }
}
