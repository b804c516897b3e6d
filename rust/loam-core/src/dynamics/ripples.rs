//! The wave equation on a grid, for the look of a pool's surface. Nothing floats on these.

use glam::{UVec2, Vec2};

/// The finest cell, in metres, and the most cells along a side.
const CELL: f32 = 0.08;
const MAX_CELLS: f32 = 256.0;

/// In metres a second, and the share of motion that is lost in one.
const WAVE_SPEED: f32 = 1.4;
const DAMPING: f32 = 1.1;

/// Water is calm when nothing is farther than this from level, in metres.
const CALM: f32 = 1e-4;

pub struct Ripples {
    pub cells: UVec2,
    /// In metres, row by row.
    pub heights: Vec<f32>,
    speeds: Vec<f32>,
    cell: Vec2,
    is_calm: bool,
}

impl Ripples {
    pub fn new(size: Vec2) -> Self {
        let cells = (size / CELL).clamp(Vec2::splat(4.0), Vec2::splat(MAX_CELLS)).as_uvec2();
        let heights = vec![0.0; cells.element_product() as usize];
        Self { cells, speeds: heights.clone(), heights, cell: size / cells.as_vec2(), is_calm: true }
    }

    /// Presses a dent with a raised rim, at a place from -1 to 1 across it. The other two are in metres.
    pub fn disturb(&mut self, across: Vec2, radius: f32, depth: f32) {
        let (middle, last) = ((across + 1.0) / 2.0 * self.cells.as_vec2() - 0.5, self.cells - 1);
        let reach = (radius / self.cell).max(Vec2::splat(1.5));
        let (low, high) = ((middle - 2.5 * reach).as_uvec2(), (middle + 2.5 * reach).as_uvec2().min(last));
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let away = ((UVec2::new(x, y).as_vec2() - middle) / reach).length_squared();
            let height = &mut self.heights[(y * self.cells.x + x) as usize];
            *height = (*height - depth * (1.0 - away) * (-away).exp()).clamp(-0.5, 0.5);
        }
        self.is_calm = false;
    }

    /// Says whether anything has changed.
    pub fn step(&mut self, delta: f32) -> bool {
        if self.is_calm {
            return false;
        }
        let steps = (delta * WAVE_SPEED / (0.6 * self.cell.min_element())).ceil().clamp(1.0, 4.0);
        (0..steps as u32).for_each(|_| self.spread(delta / steps));
        self.is_calm = self.heights.iter().chain(&self.speeds).all(|it| it.abs() < CALM);
        true
    }

    /// Waves come back off the sides.
    fn spread(&mut self, delta: f32) {
        let (width, last) = (self.cells.x as usize, self.cells.y as usize - 1);
        let pull = (WAVE_SPEED * delta / self.cell).min(Vec2::splat(0.6)).powf(2.0) / delta;
        let kept = 1.0 / (1.0 + DAMPING * delta);
        let row = |y: usize| &self.heights[y * width..][..width];
        for (y, speeds) in self.speeds.chunks_mut(width).enumerate() {
            let (above, here, below) = (row(y.saturating_sub(1)), row(y), row((y + 1).min(last)));
            for (x, speed) in speeds.iter_mut().enumerate() {
                let sides = here[x.saturating_sub(1)] + here[(x + 1).min(width - 1)];
                let bend = Vec2::new(sides, above[x] + below[x]) - 2.0 * here[x];
                *speed = (*speed + bend.dot(pull)) * kept;
            }
        }
        for (height, speed) in self.heights.iter_mut().zip(&self.speeds) {
            *height = (*height + speed * delta) * (1.0 - 0.2 * delta.min(1.0));
        }
    }
}
