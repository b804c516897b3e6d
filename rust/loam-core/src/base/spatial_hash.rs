//! The one grid of a tick: every body, sorted by the cell that it is in, so that a row of cells is one
//! run of memory. The grid wraps round, so it stays small however far apart the bodies are.

use std::ops::Range;

use glam::{IVec2, Vec2};

/// The most cells that there are for each body.
const CELLS_A_BODY: usize = 8;

/// Adding this rounds a float to a whole number, which is then in its low bits. That is quicker than a cast.
const WHOLE: f32 = (1 << 23) as f32;

#[derive(Default)]
pub(crate) struct SpatialHash {
    per_metre: f32,
    corner: Vec2,
    /// Powers of two.
    size: IVec2,
    /// Where each cell's run begins, and one more.
    starts: Vec<u32>,
    /// Each body's cell, and then its place in the sorted order.
    places: Vec<u32>,
}

impl SpatialHash {
    /// Returns each point's place in the sorted order. Those in one cell keep their order.
    pub fn sort(&mut self, points: &[Vec2], cell: f32) -> &[u32] {
        let (low, high) =
            points.iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        (self.per_metre, self.corner) = (1.0 / cell, low);
        let span = self
            .cell_of(high)
            .to_array()
            .map(|last| (last.clamp(0, 1 << 14) as usize + 1).next_power_of_two());
        let [mut width, mut depth] = span;
        while width * depth > CELLS_A_BODY * points.len().max(8) {
            *(if width > depth { &mut width } else { &mut depth }) /= 2;
        }
        self.size = IVec2::new(width as i32, depth as i32);

        let mut places = std::mem::take(&mut self.places);
        places.clear();
        places.extend(points.iter().map(|&point| {
            let cell = self.cell_of(point) & (self.size - 1);
            (cell.y * self.size.x + cell.x) as u32
        }));
        self.starts.clear();
        self.starts.resize(width * depth + 1, 0);
        places.iter().for_each(|&cell| self.starts[cell as usize] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        for place in places.iter_mut().rev() {
            let start = &mut self.starts[*place as usize];
            *start -= 1;
            *place = *start;
        }
        self.places = places;
        &self.places
    }

    #[inline(always)]
    fn cell_of(&self, point: Vec2) -> IVec2 {
        let cells =
            ((point - self.corner) * self.per_metre).clamp(Vec2::ZERO, Vec2::splat(WHOLE - 1.0)) + WHOLE;
        IVec2::from_array(cells.to_array().map(|it| (it.to_bits() - WHOLE.to_bits()) as i32))
    }

    /// Runs of the sorted order that hold every point within `range`, and some others, each once.
    #[inline(always)]
    pub fn near(&self, point: Vec2, range: f32) -> impl Iterator<Item = Range<usize>> {
        let low = self.cell_of(point - range);
        let count = (self.cell_of(point + range) - low + 1).min(self.size);
        let (width, first) = (self.size.x, low.x & (self.size.x - 1));
        // Where the columns wrap round, each row has a second run.
        let runs = count.y << i32::from(first + count.x > width);
        (0..runs).map(move |run| {
            let (row, from, to) = if run < count.y {
                (run, first, (first + count.x).min(width))
            } else {
                (run - count.y, 0, first + count.x - width)
            };
            let row = ((low.y + row) & (self.size.y - 1)) * width;
            self.starts[(row + from) as usize] as usize..self.starts[(row + to) as usize] as usize
        })
    }
}
