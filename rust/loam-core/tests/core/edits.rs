//! Brushes, and the edits that they leave.

use glam::{IVec2, Vec2, Vec3};
use loam_core::net::World;
use loam_core::terrain::{Biome, Brush, ChunkKey, EditSet, Edits, Grid, Landscape, Source, Stroke};
use proptest::prelude::*;

use crate::support::{landscape, seeded};

fn after(land: &Landscape, stroke: Stroke) -> Landscape {
    Landscape { played: land.edited(EditSet::Played, stroke).unwrap(), ..land.clone() }
}

fn height(land: &Landscape, at: Vec3) -> f32 {
    land.height_at(at.x.into(), at.z.into()).unwrap()
}

fn place() -> impl Strategy<Value = Vec3> {
    (-40.0..40.0_f32, -40.0..40.0_f32).prop_map(|(x, z)| Vec3::new(x, 30.0, z))
}

fn stroke() -> impl Strategy<Value = Stroke> {
    let brushes = [
        Brush::Sculpt,
        Brush::Flatten,
        Brush::Smooth,
        Brush::Biome(Some(Biome::Steppe as usize)),
        Brush::Ground,
    ];
    (prop::sample::select(brushes.to_vec()), place(), 1.0..20.0_f32).prop_map(|(brush, at, radius)| {
        Stroke::dab(brush, at, radius, if brush == Brush::Ground { -1.0 } else { 0.8 })
    })
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_sculpt_moves_its_centre_by_the_amount_and_rays_meet_it(at in place(), radius in 1.0..30.0_f32, amount in -900.0..900.0_f32) {
        let land = landscape(3);
        let dug = after(&land, Stroke::dab(Brush::Sculpt, at, radius, amount));
        prop_assert!((height(&dug, at) - height(&land, at) - amount).abs() < 0.01);
        let beyond = at + Vec3::X * (radius + 1.5);
        prop_assert_eq!(height(&dug, beyond), height(&land, beyond));
        let hit = dug.intersect_ray(at.with_y(5000.0), at.with_y(-5000.0)).unwrap().unwrap();
        prop_assert!((hit.point.y - height(&dug, at)).abs() < 0.01);
    }

    #[test]
    fn a_chunk_that_changes_gets_a_new_fingerprint_and_is_reported(first in stroke(), second in stroke()) {
        let before = after(&landscape(3), first);
        let now = after(&before, second);
        let areas = now.changes_from(&before).unwrap();
        for key in ChunkKey::around(0, Vec2::ZERO, 60.0) {
            if now.build(key) != before.build(key) {
                prop_assert_ne!(now.fingerprint_of(key), before.fingerprint_of(key));
                prop_assert!(areas.iter().any(|[low, high]| key.distance(key.centre().clamp(*low, *high)) == 0.0));
            } else if key.distance(Vec2::new(second.from.x, second.from.z)) > second.radius + 4.0 {
                prop_assert_eq!(now.fingerprint_of(key), before.fingerprint_of(key));
            }
        }
    }

    #[test]
    fn edits_are_stored_exactly_and_a_cut_file_is_refused(strokes in prop::collection::vec(stroke(), 1..4), cut in 0.0..1.0_f32) {
        let land = strokes.into_iter().fold(landscape(3), |land, stroke| after(&land, stroke));
        let bytes = land.played.to_bytes();
        prop_assert!(Edits::from_bytes(&bytes).unwrap() == land.played);
        prop_assert!(Edits::from_bytes(&bytes[..1 + (cut * (bytes.len() - 2) as f32) as usize]).is_err());
    }
}

#[test]
fn a_ramp_is_straight_and_smoothing_takes_the_top_off_a_spike() {
    let (from, to) = (Vec3::new(0.0, 10.0, 0.0), Vec3::new(40.0, 30.0, 0.0));
    let land = after(&landscape(3), Stroke { brush: Brush::Flatten, from, to, radius: 6.0, amount: 1.0 });
    for (x, found) in
        land.sample(Grid::try_new(IVec2::Y * 2, IVec2::new(41, 1)).unwrap()).into_iter().enumerate()
    {
        assert!((found - 10.0 - x as f32 / 2.0).abs() < 1e-4);
    }
    let middle = from.midpoint(to);
    let spiked = after(&land, Stroke::dab(Brush::Sculpt, middle, 1.0, 9.0));
    let smoothed = after(&spiked, Stroke::dab(Brush::Smooth, middle, 3.0, 1.0));
    assert!((height(&smoothed, middle) - 21.0).abs() < 1e-3);
}

#[test]
fn a_hole_that_is_closed_leaves_no_tiles() {
    let cut = after(&landscape(3), Stroke::dab(Brush::Ground, Vec3::ZERO, 5.0, -1.0));
    assert_eq!(cut.played.tile_count(), 4);
    assert_eq!(after(&cut, Stroke::dab(Brush::Ground, Vec3::ZERO, 5.0, 1.0)).played, Edits::default());
}

#[test]
fn the_format_2_world_opens_whole_and_its_edits_are_in_its_hash() {
    let world = World::from_bytes(include_bytes!("../../../../godot/tests/fixtures/world_2.json")).unwrap();
    world.check().unwrap();
    assert_eq!(World::from_bytes(world.to_json().as_bytes()).unwrap(), world);
    let mut bare = world.clone();
    let land = bare.terrain.as_mut().unwrap();
    assert_eq!(
        (land.heightmaps[0].image.pixels(), land.authored_edits.tile_count()),
        (&[0.0, 1.0, 0.5, 0.25][..], 2)
    );
    assert_eq!(std::mem::take(&mut land.played_edits).tile_count(), 1);
    assert_eq!(bare.hash().differences(&world.hash()), ["terrain"]);
}
