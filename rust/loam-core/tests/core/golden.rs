//! Results that must have the same bits on every machine. Those that stored data rests on, such as the land, must also be the
//! same in every release. `scripts/cross-check` runs the tests whose names begin with `golden_`.

use std::collections::HashSet;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use loam_core::movement::{Character, CharacterSettings, Intent};
use loam_core::navigation::{Actor, Order, Target, Tuning};
use loam_core::stats::{CurveSettings, StatCurve};
use loam_core::terrain::flora::VARIANTS;
use loam_core::terrain::scatter::Rule;
use loam_core::terrain::{ChunkKey, Generator, Grid, Landscape, Road, RoadSettings, TerrainSettings};

use crate::scene::Scene;
use crate::support::{MEAT_PLANT, add_ground, hash, landscape, meadow, scatter, try_build, world_of};

#[test]
fn golden_heights_of_generator_version_1() {
    let grid = Grid::square(IVec2::new(-150, -40), 257, 3);
    let hashes = [0, 1, -1, (1 << 32) - 1, 1 << 32].map(|seed| hash(landscape(seed).sample(grid)));
    assert_eq!(
        hashes,
        [
            11793777146130931430,
            5830346044791053285,
            7862548096633914468,
            1624402460086851145,
            13325198567880305660
        ]
    );
    assert_eq!(HashSet::from(hashes).len(), 5);
}

#[test]
fn golden_heights_between_samples_and_round_a_pad() {
    let land = meadow();
    let heights = (0..5000).map(|i| land.height_at(f64::from(i) * 0.0137, f64::from(i) * -0.031).unwrap());
    assert_eq!(hash(heights), 11942360016883845027);
}

#[test]
fn golden_heights_and_biomes_of_each_preset() {
    let grid = Grid::square(IVec2::splat(-4000), 64, 127);
    let hashes = TerrainSettings::presets().map(|settings| {
        let land = Landscape { generator: Generator::new(5, 1, settings).unwrap(), ..Landscape::default() };
        let climates =
            (0..2000).map(|i| land.climate_at(f64::from(i) * 7.3, f64::from(i % 50) * -91.7).unwrap());
        let climates = climates.flat_map(|climate| climate.shares.into_iter().chain([climate.moisture]));
        hash(land.sample(grid).into_iter().chain(climates))
    });
    assert_eq!(hashes, [300682392507322155, 61005469889055312, 10251337256755296590, 8714162266966577707]);
}

#[test]
fn golden_heights_along_a_road() {
    let points = (0..70).map(|i| Vec3::new((i % 20) as f32, 0.0, i as f32 * -2.0)).collect();
    let road = Road::new(points, RoadSettings::default(), &Landscape::default()).unwrap();
    let land = Landscape { roads: vec![road.into()].into(), ..landscape(0) };
    assert_eq!(hash(land.sample(Grid::square(IVec2::new(-60, -140), 150, 1))), 12704219207897016366);
}

#[test]
fn golden_scatter() {
    let hashes = [0, -1].map(|seed| {
        let scatter = scatter(landscape(seed));
        let near =
            |(rule, radius)| scatter.items_near(Vec2::new(-100.0, -300.0), radius, Some(rule)).unwrap();
        let items = [600.0, 600.0, 300.0, 60.0, 400.0].into_iter().enumerate().map(near);
        hash(items.inspect(|items| assert!(items.len() > 50)).flatten().flat_map(|item| {
            let id = [0, 16, 32, 48].map(|shift| f32::from((item.id >> shift) as u16));
            item.transform.to_cols_array().into_iter().chain(id).chain([item.variant as f32])
        }))
    });
    assert_eq!(hashes, [4825620592763801021, 4555127486096472802]);
}

/// They give rocks their hulls and trunks their heights.
#[test]
fn golden_scatter_models() {
    let models = Rule::presets()
        .into_iter()
        .flat_map(|rule| (0..VARIANTS).map(move |variant| rule.model.build(variant, 0, 1.0)));
    assert_eq!(
        hash(models.flat_map(|parts| parts.solid.positions).flat_map(|point| point.to_array())),
        13580715573807636127
    );
}

#[test]
fn golden_stat_curves() {
    let table = |percent: i32| {
        let range_share = f64::from(percent) / 100.0;
        let settings =
            CurveSettings { max_value: 10_000_000, max_bonus: 500, range_share, ..CurveSettings::default() };
        StatCurve::new(settings).unwrap().breakpoints().to_vec()
    };
    assert_eq!(hash((1..100).flat_map(table).map(|value| value as f32)), 4573844388448615766);
}

#[test]
fn golden_generated_plan() {
    let json = loam_core::structures::dungeon::generate(7, 300, 0.25).unwrap().to_json();
    assert_eq!(hash(json.bytes().map(f32::from)), 11725243202936555362);
}

#[test]
fn golden_meat_plant() {
    let level = try_build(MEAT_PLANT).unwrap();
    let corners = level.meshes().flat_map(|mesh| &mesh.positions).flat_map(Vec3::to_array);
    assert_eq!((level.sections.len(), level.triangle_count(), hash(corners)), (2, 830, 6434306756138274423));
}

#[test]
fn golden_characters_on_hills_ramps_and_walls() {
    let mut world = world_of(&try_build(MEAT_PLANT).unwrap());
    add_ground(&mut world, &meadow(), ChunkKey::around(0, Vec2::new(0.0, -30.0), 150.0));
    let mut trail = Vec::new();
    for start in [[30.0, 0.0, 20.0], [0.0, 0.0, -14.0], [-12.5, 0.0, -40.0], [-12.5, 1.5, -55.0]] {
        let mut body = Character::at(start.into());
        let mut heading = Vec2::NEG_Y * 6.0;
        for tick in 1..=1800 {
            if tick % 100 == 0 {
                heading = heading.rotate(Vec2::new(-0.6, 0.8));
            }
            let intent =
                Intent { velocity: heading.extend(0.0).xzy(), jump: tick % 270 == 0, careful: false };
            body.step(&world, None, &CharacterSettings::default(), intent, 1.0 / 60.0);
            trail.extend(body.feet.to_array());
        }
    }
    assert_eq!(hash(trail), 14634645507820297825);
}

/// Enough agents and characters to be shared among threads, with routes, walls, ramps and hills.
#[test]
fn golden_crowd_on_any_number_of_threads() {
    let hashes = [1, 2, 8].map(|threads| {
        let mut world = world_of(&try_build(MEAT_PLANT).unwrap());
        add_ground(&mut world, &meadow(), std::iter::empty());
        let mut scene = Scene::new(world, 60.0);
        scene.pool = crate::support::pool(threads);
        for i in 0..600 {
            let start = Vec3::new((i % 30) as f32 * 1.5 - 22.0, 0.0, (i / 30) as f32 * 1.5 + 2.0);
            scene.add_agent(
                start,
                if i % 3 == 0 { Vec3::new(-12.5, 1.5, -55.0) } else { start * Vec3::new(-1.0, 0.0, 1.0) },
            );
        }
        let pet: &mut Actor = scene.add_actor(Vec3::new(0.0, 0.0, 40.0), Some(Tuning::pet()));
        pet.agent.steering.give(Order::Wander(Target::Point(Vec3::new(0.0, 0.0, 20.0))));
        for i in 0..300 {
            let walker =
                scene.add_actor(Vec3::new((i % 20) as f32 * 2.0 + 40.0, 0.0, (i / 20) as f32 * 2.0), None);
            walker.agent.steering.free_velocity = Vec3::new((i % 7) as f32 - 3.0, 0.0, (i % 5) as f32 - 2.0);
        }
        scene.run(10.0, |_| ());
        hash(scene.feet().into_iter().flat_map(|feet| feet.to_array()))
    });
    assert_eq!(hashes, [16119189233384130056; 3]);
}
