//! An upright prism or cylinder is solved by arithmetic. One that leans by a hair is searched, and must give the same walk.

use glam::{Affine3A, Quat, Vec2, Vec3};
use loam_core::geometry::Solid;
use loam_core::movement::{Character, CharacterSettings, Intent};
use proptest::prelude::*;

use crate::support::{add, floor, seeded};

fn walk(solid: &Solid, lean: f32, start: Vec3, velocity: Vec3) -> Vec3 {
    let (mut world, mut body) = (floor(), Character::at(start));
    add(
        &mut world,
        Affine3A::from_quat(Quat::from_rotation_x(lean) * Quat::from_rotation_y(0.7)),
        solid.clone(),
    );
    let intent = Intent { velocity, ..Intent::default() };
    (0..60).for_each(|_| _ = body.step(&world, None, &CharacterSettings::default(), intent, 1.0 / 60.0));
    body.feet
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_pillar_stops_and_bears_a_walker_as_a_searched_shape_does(
        is_round: bool,
        top in proptest::sample::select(&[0.2_f32, 1.0, 3.0][..]),
        angle in 0.0_f32..std::f32::consts::TAU,
        is_on_top: bool,
    ) {
        let outline = [(-1.5, -0.8), (1.2, -1.0), (1.5, 0.9), (-0.9, 1.1)];
        let corners = outline.into_iter().flat_map(|(x, z)| [-top, top].map(|y| Vec3::new(x, y, z))).collect();
        let solid = if is_round { Solid::Cylinder { radius: 1.3, height: 2.0 * top } } else { Solid::Hull(corners) };
        let way = Vec2::from_angle(angle);
        let way = Vec3::new(way.x, 0.0, way.y);
        let (start, velocity) = if is_on_top { (Vec3::Y * (top + 0.5), way * 0.7) } else { (way * 2.6, way * -1.4) };
        let [solved, searched] = [0.0, 1e-4].map(|lean| walk(&solid, lean, start, velocity));
        prop_assert!(solved.distance(searched) < 0.02, "{solved} against {searched}");
        prop_assert!(solved.y > 0.1 || solved.length() > 1.15, "it is inside, at {solved}");
    }
}
