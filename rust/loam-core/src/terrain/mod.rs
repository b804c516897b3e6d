//! Seeded, endless ground. Heights are defined at whole metres; between them the ground is flat
//! triangles, each cell split from (x + 1, z) to (x, z + 1). Meshes, collision and grass all use
//! that one surface.

mod chunk;
mod generator;
mod grass;
mod landscape;
mod noise;
mod pad;
mod patches;
mod streaming;

pub use chunk::{CHUNK_CELLS, ChunkKey, select_chunks};
pub use fearless_simd::Level as SimdLevel;
pub use generator::{DEFAULT_GENERATOR_VERSION, Generator, UnknownVersion};
pub use grass::{GRASS_TILE, GrassSettings, GrassTier, GrassWindow};
pub use landscape::{Grid, Landscape, MAX_SAMPLES, RegionError, WORLD_LIMIT};
pub use pad::Pad;
pub use patches::{PatchChanges, PatchSet};
pub use streaming::{Chunk, ChunkStream, Swap};

/// How far out the ground is drawn unless the user says otherwise, in metres.
pub const DEFAULT_VIEW_DISTANCE: f32 = 2048.0;
