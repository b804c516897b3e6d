//! A list of stamps of one kind, with an index, so that a question costs only the stamps that are near it.

use std::ops::Deref;
use std::sync::Arc;

use glam::Vec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use smallvec::SmallVec;

use super::{Heightmap, Hole, Pad, Road, Water};

/// A list this short is quicker to go through than to search.
const MAX_UNINDEXED: usize = 4;

pub trait Stamp {
    /// The low and high corners of all that it may change.
    fn extent(&self) -> [Vec2; 2];
}

impl Stamp for Pad {
    fn extent(&self) -> [Vec2; 2] {
        self.bounds()
    }
}

impl Stamp for Heightmap {
    fn extent(&self) -> [Vec2; 2] {
        self.area.bounds()
    }
}

impl Stamp for Hole {
    fn extent(&self) -> [Vec2; 2] {
        self.0.bounds()
    }
}

impl Stamp for Arc<Road> {
    fn extent(&self) -> [Vec2; 2] {
        self.line.whole_bounds()
    }
}

impl Stamp for Water {
    fn extent(&self) -> [Vec2; 2] {
        self.bounds()
    }
}

type Index = RTree<GeomWithData<Rectangle<[f32; 2]>, u32>>;

/// In the order in which they apply. A copy shares them.
#[derive(Clone, Debug)]
pub struct Stamps<T> {
    all: Arc<[T]>,
    index: Option<Arc<Index>>,
}

impl<T> Default for Stamps<T> {
    fn default() -> Self {
        Self { all: Arc::default(), index: None }
    }
}

impl<T: PartialEq> PartialEq for Stamps<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.all, &other.all) || self.all == other.all
    }
}

impl<T> Deref for Stamps<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.all
    }
}

impl<T: Stamp> From<Vec<T>> for Stamps<T> {
    fn from(all: Vec<T>) -> Self {
        let entry = |(stamp, place): (&T, u32)| {
            // The tree compares areas, which must stay finite.
            let [low, high] = stamp.extent().map(|it| it.max(Vec2::splat(-1e12)).min(Vec2::splat(1e12)));
            GeomWithData::new(Rectangle::from_corners((low - 1.0).into(), (high + 1.0).into()), place)
        };
        let index =
            (all.len() > MAX_UNINDEXED).then(|| RTree::bulk_load(all.iter().zip(0..).map(entry).collect()));
        Self { all: all.into(), index: index.map(Arc::new) }
    }
}

impl<T: Stamp> FromIterator<T> for Stamps<T> {
    fn from_iter<I: IntoIterator<Item = T>>(stamps: I) -> Self {
        Vec::from_iter(stamps).into()
    }
}

impl<T> Stamps<T> {
    /// In order, all that may change the rectangle from `low` to `high`, and perhaps a few others.
    #[inline]
    pub(super) fn near(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = &T> {
        let (listed, found) = match &self.index {
            None => (&self.all[..], SmallVec::new()),
            Some(index) => {
                let bounds = AABB::from_corners(low.into(), high.into());
                let mut found: SmallVec<[u32; 8]> =
                    index.locate_in_envelope_intersecting(&bounds).map(|entry| entry.data).collect();
                found.sort_unstable();
                (&[][..], found)
            }
        };
        listed.iter().chain(found.into_iter().map(|place| &self.all[place as usize]))
    }

    #[inline]
    pub(super) fn at(&self, point: Vec2) -> impl Iterator<Item = &T> {
        self.near(point, point)
    }
}
