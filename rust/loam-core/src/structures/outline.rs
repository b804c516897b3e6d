//! The points that walls and floors are drawn from, and what can be wrong with them. `y` is the world's z.

use glam::{DVec2, Vec2};

/// In metres.
pub const STOREY_HEIGHT: f32 = 2.5;
pub const MAX_STOREY: i32 = 3;

pub(super) const MAX_POINTS: usize = 2000;
pub(super) const MAX_SEGMENTS: usize = 20_000;
pub(super) const MAX_CROSSINGS: usize = 200;
const MAX_METRES: f32 = 10_000.0;

/// Points nearer than this many metres are one.
const SAME_PLACE: f32 = 0.001;

/// Points and segments are counted from 0, as the inspector counts them.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Flaw {
    #[error("there is nothing to build. It needs {0} different points.")]
    TooFewPoints(usize),
    #[error("point {index} is {point}. Keep it finite, and within {MAX_METRES} m of the node.")]
    PointOutOfRange { index: usize, point: Vec2 },
    #[error("point {index} repeats the one before it, at {point}. Remove one of them.")]
    Repeated { index: usize, point: Vec2 },
    #[error("the edge after point {0} crosses the edge after point {1}. Move a point to untangle them.")]
    Crossing(usize, usize),
    #[error("the corner at point {0} is too sharp to mitre. Widen the angle, or make the wall thinner.")]
    TooSharp(usize),
    #[error("{list} has segment {number}, but the wall has {count} segments, numbered from 0. Remove it.")]
    NoSuchSegment { list: &'static str, number: i32, count: usize },
    #[error(
        "segment {0} is both a doorway and a window, and is built as a doorway. Remove it from one list."
    )]
    Both(i32),
    #[error("segment {0} is too short for an opening. Choose another.")]
    NoRoom(usize),
    #[error("the outline encloses no area. Move a point off the line, or make the holes smaller.")]
    NoArea,
    #[error("hole {0} has fewer than 3 different points. Add some, or remove it.")]
    ThinHole(usize),
    #[error("in hole {0}, {1}")]
    InHole(usize, Box<Flaw>),
    #[error("it has {0} points, and the limit is {MAX_POINTS}. Split it among several nodes.")]
    TooManyPoints(usize),
    #[error("it has {0} segments, and the limit is {MAX_SEGMENTS}. Split it among several nodes.")]
    TooManySegments(usize),
    #[error("its edges cross more than {MAX_CROSSINGS} times, so it is not built. Untangle them.")]
    Tangled,
}

/// A point that counts, with its index among those that were given.
pub(super) type Corner = (usize, Vec2);

pub(super) struct Outline {
    pub corners: Vec<Corner>,
    /// Whether the last point given was the first again. That one is not among the corners.
    pub is_closed: bool,
}

impl Outline {
    /// Leaves out each point that repeats the one before it.
    pub fn new(points: &[Vec2], flaws: &mut Vec<Flaw>) -> Result<Self, Flaw> {
        if points.len() > MAX_POINTS {
            return Err(Flaw::TooManyPoints(points.len()));
        }
        let mut corners: Vec<Corner> = Vec::new();
        for (index, &point) in points.iter().enumerate() {
            if !point.abs().cmple(Vec2::splat(MAX_METRES)).all() {
                return Err(Flaw::PointOutOfRange { index, point });
            } else if corners.last().is_some_and(|last| last.1.distance(point) < SAME_PLACE) {
                flaws.push(Flaw::Repeated { index, point });
            } else {
                corners.push((index, point));
            }
        }
        let is_closed = corners.len() > 3 && corners[0].1.distance(corners[corners.len() - 1].1) < SAME_PLACE;
        corners.truncate(corners.len() - usize::from(is_closed));
        Ok(Self { corners, is_closed })
    }

    pub fn edges(&self) -> impl Iterator<Item = [Corner; 2]> + '_ {
        let count = if self.is_closed { self.corners.len() } else { self.corners.len().saturating_sub(1) };
        (0..count).map(|i| [self.corners[i], self.corners[(i + 1) % self.corners.len()]])
    }

    /// Twice the area that it would enclose if closed. It is positive if that lies to the `perp` side of each edge.
    pub fn winding(&self) -> f64 {
        let from_first = |i: usize| (self.corners[i].1 - self.corners[0].1).as_dvec2();
        (2..self.corners.len()).map(|i| from_first(i - 1).perp_dot(from_first(i))).sum()
    }

    /// One edge may end on another, as a partition does on a wall.
    pub fn crossings(&self) -> impl Iterator<Item = Flaw> + use<> {
        let edges: Vec<_> = self.edges().collect();
        let count = edges.len();
        let pairs = (0..count).flat_map(move |first| (first + 1..count).map(move |second| (first, second)));
        pairs.filter_map(move |(first, second)| {
            let (a, b) = (edges[first], edges[second]);
            let carries_on =
                |i: usize| edges.get(i + 1).or(edges.first().filter(|edge| edge[0] == edges[i][1]));
            let passes = |edge: [Corner; 2], i: usize| {
                carries_on(i).is_some_and(|next| passes_through(edge, edges[i], *next))
            };
            (cross(a, b) || passes(a, second) || passes(b, first)).then_some(Flaw::Crossing(a[0].0, b[0].0))
        })
    }
}

/// How far to the side of an edge's line a point is, and how far along it, each times the edge's length.
fn beside([start, end]: [Corner; 2], point: Corner) -> DVec2 {
    let (run, offset) = ((end.1 - start.1).as_dvec2(), (point.1 - start.1).as_dvec2());
    DVec2::new(run.perp_dot(offset), run.dot(offset))
}

/// Whether two edges cut through each other, or lie along each other.
pub(super) fn cross(a: [Corner; 2], b: [Corner; 2]) -> bool {
    let ([p, q], [r, s]) = (b.map(|end| beside(a, end)), a.map(|end| beside(b, end)));
    let shares_a_stretch = p.x == 0.0 && q.x == 0.0 && p.y.max(q.y) > 0.0 && p.y.min(q.y) < beside(a, a[1]).y;
    p.x * q.x < 0.0 && r.x * s.x < 0.0 || shares_a_stretch
}

/// Whether a path crosses an edge right at one of its own corners, which is usual on a grid.
fn passes_through(edge: [Corner; 2], arriving: [Corner; 2], leaving: [Corner; 2]) -> bool {
    let corner = beside(edge, arriving[1]);
    let is_on_it = corner.x == 0.0 && corner.y > 0.0 && corner.y < beside(edge, edge[1]).y;
    is_on_it && beside(edge, arriving[0]).x * beside(edge, leaving[1]).x < 0.0
}

/// Keeps as many as a person would read.
pub(super) fn shortlist(mut flaws: Vec<Flaw>, fatal: Option<Flaw>) -> Vec<Flaw> {
    flaws.truncate(10);
    flaws.extend(fatal);
    flaws
}
