//! A solid that colliders share acts as each one's own copy would.

use std::sync::Arc;

use glam::{Affine3A, EulerRot, Quat, Vec3};
use loam_core::collision::{CollisionWorld, Role, Shape, SharedSolid};
use loam_core::geometry::Solid;
use loam_core::movement::{Character, CharacterSettings, Intent};
use proptest::prelude::*;

use crate::support::{Probe, seeded};

fn world_with(shape: Shape, place: Affine3A) -> CollisionWorld {
    let mut world = CollisionWorld::default();
    let id = world.insert(Arc::new(shape), Role::Obstacle, 1);
    world.place(&id, place, 1);
    world
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn at_any_scale(scale in prop::array::uniform3(0.5..3.0_f32), turn in prop::array::uniform3(-0.2..0.2_f32), is_hull: bool) {
        let rim = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::X].map(|it| it * 9.0);
        let corners = rim.windows(2).flat_map(|ends| [ends[0], ends[1], Vec3::Y * 0.6]).collect();
        let solid = if is_hull { Solid::Hull(corners) } else { Solid::Triangles(corners) };
        let turn = Quat::from_euler(EulerRot::XYZ, turn[0], 9.0 * turn[1], turn[2]);
        let place = Affine3A::from_scale_rotation_translation(scale.into(), turn, Vec3::Y * -2.0);
        let (stretch, shared) = (Shape::stretch_of(place), SharedSolid::new(solid.clone()));
        let _other_user = Shape::sharing([(Affine3A::IDENTITY, &shared)]);
        let [own, sharing] = [Shape::new([(stretch, &solid)]), Shape::sharing([(stretch, &shared)])].map(|shape| {
            let (world, start) = (world_with(shape, place), Vec3::new(1.0, 1.0, 0.5));
            let (hit, mut body) = (world.probe(start, Vec3::NEG_Y, 20.0, 1).unwrap(), Character::at(start));
            (0..90).for_each(|_| _ = body.step(&world, None, &CharacterSettings::default(), Intent::default(), 1.0 / 60.0));
            [hit.point, hit.normal, body.feet]
        });
        prop_assert!(own.iter().zip(sharing).all(|(a, b)| a.distance(b) < 0.002), "{own:?} {sharing:?}");
    }
}
