//! Every body as the others see it for one tick, and the search for neighbours among them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::base::spatial_hash::SpatialHash;

/// The width of the grid's cells, in mean radii.
const CELL_RADII: f32 = 5.0;

/// A search gives up at this many neighbours, which only bodies put down inside each other can have.
const MAX_FOUND: usize = 96;

const LANES: usize = 8;

/// Room for the result of a search.
pub(super) type Found = [u32; MAX_FOUND + 2 * LANES];

/// The space that a body takes: an upright cylinder.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spot {
    pub centre: Vec3,
    pub radius: f32,
    pub half_height: f32,
}

/// What a body shows to its neighbours. Velocities are in metres a real second.
#[derive(Clone, Copy, Default)]
pub(crate) struct AgentSnapshot {
    pub spot: Spot,
    pub velocity: Vec3,
    /// The unit direction that it wants to go in.
    pub course: Vec2,
    /// The way that it wants to go and cannot.
    pub shove: Vec2,
    /// The lower goes first.
    pub rank: f32,
    pub stop_point: Option<Vec2>,
    pub flock: u64,
    /// Those of a crowd, which stop a character that does not steer. None for a character.
    pub layers: u32,
    /// Whether it does its half of the avoiding.
    pub yields: bool,
    pub resting: bool,
}

#[derive(Default)]
pub(crate) struct Snapshot {
    /// Fill these in, then [index](Self::index) them.
    pub agents: Vec<AgentSnapshot>,
    pub(super) max_radius: f32,
    grid: SpatialHash,
    points: Vec<Vec2>,
    /// In the grid's order, with a spare batch at the end: each body's index, and its spot's five numbers.
    indices: Vec<u32>,
    columns: [Vec<f32>; 5],
}

impl Spot {
    /// How far the other is clear above or below. It is negative where they are level.
    pub fn headroom(self, other: Self) -> f32 {
        (other.centre.y - self.centre.y).abs() - (self.half_height + other.half_height)
    }
}

impl Snapshot {
    pub fn index(&mut self) {
        let (count, mut radii, mut max_radius) = (self.agents.len(), 0.0, 0.0);
        self.points.clear();
        self.points.extend(self.agents.iter().map(|&AgentSnapshot { spot, .. }| {
            radii += spot.radius;
            max_radius = if spot.radius > max_radius { spot.radius } else { max_radius };
            spot.centre.xz()
        }));
        self.max_radius = max_radius;
        self.indices.resize(count + LANES, 0);
        self.columns.iter_mut().for_each(|column| column.resize(count + LANES, 0.0));
        let places = self.grid.sort(&self.points, CELL_RADII * radii / count as f32);
        for ((index, &AgentSnapshot { spot, .. }), &place) in (0..).zip(&self.agents).zip(places) {
            self.indices[place as usize] = index;
            let numbers = [spot.centre.x, spot.centre.y, spot.centre.z, spot.radius, spot.half_height];
            self.columns.iter_mut().zip(numbers).for_each(|(column, number)| column[place as usize] = number);
        }
    }

    /// The indices of those whose squared distance from `spot`, less the square of their radii's sum, is
    /// under `sight`. One that is exactly there is among them.
    #[inline(always)]
    pub(super) fn near<'a, S: Simd>(
        &self,
        simd: S,
        spot: Spot,
        sight: f32,
        found: &'a mut Found,
    ) -> &'a [u32] {
        let widest = spot.radius + self.max_radius;
        let mut count = 0;
        for run in self.grid.near(spot.centre.xz(), (sight + widest * widest).sqrt()) {
            let mut first = run.start;
            while first < run.end && count < MAX_FOUND {
                let [x, y, z, radius, half] = &self.columns;
                let (x, z) = (load(simd, x, first) - spot.centre.x, load(simd, z, first) - spot.centre.z);
                let above = ((load(simd, y, first) - spot.centre.y).abs()
                    - (load(simd, half, first) + spot.half_height))
                    .max(0.0);
                let reach = load(simd, radius, first) + spot.radius;
                let in_run = (1 << (run.end - first).min(LANES)) - 1;
                let bits =
                    (x * x + z * z + above * above - reach * reach).simd_lt(sight).to_bitmask() & in_run;
                let indices = u32x8::from_slice(simd, &self.indices[first..first + LANES]);
                indices
                    .compress(mask32x8::from_bitmask(simd, bits))
                    .store_slice(&mut found[count..count + LANES]);
                (first, count) = (first + LANES, count + bits.count_ones() as usize);
            }
        }
        &found[..count]
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, column: &[f32], first: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &column[first..first + LANES])
}
