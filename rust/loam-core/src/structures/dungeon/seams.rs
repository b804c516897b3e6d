//! Finds the corners that lie along another face's edge. A renderer can leave a pixel's gap at such a place, unless the
//! edge has a vertex there too.

use glam::IVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// For each axis, every line along it that has corners, and where they are on it, in order.
pub(super) struct Seams([FxHashMap<[i32; 2], SmallVec<[i32; 4]>>; 3]);

fn line_of(point: IVec3, axis: usize) -> [i32; 2] {
    [point[(axis + 1) % 3], point[(axis + 2) % 3]]
}

impl Seams {
    pub fn new(corners: impl Iterator<Item = IVec3>) -> Self {
        let mut seams = Self(Default::default());
        for corner in corners {
            for (axis, lines) in seams.0.iter_mut().enumerate() {
                lines.entry(line_of(corner, axis)).or_default().push(corner[axis]);
            }
        }
        for places in seams.0.iter_mut().flat_map(FxHashMap::values_mut) {
            places.sort_unstable();
            places.dedup();
        }
        seams
    }

    /// The corners between two that differ along one axis, the first being the lower.
    fn between(&self, from: IVec3, to: IVec3) -> impl Iterator<Item = IVec3> {
        let axis = (to - from).max_position();
        let places = &self.0[axis][&line_of(from, axis)];
        let later = &places[places.partition_point(|&place| place <= from[axis])..];
        later
            .iter()
            .take_while(move |&&place| place < to[axis])
            .map(move |&place| from + IVec3::AXES[axis] * (place - from[axis]))
    }

    /// The way round two sides of a face, without its ends.
    pub fn rail(&self, low: IVec3, bend: IVec3, high: IVec3) -> SmallVec<[IVec3; 8]> {
        self.between(low, bend).chain([bend]).chain(self.between(bend, high)).collect()
    }
}
