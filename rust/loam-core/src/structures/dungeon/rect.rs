//! Rectangles of cells.

use glam::IVec2;
use smallvec::SmallVec;

/// The cells from `low` up to, and not including, `high`; `y` is the world's z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Rect {
    pub low: IVec2,
    pub high: IVec2,
}

/// Nearly every area is one.
pub(super) type Rects = SmallVec<[Rect; 2]>;

impl Rect {
    pub fn between(a: IVec2, b: IVec2) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }

    pub fn size(self) -> IVec2 {
        self.high - self.low
    }

    pub fn is_empty(self) -> bool {
        self.low.cmpge(self.high).any()
    }

    pub fn contains(self, cell: IVec2) -> bool {
        self.low.cmple(cell).all() && self.high.cmpgt(cell).all()
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        Some(self.intersection(other)).filter(|it| !it.is_empty())
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn shifted(self, by: IVec2) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    /// The row of cells along one side.
    pub fn beside(self, way: IVec2) -> Self {
        let (low, high) = (
            IVec2::select(way.cmpgt(IVec2::ZERO), self.high, self.low + way.min(IVec2::ZERO)),
            IVec2::select(way.cmplt(IVec2::ZERO), self.low, self.high + way.max(IVec2::ZERO)),
        );
        Self { low, high }
    }

    pub fn grown(self) -> Self {
        Self { low: self.low - 1, high: self.high + 1 }
    }

    pub fn shares_a_side(self, other: Self) -> bool {
        let size = self.intersection(other).size();
        size.min_element() >= 0 && size.max_element() > 0
    }

    pub fn without(self, taken: Self) -> impl Iterator<Item = Self> {
        let hole = self.overlap(taken).unwrap_or(Self { low: self.high, high: self.high });
        let part = |x0, z0, x1, z1| Self { low: IVec2::new(x0, z0), high: IVec2::new(x1, z1) };
        let parts = [
            part(self.low.x, self.low.y, self.high.x, hole.low.y),
            part(self.low.x, hole.low.y, hole.low.x, hole.high.y),
            part(hole.high.x, hole.low.y, self.high.x, hole.high.y),
            part(self.low.x, hole.high.y, self.high.x, self.high.y),
        ];
        parts.into_iter().filter(|part| !part.is_empty())
    }
}

pub(super) fn subtract(rects: Rects, taken: Rect) -> Rects {
    rects.into_iter().flat_map(|rect| rect.without(taken)).collect()
}
