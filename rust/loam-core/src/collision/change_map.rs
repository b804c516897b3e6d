//! Records when the collision world last changed near each place.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;
use serde::{Deserialize, Serialize};

/// The farthest that a look may reach, in metres. It is also how far a change is felt.
pub(crate) const MAX_REACH: f32 = 4.0;

/// The map of changes has this many cells a side, each this many metres wide, and wraps round.
const CELLS: i32 = 64;

const CELL: f32 = 8.0;

/// When anything last changed near each place.
#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct ChangeMap {
    pub latest: u64,
    cells: Vec<u64>,
}

fn cell_of(point: Vec3) -> glam::IVec2 {
    (point.xz() / CELL + 1.0e6).clamp(Vec2::ZERO, Vec2::splat(1.0e9)).as_ivec2()
}

fn index_of(x: i32, z: i32) -> usize {
    ((z % CELLS) * CELLS + x % CELLS) as usize
}

impl ChangeMap {
    pub fn note(&mut self, bounds: Aabb) {
        self.latest += 1;
        self.cells.resize((CELLS * CELLS) as usize, 0);
        let (low, high) = (cell_of(bounds.mins - MAX_REACH), cell_of(bounds.maxs + MAX_REACH));
        let high = high.min(low + CELLS - 1);
        for z in low.y..=high.y {
            (low.x..=high.x).for_each(|x| self.cells[index_of(x, z)] = self.latest);
        }
    }

    pub fn near(&self, point: Vec3) -> u64 {
        let cell = cell_of(point);
        self.cells.get(index_of(cell.x, cell.y)).copied().unwrap_or(0)
    }
}
