use std::sync::Arc;

use glam::{Affine3A, Vec3};
use loam_core::physics::{PhysicsWorld, Role, Shape, Solid};
use loam_core::structures::dungeon::{self, Level, Plan};
use loam_core::terrain::{ChunkKey, Generator, Landscape};
use proptest::test_runner::{Config, RngSeed};
use rayon::{ThreadPool, ThreadPoolBuilder};

pub const MEAT_PLANT: &str = include_str!("../../../../godot/benchmarks/plans/meat_plant.json");
pub const GRID_1000: &str = include_str!("../../../../godot/benchmarks/plans/grid_1000.json");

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
    Landscape { generator: Generator::new(seed, 1).unwrap(), pads: Vec::new() }
}

pub fn add(world: &mut PhysicsWorld, transform: Affine3A, solid: Solid, role: Role) {
    let id = world.insert(Arc::new(Shape::new([(Shape::stretch_of(transform), &solid)])), role);
    world.place(&id, transform, 1);
}

pub fn add_ground(world: &mut PhysicsWorld, landscape: &Landscape, keys: impl Iterator<Item = ChunkKey>) {
    for key in keys {
        let (centre, solid) = key.build_patch(landscape);
        add(world, Affine3A::from_translation(centre), solid, Role::Ground);
    }
}

pub fn add_box(world: &mut PhysicsWorld, low: [f32; 3], high: [f32; 3]) {
    let (low, high) = (Vec3::from(low), Vec3::from(high));
    let solid = Solid::Box { half_extents: (high - low) / 2.0 };
    add(world, Affine3A::from_translation(low.midpoint(high)), solid, Role::Obstacle);
}

pub fn try_build(text: &str) -> Result<Level, Vec<String>> {
    let plan =
        Plan::decode(text.as_bytes()).and_then(Plan::parse).map_err(|error| vec![error.to_string()])?;
    dungeon::build(&plan).map_err(|errors| errors.iter().map(ToString::to_string).collect())
}

pub fn world_of(level: &Level) -> PhysicsWorld {
    let mut world = PhysicsWorld::default();
    let id = world.insert(Arc::new(Shape::new(level.solids())), Role::Obstacle);
    world.place(&id, Affine3A::IDENTITY, 1);
    world
}
