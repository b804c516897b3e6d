use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use loam_core::collision::CollisionWorld;
use loam_core::geometry::mesh::Mesh;
use loam_core::terrain::{
    ChunkKey, Generator, Grid, Landscape, Pad, SimdLevel, Source, TerrainSettings, WORLD_LIMIT, select_chunks,
};
use proptest::prelude::*;

use crate::support::{Probe, add_ground, hash, landscape, pool, seeded};

fn with_pad(seed: i64, centre: Vec3, falloff: f32) -> Landscape {
    let pad = Pad { centre, axis: Vec2::new(0.8, 0.6), size: Vec2::new(30.0, 12.0), falloff };
    Landscape { pads: vec![pad].into(), ..landscape(seed) }
}

/// Every instruction set that this processor runs.
fn simd_levels() -> Vec<SimdLevel> {
    let best = SimdLevel::new();
    let mut levels = vec![SimdLevel::baseline(), best];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [best.as_sse4_2().map(SimdLevel::Sse4_2), best.as_avx2().map(SimdLevel::Avx2)].into_iter().flatten(),
    );
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

/// The height of the topmost triangle over a point.
fn mesh_height(mesh: &Mesh, point: Vec2) -> Option<f32> {
    let over = |[a, b, c]: [Vec3; 3]| {
        let (first, second, offset) = ((b - a).xz(), (c - a).xz(), point - a.xz());
        let area = first.perp_dot(second);
        let (u, v) = (offset.perp_dot(second) / area, first.perp_dot(offset) / area);
        // A positive area is a triangle that faces up.
        (area > 0.0 && u >= 0.0 && v >= 0.0 && u + v <= 1.0 + 1e-6)
            .then_some(a.y + (b.y - a.y) * u + (c.y - a.y) * v)
    };
    mesh.triangles().filter_map(over).reduce(f32::max)
}

#[test]
fn neighbouring_seeds_give_unrelated_worlds() {
    let grid = Grid::square(IVec2::ZERO, 200, 1009);
    let worlds = [0, 1, -1, (1 << 32) - 1, 1 << 32].map(|seed| {
        let heights = landscape(seed).sample(grid);
        let mean = heights.iter().sum::<f32>() / heights.len() as f32;
        heights.into_iter().map(|height| height - mean).collect::<Vec<_>>()
    });
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum::<f64>();
    for (i, a) in worlds.iter().enumerate() {
        for b in &worlds[..i] {
            assert!((dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).abs() < 0.05);
        }
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    let land = with_pad(7, Vec3::new(20.0, 3.0, 64.0), 20.0);
    let grid = Grid { origin: IVec2::new(-100, -3), width: 333, depth: 421, step: 1 };
    for threads in [1, 2, 8] {
        let mut heights = vec![f32::NAN; grid.sample_count()];
        land.fill_parallel(&pool(threads), grid, &mut heights);
        assert_eq!(hash(heights), hash(land.sample(grid)), "{threads} threads");
    }
}

#[test]
fn a_pad_is_level_bare_and_leaves_the_rest_alone() {
    let (land, plain) = (with_pad(3, Vec3::new(5.0, 40.0, 5.0), 10.0), landscape(3));
    assert_eq!(land.height_at(14.5, 12.25), Ok(40.0));
    assert_eq!(land.normal_at(14.5, 12.25), Ok(Vec3::Y));
    assert_eq!(land.height_at(-7.0, 21.0), plain.height_at(-7.0, 21.0));
    let clearance = |x, z| land.clearance(Vec2::new(x, z));
    assert!(clearance(14.0, 12.0) < -1.0 && clearance(-7.0, 21.0) > 1.0);
    let far = Grid::square(IVec2::splat(64), 33, 1);
    assert_eq!(land.fingerprint(far), plain.fingerprint(far));
}

#[test]
fn bad_points_and_regions_are_refused() {
    let land = landscape(0);
    for bad in [f64::NAN, f64::INFINITY, 2e9] {
        assert!(land.height_at(bad, 0.0).is_err() && land.normal_at(0.0, bad).is_err());
    }
    assert!(land.height_at(WORLD_LIMIT.into(), (-WORLD_LIMIT).into()).is_ok());
    for (origin, size) in [(0, -1), (0, i32::MAX), (i32::MAX, 2), (i32::MIN, 2)] {
        assert!(Grid::try_new(IVec2::splat(origin), IVec2::splat(size)).is_err());
    }
}

/// A coordinate within a chunk, often exactly on its border or on a grid line.
fn coordinate() -> impl Strategy<Value = f32> {
    prop_oneof![
        Just(0.0),
        Just(32.0),
        (0..64).prop_map(|i| i as f32 / 2.0),
        (0..32768).prop_map(|i| i as f32 / 1024.0)
    ]
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_simd_level_gives_the_bits_of_the_scalar_path(
        seed: i64, x in -WORLD_LIMIT..WORLD_LIMIT, z in -600..600, width in 1..300_usize, level in 0..9,
    ) {
        let generator = landscape(seed).generator;
        let grid = Grid { origin: IVec2::new(x >> (level * 3), z), width, depth: 20, step: 1 << level };
        let scalar = (0..grid.sample_count()).map(|i| grid.point(i % width, i / width)).map(|p| generator.height(p.x, p.y));
        let expected = hash(scalar);
        for level in simd_levels() {
            let mut heights = vec![0.0; grid.sample_count()];
            generator.fill(level, grid, &mut heights);
            prop_assert_eq!(hash(heights), expected, "{:?}", level);
        }
    }

    #[test]
    fn mesh_height_at_and_the_ray_agree_within_a_millimetre(
        seed: i64, x in -60..60, z in -60..60, points in prop::collection::vec((coordinate(), coordinate()), 60),
    ) {
        let key = ChunkKey { level: 0, x, z };
        let land = with_pad(seed, Vec3::new(key.centre().x + 30.0, 0.0, key.centre().y), 40.0);
        let mesh = land.build(key).ground;
        let mut world = CollisionWorld::default();
        add_ground(&mut world, &land, ChunkKey::around(0, key.centre(), 30.0));
        for local in points.into_iter().map(Vec2::from) {
            let at = key.origin().as_vec2() + local;
            let height = land.height_at(at.x.into(), at.y.into()).unwrap();
            prop_assert!((mesh_height(&mesh, local).unwrap() - height).abs() < 1e-3);
            let hit = world.probe(Vec3::new(at.x, height + 100.0, at.y), Vec3::NEG_Y, 400.0, 1);
            prop_assert!(hit.is_some_and(|hit| (hit.point.y - height).abs() < 1e-3), "{:?} at {}", hit, local);
        }
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn skirts_close_every_gap_between_levels(seed: i64, x in -3000.0..3000.0_f32, z in -3000.0..3000.0_f32) {
        // A sheer pad across the first change of level is the worst that a border can meet.
        let generator = Generator::new(seed, 1, TerrainSettings { ridge_height: 1500.0, ..TerrainSettings::default() }).unwrap();
        let land = Landscape { generator, ..with_pad(seed, Vec3::new(x + 110.0, 70.0, z), 0.0) };
        let keys = select_chunks(&[Vec2::new(x, z)], 2048.0);
        let meshes: Vec<Mesh> = keys.iter().map(|key| land.build(*key).ground).collect();
        let skirt = |i: usize| meshes[i].positions[0].y - meshes[i].positions[33 * 33].y;
        let mut borders = 0;
        for (fine, key) in keys.iter().enumerate() {
            for hem in &meshes[fine].positions[33 * 33..] {
                let (at, height) = (key.origin().as_vec2() + hem.xz(), hem.y + skirt(fine));
                for coarse in (0..keys.len()).filter(|&i| keys[i].level > key.level && keys[i].distance(at) == 0.0) {
                    prop_assert_eq!(keys[coarse].level, key.level + 1);
                    let gap = height - mesh_height(&meshes[coarse], at - keys[coarse].origin().as_vec2()).unwrap();
                    prop_assert!(gap < skirt(fine) && -gap < skirt(coarse), "a gap of {} m at {}", gap, at);
                    borders += 1;
                }
            }
        }
        prop_assert!(borders > 1000);
    }
}
