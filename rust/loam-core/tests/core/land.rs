//! What the generator's settings promise, and the questions about water.

use glam::{IVec2, Vec2, Vec3Swizzles};
use loam_core::terrain::{Biome, ChunkKey, Generator, Grid, Landscape, Source, TerrainSettings};
use proptest::prelude::*;

use crate::support::{landscape, seeded};

/// 20 km square.
const WIDE: Grid = Grid { origin: IVec2::splat(-10_000), width: 200, depth: 200, step: 101 };

fn with(change: impl FnOnce(&mut TerrainSettings)) -> Landscape {
    let mut settings = TerrainSettings::default();
    change(&mut settings);
    Landscape { generator: Generator::new(3, 1, settings).unwrap(), ..Landscape::default() }
}

fn wet_share(land: &Landscape) -> f32 {
    land.sample(WIDE).iter().filter(|&&height| height < land.water_level()).count() as f32 / 40_000.0
}

fn biome_share(land: &Landscape, biome: Biome) -> f32 {
    let at = |i: usize| WIDE.point(i % 200, i / 200).as_dvec2();
    (0..40_000).map(at).filter(|at| land.climate_at(at.x, at.y).unwrap().biome() == biome).count() as f32
        / 40_000.0
}

#[test]
fn the_default_land_has_water_plains_ridges_and_every_biome() {
    for land in [0, 1, -9].map(landscape) {
        assert!((0.04..0.2).contains(&wet_share(&land)));
        assert!(land.sample(WIDE).into_iter().any(|height| height > 200.0));
        assert!(Biome::ALL.into_iter().all(|biome| biome_share(&land, biome) > 0.005));
        assert!(biome_share(&land, Biome::Meadow) > 0.35);
    }
}

#[test]
fn rivers_and_lakes_can_each_be_turned_off() {
    let [rivers, lakes] =
        [with(|it| it.lakes = 0.0), with(|it| it.river_width = 0.0)].map(|land| wet_share(&land));
    assert!((0.01..0.05).contains(&rivers) && lakes > 0.03, "{rivers} and {lakes}");
    assert_eq!(wet_share(&with(|it| (it.lakes, it.river_width) = (0.0, 0.0))), 0.0);
    assert!(wet_share(&with(|it| it.lakes = 1.0)) > 0.5);
}

#[test]
fn a_river_is_about_as_wide_as_its_setting_and_never_ends() {
    let land = with(|it| it.lakes = 0.0);
    let side = 2000;
    let mut wet: Vec<bool> =
        land.sample(Grid::square(IVec2::ZERO, side, 2)).iter().map(|&height| height < 0.0).collect();
    let (area, shore) =
        (wet.iter().filter(|&&wet| wet).count(), wet.windows(2).filter(|pair| pair[0] != pair[1]).count());
    // Rows cross a curve 2/π times for each step of its length, and a river has two banks.
    let width = 2.0 * 2.0 * area as f32 / (shore as f32 * std::f32::consts::FRAC_PI_2);
    assert!((14.0..28.0).contains(&width), "{width} m");
    let mut open: Vec<usize> =
        (0..side).flat_map(|i| [i, i * side, i * side + side - 1, side * (side - 1) + i]).collect();
    while let Some(i) = open.pop() {
        if wet.get_mut(i).is_some_and(std::mem::take) {
            open.extend([i + 1, i.wrapping_sub(1), i + side, i.wrapping_sub(side)]);
        }
    }
    assert!(wet.iter().filter(|&&wet| wet).count() < area / 4, "most rivers do not reach the edge");
}

#[test]
fn each_setting_moves_the_land_its_own_way() {
    let (plain, mean) = (with(|_| ()), |land: &Landscape| land.sample(WIDE).iter().sum::<f32>());
    assert!(mean(&with(|it| it.plains = 1.0)) < 0.5 * mean(&plain));
    assert!(with(|it| it.ridge_height = 0.0).sample(WIDE).into_iter().all(|height| height < 100.0));
    assert!(wet_share(&with(|it| it.water_level = 15.0)) > 2.0 * wet_share(&plain));
    assert!(biome_share(&with(|it| it.moisture = 0.1), Biome::Steppe) > 0.5);
    assert!(biome_share(&with(|it| it.woodland = 1.0), Biome::Forest) > 0.75);
    assert!(biome_share(&with(|it| it.woodland = 0.0), Biome::Forest) < 0.03);
}

#[test]
fn a_setting_out_of_range_is_named() {
    for lakes in [-0.1, 1.1, f32::NAN] {
        let error =
            Generator::new(0, 1, TerrainSettings { lakes, ..TerrainSettings::default() }).unwrap_err();
        assert!(error.to_string().contains("lakes must be from 0 to 1"));
    }
}

#[test]
fn water_is_drawn_only_over_ground_that_is_under_it() {
    let land = landscape(0);
    assert!(land.build(ChunkKey::containing(0, Vec2::ZERO)).water.indices.is_empty());
    let key = ChunkKey::containing(0, Vec2::new(0.0, -68.0));
    let water = land.build(key).water;
    assert!((200..1800).contains(&water.triangle_count()));
    for (position, uv) in water.positions.iter().zip(&water.second_uvs) {
        let at = (key.origin().as_vec2() + position.xz()).as_dvec2();
        assert_eq!((position.y, Ok(uv.y)), (0.0, land.height_at(at.x, at.y)));
    }
}

#[test]
fn a_sea_has_no_dry_ground() {
    assert_eq!(with(|it| it.water_level = 900.0).nearest_dry_ground(0.0, 0.0, 100.0), Ok(None));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_nearest_dry_ground_is_dry_and_none_is_nearer(x in -300.0..300.0, z in -90.0..-50.0) {
        let (land, point) = (landscape(0), Vec2::new(x as f32, z as f32));
        let found = land.nearest_dry_ground(x, z, 256.0).unwrap().unwrap();
        prop_assert!((land.height_at(found.x.into(), found.z.into()).unwrap() - found.y).abs() < 1e-3 && found.y >= 0.25);
        let grid = Grid::square(point.as_ivec2() - 40, 81, 1);
        for (i, height) in land.sample(grid).into_iter().enumerate() {
            prop_assert!(height < 0.25 || grid.point(i % 81, i / 81).as_vec2().distance(point) >= found.xz().distance(point));
        }
    }

    #[test]
    fn any_settings_give_finite_land_and_whole_shares(seed: i64, ends: [bool; 10], x in -1e9..1e9) {
        let pick = |i: usize, low: f32, high: f32| if ends[i] { high } else { low };
        let settings = TerrainSettings {
            hill_height: pick(0, 0.0, 500.0),
            ridge_height: pick(1, 0.0, 2000.0),
            plains: pick(2, 0.0, 1.0),
            feature_scale: pick(3, 0.25, 8.0),
            water_level: pick(4, -1000.0, 1000.0),
            river_width: pick(5, 0.0, 200.0),
            lakes: pick(6, 0.0, 1.0),
            moisture: pick(7, 0.0, 1.0),
            woodland: pick(8, 0.0, 1.0),
            tree_line: pick(9, 1.0, 5000.0),
        };
        let land = Landscape { generator: Generator::new(seed, 1, settings).unwrap(), ..Landscape::default() };
        prop_assert!(land.sample(Grid::square(WIDE.origin, 40, 499)).into_iter().all(f32::is_finite));
        prop_assert!((land.climate_at(x, -x).unwrap().shares.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    }
}
