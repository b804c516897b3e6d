use std::collections::HashSet;
use std::sync::Arc;

use glam::{Affine3A, IVec2, Vec2, Vec3, Vec3Swizzles};
use loam_core::collision::{ColliderId, CollisionWorld, Hit, QueryFilter, Role, Shape};
use loam_core::geometry::Solid;
use loam_core::structures::Level;
use loam_core::structures::dungeon::{self, Plan};
use loam_core::terrain::scatter::{Rule, Scatter};
use loam_core::terrain::{ChunkKey, Generator, Landscape, Pad, TerrainSettings};
use proptest::test_runner::{Config, RngSeed};
use rayon::{ThreadPool, ThreadPoolBuilder};

pub const MEAT_PLANT: &str = include_str!("../../../../godot/benchmarks/plans/meat_plant.json");
pub const GRID_1000: &str = include_str!("../../../../godot/benchmarks/plans/grid_1000.json");

pub const RATES: [f32; 3] = [30.0, 60.0, 120.0];

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// FNV-1a, for golden values.
pub fn hash(values: impl IntoIterator<Item = f32>) -> u64 {
    let bytes = values.into_iter().flat_map(f32::to_le_bytes);
    bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}

pub fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

pub fn landscape(seed: i64) -> Landscape {
    Landscape {
        generator: Generator::new(seed, 1, TerrainSettings::default()).unwrap(),
        ..Landscape::default()
    }
}

pub fn scatter(land: Landscape) -> Scatter {
    Scatter::new(Arc::new(land), &Rule::presets(), Arc::default(), 1.0)
}

pub fn add(world: &mut CollisionWorld, transform: Affine3A, solid: Solid) -> ColliderId {
    let id = world.insert(Arc::new(Shape::new([(Shape::stretch_of(transform), &solid)])), Role::Obstacle, 1);
    world.place(&id, transform, 1);
    id
}

/// Solid in these chunks, and wherever a simulation takes anyone.
pub fn add_ground(world: &mut CollisionWorld, landscape: &Landscape, keys: impl Iterator<Item = ChunkKey>) {
    world.set_terrain(0, Some((&Arc::new(landscape.clone()), 1)));
    keys.for_each(|key| world.prepare_ground(key.centre().extend(0.0).xzy()));
}

pub fn add_box(world: &mut CollisionWorld, low: [f32; 3], high: [f32; 3]) -> ColliderId {
    let (low, high) = (Vec3::from(low), Vec3::from(high));
    add(
        world,
        Affine3A::from_translation(low.midpoint(high)),
        Solid::Box { half_extents: (high - low) / 2.0 },
    )
}

/// Its top is at y = 0.
pub fn floor() -> CollisionWorld {
    let mut world = CollisionWorld::default();
    add_box(&mut world, [-200.0, -1.0, -200.0], [200.0, 0.0, 200.0]);
    world
}

/// Hills with a level place for the meat plant.
pub fn meadow() -> Landscape {
    let pad = Pad {
        centre: Vec3::new(0.0, -0.05, -45.0),
        axis: Vec2::X,
        size: Vec2::new(48.0, 80.0),
        falloff: 30.0,
    };
    Landscape { pads: vec![pad].into(), ..landscape(0) }
}

pub fn try_build(text: &str) -> Result<Level, Vec<String>> {
    let plan =
        Plan::decode(text.as_bytes()).and_then(Plan::parse).map_err(|error| vec![error.to_string()])?;
    dungeon::build(&plan).map_err(|errors| errors.iter().map(ToString::to_string).collect())
}

pub fn world_of(level: &Level) -> CollisionWorld {
    let mut world = CollisionWorld::default();
    let id = world.insert(Arc::new(Shape::new(level.solids())), Role::Obstacle, 1);
    world.place(&id, Affine3A::IDENTITY, 1);
    world
}

pub trait Probe {
    /// The first solid thing along a unit direction, as the character controller would meet it.
    fn probe(&self, from: Vec3, direction: Vec3, distance: f32, mask: u32) -> Option<Hit>;
}

impl Probe for CollisionWorld {
    fn probe(&self, from: Vec3, direction: Vec3, distance: f32, mask: u32) -> Option<Hit> {
        self.cast_ray(from, from + direction * distance, QueryFilter::solid(mask, &[]))
    }
}

pub fn length_of(points: &[Vec3]) -> f32 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// A maze of `rooms` by `rooms` with one way between any two, from the origin. Its rooms and walls are each `width` wide. Gives
/// the middle of its last room.
pub fn add_maze(world: &mut CollisionWorld, rooms: i32, width: f32, height: f32) -> Vec3 {
    let (mut open, mut trail, mut bits) = (HashSet::from([IVec2::ONE]), vec![IVec2::ONE], 1_u64);
    while let Some(&at) = trail.last() {
        let is_new = |it: &IVec2| it.min_element() > 0 && it.max_element() < 2 * rooms && !open.contains(it);
        let ways: Vec<_> = [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y]
            .map(|it| at + 2 * it)
            .into_iter()
            .filter(is_new)
            .collect();
        bits = bits.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        match ways.get((bits >> 40) as usize % ways.len().max(1)) {
            Some(&next) => {
                open.extend([next, (at + next) / 2]);
                trail.push(next);
            }
            None => _ = trail.pop(),
        }
    }
    let middle = |cell: IVec2| ((cell.as_vec2() + 0.5) * width).extend(0.0).xzy();
    let block = Solid::Box { half_extents: Vec3::new(width / 2.0, height, width / 2.0) };
    let cells = (0..=2 * rooms).flat_map(|x| (0..=2 * rooms).map(move |z| IVec2::new(x, z)));
    let blocks =
        cells.filter(|it| !open.contains(it)).map(|it| (Affine3A::from_translation(middle(it)), &block));
    let id = world.insert(Arc::new(Shape::new(blocks)), Role::Obstacle, 1);
    world.place(&id, Affine3A::IDENTITY, 1);
    middle(IVec2::splat(2 * rooms - 1))
}

pub fn numbers_in(value: &mut serde_json::Value) -> Vec<&mut serde_json::Value> {
    match value {
        serde_json::Value::Array(items) => items.iter_mut().flat_map(numbers_in).collect(),
        serde_json::Value::Object(fields) => fields.values_mut().flat_map(numbers_in).collect(),
        other => Vec::from_iter(other.is_number().then_some(other)),
    }
}
