//! The free floor and wall of one room, from which places are taken one by one.
//!
//! Whatever is solid gets a passage all round it, or on three sides if it stands against a wall. A way that led through its place
//! then leads round it, so no number of them can block a room.

use glam::{Affine3A, DVec2, Vec3, Vec3Swizzles};

use super::graph::{facing, metres};
use super::walls::Panel;
use super::{RoomGraph, Side};
use crate::base::hash::{Rng, derive};

/// The most places that can be asked for at once.
pub const MAX_POINTS: usize = 1000;

/// The width that is left round a solid, and the height above which it is in nobody's way, in metres.
const PASSAGE: f64 = 1.2;
const HEADROOM: f32 = 2.0;

/// How far a thing on a wall keeps from a corner or a doorway, in metres.
const WALL_MARGIN: f64 = 0.25;

/// The search for a place gives up after this many.
const ATTEMPTS: usize = 100;

/// Rectangles may overlap by this many metres, for rounding.
const SLACK: f64 = 1e-4;

/// The corners of a rectangle, in metres.
type Patch = [DVec2; 2];

/// The room that a thing takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    /// The corners of a box round it, from its origin.
    pub bounds: [Vec3; 2],
    pub is_solid: bool,
}

#[derive(Clone)]
pub struct FloorSpace {
    floor: Vec<Patch>,
    walls: Vec<Panel>,
    /// The levels of the floor and the ceiling.
    heights: [f32; 2],
    /// Each with whether it is solid.
    taken: Vec<(Patch, bool)>,
    rng: Rng,
}

fn common([a, b]: Patch, [c, d]: Patch) -> DVec2 {
    (b.min(d) - a.max(c)).max(DVec2::ZERO)
}

impl Footprint {
    /// For something that stands, and that can be walked through.
    pub fn round(radius: f32) -> Self {
        Self { bounds: [Vec3::new(-radius, 0.0, -radius), Vec3::new(radius, 0.0, radius)], is_solid: false }
    }

    fn patch(&self, origin: DVec2, faces: Side, margins: [Vec3; 2]) -> Patch {
        let [a, b] = [self.bounds[0] - margins[0], self.bounds[1] + margins[1]]
            .map(|it| origin + (facing(faces) * it).xz().as_dvec2());
        [a.min(b), a.max(b)]
    }
}

impl FloorSpace {
    pub fn of(graph: &RoomGraph, room: usize) -> Self {
        let (area, features) = (&graph.areas[room], &graph.features[room]);
        let obstacles =
            features.holes().chain(&features.ramps).chain(features.pillars.iter().map(|it| &it.rect));
        Self {
            floor: graph.claims.owned[room].rects.iter().map(|&it| graph.corners(it)).collect(),
            walls: graph
                .walls_of(room)
                .into_iter()
                .filter(|it| [it.bottom, it.top] == [area.floor, area.ceiling])
                .collect(),
            heights: [area.floor, area.ceiling].map(metres),
            taken: obstacles.map(|&it| (graph.corners(it), true)).collect(),
            rng: Rng(room as u64),
        }
    }

    /// The places that follow depend only on these, and on what has been taken.
    pub fn reseed(&mut self, seed: u64, room: usize) -> &mut Self {
        self.rng = Rng(derive(seed, room as u64));
        self
    }

    pub(super) fn below(&mut self, limit: usize) -> usize {
        self.rng.below(limit)
    }

    pub(super) fn share(&mut self) -> f64 {
        self.rng.between(0.0, 1.0).into()
    }

    fn is_free(&self, patch @ [low, high]: Patch, counts: impl Fn(bool) -> bool) -> bool {
        let inner = [low + SLACK, (high - SLACK).max(low + 2.0 * SLACK)];
        let covered: f64 = self.floor.iter().map(|&it| common(it, inner).element_product()).sum();
        covered >= (inner[1] - inner[0]).element_product() * (1.0 - 1e-6)
            && !self
                .taken
                .iter()
                .any(|&(it, is_solid)| counts(is_solid) && common(it, patch).min_element() > SLACK)
    }

    /// `back` is the passage that it needs behind it.
    fn take(
        &mut self,
        footprint: &Footprint,
        (origin, height): (DVec2, f32),
        faces: Side,
        back: f64,
    ) -> Option<Affine3A> {
        (self.heights[0] + height < self.heights[1]).then_some(())?;
        let is_solid = footprint.is_solid && height + footprint.bounds[0].y < HEADROOM;
        let (own, passage) = (
            footprint.patch(origin, faces, [Vec3::splat(2.0 * SLACK as f32).with_z(0.0); 2]),
            Vec3::splat(PASSAGE as f32),
        );
        let ring = footprint.patch(origin, faces, [passage.with_z(back as f32), passage]);
        (self.is_free(own, |_| true) && (!is_solid || self.is_free(ring, |it| it))).then(|| {
            self.taken.push((own, is_solid));
            Affine3A::from_mat3_translation(
                facing(faces),
                origin.as_vec2().extend(self.heights[0] + height).xzy(),
            )
        })
    }

    /// The index of one of some things, by their weights.
    fn pick(&mut self, weights: &[f64]) -> Option<usize> {
        let mut left = self.share() * weights.iter().sum::<f64>();
        weights.iter().position(|weight| {
            left -= weight;
            left < 0.0
        })
    }

    /// A random place, turned to a random side.
    pub fn on_floor(&mut self, footprint: &Footprint, height: f32) -> Option<Affine3A> {
        let weights: Vec<_> = self.floor.iter().map(|[low, high]| (high - low).element_product()).collect();
        (0..ATTEMPTS).find_map(|_| {
            let [low, high] = self.pick(&weights).map(|it| self.floor[it])?;
            let (origin, faces) =
                (low + (high - low) * DVec2::new(self.share(), self.share()), Side::ALL[self.below(4)]);
            self.take(footprint, (origin, height), faces, PASSAGE)
        })
    }

    /// The free place that is nearest to the middle.
    pub fn in_middle(&mut self, footprint: &Footprint, height: f32) -> Option<Affine3A> {
        const RINGS: i32 = 24;
        let &[low, high] =
            self.floor.iter().max_by_key(|[low, high]| (high - low).element_product().to_bits())?;
        let step = ((high - low).max_element() / f64::from(2 * RINGS)).max(0.25);
        let ring = |ring: i32| {
            let offsets = (0..=2 * ring).map(move |it| (it + 1) / 2 * (1 - it % 2 * 2));
            offsets.flat_map(move |it| [[it, ring], [it, -ring], [ring, it], [-ring, it]])
        };
        let mut places =
            (0..=RINGS).flat_map(ring).map(|it| low.midpoint(high) + DVec2::from(it.map(f64::from)) * step);
        places.find_map(|it| self.take(footprint, (it, height), Side::PlusZ, PASSAGE))
    }

    /// A random place with its back to a wall, and its +z into the room.
    pub fn on_wall(&mut self, footprint: &Footprint, height: f32) -> Option<Affine3A> {
        let [low, high] = footprint.bounds.map(|it| it.as_dvec3());
        (self.heights[0] + height + high.y as f32 <= self.heights[1]).then_some(())?;
        let rooms: Vec<_> =
            self.walls.iter().map(|it| (it.length - (high.x - low.x) - 2.0 * WALL_MARGIN).max(0.0)).collect();
        // A flat thing still needs the floor before it to be free.
        let deep = Footprint {
            bounds: [footprint.bounds[0], footprint.bounds[1].max(footprint.bounds[0] + Vec3::Z * 0.05)],
            ..*footprint
        };
        (0..ATTEMPTS).find_map(|_| {
            let index = self.pick(&rooms)?;
            let wall = self.walls[index];
            let along = (self.share() - 0.5) * rooms[index] - low.x.midpoint(high.x);
            let origin = wall.middle + wall.along() * along - wall.faces.direction().as_dvec2() * low.z;
            self.take(&deep, (origin, height), wall.faces, 0.0)
        })
    }
}
