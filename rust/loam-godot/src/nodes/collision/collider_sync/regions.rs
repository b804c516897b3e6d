//! The places where something has lately moved.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashSet;

/// The width of a cell, in metres. It is also the farthest that anything moves in a tick.
const CELL: f32 = 16.0;

const KEEP_TICKS: u32 = 30;

#[derive(Default)]
pub struct ActiveRegions {
    occupied: FxHashSet<IVec3>,
    /// Those, and every cell that touches one.
    near: FxHashSet<IVec3>,
    ticks: u32,
}

fn cell_of(point: Vec3) -> IVec3 {
    // Shifted so that truncation floors, and so that y = 0 is not a border.
    (point * (1.0 / CELL) + 65_536.5).clamp(Vec3::ZERO, Vec3::splat(1e9)).as_ivec3()
}

impl Extend<Vec3> for ActiveRegions {
    fn extend<T: IntoIterator<Item = Vec3>>(&mut self, points: T) {
        for cell in points.into_iter().map(cell_of) {
            if self.occupied.insert(cell) {
                self.near.extend((0..27).map(|i| cell + IVec3::new(i % 3, i / 3 % 3, i / 9) - 1));
            }
        }
    }
}

impl ActiveRegions {
    /// Call it before adding each tick's places. It forgets old ones only now and then, which is cheaper.
    pub(super) fn age(&mut self) {
        self.ticks += 1;
        if self.ticks > KEEP_TICKS {
            *self = Self::default();
        }
    }

    /// The next tick forgets them all.
    pub(super) fn restart(&mut self) {
        self.ticks = KEEP_TICKS;
    }

    /// For many points that come again on every tick. Since places are kept, a share of them at a time is enough.
    pub fn extend_by_turns(&mut self, points: impl ExactSizeIterator<Item = Vec3>) {
        let turns = if self.ticks == 0 { 1 } else { (points.len() / 1000).clamp(1, 8) };
        self.extend(points.skip(self.ticks as usize % turns).step_by(turns));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.occupied.is_empty()
    }

    /// Whether a ball may be near something.
    pub(super) fn touches(&self, centre: Vec3, radius: f32) -> bool {
        radius > CELL / 2.0 || self.near.contains(&cell_of(centre))
    }
}
