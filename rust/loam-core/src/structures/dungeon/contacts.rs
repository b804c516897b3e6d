//! Which areas' rectangles touch which.

use std::ops::ControlFlow;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::layout::Area;
use super::rect::Rect;

/// Pairs of rectangles that a plan may make the builder compare. Real plans need a few an area.
pub(super) const MAX_CONTACTS: usize = 8_000_000;

/// When no more areas than this have moved, it is quicker to compare each with all than to index them.
const FEW_MOVED: usize = 8;

pub(super) struct AreaIndex(RTree<GeomWithData<Rectangle<[f32; 2]>, u32>>);

/// Exact, since no cell is more than 2²⁴ from the origin.
fn corners(rect: Rect) -> [[f32; 2]; 2] {
    [rect.low, rect.high].map(|it| it.as_vec2().to_array())
}

impl AreaIndex {
    pub fn new(areas: &[Area]) -> Self {
        let entry = |(index, area): (u32, &Area)| {
            let [low, high] = corners(area.rect);
            GeomWithData::new(Rectangle::from_corners(low, high), index)
        };
        Self(RTree::bulk_load((0..).zip(areas).map(entry).collect()))
    }

    /// Replaces `found` with the areas that touch or overlap a rectangle, in order.
    pub fn find(&self, rect: Rect, found: &mut Vec<usize>) {
        let [low, high] = corners(rect);
        found.clear();
        let _ = self.0.locate_in_envelope_intersecting_int(&AABB::from_corners(low, high), |entry| {
            found.push(entry.data as usize);
            ControlFlow::<()>::Continue(())
        });
        found.sort_unstable();
    }
}

/// For each area, the earlier ones that touch or overlap it, in order.
#[derive(Clone, Default)]
pub(super) struct Contacts {
    rects: Vec<Rect>,
    /// Where each area's list ends.
    ends: Vec<usize>,
    earlier: Vec<usize>,
}

impl Contacts {
    /// Those of some areas, which may be much like the ones that these are of. `None` if there are too many.
    pub fn updated(&self, areas: &[Area]) -> Option<Self> {
        let rects: Vec<Rect> = areas.iter().map(|it| it.rect).collect();
        let moved: Vec<usize> = (0..rects.len())
            .filter(|&it| self.rects.get(it) != Some(&rects[it]))
            .take(FEW_MOVED + 1)
            .collect();
        let index = (moved.len() > FEW_MOVED).then(|| AreaIndex::new(areas));
        let (mut ends, mut earlier, mut near) =
            (Vec::with_capacity(rects.len()), Vec::with_capacity(2 * rects.len()), Vec::new());
        for (own, &rect) in rects.iter().enumerate() {
            let touches =
                |&other: &usize| other < own && rect.intersection(rects[other]).size().min_element() >= 0;
            near.clear();
            match &index {
                Some(index) => index.find(rect, &mut near),
                None if moved.contains(&own) => near.extend((0..own).filter(touches)),
                None => {
                    near.extend(self.of(own).iter().filter(|it| !moved.contains(it)));
                    near.extend(moved.iter().copied().filter(touches));
                    near.sort_unstable();
                }
            }
            earlier.extend(near.iter().take_while(|&&it| it < own));
            (2 * earlier.len() <= MAX_CONTACTS).then(|| ends.push(earlier.len()))?;
        }
        Some(Self { rects, ends, earlier })
    }

    pub fn of(&self, area: usize) -> &[usize] {
        &self.earlier[area.checked_sub(1).map_or(0, |it| self.ends[it])..self.ends[area]]
    }
}
