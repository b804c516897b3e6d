//! A square of the level as one kind of body can cross it: rectangles of places to stand, and the edges between them.
//!
//! A tile depends only on the level, so one that is dropped and built again is the same, and what names its polygons still holds.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::markup::LinkKind;
use crate::base::EntityId;

/// Each is a quarter turn left of the last, where left is the way of [`Vec2::perp`].
pub(super) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub(super) struct PolygonId {
    pub tile: [i32; 2],
    /// That of the tile's contents. It no longer matches once the level has changed there.
    pub stamp: u16,
    pub index: u16,
}

/// As one word, since a search hashes one for every edge.
impl Hash for PolygonId {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [x, z] = self.tile.map(|it| u64::from(it as u16));
        state.write_u64(x << 48 | z << 32 | u64::from(self.stamp) << 16 | u64::from(self.index));
    }
}

/// A rectangle of cells that each have one place to stand, all joined.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Polygon {
    /// The corners of the box round those places.
    pub low: Vec3,
    pub high: Vec3,
    /// For a flyer, the highest that its feet can be.
    pub ceiling: f32,
    /// Of a metre.
    pub cost: f32,
    pub cells: [u8; 2],
    /// Where its places' heights begin in the tile's. One that is level has none.
    pub heights: u32,
}

/// A way between two places that is not a plain walk.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Link {
    pub kind: LinkKind,
    /// The ladder, the door or the link's own entity. A jump or a drop that was found in the level has none.
    pub owner: Option<EntityId>,
    /// For a jump, how far it rises, in metres.
    pub(super) apex: f32,
    pub(super) cost: f32,
}

/// The opening between two polygons. Each side has a point in the first and one in the second, which are the same where the
/// side is open ground. A link has no width.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub(super) struct Gate {
    pub left: [Vec3; 2],
    pub right: [Vec3; 2],
    pub ceiling: f32,
    /// The index in [`SIDES`] of the way through.
    pub side: u8,
    /// Whether the left and the right are open ground.
    pub is_open: [bool; 2],
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Edge {
    pub to: PolygonId,
    pub gate: Gate,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct LinkEdge {
    pub edge: Edge,
    pub link: Link,
    /// Whether the link leads here from there.
    pub is_inbound: bool,
}

/// A place beside the tile's border, from which a walk leads over it.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Exit {
    pub side: u8,
    /// How far left it is, in cells.
    pub along: i8,
    /// Whether the ground is open to its left and to its right.
    pub is_open: [bool; 2],
    pub polygon: u16,
    pub feet: Vec3,
    /// The height of the place over the border.
    pub beyond: f32,
}

/// A jump or a drop that begins in the tile.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Leap {
    pub polygon: u16,
    pub ends: [Vec3; 2],
    pub link: Link,
}

/// A list for each polygon.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Lists<T> {
    starts: Box<[u32]>,
    items: Box<[T]>,
}

/// What a tile has once it is joined to those round it.
#[derive(Deserialize, Serialize)]
pub(super) struct Seams {
    pub edges: Lists<Edge>,
    pub links: Lists<LinkEdge>,
}

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Tile {
    pub stamp: u16,
    pub polygons: Box<[Polygon]>,
    /// Each is a share of its polygon's range of heights.
    pub heights: Box<[u8]>,
    /// Those within the tile.
    pub edges: Lists<Edge>,
    /// In order of side, and then of how far left.
    pub exits: Box<[Exit]>,
    pub leaps: Box<[Leap]>,
    pub seams: Option<Seams>,
    pub used_at: AtomicU64,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { starts: Box::default(), items: Box::default() }
    }
}

impl<T> Lists<T> {
    pub fn new(count: usize, mut items: Vec<(u16, T)>) -> Self {
        if items.is_empty() {
            return Self::default();
        }
        items.sort_by_key(|it| it.0);
        let starts =
            (0..=count).map(|index| items.partition_point(|it| usize::from(it.0) < index) as u32).collect();
        Self { starts, items: items.into_iter().map(|it| it.1).collect() }
    }

    pub fn of(&self, index: u16) -> &[T] {
        let range = |ends: &[u32]| -> Range<usize> { ends[0] as usize..ends[1] as usize };
        self.starts
            .get(usize::from(index)..usize::from(index) + 2)
            .map_or(&[], |ends| &self.items[range(ends)])
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.items)
    }
}

impl Gate {
    pub fn between(ends: [Vec3; 2]) -> Self {
        Self { left: ends, right: ends, ceiling: f32::INFINITY, ..Self::default() }
    }

    /// As it is seen from its second polygon.
    pub fn reversed(self) -> Self {
        let (Self { left: [a, b], right: [c, d], is_open: [left, right], .. }, side) = (self, self.side ^ 2);
        Self { left: [d, c], right: [b, a], side, is_open: [right, left], ..self }
    }

    /// Its left and its right in the first polygon, and then in the second. A line between two such points of one polygon stays
    /// within that polygon's places.
    pub fn openings(&self, cell: f32) -> [[Vec3; 2]; 2] {
        let way = SIDES[usize::from(self.side)].as_vec2() * cell / 2.0;
        [(0, -way), (1, way)].map(|(at, onward)| {
            let inset =
                |is_open, aside: Vec2| if is_open { (onward + aside).extend(0.0).xzy() } else { Vec3::ZERO };
            [
                self.left[at] + inset(self.is_open[0], -way.perp()),
                self.right[at] + inset(self.is_open[1], way.perp()),
            ]
        })
    }

    /// Where the shortest way between two points passes it. A flyer keeps as near to the height of that way as there is room for.
    #[inline]
    pub fn passage(&self, from: Vec3, to: Vec3, is_flying: bool) -> Vec3 {
        let (right, left) = (self.right[0].midpoint(self.right[1]), self.left[0].midpoint(self.left[1]));
        let (way, span) = (SIDES[usize::from(self.side)].as_vec2(), (left - right).xz());
        let [before, after] = [from, to].map(|it| (it - right).xz().dot(way).abs());
        let aim = from.lerp(to, before / (before + after).max(1e-6));
        let point = right
            .lerp(left, ((aim - right).xz().dot(span) / span.length_squared().max(1e-9)).clamp(0.0, 1.0));
        if is_flying { point.with_y(aim.y.max(point.y).min(self.ceiling)) } else { point }
    }
}

impl Tile {
    pub fn id(&self, key: IVec2, index: u16) -> PolygonId {
        PolygonId { tile: key.into(), stamp: self.stamp, index }
    }

    /// The edges that can be walked from a polygon.
    #[inline]
    pub fn edges_of(&self, index: u16) -> impl Iterator<Item = &Edge> {
        self.edges.of(index).iter().chain(self.seams.as_ref().map_or(&[][..], |it| it.edges.of(index)))
    }

    /// Whether the ground goes on beyond one side of a polygon, all the way between two points.
    pub fn is_open_along(&self, index: u16, side: usize, ends: [Vec2; 2], slack: f32) -> bool {
        let left = SIDES[side].perp().as_vec2();
        let [a, b] = ends.map(|it| it.dot(left));
        let overlap = |Edge { gate, .. }: &Edge| {
            gate.left[0].xz().dot(left).min(a.max(b)) - gate.right[0].xz().dot(left).max(a.min(b))
        };
        let overlaps = self.edges_of(index).filter(|it| usize::from(it.gate.side) == side).map(overlap);
        overlaps.filter(|&it| it >= -slack).reduce(|a, b| a + b).is_some_and(|it| it >= (a - b).abs() - slack)
    }

    pub fn links_of(&self, index: u16) -> &[LinkEdge] {
        self.seams.as_ref().map_or(&[], |it| it.links.of(index))
    }

    /// The nearest place to a point in a polygon. For a walker that is on the ground.
    #[inline]
    pub fn nearest(&self, polygon: &Polygon, point: Vec3, is_flying: bool) -> Vec3 {
        let Polygon { low, high, cells: [width, depth], .. } = *polygon;
        let (flat, mut floor) = (point.xz().max(low.xz()).min(high.xz()), low.y);
        if high.y > low.y {
            let last = Vec2::new(f32::from(width - 1), f32::from(depth - 1));
            let cell = ((flat - low.xz()) / (high - low).xz().max(Vec2::splat(1e-6)) * last + 0.5).as_uvec2();
            let share = self.heights[(polygon.heights + cell.y * u32::from(width) + cell.x) as usize];
            floor += (high.y - low.y) * f32::from(share) / 255.0;
        }
        flat.extend(if is_flying { point.y.max(floor).min(polygon.ceiling) } else { floor }).xzy()
    }

    /// Any thread may do this, since all write the same.
    pub fn touch(&self, tick: u64) {
        if self.used_at.load(Ordering::Relaxed) != tick {
            self.used_at.store(tick, Ordering::Relaxed);
        }
    }

    pub fn bytes(&self) -> usize {
        let seams = self.seams.as_ref().map_or(0, |it| it.edges.bytes() + it.links.bytes());
        let parts = size_of_val(&*self.polygons) + size_of_val(&*self.exits) + size_of_val(&*self.leaps);
        2 * size_of::<Self>() + parts + self.heights.len() + self.edges.bytes() + seams
    }
}
