//! What sites must know of each other: the edges along their borders, so that no crack opens there, and the boxes and outer faces
//! that the borders have cut, so that those are whole again.

use std::hash::Hash;

use glam::Vec3Swizzles;
use rustc_hash::FxHashMap;

use super::columns::Span;
use super::faces::Face;
use super::rect::Rect;
use super::seams::{self, Edge};

#[derive(Clone, Default, PartialEq)]
pub(super) struct Border {
    /// Of inner faces.
    pub edges: Vec<Edge>,
    pub boxes: Vec<(Span, Rect)>,
    /// Each as it would be on no cells, and then its cells.
    pub outer: Vec<(Face, Rect)>,
}

impl Border {
    /// Takes the boxes and the outer faces that reach it out of their lists.
    pub fn of(
        Rect { low, high }: Rect,
        inner: &[Face],
        boxes: &mut Vec<(Span, Rect)>,
        outer: &mut Vec<Face>,
    ) -> Self {
        let reaching = inner.iter().filter(|it| (it.low.xz().cmpeq(low) | it.high.xz().cmpeq(high)).any());
        let edges = reaching
            .flat_map(seams::edges)
            .filter(|[from, to]| (to.xz().cmpeq(low) | from.xz().cmpeq(high)).any());
        let reaches = |it: Rect| (it.low.cmpeq(low) | it.high.cmpeq(high)).any();
        let outer =
            outer.extract_if(.., |it| reaches(it.cells())).map(|it| (it.on(Rect::default()), it.cells()));
        Self {
            edges: edges.collect(),
            boxes: boxes.extract_if(.., |it| reaches(it.1)).collect(),
            outer: outer.collect(),
        }
    }

    /// What one site takes from its own border and those of the eight round it.
    pub fn gather<'a>(
        bounds @ Rect { low, high }: Rect,
        all: impl Iterator<Item = &'a Self> + Clone,
    ) -> Self {
        let edges = all
            .clone()
            .flat_map(|it| &it.edges)
            .filter(|[from, to]| from.xz().cmpge(low).all() && to.xz().cmple(high).all());
        let (boxes, outer) = (all.clone().flat_map(|it| &it.boxes), all.flat_map(|it| &it.outer));
        Self { edges: edges.copied().collect(), boxes: mend(bounds, boxes), outer: mend(bounds, outer) }
    }
}

/// Joins the pieces round a site, and keeps those whose lowest corner is in it.
fn mend<'a, T: Copy + Eq + Hash + 'a>(
    bounds: Rect,
    pieces: impl Iterator<Item = &'a (T, Rect)>,
) -> Vec<(T, Rect)> {
    let near = pieces.filter(|(_, it)| it.intersection(bounds).size().min_element() >= 0).copied().collect();
    let mut whole = (0..2).fold(near, |pieces, axis| join(pieces, axis, bounds.size().x));
    whole.retain(|(_, it)| bounds.contains(it.low));
    whole
}

/// Joins each two that meet exactly across a border. One that spans a whole site stays as it is, so no join depends on a site that
/// is farther off.
fn join<T: Copy + Eq + Hash>(mut pieces: Vec<(T, Rect)>, axis: usize, size: i32) -> Vec<(T, Rect)> {
    let end = |&(kind, rect): &(T, Rect), at: i32| {
        (at % size == 0 && rect.size()[axis] < size).then_some((
            kind,
            at,
            rect.low[1 - axis],
            rect.high[1 - axis],
        ))
    };
    let firsts: FxHashMap<_, _> = pieces
        .iter()
        .enumerate()
        .filter_map(|(index, it)| Some((end(it, it.1.high[axis])?, index)))
        .collect();
    for second in 0..pieces.len() {
        let own = pieces[second];
        if let Some(&first) = end(&own, own.1.low[axis]).and_then(|it| firsts.get(&it)) {
            (pieces[first].1.high, pieces[second].1) = (own.1.high, Rect::default());
        }
    }
    pieces.retain(|it| !it.1.is_empty());
    pieces
}
