//! Finds the faces where solid meets air, merged into rectangles. Faces between two solids are never
//! made, so no two overlap.

use std::ops::Range;

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::columns::{Column, ColumnId, EMPTY, Raster, Run, Span, Spans};
use super::greedy::{self, Necks};
use super::layout::{BAND_MATERIAL, BARE, DEFAULT_MATERIAL, Material, ROOF_MATERIAL};
use super::rect::Rect;

/// A rectangle between two corners that agree along `normal`. x and z are in cells, y in millimetres.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Face {
    pub low: IVec3,
    pub high: IVec3,
    pub normal: IVec3,
    pub material: Material,
    /// Whether it looks into a room or a doorway.
    pub is_inside: bool,
}

impl Face {
    /// The cells of the solid that it is a side of.
    pub fn cells(&self) -> Rect {
        let way = self.normal.xz();
        Rect { low: self.low.xz() - way.max(IVec2::ZERO), high: self.high.xz() - way.min(IVec2::ZERO) }
    }

    /// The same side of other cells.
    pub fn on(self, cells: Rect) -> Self {
        let way = self.normal.xz();
        let (low, high) = (cells.low + way.max(IVec2::ZERO), cells.high + way.min(IVec2::ZERO));
        Self { low: low.extend(self.low.y).xzy(), high: high.extend(self.high.y).xzy(), ..self }
    }

    /// In order round it, with `low` first and `high` third.
    pub fn corners(&self) -> [IVec3; 4] {
        let Self { low, high, .. } = *self;
        if self.normal.y == 0 {
            [low, low.with_y(high.y), high, high.with_y(low.y)]
        } else {
            [low, low.with_x(high.x), high, high.with_x(low.x)]
        }
    }
}

/// The tops and undersides. Outside, each has one material, so that more of them merge.
pub(super) fn level_faces(raster: &Raster) -> Vec<Face> {
    let exposed = |column: usize| {
        let (column, spans) = (&raster.columns[column], &raster.columns[column].solids);
        let key = |y, up, own, outside| {
            let is_inside = column.walls_at(y + i32::min(up, 0)).is_some();
            (y, up, if is_inside { own } else { outside }, is_inside)
        };
        let mut keys = SmallVec::<[_; 4]>::new();
        for (i, span) in spans.iter().enumerate() {
            if i == 0 || spans[i - 1].top != span.bottom {
                keys.push(key(span.bottom, -1, span.material & !BARE, DEFAULT_MATERIAL));
            }
            if span.material & BARE == 0 && spans.get(i + 1).is_none_or(|above| above.bottom != span.top) {
                keys.push(key(span.top, 1, span.material, ROOF_MATERIAL));
            }
        }
        keys
    };
    let faces =
        greedy::cover(raster, Necks::End, exposed).into_iter().map(|((y, up, material, is_inside), rect)| {
            Face {
                low: IVec3::new(rect.low.x, y, rect.low.y),
                high: IVec3::new(rect.high.x, y, rect.high.y),
                normal: IVec3::Y * up,
                material,
                is_inside,
            }
        });
    faces.collect()
}

/// A piece of the border between two cells: the heights that show, which way they look, and whether that is inside.
type Showing = (Span, i32, bool);

/// The border between each pair of columns, worked out once.
struct Borders<'a> {
    columns: &'a [Column],
    /// Where in `pieces` each one is.
    known: FxHashMap<(ColumnId, ColumnId), Range<usize>>,
    pieces: Vec<Showing>,
}

impl<'a> Borders<'a> {
    fn new(raster: &'a Raster) -> Self {
        let known = FxHashMap::with_capacity_and_hasher(4 * raster.columns.len(), Default::default());
        Self { columns: &raster.columns, known, pieces: Vec::with_capacity(8 * raster.columns.len()) }
    }

    /// In order.
    fn between(&mut self, before: ColumnId, after: ColumnId) -> &[Showing] {
        let range = self.known.entry((before, after)).or_insert_with(|| {
            let (before, after, first) =
                (&self.columns[before as usize], &self.columns[after as usize], self.pieces.len());
            self.pieces.extend(seen(before, after, 1).chain(seen(after, before, -1)));
            self.pieces[first..].sort_unstable();
            first..self.pieces.len()
        });
        &self.pieces[range.clone()]
    }
}

/// Inside, a wall has the material of the room that it faces.
fn seen(solid: &Column, from: &Column, sign: i32) -> impl Iterator<Item = Showing> {
    let mut spans = Spans::new();
    for span in uncovered(&solid.solids, &from.solids) {
        let material = from
            .walls_at(span.bottom)
            .filter(|_| span.material != BAND_MATERIAL)
            .unwrap_or(span.material & !BARE);
        Span { material, ..span }.stack_on(&mut spans);
    }
    spans.into_iter().map(move |span| (span, sign, from.walls_at(span.bottom).is_some()))
}

/// The parts of `spans` that have nothing of `beside` next to them.
fn uncovered(spans: &[Span], beside: &[Span]) -> Spans {
    let mut parts = Spans::new();
    for &span in spans {
        let mut bottom = span.bottom;
        for cover in beside.iter().filter(|cover| cover.top > span.bottom && cover.bottom < span.top) {
            if bottom < cover.bottom {
                parts.push(Span { bottom, top: cover.bottom, ..span });
            }
            bottom = cover.top;
        }
        if bottom < span.top {
            parts.push(Span { bottom, ..span });
        }
    }
    parts
}

/// Follows upright faces along a line: each stays open for as long as every step shows it.
struct Tracker<K> {
    open: Vec<(K, i32)>,
    spare: Vec<(K, i32)>,
}

impl<K: Copy + Ord> Tracker<K> {
    fn new() -> Self {
        Self { open: Vec::new(), spare: Vec::new() }
    }

    /// `keys`, in order, show from `at` on. Closes the rest, with where each began.
    fn step(&mut self, at: i32, keys: &[K], mut close: impl FnMut(K, i32)) {
        std::mem::swap(&mut self.open, &mut self.spare);
        let mut earlier = self.spare.drain(..).peekable();
        for &key in keys {
            while let Some((ended, since)) = earlier.next_if(|(open, _)| *open < key) {
                close(ended, since);
            }
            self.open.push(earlier.next_if(|(open, _)| *open == key).unwrap_or((key, at)));
        }
        earlier.for_each(|(ended, since)| close(ended, since));
    }
}

/// Adds the upright faces.
pub(super) fn add_upright_faces(raster: &Raster, faces: &mut Vec<Face>) {
    let mut borders = Borders::new(raster);
    faces.reserve(6 * faces.len());
    add_x_faces(raster, &mut borders, faces);
    add_z_faces(raster, &mut borders, faces);
}

/// Those that look along x.
fn add_x_faces(raster: &Raster, borders: &mut Borders, faces: &mut Vec<Face>) {
    let (mut tracker, mut showing) = (Tracker::new(), Vec::new());
    for band in &raster.bands {
        showing.clear();
        let mut before = EMPTY;
        for run in &band.runs {
            showing.extend(borders.between(before, run.column).iter().map(|&piece| (run.x, piece)));
            before = run.column;
        }
        tracker.step(band.z, &showing, |(x, (span, sign, is_inside)), since| {
            let (low, high) = (IVec3::new(x, span.bottom, since), IVec3::new(x, span.top, band.z));
            faces.push(Face { low, high, normal: IVec3::X * sign, material: span.material, is_inside });
        });
    }
}

/// Those that look along z.
fn add_z_faces(raster: &Raster, borders: &mut Borders, faces: &mut Vec<Face>) {
    let mut tracker = Tracker::new();
    let mut previous: &[Run] = &[];
    for band in &raster.bands {
        let mut rows = [previous, &band.runs].map(|runs| runs.iter().peekable());
        let mut columns = [EMPTY; 2];
        while let Some(x) = rows.iter_mut().filter_map(|row| row.peek().map(|run| run.x)).min() {
            for (row, column) in rows.iter_mut().zip(&mut columns) {
                *column = row.next_if(|run| run.x == x).map_or(*column, |run| run.column);
            }
            let showing =
                if columns[0] == columns[1] { &[] } else { borders.between(columns[0], columns[1]) };
            if showing.is_empty() && tracker.open.is_empty() {
                continue;
            }
            tracker.step(x, showing, |(span, sign, is_inside), since| {
                let (low, high) = (IVec3::new(since, span.bottom, band.z), IVec3::new(x, span.top, band.z));
                faces.push(Face { low, high, normal: IVec3::Z * sign, material: span.material, is_inside });
            });
        }
        previous = &band.runs;
    }
}
