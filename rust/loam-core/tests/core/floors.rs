use glam::{Vec2, Vec3};
use loam_core::structures::Floor;
use proptest::prelude::*;

use crate::support::{Probe, seeded, world_of};
use crate::surfaces::{check_watertight, volume};
use crate::walls::{path, star};

fn floor(points: &[(i32, i32)], holes: &[&[(i32, i32)]]) -> Floor {
    Floor { points: path(points), holes: holes.iter().map(|hole| path(hole)).collect(), ..Floor::default() }
}

const SQUARE: &[(i32, i32)] = &[(0, 0), (6, 0), (6, 6), (0, 6)];

#[test]
fn holes_may_overlap_each_other_and_the_edge() {
    let holes: [&[_]; 3] = [
        &[(1, 1), (3, 1), (3, 3), (1, 3)],
        &[(2, 2), (2, 4), (4, 4), (4, 2)],
        &[(5, 5), (7, 5), (7, 7), (5, 7)],
    ];
    let (level, flaws) = Floor { storey: 1, thickness: 0.5, ..floor(SQUARE, &holes) }.build();
    assert!(flaws.is_empty() && (volume(&level) / 0.5 - 28.0).abs() < 0.05);
    let meets =
        |x, y, way| world_of(&level).probe(Vec3::new(x, y, x + 0.1), way, 9.0, 1).map(|hit| hit.point.y);
    assert_eq!([meets(0.5, 4.0, Vec3::NEG_Y), meets(0.5, 0.0, Vec3::Y)], [Some(2.5), Some(2.0)]);
    assert_eq!([1.5, 2.5, 5.5].map(|x| meets(x, 4.0, Vec3::NEG_Y)), [None; 3]);
}

#[test]
fn each_mistake_is_named() {
    let tangle = (0..99).map(|i| Vec2::from_angle(i as f32 * 3.0) * 9.0).collect();
    let cases = [
        (floor(&[(0, 0), (4, 0), (4, 0), (4, 4)], &[]), "point 2 repeats", true),
        (
            floor(&[(0, 0), (4, 4), (4, 0), (0, 4)], &[]),
            "the edge after point 0 crosses the edge after point 2",
            true,
        ),
        (floor(SQUARE, &[&[(1, 1), (2, 1), (2, 1), (2, 2)]]), "in hole 0, point 2 repeats", true),
        (floor(SQUARE, &[&[(1, 1)]]), "hole 0 has fewer than 3", true),
        (floor(&[(0, 0), (4, 0)], &[]), "needs 3 different points", false),
        (floor(SQUARE, &[SQUARE]), "encloses no area", false),
        (Floor { points: tangle, ..Floor::default() }, "cross more than 200 times", false),
    ];
    for (floor, words, is_built) in cases {
        let (level, flaws) = floor.build();
        assert!(flaws.iter().any(|flaw| flaw.to_string().contains(words)), "{flaws:?}");
        assert_eq!(level.triangle_count() > 0, is_built, "{words}");
    }
    assert_eq!(floor(&[SQUARE, &SQUARE[..1]].concat(), &[]).build(), floor(SQUARE, &[]).build());
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_outline_with_a_hole_is_watertight_and_has_its_area(mut points in star(), is_reversed: bool) {
        if is_reversed {
            points.reverse();
        }
        let area = (0..points.len()).map(|i| points[i].perp_dot(points[(i + 1) % points.len()])).sum::<f32>().abs() / 2.0;
        let holes = vec![points.iter().map(|point| point / 2.0).collect()];
        let (level, flaws) = Floor { points, holes, thickness: 1.0, storey: 0 }.build();
        prop_assert!(flaws.is_empty() && (volume(&level) / area - 0.75).abs() < 0.001);
        check_watertight(&level, Vec3::new(0.1, -0.4, 0.2));
    }
}
