//! Seeded, endless ground, and what lives on it. Heights are defined at whole metres; between them the
//! ground is flat triangles, each cell split from (x + 1, z) to (x, z + 1). Meshes, collision and grass
//! all use that one surface.

pub mod fish;
pub mod flora;
pub mod scatter;

mod biome_presets;
mod block;
mod chunk;
mod climate;
mod cover;
mod edits;
mod generator;
mod grass;
mod grid;
mod habitat;
mod heightmap;
mod landscape;
mod meshing;
mod noise;
mod pad;
mod painted;
mod patches;
mod polyline;
mod ray;
mod road;
mod settings;
mod slow;
mod stamps;
mod streaming;
mod water;
mod window;

pub use biome_presets::BiomePreset;
pub use block::{Block, select_blocks};
pub use chunk::{CHUNK_CELLS, ChunkKey, select_chunks};
pub use climate::{Biome, Climate, MAX_ADDED_BIOMES, MAX_BIOMES};
pub use cover::{Cover, Growth, LayerRule, MAX_LAYERS};
pub use edits::{Brush, BrushError, EditSet, Edits, EditsError, Stroke};
pub use fearless_simd::Level as SimdLevel;
pub use generator::{DEFAULT_GENERATOR_VERSION, Generator, GeneratorError};
pub use grass::{GRASS_RUN, GRASS_TILE, GrassSettings, GrassTier, grass_run};
pub use grid::{Grid, MAX_SAMPLES, RegionError, WORLD_LIMIT};
pub use habitat::Habitat;
pub use heightmap::{HeightFormat, HeightImage, HeightImageError, Heightmap};
pub use landscape::{Landscape, MAX_SEARCH};
pub use meshing::{ChunkMeshes, Weights};
pub use pad::{Hole, Pad};
pub use patches::{PatchChanges, PatchSet, Request};
pub use polyline::{LINE_STEP, MAX_LINE_LENGTH};
pub use ray::SurfaceHit;
pub use road::{Road, RoadSettings};
pub use settings::TerrainSettings;
pub use stamps::Stamps;
pub use streaming::{Chunk, ChunkStream, Merge, Source, Swap};
pub use water::{Lake, River, RiverSettings, Water, WaterSurface};
pub use window::{GroundWindow, WindowStream};

pub use self::noise::Octaves;

/// How far out the ground is drawn unless the user says otherwise, in metres.
pub const DEFAULT_VIEW_DISTANCE: f32 = 2048.0;
