//! What sites must know of each other: the edges along their borders, so that no crack opens there, and the boxes that the borders
//! have cut, so that those are whole again.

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
}

impl Border {
    /// Takes the boxes that reach it out of `boxes`.
    pub fn of(Rect { low, high }: Rect, inner: &[Face], boxes: &mut Vec<(Span, Rect)>) -> Self {
        let reaching = inner.iter().filter(|it| (it.low.xz().cmpeq(low) | it.high.xz().cmpeq(high)).any());
        let edges = reaching
            .flat_map(seams::edges)
            .filter(|[from, to]| (to.xz().cmpeq(low) | from.xz().cmpeq(high)).any());
        let boxes = boxes.extract_if(.., |(_, it)| (it.low.cmpeq(low) | it.high.cmpeq(high)).any());
        Self { edges: edges.collect(), boxes: boxes.collect() }
    }

    /// What one site takes from its own border and those of the eight round it. A box goes to the site of its lowest corner.
    pub fn gather<'a>(
        bounds @ Rect { low, high }: Rect,
        all: impl Iterator<Item = &'a Self> + Clone,
    ) -> Self {
        let edges = all
            .clone()
            .flat_map(|it| &it.edges)
            .filter(|[from, to]| from.xz().cmpge(low).all() && to.xz().cmple(high).all());
        let boxes =
            all.flat_map(|it| &it.boxes).filter(|(_, it)| it.intersection(bounds).size().min_element() >= 0);
        let mut boxes =
            (0..2).fold(boxes.copied().collect(), |boxes, axis| join(boxes, axis, bounds.size().x));
        boxes.retain(|(_, it)| bounds.contains(it.low));
        Self { edges: edges.copied().collect(), boxes }
    }
}

/// Joins each two that meet exactly across a border. One that spans a whole site stays as it is, so no join depends on a site that
/// is farther off.
fn join(mut boxes: Vec<(Span, Rect)>, axis: usize, size: i32) -> Vec<(Span, Rect)> {
    let end = |&(span, rect): &(Span, Rect), at: i32| {
        (at % size == 0 && rect.size()[axis] < size).then_some((
            span,
            at,
            rect.low[1 - axis],
            rect.high[1 - axis],
        ))
    };
    let firsts: FxHashMap<_, _> =
        boxes.iter().enumerate().filter_map(|(index, it)| Some((end(it, it.1.high[axis])?, index))).collect();
    for second in 0..boxes.len() {
        let own = boxes[second];
        if let Some(&first) = end(&own, own.1.low[axis]).and_then(|it| firsts.get(&it)) {
            (boxes[first].1.high, boxes[second].1) = (own.1.high, Rect::default());
        }
    }
    boxes.retain(|it| !it.1.is_empty());
    boxes
}
