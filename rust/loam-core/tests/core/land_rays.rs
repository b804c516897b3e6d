//! A ray that is worked out from the seed meets just what the built collision has.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine3A, IVec2, Vec2, Vec3};
use loam_core::collision::{CollisionWorld, ItemShapes, Land, SolidScatter};
use loam_core::geometry::Solid;
use loam_core::terrain::scatter::{Rule, Scatter};
use loam_core::terrain::{Generator, Grid, Hole, Landscape, Pad, RegionError, TerrainSettings};
use proptest::prelude::*;

use crate::support::{Probe, landscape, seeded};

fn points(reach: f32) -> impl Strategy<Value = Vec3> {
    (-reach..reach, -reach..reach).prop_map(|(x, z)| Vec3::new(x, 0.0, z))
}

fn on_ground(land: &Landscape, at: Vec3) -> Vec3 {
    at.with_y(land.height_at(at.x.into(), at.z.into()).unwrap())
}

/// Leaning boxes, everywhere.
fn wood(land: &Arc<Landscape>, removed: BTreeSet<i64>) -> SolidScatter {
    let [in_meadow, in_forest, in_steppe, in_wetland, in_highland] = [1.0; 5];
    let rule = Rule {
        spacing: 3.0,
        lean: 1.0,
        in_meadow,
        in_forest,
        in_steppe,
        in_wetland,
        in_highland,
        ..Rule::default()
    };
    let solid =
        vec![(Affine3A::from_translation(Vec3::Y), Solid::Box { half_extents: Vec3::new(0.5, 3.0, 0.8) })];
    let shapes = ItemShapes::new([(&rule, [solid.clone(), solid])]).unwrap().into();
    SolidScatter { scatter: Scatter::new(land.clone(), &[rule], removed.into(), 1.0).into(), shapes }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_line_through_the_ground_meets_it_from_either_side(place in points(3000.0), aside in points(30.0)) {
        let land = landscape(5);
        let (above, below) = (on_ground(&land, place) + Vec3::Y * 2.0, on_ground(&land, place + aside) - Vec3::Y * 2.0);
        for (from, to, side) in [(above, below, 1.0), (below, above, -1.0)] {
            let hit = land.intersect_ray(from, to).unwrap().unwrap();
            prop_assert!(hit.point.distance(on_ground(&land, hit.point)) < 0.002 && hit.normal.y * side > 0.0);
            prop_assert!((hit.point - from).reject_from(to - from).length() < 0.002);
        }
    }

    #[test]
    fn it_agrees_with_the_patches_on_ground_holes_and_scatter(
        place in points(1000.0), aside in points(30.0), rise in -4.0..4.0_f32
    ) {
        let hole = Hole(Pad { centre: place + aside / 2.0, size: Vec2::splat(5.0), falloff: 0.0, ..Pad::default() });
        let ground = Arc::new(Landscape { holes: vec![hole].into(), ..landscape(3) });
        let (scatter, mut world) = (wood(&ground, BTreeSet::new()), CollisionWorld::default());
        world.set_terrain(1, Some((&ground, 1)));
        world.set_scatter(2, Some((&scatter, 2)));
        [place, place + aside].into_iter().for_each(|point| world.prepare_ground(point));
        let (from, to) = (on_ground(&ground, place) + Vec3::Y * 1.5, on_ground(&ground, place + aside) + Vec3::Y * rise);
        let land = Land { terrains: vec![(1, 1, ground.clone())], scatters: vec![(2, 2, scatter)] };
        let [on_terrain, on_item] = [1, 2].map(|mask| land.intersect_ray(from, to, mask, true).map(|hit| hit.point));
        let built = world.probe(from, (to - from).normalize(), from.distance(to), 2).map(|hit| hit.point);
        prop_assert_eq!(built.is_some(), on_item.is_some());
        prop_assert!(built.zip(on_item).is_none_or(|(a, b)| a.distance(b) < 0.02), "{built:?} {on_item:?}");

        let floor_at = |at: Vec3| world.probe(at + Vec3::Y * 50.0, Vec3::NEG_Y, 100.0, 1).map(|hit| hit.point.y);
        prop_assert!(on_terrain.is_none_or(|hit| floor_at(hit).is_some_and(|y| (y - hit.y).abs() < 0.002)));
        let sides = (0..400).map(|step| from.lerp(on_terrain.unwrap_or(to), step as f32 / 400.0));
        let sides: Vec<_> = sides.map(|at| floor_at(at).map(|y| at.y > y)).collect();
        prop_assert!(sides.windows(2).all(|pair| pair[0].zip(pair[1]).is_none_or(|(a, b)| a == b)), "it passed through");

        let nearest = on_terrain.into_iter().chain(on_item).map(|hit| hit.distance(from)).reduce(f32::min);
        let first = land.intersect_ray(from, to, 3, true).map(|hit| hit.point.distance(from));
        prop_assert!((first.unwrap_or(-1.0) - nearest.unwrap_or(-1.0)).abs() < 0.02);
    }

    #[test]
    fn no_ground_is_outside_the_generators_range(seed: i64, preset in 0..4_usize) {
        let generator = Generator::new(seed, 1, TerrainSettings::presets()[preset]).unwrap();
        let ([low, high], land) = (generator.height_range(), Landscape { generator, ..Landscape::default() });
        prop_assert!(land.sample(Grid::square(IVec2::ZERO, 100, 97)).iter().all(|it| (low + 1.0..high - 1.0).contains(it)));
    }

    #[test]
    fn many_stamps_give_the_heights_of_the_few_that_matter(centres in prop::collection::vec(points(60.0), 5..40), at in points(60.0)) {
        let pads: Vec<_> = centres.iter().map(|it| Pad { centre: it.with_y(it.x), ..Pad::default() }).collect();
        let vertex = at.round();

        let land = Landscape { pads: pads.clone().into(), ..landscape(1) };
        let one_by_one = pads.iter().fold(on_ground(&landscape(1), vertex).y, |height, &pad| {
            let under = Pad { centre: Vec3::Y * height, size: Vec2::splat(1000.0), ..Pad::default() };
            on_ground(&Landscape { pads: vec![under, pad].into(), ..landscape(1) }, vertex).y
        });
        prop_assert_eq!(on_ground(&land, vertex).y, one_by_one);
    }
}

#[test]
fn a_felled_item_stops_nothing() {
    let (ground, mut world) = (Arc::new(landscape(3)), CollisionWorld::default());
    let standing = wood(&ground, BTreeSet::new());
    let item = standing.scatter.items_near(Vec2::ZERO, 200.0, None).unwrap()[0];
    let felled = SolidScatter { shapes: standing.shapes.clone(), ..wood(&ground, [item.id].into()) };
    let foot = Vec3::from(item.transform.translation);
    for (scatter, is_there) in [(&standing, true), (&felled, false), (&standing, true)] {
        world.set_scatter(2, Some((scatter, 1)));
        world.prepare_ground(foot);
        assert_eq!(world.probe(foot + Vec3::Y * 9.0, Vec3::NEG_Y, 9.0, 1).is_some(), is_there);
        assert_eq!(scatter.intersect_ray(foot + Vec3::Y * 9.0, foot, false).is_some(), is_there);
    }
}

#[test]
fn a_ray_that_would_run_among_the_hills_for_ever_is_refused() {
    let (land, height) = (landscape(1), Vec3::Y * 390.0);
    assert_eq!(land.intersect_ray(height, height + Vec3::X * 9e8), Err(RegionError::RayTooLong));
    assert_eq!(land.intersect_ray(height, height + Vec3::X * 9e4), Ok(None));
}
